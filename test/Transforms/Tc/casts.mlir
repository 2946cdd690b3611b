// RUN: tensorc-opt %s -tc-to-linalg | FileCheck %s

// CHECK-LABEL: @integers
// CHECK: arith.extui {{.*}} : i1 to i32
// CHECK: arith.uitofp {{.*}} : i1 to f32
// CHECK: arith.extsi {{.*}} : i8 to i64
// CHECK: arith.extui {{.*}} : i32 to i64
// CHECK: arith.trunci {{.*}} : i32 to i8
func.func @integers(%bool: tensor<i1>, %i8: tensor<i8>, %u32: tensor<ui32>) {
  %0 = tc.einsum "" (%bool) : (tensor<i1>) -> tensor<i32>
  %1 = tc.einsum "" (%bool) : (tensor<i1>) -> tensor<f32>
  %2 = tc.einsum "" (%i8) : (tensor<i8>) -> tensor<ui64>
  %3 = tc.einsum "" (%u32) : (tensor<ui32>) -> tensor<i64>
  %4 = tc.einsum "" (%u32) : (tensor<ui32>) -> tensor<i8>
  return
}

// CHECK-LABEL: @to_bool
// CHECK: arith.cmpi ne
// CHECK: arith.cmpf une
func.func @to_bool(%i8: tensor<i8>, %f32: tensor<f32>) {
  %0 = tc.einsum "" (%i8) : (tensor<i8>) -> tensor<i1>
  %1 = tc.einsum "" (%f32) : (tensor<f32>) -> tensor<i1>
  return
}

// CHECK-LABEL: @between_halves
// CHECK: arith.extf {{.*}} : f16 to f32
// CHECK-NEXT: arith.truncf {{.*}} : f32 to bf16
func.func @between_halves(%f16: tensor<f16>) {
  %0 = tc.einsum "" (%f16) : (tensor<f16>) -> tensor<bf16>
  return
}

// CHECK-LABEL: @float_to_signed
// CHECK: %[[X:.*]] = arith.extf {{.*}} : f16 to f32
// CHECK-NEXT: arith.fptosi %[[X]] : f32 to i8
// CHECK-NEXT: arith.constant 1.280000e+02
// CHECK-NEXT: arith.cmpf oge, %[[X]]
// CHECK-NEXT: arith.constant 127
// CHECK-NEXT: arith.select
// CHECK-NEXT: arith.constant -1.280000e+02
// CHECK-NEXT: arith.cmpf ole, %[[X]]
// CHECK-NEXT: arith.constant -128
// CHECK-NEXT: arith.select
// CHECK: arith.cmpf uno, %[[X]]
// CHECK-NEXT: arith.constant 0
// CHECK-NEXT: arith.select
func.func @float_to_signed(%f16: tensor<f16>) {
  %0 = tc.einsum "" (%f16) : (tensor<f16>) -> tensor<i8>
  return
}

// CHECK-LABEL: @float_to_unsigned
// CHECK: arith.fptoui {{.*}} : f64 to i64
// CHECK-NEXT: arith.constant 1.8446744073709552E+19
// CHECK-NEXT: arith.cmpf oge
// CHECK-NEXT: arith.constant -1
// CHECK: arith.cmpf ule
// CHECK-NEXT: arith.constant 0
func.func @float_to_unsigned(%f64: tensor<f64>) {
  %0 = tc.einsum "" (%f64) : (tensor<f64>) -> tensor<ui64>
  return
}

// CHECK-LABEL: @to_complex
// CHECK: %[[REAL:.*]] = arith.uitofp {{.*}} : i8 to f32
// CHECK-NEXT: %[[ZERO:.*]] = arith.constant 0.0
// CHECK-NEXT: complex.create %[[REAL]], %[[ZERO]]
// CHECK: complex.re
// CHECK-NEXT: arith.truncf
// CHECK-NEXT: complex.im
// CHECK-NEXT: arith.truncf
// CHECK-NEXT: complex.create
func.func @to_complex(%u8: tensor<ui8>, %c128: tensor<complex<f64>>) {
  %0 = tc.einsum "" (%u8) : (tensor<ui8>) -> tensor<complex<f32>>
  %1 = tc.einsum "" (%c128) : (tensor<complex<f64>>) -> tensor<complex<f32>>
  return
}
