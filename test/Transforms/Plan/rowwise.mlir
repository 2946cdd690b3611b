// RUN: tensorc-opt %s -tc-order-contractions -tc-to-linalg -tc-form-nests -tc-simplify-modes \
// RUN:   -tc-mark-in-place | tensorc-opt | FileCheck %s --implicit-check-not=plan.nest --implicit-check-not=memref.alloc

// CHECK-LABEL: func @softmax(
// CHECK-NOT:  plan.in_place
// CHECK:      plan.nest parallel [4] reduced [8]
// CHECK-NEXT: extra %arg0 <f32, [8, 1]>
// CHECK-NEXT: output %arg1 <f32, [8, 1]>
// CHECK:      plan.reduce
// CHECK-NEXT: arith.maximumf
// CHECK:      math.exp
// CHECK-NEXT: plan.reduce
// CHECK-NEXT: arith.addf
// CHECK-NOT:  math.exp
// CHECK:      arith.divf
func.func @softmax(%a: tensor<4x8xf32>) -> (tensor<4x8xf32>) {
  %0 = tc.reduce (%a) axes [1] identities [0xFF800000 : f32] : (tensor<4x8xf32>) -> tensor<4xf32>
    combine (%x: f32, %y: f32) { %z = arith.maximumf %x, %y : f32  tc.yield %z : f32 }
  %1 = tc.reshape %0 : tensor<4xf32> -> tensor<4x1xf32>
  %2 = tc.pointwise (%a, %1) : (tensor<4x8xf32>, tensor<4x1xf32>) -> tensor<4x8xf32>
    each (%x: f32, %y: f32) { %z = arith.subf %x, %y : f32  tc.yield %z : f32 }
  %3 = tc.pointwise (%2) : (tensor<4x8xf32>) -> tensor<4x8xf32>
    each (%x: f32) { %z = math.exp %x : f32  tc.yield %z : f32 }
  %4 = tc.reduce (%3) axes [1] identities [0.0 : f32] : (tensor<4x8xf32>) -> tensor<4xf32>
    combine (%x: f32, %y: f32) { %z = arith.addf %x, %y : f32  tc.yield %z : f32 }
  %5 = tc.reshape %4 : tensor<4xf32> -> tensor<4x1xf32>
  %6 = tc.pointwise (%3, %5) : (tensor<4x8xf32>, tensor<4x1xf32>) -> tensor<4x8xf32>
    each (%x: f32, %y: f32) { %z = arith.divf %x, %y : f32  tc.yield %z : f32 }
  return %6 : tensor<4x8xf32>
}

// These reductions can be split. The exponential is recomputed, not stored.
// CHECK-LABEL: func @few_long_rows(
// CHECK:      memref.alloc() : memref<4xf32>
// CHECK:      plan.nest
// CHECK:      memref.alloc() : memref<4xf32>
// CHECK:      plan.nest
// CHECK:      math.exp
// CHECK:      plan.nest parallel [4, 70000]
// CHECK:      math.exp
func.func @few_long_rows(%a: tensor<4x70000xf32>) -> (tensor<4x70000xf32>) {
  %0 = tc.reduce (%a) axes [1] identities [0xFF800000 : f32] : (tensor<4x70000xf32>) -> tensor<4xf32>
    combine (%x: f32, %y: f32) { %z = arith.maximumf %x, %y : f32  tc.yield %z : f32 }
  %1 = tc.reshape %0 : tensor<4xf32> -> tensor<4x1xf32>
  %2 = tc.pointwise (%a, %1) : (tensor<4x70000xf32>, tensor<4x1xf32>) -> tensor<4x70000xf32>
    each (%x: f32, %y: f32) { %z = arith.subf %x, %y : f32  tc.yield %z : f32 }
  %3 = tc.pointwise (%2) : (tensor<4x70000xf32>) -> tensor<4x70000xf32>
    each (%x: f32) { %z = math.exp %x : f32  tc.yield %z : f32 }
  %4 = tc.reduce (%3) axes [1] identities [0.0 : f32] : (tensor<4x70000xf32>) -> tensor<4xf32>
    combine (%x: f32, %y: f32) { %z = arith.addf %x, %y : f32  tc.yield %z : f32 }
  %5 = tc.reshape %4 : tensor<4xf32> -> tensor<4x1xf32>
  %6 = tc.pointwise (%3, %5) : (tensor<4x70000xf32>, tensor<4x1xf32>) -> tensor<4x70000xf32>
    each (%x: f32, %y: f32) { %z = arith.divf %x, %y : f32  tc.yield %z : f32 }
  return %6 : tensor<4x70000xf32>
}

