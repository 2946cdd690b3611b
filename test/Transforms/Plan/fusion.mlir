// RUN: tensorc-opt %s -tc-order-contractions -tc-to-linalg -tc-form-nests -tc-simplify-modes \
// RUN:   | tensorc-opt | FileCheck %s --implicit-check-not=plan.nest --implicit-check-not=memref.alloc

// CHECK-LABEL: func @diamond(
// CHECK:      plan.nest parallel [32]
// CHECK-NEXT: extra %arg0
// CHECK-NEXT: output %arg2
// CHECK-NEXT: output %arg1
// CHECK-NEXT: finish
// CHECK-NEXT: math.exp
// CHECK-NOT:  math.exp
func.func @diamond(%a: tensor<4x8xf32>) -> (tensor<4x8xf32>, tensor<4x8xf32>) {
  %0 = tc.pointwise (%a) : (tensor<4x8xf32>) -> tensor<4x8xf32>
    each (%x: f32) { %z = math.exp %x : f32  tc.yield %z : f32 }
  %1 = tc.pointwise (%0) : (tensor<4x8xf32>) -> tensor<4x8xf32>
    each (%x: f32) { %z = arith.negf %x : f32  tc.yield %z : f32 }
  %2 = tc.pointwise (%0, %a) : (tensor<4x8xf32>, tensor<4x8xf32>) -> tensor<4x8xf32>
    each (%x: f32, %y: f32) { %z = arith.mulf %x, %y : f32  tc.yield %z : f32 }
  return %1, %2 : tensor<4x8xf32>, tensor<4x8xf32>
}

// CHECK-LABEL: func @cheap_is_repeated(
// CHECK:      plan.nest parallel [4, 8]
// CHECK:      arith.negf
func.func @cheap_is_repeated(%a: tensor<4x8xf32>, %b: tensor<8xf32>) -> (tensor<4x8xf32>) {
  %0 = tc.pointwise (%b) : (tensor<8xf32>) -> tensor<8xf32>
    each (%x: f32) { %z = arith.negf %x : f32  tc.yield %z : f32 }
  %1 = tc.pointwise (%a, %0) : (tensor<4x8xf32>, tensor<8xf32>) -> tensor<4x8xf32>
    each (%x: f32, %y: f32) { %z = arith.addf %x, %y : f32  tc.yield %z : f32 }
  return %1 : tensor<4x8xf32>
}

// CHECK-LABEL: func @costly_is_not_repeated(
// CHECK:      memref.alloc() : memref<8xf32>
// CHECK:      plan.nest parallel [8]
// CHECK:      math.exp
// CHECK:      plan.nest parallel [4, 8]
func.func @costly_is_not_repeated(%a: tensor<4x8xf32>, %b: tensor<8xf32>) -> (tensor<4x8xf32>) {
  %0 = tc.pointwise (%b) : (tensor<8xf32>) -> tensor<8xf32>
    each (%x: f32) { %z = math.exp %x : f32  tc.yield %z : f32 }
  %1 = tc.pointwise (%a, %0) : (tensor<4x8xf32>, tensor<8xf32>) -> tensor<4x8xf32>
    each (%x: f32, %y: f32) { %z = arith.addf %x, %y : f32  tc.yield %z : f32 }
  return %1 : tensor<4x8xf32>
}

// CHECK-LABEL: func @term_and_finish(
// CHECK:      plan.nest parallel [4] reduced [8]
// CHECK:      term
// CHECK-NEXT: math.exp
// CHECK:      finish
// CHECK-NEXT: math.log
func.func @term_and_finish(%a: tensor<4x8xf32>) -> (tensor<4xf32>) {
  %0 = tc.pointwise (%a) : (tensor<4x8xf32>) -> tensor<4x8xf32>
    each (%x: f32) { %z = math.exp %x : f32  tc.yield %z : f32 }
  %1 = tc.reduce (%0) axes [1] identities [0.0 : f32] : (tensor<4x8xf32>) -> tensor<4xf32>
    combine (%x: f32, %y: f32) { %z = arith.addf %x, %y : f32  tc.yield %z : f32 }
  %2 = tc.pointwise (%1) : (tensor<4xf32>) -> tensor<4xf32>
    each (%x: f32) { %z = math.log %x : f32  tc.yield %z : f32 }
  return %2 : tensor<4xf32>
}

// CHECK-LABEL: func @two_reductions_of_one_row(
// CHECK:      plan.nest parallel [4] reduced [8]
// CHECK-NEXT: factor %arg0
// CHECK-NEXT: output
// CHECK-NEXT: identity
// CHECK-NEXT: identity
// CHECK:      combine
// CHECK-NEXT: arith.maximumf
// CHECK-NEXT: arith.addf
func.func @two_reductions_of_one_row(%a: tensor<4x8xf32>) -> (tensor<4xf32>) {
  %0 = tc.reduce (%a) axes [1] identities [0xFF800000 : f32] : (tensor<4x8xf32>) -> tensor<4xf32>
    combine (%x: f32, %y: f32) { %z = arith.maximumf %x, %y : f32  tc.yield %z : f32 }
  %1 = tc.reduce (%a) axes [1] identities [0.0 : f32] : (tensor<4x8xf32>) -> tensor<4xf32>
    combine (%x: f32, %y: f32) { %z = arith.addf %x, %y : f32  tc.yield %z : f32 }
  %2 = tc.pointwise (%0, %1) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    each (%x: f32, %y: f32) { %z = arith.divf %x, %y : f32  tc.yield %z : f32 }
  return %2 : tensor<4xf32>
}

