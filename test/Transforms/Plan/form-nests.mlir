// RUN: tensorc-opt %s -tc-form-nests | FileCheck %s

// CHECK-LABEL: func @signature(
// CHECK-SAME: %arg0: memref<2x3xi8, strided<[0, -1]>> {plan.alignment = 1 : i64, plan.unsigned},
// CHECK-SAME: %arg1: memref<2x3xi8, strided<[1, 2]>> {plan.output, plan.unsigned}) {
// CHECK-NEXT: plan.nest parallel [2, 3]
// CHECK-NEXT: extra %arg0 <i8, [0, -1] align 1>
// CHECK-NEXT: output %arg1 <i8, [1, 2]>
func.func @signature(
    %a: tensor<2x3xi8> {tc.strides = array<i64: 0, -1>, tc.alignment = 1 : i64, tc.unsigned})
    -> (tensor<2x3xi8> {tc.strides = array<i64: 1, 2>, tc.unsigned}) {
  return %a : tensor<2x3xi8>
}

// The transposed consumer and the one after it both run in `finish`.
// CHECK-LABEL: func @epilogue(
// CHECK-NEXT: %[[ZERO:.*]] = arith.constant 0.0
// CHECK-NEXT: plan.nest parallel [4, 2] reduced [3]
// CHECK-NEXT: factor %arg0 <f32, [0, 3, 1]>
// CHECK-NEXT: factor %arg1 <f32, [1, 0, 4]>
// CHECK-NEXT: extra %arg2 <f32, [2, 1, 0]>
// CHECK-NEXT: output %arg3 <f32, [2, 1, 0]>
// CHECK-NEXT: identity %[[ZERO]]
// CHECK-NEXT: term
// CHECK-NEXT: arith.mulf
// CHECK:      combine
// CHECK-NEXT: arith.addf
// CHECK:      finish (%[[SUM:.*]]: f32, %[[BIAS:.*]]: f32)
// CHECK-NEXT: %[[RESULT:.*]] = arith.subf %[[BIAS]], %[[SUM]]
// CHECK-NEXT: plan.yield %[[RESULT]]
// CHECK-NOT:  plan.nest
func.func @epilogue(%a: tensor<2x3xf32>, %b: tensor<3x4xf32>, %bias: tensor<4x2xf32>)
    -> tensor<4x2xf32> {
  %zero = arith.constant 0.0 : f32
  %0 = tensor.empty() : tensor<2x4xf32>
  %1 = linalg.fill ins(%zero : f32) outs(%0 : tensor<2x4xf32>) -> tensor<2x4xf32>
  %2 = linalg.matmul ins(%a, %b : tensor<2x3xf32>, tensor<3x4xf32>)
      outs(%1 : tensor<2x4xf32>) -> tensor<2x4xf32>
  %3 = tensor.empty() : tensor<4x2xf32>
  %4 = linalg.transpose ins(%2 : tensor<2x4xf32>) outs(%3 : tensor<4x2xf32>)
      permutation = [1, 0]
  %5 = linalg.sub ins(%bias, %4 : tensor<4x2xf32>, tensor<4x2xf32>)
      outs(%3 : tensor<4x2xf32>) -> tensor<4x2xf32>
  return %5 : tensor<4x2xf32>
}

// The later sum takes the consumer that both share.
// CHECK-LABEL: func @shared_consumer(
// CHECK:      %[[OTHER:.*]] = memref.alloc() : memref<2xf32>
// CHECK:      factor %arg0
// CHECK-NEXT: output %[[OTHER]] <f32, [1, 0] align 256>
// CHECK:      factor %arg1
// CHECK-NEXT: extra %[[OTHER]]
// CHECK-NEXT: output %arg2
// CHECK-NOT:  plan.nest
func.func @shared_consumer(%a: tensor<2x3xf32>, %b: tensor<2x5xf32>) -> tensor<2xf32> {
  %zero = arith.constant 0.0 : f32
  %0 = tensor.empty() : tensor<2xf32>
  %1 = linalg.fill ins(%zero : f32) outs(%0 : tensor<2xf32>) -> tensor<2xf32>
  %2 = linalg.reduce {arith.addf} ins(%a : tensor<2x3xf32>) outs(%1 : tensor<2xf32>)
      dimensions = [1]
  %3 = linalg.reduce {arith.addf} ins(%b : tensor<2x5xf32>) outs(%1 : tensor<2xf32>)
      dimensions = [1]
  %4 = linalg.map {arith.divf} ins(%2, %3 : tensor<2xf32>, tensor<2xf32>)
      outs(%0 : tensor<2xf32>)
  return %4 : tensor<2xf32>
}

// Only a tc.combiner shares a nest with its broadcast. The maximum starts
// from its neutral element, and the fill joins in at the end.
// CHECK-LABEL: func @fill_is_not_neutral(
// CHECK-DAG:  %[[FIVE:.*]] = arith.constant 5 : i32
// CHECK-DAG:  %[[LOWEST:.*]] = arith.constant -2147483648 : i32
// CHECK:      output %[[MAX:.*]] <i32, [0] align 256>
// CHECK-NEXT: identity %[[LOWEST]]
// CHECK:      finish (%[[SUM:.*]]: i32)
// CHECK-NEXT: arith.maxsi %[[FIVE]], %[[SUM]]
// CHECK:      plan.nest parallel [3]
// CHECK-NEXT: extra %[[MAX]] <i32, [0] align 256>
func.func @fill_is_not_neutral(%a: tensor<3xi32>) -> tensor<3xi32> {
  %five = arith.constant 5 : i32
  %0 = tensor.empty() : tensor<i32>
  %1 = linalg.fill ins(%five : i32) outs(%0 : tensor<i32>) -> tensor<i32>
  %2 = linalg.reduce {arith.maxsi} ins(%a : tensor<3xi32>) outs(%1 : tensor<i32>)
      dimensions = [0]
  %3 = linalg.broadcast ins(%2 : tensor<i32>) outs(%a : tensor<3xi32>) dimensions = [0]
  return %3 : tensor<3xi32>
}

