// RUN: tensorc-opt %s -tc-simplify-modes | FileCheck %s

// CHECK-LABEL: func @sorts_and_merges(
// CHECK: parallel [24]
// CHECK-NEXT: extra %arg0 <f32, [1]>
// CHECK-NEXT: output %arg1 <f32, [1]>
func.func @sorts_and_merges(%a: memref<24xf32>, %b: memref<24xf32>) {
  plan.nest parallel [2, 1, 3, 4]
      extra %a <f32, [1, 7, 8, 2]> : memref<24xf32>
      output %b <f32, [1, 9, 8, 2]> : memref<24xf32>
    finish (%x: f32) {
      plan.yield %x : f32
    }
  return
}

// CHECK-LABEL: func @merges_only_where_all_agree(
// CHECK: parallel [4, 6]
// CHECK-NEXT: extra %arg0 <f32, [1, 4]>
// CHECK-NEXT: output %arg1 <f32, [6, 1]>
func.func @merges_only_where_all_agree(
    %a: memref<2x3x4xf32>,
    %b: memref<4x2x3xf32>) {
  plan.nest parallel [2, 3, 4]
      extra %a <f32, [12, 4, 1]> : memref<2x3x4xf32>
      output %b <f32, [3, 1, 6]> : memref<4x2x3xf32>
    finish (%x: f32) {
      plan.yield %x : f32
    }
  return
}

// CHECK-LABEL: func @one_point(
// CHECK: parallel []
// CHECK-NEXT: extra %arg0 <f32, []>
func.func @one_point(%a: memref<1xf32>, %b: memref<1xf32>) {
  plan.nest parallel [1]
      extra %a <f32, [1]> : memref<1xf32>
      output %b <f32, [1]> : memref<1xf32>
    finish (%x: f32) {
      plan.yield %x : f32
    }
  return
}

// Moving back by 6 elements leaves 8 of the 16 bytes of alignment known.
// CHECK-LABEL: func @flips(
// CHECK-NEXT: plan.nest parallel [7]
// CHECK-NEXT: extra %arg0 <f32, [0]>
// CHECK-NEXT: output %arg1 <f32, [1], offset = -6 align 8>
func.func @flips(%a: memref<f32>, %b: memref<7xf32, strided<[-1]>>) {
  plan.nest parallel [7]
      extra %a <f32, [0]> : memref<f32>
      output %b <f32, [-1]> : memref<7xf32, strided<[-1]>>
    finish (%x: f32) {
      plan.yield %x : f32
    }
  return
}

// CHECK-LABEL: func @keeps_a_true_reversal(
// CHECK: extra %arg0 <f32, [-1]>
func.func @keeps_a_true_reversal(
    %a: memref<7xf32, strided<[-1]>>,
    %b: memref<7xf32>) {
  plan.nest parallel [7]
      extra %a <f32, [-1]> : memref<7xf32, strided<[-1]>>
      output %b <f32, [1]> : memref<7xf32>
    finish (%x: f32) {
      plan.yield %x : f32
    }
  return
}

// CHECK-LABEL: func @no_points(
// CHECK-NEXT: return
func.func @no_points(%a: memref<0x3xf32>, %b: memref<0x3xf32>) {
  plan.nest parallel [0, 3]
      extra %a <f32, [3, 1]> : memref<0x3xf32>
      output %b <f32, [3, 1]> : memref<0x3xf32>
    finish (%x: f32) {
      plan.yield %x : f32
    }
  return
}

// The reduced modes follow the second factor, and stay apart from the parallel
// mode, though they continue it.
// CHECK-LABEL: func @follows_largest_factor(
// CHECK: parallel [8] reduced [3, 2]
// CHECK-NEXT: factor %arg0 <f32, [0, 1, 3]>
// CHECK-NEXT: factor %arg1 <f32, [6, 2, 1]>
func.func @follows_largest_factor(
    %a: memref<2x3xf32>,
    %b: memref<8x3x2xf32>,
    %c: memref<8xf32>) {
  %zero = arith.constant 0.0 : f32
  plan.nest parallel [8] reduced [2, 3]
      factor %a <f32, [0, 3, 1]> : memref<2x3xf32>
      factor %b <f32, [6, 1, 2]> : memref<8x3x2xf32>
      output %c <f32, [1, 0, 0]> : memref<8xf32>
      identity %zero : f32
    term (%x: f32, %y: f32) {
      %product = arith.mulf %x, %y : f32
      plan.yield %product : f32
    } combine (%x: f32, %y: f32) {
      %sum = arith.addf %x, %y : f32
      plan.yield %sum : f32
    } finish (%sum: f32) {
      plan.yield %sum : f32
    }
  return
}

// CHECK-LABEL: func @unit_reduction(
// CHECK: %[[ZERO:.*]] = arith.constant 0.0
// CHECK-NEXT: plan.nest parallel [6]{{$}}
// CHECK-NEXT: extra %arg0 <f32, [1]>
// CHECK-NEXT: extra %arg1 <f32, [0]>
// CHECK: finish (%[[X:.*]]: f32, %[[Y:.*]]: f32)
// CHECK-NEXT: %[[TERM:.*]] = arith.mulf %[[X]], %[[Y]]
// CHECK-NEXT: %[[SUM:.*]] = arith.addf %[[ZERO]], %[[TERM]]
// CHECK-NEXT: plan.yield %[[SUM]]
func.func @unit_reduction(
    %a: memref<6xf32>,
    %b: memref<f32>,
    %c: memref<6xf32>) {
  %zero = arith.constant 0.0 : f32
  plan.nest parallel [6] reduced [1]
      factor %a <f32, [1, 1]> : memref<6xf32>
      factor %b <f32, [0, 0]> : memref<f32>
      output %c <f32, [1, 0]> : memref<6xf32>
      identity %zero : f32
    term (%x: f32, %y: f32) {
      %product = arith.mulf %x, %y : f32
      plan.yield %product : f32
    } combine (%x: f32, %y: f32) {
      %sum = arith.addf %x, %y : f32
      plan.yield %sum : f32
    } finish (%sum: f32) {
      plan.yield %sum : f32
    }
  return
}

// The empty sum reads no factor, so the nest that made one goes too.
// CHECK-LABEL: func @empty_reduction(
// CHECK-NEXT: %[[ZERO:.*]] = arith.constant 0.0
// CHECK-NEXT: plan.nest parallel [6]{{$}}
// CHECK-NEXT: output %arg2 <f32, [1]>
// CHECK-NEXT: finish () {
// CHECK-NEXT: plan.yield %[[ZERO]]
func.func @empty_reduction(
    %a: memref<6xf32>,
    %b: memref<0xf32>,
    %c: memref<6xf32>) {
  %zero = arith.constant 0.0 : f32
  %t = memref.alloc() : memref<6xf32>
  plan.nest parallel [6]
      extra %a <f32, [1]> : memref<6xf32>
      output %t <f32, [1]> : memref<6xf32>
    finish (%x: f32) {
      plan.yield %x : f32
    }
  plan.nest parallel [6] reduced [0]
      factor %t <f32, [1, 0]> : memref<6xf32>
      factor %b <f32, [0, 1]> : memref<0xf32>
      output %c <f32, [1, 0]> : memref<6xf32>
      identity %zero : f32
    term (%x: f32, %y: f32) {
      %product = arith.mulf %x, %y : f32
      plan.yield %product : f32
    } combine (%x: f32, %y: f32) {
      %sum = arith.addf %x, %y : f32
      plan.yield %sum : f32
    } finish (%sum: f32) {
      plan.yield %sum : f32
    }
  return
}