// CHECK-LABEL: func @variance_and_mean(
// CHECK:      plan.nest parallel [4] reduced [8]
// CHECK-NEXT: extra %arg0
// CHECK-NEXT: output %arg1 <f32, [1, 0]>
// CHECK-NEXT: output %arg2 <f32, [1, 0]>
// CHECK:      plan.reduce
// CHECK:      plan.reduce
func.func @variance_and_mean(%a: tensor<4x8xf32>) -> (tensor<4xf32>, tensor<4x1xf32>) {
  %0 = tc.reduce (%a) axes [1] identities [0.0 : f32] : (tensor<4x8xf32>) -> tensor<4xf32>
    combine (%x: f32, %y: f32) { %z = arith.addf %x, %y : f32  tc.yield %z : f32 }
  %1 = tc.reshape %0 : tensor<4xf32> -> tensor<4x1xf32>
  %2 = tc.pointwise (%a, %1) : (tensor<4x8xf32>, tensor<4x1xf32>) -> tensor<4x8xf32>
    each (%x: f32, %y: f32) { %z = arith.subf %x, %y : f32  tc.yield %z : f32 }
  %3 = tc.pointwise (%2, %2) : (tensor<4x8xf32>, tensor<4x8xf32>) -> tensor<4x8xf32>
    each (%x: f32, %y: f32) { %z = arith.mulf %x, %y : f32  tc.yield %z : f32 }
  %4 = tc.reduce (%3) axes [1] identities [0.0 : f32] : (tensor<4x8xf32>) -> tensor<4xf32>
    combine (%x: f32, %y: f32) { %z = arith.addf %x, %y : f32  tc.yield %z : f32 }
  return %4, %1 : tensor<4xf32>, tensor<4x1xf32>
}

// CHECK-LABEL: func @after_product(
// CHECK:      memref.alloc
// CHECK:      plan.nest parallel [4, 4] reduced [4]
// CHECK:      plan.nest parallel [4] reduced [4]
// CHECK:      plan.reduce
// CHECK:      plan.reduce
func.func @after_product(%a: tensor<4x4xf32>) -> (tensor<4x4xf32>) {
  %0 = tc.einsum "ik,kj->ij" (%a, %a) : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
  %1 = tc.reduce (%0) axes [1] identities [0xFF800000 : f32] : (tensor<4x4xf32>) -> tensor<4xf32>
    combine (%x: f32, %y: f32) { %z = arith.maximumf %x, %y : f32  tc.yield %z : f32 }
  %2 = tc.reshape %1 : tensor<4xf32> -> tensor<4x1xf32>
  %3 = tc.pointwise (%0, %2) : (tensor<4x4xf32>, tensor<4x1xf32>) -> tensor<4x4xf32>
    each (%x: f32, %y: f32) { %z = arith.subf %x, %y : f32  tc.yield %z : f32 }
  %4 = tc.pointwise (%3) : (tensor<4x4xf32>) -> tensor<4x4xf32>
    each (%x: f32) { %z = math.exp %x : f32  tc.yield %z : f32 }
  %5 = tc.reduce (%4) axes [1] identities [0.0 : f32] : (tensor<4x4xf32>) -> tensor<4xf32>
    combine (%x: f32, %y: f32) { %z = arith.addf %x, %y : f32  tc.yield %z : f32 }
  %6 = tc.reshape %5 : tensor<4xf32> -> tensor<4x1xf32>
  %7 = tc.pointwise (%4, %6) : (tensor<4x4xf32>, tensor<4x1xf32>) -> tensor<4x4xf32>
    each (%x: f32, %y: f32) { %z = arith.divf %x, %y : f32  tc.yield %z : f32 }
  return %7 : tensor<4x4xf32>
}