// CHECK-LABEL: func @accumulates_onto_argument(
// CHECK:      extra %arg2 <f32, [1, 0]>
// CHECK-NEXT: output %arg3
// CHECK:      finish (%[[SUM:.*]]: f32, %[[INIT:.*]]: f32)
// CHECK-NEXT: arith.addf %[[INIT]], %[[SUM]]
func.func @accumulates_onto_argument(%a: tensor<2x3xf32>, %x: tensor<3xf32>,
                                     %y: tensor<2xf32>) -> tensor<2xf32> {
  %0 = linalg.matvec ins(%a, %x : tensor<2x3xf32>, tensor<3xf32>)
      outs(%y : tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// CHECK-LABEL: func @diagonal_and_broadcast(
// CHECK-NEXT: plan.nest parallel [3]
// CHECK-NEXT: extra %arg0 <f32, [4]>
// CHECK-NEXT: extra %arg1 <f32, [0]>
// CHECK-NEXT: output %arg3 <f32, [1]>
// CHECK-NEXT: output %arg2 <f32, [1]>
func.func @diagonal_and_broadcast(%a: tensor<3x3xf32>, %b: tensor<1xf32>)
    -> (tensor<3xf32>, tensor<3xf32>) {
  %0 = tensor.empty() : tensor<3xf32>
  %1:2 = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i, i)>, affine_map<(i) -> (0)>,
                       affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%a, %b : tensor<3x3xf32>, tensor<1xf32>)
      outs(%0, %0 : tensor<3xf32>, tensor<3xf32>) {
  ^bb0(%x: f32, %y: f32, %unused0: f32, %unused1: f32):
    linalg.yield %x, %y : f32, f32
  } -> (tensor<3xf32>, tensor<3xf32>)
  return %1#1, %1#0 : tensor<3xf32>, tensor<3xf32>
}

#onto_diagonal = {
  indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i, i)>],
  iterator_types = ["parallel"]
}

// CHECK-LABEL: func @embeds_diagonal(
// CHECK-NOT:  memref.alloc
// CHECK:      plan.nest parallel [3, 3]
// CHECK-NEXT: output %arg1 <f32, [3, 1]>
// CHECK:      plan.nest parallel [3]
// CHECK-NEXT: extra %arg0
// CHECK-NEXT: output %arg1 <f32, [4]>
func.func @embeds_diagonal(%a: tensor<3xf32>) -> tensor<3x3xf32> {
  %zero = arith.constant 0.0 : f32
  %0 = tensor.empty() : tensor<3x3xf32>
  %1 = linalg.fill ins(%zero : f32) outs(%0 : tensor<3x3xf32>) -> tensor<3x3xf32>
  %2 = linalg.generic #onto_diagonal ins(%a : tensor<3xf32>) outs(%1 : tensor<3x3xf32>) {
  ^bb0(%x: f32, %unused: f32):
    linalg.yield %x : f32
  } -> tensor<3x3xf32>
  return %2 : tensor<3x3xf32>
}

// An input is never written, so the background is copied first.
// CHECK-LABEL: func @adds_to_diagonal(
// CHECK-NEXT: plan.nest parallel [3, 3]
// CHECK-NEXT: extra %arg1
// CHECK-NEXT: output %arg2
// CHECK:      plan.nest parallel [3]
// CHECK-NEXT: extra %arg0
// CHECK-NEXT: extra %arg1 <f32, [4]>
// CHECK-NEXT: output %arg2 <f32, [4]>
func.func @adds_to_diagonal(%a: tensor<3xf32>, %b: tensor<3x3xf32>) -> tensor<3x3xf32> {
  %0 = linalg.generic #onto_diagonal ins(%a : tensor<3xf32>) outs(%b : tensor<3x3xf32>) {
  ^bb0(%x: f32, %y: f32):
    %sum = arith.addf %x, %y : f32
    linalg.yield %sum : f32
  } -> tensor<3x3xf32>
  return %0 : tensor<3x3xf32>
}

// The exponential serves only as an init that is never read.
// CHECK-LABEL: func @dead_and_returned_twice(
// CHECK-NEXT: plan.nest
// CHECK-NEXT: extra %arg0
// CHECK-NEXT: output %arg1
// CHECK-NEXT: finish
// CHECK-NEXT: arith.negf
// CHECK:      extra %arg1
// CHECK-NEXT: output %arg2
// CHECK-NOT:  plan.nest
func.func @dead_and_returned_twice(%a: tensor<3xf32>) -> (tensor<3xf32>, tensor<3xf32>) {
  %0 = linalg.exp ins(%a : tensor<3xf32>) outs(%a : tensor<3xf32>) -> tensor<3xf32>
  %1 = linalg.negf ins(%a : tensor<3xf32>) outs(%0 : tensor<3xf32>) -> tensor<3xf32>
  return %1, %1 : tensor<3xf32>, tensor<3xf32>
}
