// The kind of schedule for problems that leave no doubt.

// RUN: %nests %s -tc-schedule=arch=sm_90a | FileCheck %s --check-prefixes=CHECK,HOPPER
// RUN: %nests %s -tc-schedule=arch=sm_80 | FileCheck %s --check-prefixes=CHECK,AMPERE,FAST-F64
// RUN: %nests %s -tc-schedule=arch=sm_86 | FileCheck %s --check-prefixes=CHECK,AMPERE,SLOW-F64

// CHECK-LABEL: @pointwise
// CHECK: "flat threads={{[0-9]+}} width=8
func.func @pointwise(%a: tensor<4096x4096xf16>, %b: tensor<4096x4096xf16>)
    -> tensor<4096x4096xf16> {
  %r = tc.einsum "ij,ij->ij" (%a, %b)
      : (tensor<4096x4096xf16>, tensor<4096x4096xf16>) -> tensor<4096x4096xf16>
  return %r : tensor<4096x4096xf16>
}

// CHECK-LABEL: @permutation
// CHECK: "transpose tile=
func.func @permutation(%a: tensor<4096x4096xf64>) -> tensor<4096x4096xf64> {
  %r = tc.einsum "ij->ji" (%a) : (tensor<4096x4096xf64>) -> tensor<4096x4096xf64>
  return %r : tensor<4096x4096xf64>
}

// CHECK-LABEL: @permutation_of_whole_rows
// CHECK: "flat
func.func @permutation_of_whole_rows(%a: tensor<64x64x1024xf32>) -> tensor<64x64x1024xf32> {
  %r = tc.einsum "ijk->jik" (%a) : (tensor<64x64x1024xf32>) -> tensor<64x64x1024xf32>
  return %r : tensor<64x64x1024xf32>
}

// CHECK-LABEL: @row_sums
// CHECK: "row threads={{[0-9]+}} width=4
func.func @row_sums(%a: tensor<8192x8192xf32>) -> tensor<8192xf32> {
  %r = tc.einsum "ik->i" (%a) : (tensor<8192x8192xf32>) -> tensor<8192xf32>
  return %r : tensor<8192xf32>
}

// CHECK-LABEL: @matrix_by_vector
// CHECK: "row threads={{[0-9]+}} width=4
func.func @matrix_by_vector(%a: tensor<8192x8192xf32>, %x: tensor<8192xf32>) -> tensor<8192xf32> {
  %r = tc.einsum "ik,k->i" (%a, %x)
      : (tensor<8192x8192xf32>, tensor<8192xf32>) -> tensor<8192xf32>
  return %r : tensor<8192xf32>
}

// CHECK-LABEL: @column_sums
// CHECK: "column threads={{[0-9]+}} width=4
func.func @column_sums(%a: tensor<256x1048576xf32>) -> tensor<1048576xf32> {
  %r = tc.einsum "ki->i" (%a) : (tensor<256x1048576xf32>) -> tensor<1048576xf32>
  return %r : tensor<1048576xf32>
}

// CHECK-LABEL: @halves
// HOPPER: "wgmma tile=
// AMPERE: "mma tile=
func.func @halves(%a: tensor<2048x2048xbf16>, %b: tensor<2048x2048xbf16>)
    -> tensor<2048x2048xbf16> {
  %r = tc.einsum "mk,kn->mn" (%a, %b)
      : (tensor<2048x2048xbf16>, tensor<2048x2048xbf16>) -> tensor<2048x2048xbf16>
  return %r : tensor<2048x2048xbf16>
}

// f32 goes to the f64 tensor cores only where those are fast.
// CHECK-LABEL: @floats
// HOPPER: "tma tile=
// FAST-F64: "mma tile=
// SLOW-F64: "fma tile=
func.func @floats(%a: tensor<2048x2048xf32>, %b: tensor<2048x2048xf32>) -> tensor<2048x2048xf32> {
  %r = tc.einsum "mk,kn->mn" (%a, %b)
      : (tensor<2048x2048xf32>, tensor<2048x2048xf32>) -> tensor<2048x2048xf32>
  return %r : tensor<2048x2048xf32>
}

// CHECK-LABEL: @integers
// CHECK: "fma tile=
func.func @integers(%a: tensor<2048x2048xi32>, %b: tensor<2048x2048xi32>) -> tensor<2048x2048xi32> {
  %r = tc.einsum "mk,kn->mn" (%a, %b)
      : (tensor<2048x2048xi32>, tensor<2048x2048xi32>) -> tensor<2048x2048xi32>
  return %r : tensor<2048x2048xi32>
}
