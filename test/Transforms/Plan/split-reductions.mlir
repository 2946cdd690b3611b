// RUN: tensorc-opt %s -tc-split-reductions=parts=12 | FileCheck %s

// CHECK-LABEL: func @finish_runs_last(
// CHECK: %[[P:.*]] = memref.alloc() : memref<12x5xf32>
// CHECK-NEXT: plan.nest parallel [12, 5] reduced [64]
// CHECK-NEXT: factor %arg0 <f16, [64, 768, 1]>
// CHECK-NEXT: output %[[P]] <f32, [5, 1, 0] align 256>
// CHECK: arith.extf
// CHECK-NOT: arith.mulf
// CHECK: plan.nest parallel [5] reduced [12]
// CHECK-NEXT: factor %[[P]] <f32, [1, 5] align 256>
// CHECK-NEXT: extra %arg1 <f32, [1, 0]>
// CHECK-NEXT: output %arg2 <f32, [1, 0]>
// CHECK-NOT: arith.extf
// CHECK: arith.mulf
func.func @finish_runs_last(
    %a: memref<5x768xf16>,
    %b: memref<5xf32>,
    %c: memref<5xf32>) {
  %zero = arith.constant 0.0 : f32
  plan.nest parallel [5] reduced [768]
      factor %a <f16, [768, 1]> : memref<5x768xf16>
      extra %b <f32, [1, 0]> : memref<5xf32>
      output %c <f32, [1, 0]> : memref<5xf32>
      identity %zero : f32
    term (%x: f16) {
      %wide = arith.extf %x : f16 to f32
      plan.yield %wide : f32
    } combine (%x: f32, %y: f32) {
      %sum = arith.addf %x, %y : f32
      plan.yield %sum : f32
    } finish (%sum: f32, %scale: f32) {
      %scaled = arith.mulf %sum, %scale : f32
      plan.yield %scaled : f32
    }
  return
}

// 12 pieces of 60 would break alignment; 9 of 80 keep it.
// CHECK-LABEL: func @prefers_aligned_pieces(
// CHECK: parallel [9] reduced [80]
// CHECK: parallel [] reduced [9]
func.func @prefers_aligned_pieces(%a: memref<720xf32>, %b: memref<f32>) {
  %zero = arith.constant 0.0 : f32
  plan.nest parallel [] reduced [720]
      factor %a <f32, [1]> : memref<720xf32>
      output %b <f32, [0]> : memref<f32>
      identity %zero : f32
    term (%x: f32) {
      plan.yield %x : f32
    } combine (%x: f32, %y: f32) {
      %sum = arith.addf %x, %y : f32
      plan.yield %sum : f32
    } finish (%sum: f32) {
      plan.yield %sum : f32
    }
  return
}

// CHECK-LABEL: func @strided_mode_takes_any_divisor(
// CHECK: parallel [11, 4] reduced [101]
// CHECK: parallel [4] reduced [11]
func.func @strided_mode_takes_any_divisor(
    %a: memref<1111x4xf32>,
    %b: memref<4xf32>) {
  %zero = arith.constant 0.0 : f32
  plan.nest parallel [4] reduced [1111]
      factor %a <f32, [1, 4]> : memref<1111x4xf32>
      output %b <f32, [1, 0]> : memref<4xf32>
      identity %zero : f32
    term (%x: f32) {
      plan.yield %x : f32
    } combine (%x: f32, %y: f32) {
      %sum = arith.addf %x, %y : f32
      plan.yield %sum : f32
    } finish (%sum: f32) {
      plan.yield %sum : f32
    }
  return
}

// CHECK-LABEL: func @prime_extent(
// CHECK: %[[P:.*]] = memref.alloc() : memref<3x5xf32>
// CHECK-NEXT: plan.nest parallel [3, 4] reduced [1024]
// CHECK-NEXT: factor %arg0 <f32, [5000, 1024, 1]>
// CHECK-NEXT: output %[[P]] <f32, [5, 1, 0] align 256>
// CHECK: plan.nest parallel [3] reduced [3]
// CHECK-NEXT: factor %arg0 <f32, [5000, 1], offset = 4096>
// CHECK-NEXT: output %[[P]] <f32, [5, 0], offset = 4>
// CHECK: plan.nest parallel [] reduced [15]
// CHECK-NEXT: factor %[[P]] <f32, [1] align 256>
func.func @prime_extent(%a: memref<3x5000xf32>, %b: memref<f32>) {
  %zero = arith.constant 0.0 : f32
  plan.nest parallel [] reduced [3, 4099]
      factor %a <f32, [5000, 1]> : memref<3x5000xf32>
      output %b <f32, [0, 0]> : memref<f32>
      identity %zero : f32
    term (%x: f32) {
      plan.yield %x : f32
    } combine (%x: f32, %y: f32) {
      %sum = arith.addf %x, %y : f32
      plan.yield %sum : f32
    } finish (%sum: f32) {
      plan.yield %sum : f32
    }
  return
}

// CHECK-LABEL: func @whole_mode_suffices(
// CHECK: parallel [13] reduced [101]
// CHECK: parallel [] reduced [13]
func.func @whole_mode_suffices(%a: memref<13x128xf32>, %b: memref<f32>) {
  %zero = arith.constant 0.0 : f32
  plan.nest parallel [] reduced [13, 101]
      factor %a <f32, [128, 1]> : memref<13x128xf32>
      output %b <f32, [0, 0]> : memref<f32>
      identity %zero : f32
    term (%x: f32) {
      plan.yield %x : f32
    } combine (%x: f32, %y: f32) {
      %sum = arith.addf %x, %y : f32
      plan.yield %sum : f32
    } finish (%sum: f32) {
      plan.yield %sum : f32
    }
  return
}

// CHECK-LABEL: func @too_short(
// CHECK-NOT: memref.alloc
// CHECK: parallel [] reduced [3]
func.func @too_short(%a: memref<3xf32>, %b: memref<f32>) {
  %zero = arith.constant 0.0 : f32
  plan.nest parallel [] reduced [3]
      factor %a <f32, [1]> : memref<3xf32>
      output %b <f32, [0]> : memref<f32>
      identity %zero : f32
    term (%x: f32) {
      plan.yield %x : f32
    } combine (%x: f32, %y: f32) {
      %sum = arith.addf %x, %y : f32
      plan.yield %sum : f32
    } finish (%sum: f32) {
      plan.yield %sum : f32
    }
  return
}
