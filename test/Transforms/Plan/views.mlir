// RUN: tensorc-opt %s -tc-order-contractions -tc-to-linalg -tc-form-nests -tc-simplify-modes \
// RUN:   | tensorc-opt | FileCheck %s --implicit-check-not=plan.nest --implicit-check-not=memref.alloc

// CHECK-LABEL: func @slice_of_reshape(
// CHECK:      plan.nest parallel [2, 3]
// CHECK-NEXT: extra %arg0 <f32, [6, -2], offset = 11 align 4>
func.func @slice_of_reshape(%a: tensor<24xf32>) -> (tensor<2x3xf32>) {
  %0 = tc.reshape %a : tensor<24xf32> -> tensor<4x6xf32>
  %1 = tc.slice %0 offsets [1, 5] sizes [2, 3] steps [1, -2] : tensor<4x6xf32> -> tensor<2x3xf32>
  return %1 : tensor<2x3xf32>
}

// CHECK-LABEL: func @splits_transposed_axis(
// CHECK:      plan.nest parallel [4, 6]
// CHECK-NEXT: extra %arg0 <f32, [1, 4]>
// CHECK:      math.exp
func.func @splits_transposed_axis(%a: tensor<6x4xf32>) -> (tensor<2x2x6xf32>) {
  %0 = tc.transpose %a axes [1, 0] : tensor<6x4xf32> -> tensor<4x6xf32>
  %1 = tc.reshape %0 : tensor<4x6xf32> -> tensor<2x2x6xf32>
  %2 = tc.pointwise (%1) : (tensor<2x2x6xf32>) -> tensor<2x2x6xf32>
    each (%x: f32) { %z = math.exp %x : f32  tc.yield %z : f32 }
  return %2 : tensor<2x2x6xf32>
}

// CHECK-LABEL: func @merges_transposed_axes(
// CHECK:      memref.alloc() : memref<4x6xf32>
// CHECK:      plan.nest parallel [4, 6]
// CHECK:      plan.nest parallel [24]
// CHECK:      math.exp
func.func @merges_transposed_axes(%a: tensor<6x4xf32>) -> (tensor<24xf32>) {
  %0 = tc.transpose %a axes [1, 0] : tensor<6x4xf32> -> tensor<4x6xf32>
  %1 = tc.reshape %0 : tensor<4x6xf32> -> tensor<24xf32>
  %2 = tc.pointwise (%1) : (tensor<24xf32>) -> tensor<24xf32>
    each (%x: f32) { %z = math.exp %x : f32  tc.yield %z : f32 }
  return %2 : tensor<24xf32>
}

// CHECK-LABEL: func @reshaped_result(
// CHECK:      plan.nest parallel [24]
// CHECK-NEXT: extra %arg0
// CHECK-NEXT: output %arg1
// CHECK:      math.exp
func.func @reshaped_result(%a: tensor<6x4xf32>) -> (tensor<24xf32>) {
  %0 = tc.pointwise (%a) : (tensor<6x4xf32>) -> tensor<6x4xf32>
    each (%x: f32) { %z = math.exp %x : f32  tc.yield %z : f32 }
  %1 = tc.reshape %0 : tensor<6x4xf32> -> tensor<24xf32>
  return %1 : tensor<24xf32>
}

// CHECK-LABEL: func @iota(
// CHECK:      %[[IOTA:.*]] = plan.iota : memref<8xi64>
// CHECK:      plan.nest parallel [2, 3, 4]
// CHECK-NEXT: extra %[[IOTA]] <i64, [4, 0, 1]>
func.func @iota() -> (tensor<2x3x4xi64>) {
  %0 = tc.iota axes [0, 2] : tensor<2x3x4xi64>
  return %0 : tensor<2x3x4xi64>
}