// The sums are needed although the quotients have no elements.
// CHECK-LABEL: func @empty_rows(
// CHECK:      plan.nest parallel [4]{{$}}
func.func @empty_rows(%a: tensor<4x0xf32>) -> (tensor<4x0xf32>, tensor<4x1xf32>) {
  %0 = tc.reduce (%a) axes [1] identities [0.0 : f32] : (tensor<4x0xf32>) -> tensor<4xf32>
    combine (%x: f32, %y: f32) { %z = arith.addf %x, %y : f32  tc.yield %z : f32 }
  %1 = tc.reshape %0 : tensor<4xf32> -> tensor<4x1xf32>
  %2 = tc.pointwise (%a, %1) : (tensor<4x0xf32>, tensor<4x1xf32>) -> tensor<4x0xf32>
    each (%x: f32, %y: f32) { %z = arith.divf %x, %y : f32  tc.yield %z : f32 }
  return %2, %1 : tensor<4x0xf32>, tensor<4x1xf32>
}

// CHECK-LABEL: func @scan_keeps_its_direction(
// CHECK:      plan.nest parallel [] reduced [8]
// CHECK-NEXT: extra %arg0 <f32, [-1], offset = 7 align 4>
// CHECK-NEXT: output %arg1 <f32, [1]>
// CHECK-NEXT: finish
// CHECK-NEXT: math.exp
// CHECK-NEXT: plan.scan
// CHECK:      math.log
func.func @scan_keeps_its_direction(%a: tensor<8xf32>) -> (tensor<8xf32>) {
  %0 = tc.slice %a offsets [7] sizes [8] steps [-1] : tensor<8xf32> -> tensor<8xf32>
  %1 = tc.pointwise (%0) : (tensor<8xf32>) -> tensor<8xf32>
    each (%x: f32) { %z = math.exp %x : f32  tc.yield %z : f32 }
  %2 = tc.scan (%1) axis 0 identities [0.0 : f32] : (tensor<8xf32>) -> tensor<8xf32>
    combine (%x: f32, %y: f32) { %z = arith.addf %x, %y : f32  tc.yield %z : f32 }
  %3 = tc.pointwise (%2) : (tensor<8xf32>) -> tensor<8xf32>
    each (%x: f32) { %z = math.log %x : f32  tc.yield %z : f32 }
  return %3 : tensor<8xf32>
}

// CHECK-LABEL: func @sum_of_scan(
// CHECK:      memref.alloc
// CHECK:      plan.nest
// CHECK:      plan.scan
// CHECK:      plan.nest
// CHECK:      identity
func.func @sum_of_scan(%a: tensor<4x8xf32>) -> (tensor<4xf32>) {
  %0 = tc.scan (%a) axis 1 identities [0.0 : f32] : (tensor<4x8xf32>) -> tensor<4x8xf32>
    combine (%x: f32, %y: f32) { %z = arith.addf %x, %y : f32  tc.yield %z : f32 }
  %1 = tc.reduce (%0) axes [1] identities [0.0 : f32] : (tensor<4x8xf32>) -> tensor<4xf32>
    combine (%x: f32, %y: f32) { %z = arith.addf %x, %y : f32  tc.yield %z : f32 }
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: func @scan_of_one(
// CHECK:      plan.nest parallel [4]{{$}}
// CHECK-NOT:  plan.scan
// CHECK:      arith.addf
func.func @scan_of_one(%a: tensor<4x1xf32>) -> (tensor<4x1xf32>) {
  %0 = tc.scan (%a) axis 1 identities [0.0 : f32] : (tensor<4x1xf32>) -> tensor<4x1xf32>
    combine (%x: f32, %y: f32) { %z = arith.addf %x, %y : f32  tc.yield %z : f32 }
  return %0 : tensor<4x1xf32>
}
