// RUN: tensorc-opt %s | tensorc-opt | FileCheck %s
// RUN: tensorc-opt %s --mlir-print-op-generic | tensorc-opt | FileCheck %s

// CHECK-LABEL: @forms
func.func @forms(%a: tensor<8x4xf32>, %b: tensor<4x2xf32>, %v: tensor<2xui8>, %s: tensor<i1>) {
  // CHECK: tc.einsum "ik,kj->ij" (%arg0, %arg1) : (tensor<8x4xf32>, tensor<4x2xf32>) -> tensor<8x2xf32>
  %0 = tc.einsum "ik,kj->ij" (%a, %b) : (tensor<8x4xf32>, tensor<4x2xf32>) -> tensor<8x2xf32>
  // CHECK: tc.einsum "...κ,\09κ中" (%arg0, %arg1) :
  %1 = tc.einsum "...κ,\tκ中" (%a, %b) : (tensor<8x4xf32>, tensor<4x2xf32>) -> tensor<8x2xf32>
  // CHECK: tc.einsum "i,->ii" (%arg2, %arg3) : (tensor<2xui8>, tensor<i1>) -> tensor<2x2xcomplex<f64>>
  %2 = tc.einsum "i,->ii" (%v, %s) : (tensor<2xui8>, tensor<i1>) -> tensor<2x2xcomplex<f64>>
  // CHECK: tc.einsum "ij,(jk,k)" (%arg0, %arg1, %arg2) optimize left_to_right :
  %3 = tc.einsum "ij,(jk,k)" (%a, %b, %v) optimize left_to_right
      : (tensor<8x4xf32>, tensor<4x2xf32>, tensor<2xui8>) -> tensor<8xf32>
  // CHECK{LITERAL}: (%arg0, %arg1, %arg2) path [[1, 2], [0, 1]] compute f16 :
  %4 = tc.einsum "ij,jk,k->i" (%a, %b, %v) compute f16 path [[1, 2], [0, 1]]
      : (tensor<8x4xf32>, tensor<4x2xf32>, tensor<2xui8>) -> tensor<8xf32>
  return
}

// An argument may overlap itself, and a result's axes may interleave.
// CHECK-LABEL: @layouts
// CHECK-SAME: {tc.alignment = 4 : i64, tc.strides = array<i64: 0, -1>}
// CHECK-SAME: {tc.strides = array<i64: 3, 2>, tc.unsigned}
func.func private @layouts(tensor<2x3xcomplex<f32>> {tc.strides = array<i64: 0, -1>, tc.alignment = 4})
    -> (tensor<2x3xi8> {tc.strides = array<i64: 3, 2>, tc.unsigned})