// CHECK-LABEL: func @rows_and_columns(
// CHECK:      memref.alloc
// CHECK:      plan.nest parallel [8] reduced [8]
// CHECK:      plan.nest parallel [8] reduced [8]
func.func @rows_and_columns(%a: tensor<8x8xf32>) -> (tensor<8xf32>) {
  %0 = tc.reduce (%a) axes [0] identities [0.0 : f32] : (tensor<8x8xf32>) -> tensor<8xf32>
    combine (%x: f32, %y: f32) { %z = arith.addf %x, %y : f32  tc.yield %z : f32 }
  %1 = tc.reduce (%a) axes [1] identities [0.0 : f32] : (tensor<8x8xf32>) -> tensor<8xf32>
    combine (%x: f32, %y: f32) { %z = arith.addf %x, %y : f32  tc.yield %z : f32 }
  %2 = tc.pointwise (%0, %1) : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
    each (%x: f32, %y: f32) { %z = arith.divf %x, %y : f32  tc.yield %z : f32 }
  return %2 : tensor<8xf32>
}

// CHECK-LABEL: func @prologue(
// CHECK:      plan.nest parallel [4, 2] reduced [8]
// CHECK-NEXT: factor %arg0 <f16, [1, 0, 4]>
// CHECK-NEXT: factor %arg1
// CHECK:      term
// CHECK-NEXT: arith.extf
// CHECK-NEXT: arith.negf
// CHECK-NEXT: arith.mulf
// CHECK:      finish
// CHECK-NEXT: math.tanh
func.func @prologue(%a: tensor<8x4xf16>, %b: tensor<8x2xf32>) -> (tensor<4x2xf32>) {
  %0 = tc.pointwise (%a) : (tensor<8x4xf16>) -> tensor<8x4xf32>
    each (%x: f16) { %z = arith.extf %x : f16 to f32  tc.yield %z : f32 }
  %1 = tc.pointwise (%0) : (tensor<8x4xf32>) -> tensor<8x4xf32>
    each (%x: f32) { %z = arith.negf %x : f32  tc.yield %z : f32 }
  %2 = tc.transpose %1 axes [1, 0] : tensor<8x4xf32> -> tensor<4x8xf32>
  %3 = tc.einsum "ik,kj->ij" (%2, %b) : (tensor<4x8xf32>, tensor<8x2xf32>) -> tensor<4x2xf32>
  %4 = tc.pointwise (%3) : (tensor<4x2xf32>) -> tensor<4x2xf32>
    each (%x: f32) { %z = math.tanh %x : f32  tc.yield %z : f32 }
  return %4 : tensor<4x2xf32>
}

// A function of two tensors would be a third factor.
// CHECK-LABEL: func @no_prologue(
// CHECK:      memref.alloc
// CHECK:      plan.nest parallel [16]
// CHECK:      arith.addf
// CHECK:      plan.nest parallel [4, 4] reduced [4]
func.func @no_prologue(%a: tensor<4x4xf32>, %b: tensor<4x4xf32>) -> (tensor<4x4xf32>) {
  %0 = tc.pointwise (%a, %b) : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
    each (%x: f32, %y: f32) { %z = arith.addf %x, %y : f32  tc.yield %z : f32 }
  %1 = tc.einsum "ik,kj->ij" (%0, %b) : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
  return %1 : tensor<4x4xf32>
}

// CHECK-LABEL: func @epilogue_before_prologue(
// CHECK:      memref.alloc
// CHECK:      plan.nest
// CHECK:      finish
// CHECK-NEXT: arith.negf
// CHECK:      plan.nest
// CHECK-NOT:  arith.negf
func.func @epilogue_before_prologue(%a: tensor<4x4xf32>) -> (tensor<4x4xf32>) {
  %0 = tc.einsum "ik,kj->ij" (%a, %a) : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
  %1 = tc.pointwise (%0) : (tensor<4x4xf32>) -> tensor<4x4xf32>
    each (%x: f32) { %z = arith.negf %x : f32  tc.yield %z : f32 }
  %2 = tc.einsum "ik,kj->ij" (%1, %a) : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
  return %2 : tensor<4x4xf32>
}

// The addition goes to the later product.
// CHECK-LABEL: func @residual(
// CHECK:      memref.alloc
// CHECK:      plan.nest
// CHECK:      plan.nest
// CHECK:      finish
// CHECK-NEXT: arith.addf
func.func @residual(%a: tensor<4x4xf32>) -> (tensor<4x4xf32>) {
  %0 = tc.einsum "ik,kj->ij" (%a, %a) : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
  %1 = tc.einsum "ik,kj->ij" (%0, %a) : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
  %2 = tc.pointwise (%0, %1) : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
    each (%x: f32, %y: f32) { %z = arith.addf %x, %y : f32  tc.yield %z : f32 }
  return %2 : tensor<4x4xf32>
}
