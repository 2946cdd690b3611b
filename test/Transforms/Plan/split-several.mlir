// RUN: tensorc-opt %s -tc-to-linalg -tc-form-nests -tc-simplify-modes \
// RUN:   -tc-split-reductions=parts=4 | FileCheck %s

// Each value has its own partial results, and the iota is cut like any factor.
// CHECK-LABEL: func @argmax(
// CHECK:      %[[IOTA:.*]] = plan.iota
// CHECK:      %[[VALUES:.*]] = memref.alloc() : memref<4xf32>
// CHECK-NEXT: %[[PLACES:.*]] = memref.alloc() : memref<4xi64>
// CHECK-NEXT: plan.nest parallel [4] reduced [64]
// CHECK-NEXT: factor %arg0 <f32, [64, 1]>
// CHECK-NEXT: factor %[[IOTA]] <i64, [64, 1]>
// CHECK-NEXT: output %[[VALUES]]
// CHECK-NEXT: output %[[PLACES]]
// CHECK:      plan.nest parallel [] reduced [4]
// CHECK-NEXT: factor %[[VALUES]]
// CHECK-NEXT: factor %[[PLACES]]
// CHECK-NEXT: output %arg1 <i64, [0]>
func.func @argmax(%a: tensor<256xf32>) -> tensor<i64> {
  %0 = tc.iota axes [0] : tensor<256xi64>
  %1:2 = tc.reduce (%a, %0) axes [0] identities [0xFF800000 : f32, 256 : i64]
      : (tensor<256xf32>, tensor<256xi64>) -> (tensor<f32>, tensor<i64>)
    combine (%x: f32, %i: i64, %y: f32, %j: i64) {
      %greater = arith.cmpf ogt, %x, %y : f32
      %equal = arith.cmpf oeq, %x, %y : f32
      %first = arith.minsi %i, %j : i64
      %winner = arith.select %greater, %i, %j : i64
      %place = arith.select %equal, %first, %winner : i64
      %value = arith.maximumf %x, %y : f32
      tc.yield %value, %place : f32, i64
    }
  return %1#1 : tensor<i64>
}
