// RUN: %nests %s -tc-emit-cpu=features=avx512f \
// RUN:   | FileCheck %s --implicit-check-not=plan.nest
// RUN: %nests %s -tc-emit-cpu | FileCheck %s --check-prefix=BASELINE
// RUN: %nests %s -tc-emit-cpu=force=tile:2 | FileCheck %s --check-prefix=SMALL
// RUN: not %nests %s -tc-emit-cpu=force=tile:0 2>&1 | FileCheck %s --check-prefix=BAD

// BAD: error: the schedule 'tile:0' must have a positive integer after 'tile:'

// CHECK: plan.launch @kernels::@scalar_0(%arg0, %arg1, %arg2) blocks 1 threads 1 shared 0
// CHECK-SAME: problem = "3x5 sum 9", schedule = "scalar tile=3,5,1 threads=1"
// SMALL: plan.launch @kernels::@{{.*}}_0({{.*}}) blocks 6 threads 6
// CHECK: {{^ *}}module @kernels

// The sum stays in f32, and is rounded once.
// CHECK-LABEL: func.func @scalar_0(%arg0: i64,
// CHECK-SAME: %arg2: !llvm.ptr {llvm.noalias, llvm.readonly}, %arg3: !llvm.ptr {llvm.noalias})
// CHECK: scf.for {{.*}} to %c3_i64
// CHECK: scf.for {{.*}} to %c5_i64
// CHECK: %[[SUM:.*]] = scf.for {{.*}} to %c9_i64 {{.*}} -> (f32)
// CHECK-COUNT-2: llvm.load {{.*}} -> f16
// CHECK: arith.mulf {{.*}} : f32
// CHECK: arith.addf {{.*}} : f32
// CHECK: %[[HALF:.*]] = arith.truncf %[[SUM]] : f32 to f16
// CHECK: llvm.store %[[HALF]]
func.func @product(%a: tensor<3x9xf16>, %b: tensor<5x9xf16>) -> tensor<3x5xf16> {
  %r = tc.einsum "mk,nk->mn" (%a, %b) : (tensor<3x9xf16>, tensor<5x9xf16>) -> tensor<3x5xf16>
  return %r : tensor<3x5xf16>
}

// The slow modes share a loop; the inner one follows the output's fastest mode.
// CHECK-LABEL: func.func @scalar_1
// CHECK: scf.for {{.*}} to %c28_i64
// CHECK: scf.for {{.*}} to %c5_i64
// CHECK: scf.for {{.*}} to %c3_i64
// CHECK: scf.for {{.*}} to %c2_i64
func.func @permutation(%a: tensor<2x3x5x7x4xf32>) -> tensor<4x7x5x3x2xf32> {
  %r = tc.einsum "abcde->edcba" (%a) : (tensor<2x3x5x7x4xf32>) -> tensor<4x7x5x3x2xf32>
  return %r : tensor<4x7x5x3x2xf32>
}

// A bool is a byte in memory, and any byte but zero is true.
// CHECK-LABEL: func.func @scalar_2
// CHECK: %[[A:.*]] = llvm.load {{.*}} -> i8
// CHECK: arith.cmpi ne, %[[A]], %c0_i8
// CHECK: %[[BYTE:.*]] = arith.extui {{.*}} : i1 to i8
// CHECK: llvm.store %[[BYTE]]
func.func @booleans(%a: tensor<i1>, %b: tensor<i1>) -> tensor<i1> {
  %r = tc.einsum ",->" (%a, %b) : (tensor<i1>, tensor<i1>) -> tensor<i1>
  return %r : tensor<i1>
}

// CHECK-LABEL: func.func @scalar_3
// CHECK: scf.for
// CHECK: llvm.load {{.*}} -> vector<2xf32>
// CHECK: complex.add
// CHECK: llvm.store {{.*}} : vector<2xf32>
func.func @trace(%a: tensor<4x4xcomplex<f32>>) -> tensor<complex<f32>> {
  %r = tc.einsum "ii->" (%a) : (tensor<4x4xcomplex<f32>>) -> tensor<complex<f32>>
  return %r : tensor<complex<f32>>
}

// Halves widen as they are packed, and vectors are as wide as the processor's.
// CHECK-LABEL: func.func @packed_4
// CHECK-SAME: llvm.dereferenceable
// CHECK: arith.extf {{.*}} : f16 to f32
// CHECK: llvm.intr.fmuladd{{.*}} -> vector<16xf32>
// CHECK: arith.truncf {{.*}} : f32 to f16
// BASELINE: llvm.intr.fmuladd{{.*}} -> vector<4xf32>
func.func @matrices(%a: tensor<64x64xf16>, %b: tensor<64x64xf16>) -> tensor<64x64xf16> {
  %r = tc.einsum "mk,kn->mn" (%a, %b) : (tensor<64x64xf16>, tensor<64x64xf16>) -> tensor<64x64xf16>
  return %r : tensor<64x64xf16>
}

// CHECK-LABEL: func.func @lanes_5
// CHECK-LABEL: func.func @columns_6
func.func @sums(%a: tensor<99x99xf32>) -> (tensor<99xf32>, tensor<99xf32>) {
  %rows = tc.einsum "ij->i" (%a) : (tensor<99x99xf32>) -> tensor<99xf32>
  %columns = tc.einsum "ij->j" (%a) : (tensor<99x99xf32>) -> tensor<99xf32>
  return %rows, %columns : tensor<99xf32>, tensor<99xf32>
}
