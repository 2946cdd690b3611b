// RUN: tensorc-opt %s | tensorc-opt --mlir-print-op-generic | tensorc-opt -canonicalize | FileCheck %s

// CHECK-LABEL: @iota
// CHECK-NEXT: tc.iota axes [0, 2] : tensor<2x3x4xi64>
// CHECK-NEXT: tc.iota axes [] : tensor<i64>
func.func @iota() -> (tensor<2x3x4xi64>, tensor<i64>) {
  %0 = tc.iota axes [0, 2] : tensor<2x3x4xi64>
  %1 = tc.iota axes [] : tensor<i64>
  return %0, %1 : tensor<2x3x4xi64>, tensor<i64>
}

// The first two keep the type, but move elements.
// CHECK-LABEL: @views_that_stay
// CHECK-NEXT: %0 = tc.transpose %arg0 axes [1, 0] : tensor<3x3xf32> -> tensor<3x3xf32>
// CHECK-NEXT: %1 = tc.slice %0 offsets [0, 2] sizes [3, 3] steps [1, -1] : tensor<3x3xf32> -> tensor<3x3xf32>
// CHECK-NEXT: %2 = tc.reshape %1 : tensor<3x3xf32> -> tensor<9x1xf32>
// CHECK-NEXT: %3 = tc.broadcast %2 : tensor<9x1xf32> -> tensor<2x9x4xf32>
// CHECK-NEXT: %4 = tc.slice %3 offsets [2, 0, 0] sizes [0, 5, 4] steps [1, 2, 1]
func.func @views_that_stay(%x: tensor<3x3xf32>) -> tensor<0x5x4xf32> {
  %0 = tc.transpose %x axes [1, 0] : tensor<3x3xf32> -> tensor<3x3xf32>
  %1 = tc.slice %0 offsets [0, 2] sizes [3, 3] steps [1, -1] : tensor<3x3xf32> -> tensor<3x3xf32>
  %2 = tc.reshape %1 : tensor<3x3xf32> -> tensor<9x1xf32>
  %3 = tc.broadcast %2 : tensor<9x1xf32> -> tensor<2x9x4xf32>
  %4 = tc.slice %3 offsets [2, 0, 0] sizes [0, 5, 4] steps [1, 2, 1] : tensor<2x9x4xf32> -> tensor<0x5x4xf32>
  return %4 : tensor<0x5x4xf32>
}

// CHECK-LABEL: @views_that_do_nothing
// CHECK-NEXT: return %arg0
func.func @views_that_do_nothing(%x: tensor<1x3xf32>) -> tensor<1x3xf32> {
  %0 = tc.transpose %x axes [0, 1] : tensor<1x3xf32> -> tensor<1x3xf32>
  %1 = tc.slice %0 offsets [0, 0] sizes [1, 3] steps [-4, 1] : tensor<1x3xf32> -> tensor<1x3xf32>
  %2 = tc.reshape %1 : tensor<1x3xf32> -> tensor<1x3xf32>
  %3 = tc.broadcast %2 : tensor<1x3xf32> -> tensor<1x3xf32>
  return %3 : tensor<1x3xf32>
}
