// RUN: tensorc-opt %s -tc-lower-complex | FileCheck %s

// CHECK-LABEL: func @matmul(
// CHECK: %[[B:.*]] = memref.alloc() : memref<8x2x16xcomplex<f32>>
// CHECK-NEXT: plan.nest parallel [8, 16]
// CHECK-NEXT: extra %arg1 <complex<f32>, [16, 1]>
// CHECK-NEXT: output %[[B]] <complex<f32>, [32, 1] align 256>
// CHECK-NEXT: output %[[B]] <complex<f32>, [32, 1], offset = 16 align 128>
// CHECK: %[[RE:.*]] = complex.re
// CHECK-NEXT: %[[IM:.*]] = complex.im
// CHECK-NEXT: %[[NEG:.*]] = arith.negf %[[IM]]
// CHECK-NEXT: %[[FIRST:.*]] = complex.create %[[RE]], %[[IM]]
// CHECK-NEXT: %[[SECOND:.*]] = complex.create %[[NEG]], %[[RE]]
// CHECK-NEXT: plan.yield %[[FIRST]], %[[SECOND]]
// CHECK: plan.nest parallel [32, 32] reduced [16]
// CHECK-NEXT: factor %arg0 <f32, [16, 0, 1]>
// CHECK-NEXT: factor %[[B]] <f32, [0, 1, 32] align 256>
// CHECK-NEXT: output %arg2 <f32, [32, 1, 0]>
// CHECK: arith.mulf
// CHECK: arith.addf
// CHECK-NOT: plan.nest
func.func @matmul(
    %a: memref<32x8xcomplex<f32>>,
    %b: memref<8x16xcomplex<f32>>,
    %c: memref<32x16xcomplex<f32>>) {
  %zero = complex.constant [0.0 : f32, 0.0 : f32] : complex<f32>
  plan.nest parallel [32, 16] reduced [8]
      factor %a <complex<f32>, [8, 0, 1]> : memref<32x8xcomplex<f32>>
      factor %b <complex<f32>, [0, 1, 16]> : memref<8x16xcomplex<f32>>
      output %c <complex<f32>, [16, 1, 0]> : memref<32x16xcomplex<f32>>
      identity %zero : complex<f32>
    term (%x: complex<f32>, %y: complex<f32>) {
      %product = complex.mul %x, %y : complex<f32>
      plan.yield %product : complex<f32>
    } combine (%x: complex<f32>, %y: complex<f32>) {
      %sum = complex.add %x, %y : complex<f32>
      plan.yield %sum : complex<f32>
    } finish (%sum: complex<f32>) {
      plan.yield %sum : complex<f32>
    }
  return
}

// The second factor is the larger, and neither new mode can merge, so both stay
// out of the way of a long last axis.
// CHECK-LABEL: func @no_merging(
// CHECK: %[[B:.*]] = memref.alloc() : memref<2x8x2x16xf32>
// CHECK: extra %arg0
// CHECK: plan.nest parallel [16, 32, 2] reduced [8, 2]
// CHECK-NEXT: factor %arg1 <f32, [0, 2, 0, 64, 1], offset = 2 align 8>
// CHECK-NEXT: factor %[[B]] <f32, [1, 0, 16, 32, 256] align 256>
// CHECK-NEXT: output %arg2 <f32, [64, 2, 1, 0, 0]>
func.func @no_merging(
    %a: memref<16x8xcomplex<f32>>,
    %b: memref<257xcomplex<f32>>,
    %c: memref<16x32xcomplex<f32>>) {
  %zero = complex.constant [0.0 : f32, 0.0 : f32] : complex<f32>
  plan.nest parallel [16, 32] reduced [8]
      factor %a <complex<f32>, [8, 0, 1]> : memref<16x8xcomplex<f32>>
      factor %b <complex<f32>, [0, 1, 32], offset = 1 align 8> : memref<257xcomplex<f32>>
      output %c <complex<f32>, [32, 1, 0]> : memref<16x32xcomplex<f32>>
      identity %zero : complex<f32>
    term (%x: complex<f32>, %y: complex<f32>) {
      %product = complex.mul %x, %y : complex<f32>
      plan.yield %product : complex<f32>
    } combine (%x: complex<f32>, %y: complex<f32>) {
      %sum = complex.add %x, %y : complex<f32>
      plan.yield %sum : complex<f32>
    } finish (%sum: complex<f32>) {
      plan.yield %sum : complex<f32>
    }
  return
}

// CHECK-LABEL: func @converts_and_finishes(
// CHECK: %[[SUMS:.*]] = memref.alloc() : memref<32x16xcomplex<f32>>
// CHECK-NEXT: %[[A:.*]] = memref.alloc() : memref<32x8xcomplex<f32>>
// CHECK-NEXT: plan.nest parallel [256]
// CHECK-NEXT: extra %arg0 <f32, [1]>
// CHECK-NEXT: output %[[A]]
// CHECK: complex.create
// CHECK: extra %arg1
// CHECK-NEXT: output
// CHECK: complex.conj
// CHECK: plan.nest parallel [32, 32] reduced [16]
// CHECK-NEXT: factor %[[A]] <f32, [16, 0, 1] align 256>
// CHECK: output %[[SUMS]] <f32, [32, 1, 0] align 256>
// CHECK: plan.nest parallel [512]
// CHECK-NEXT: extra %[[SUMS]] <complex<f32>, [1] align 256>
// CHECK-NEXT: output %arg2 <f32, [1]>
// CHECK: complex.abs
func.func @converts_and_finishes(
    %a: memref<32x8xf32>,
    %b: memref<8x16xcomplex<f32>>,
    %c: memref<32x16xf32>) {
  %zero = complex.constant [0.0 : f32, 0.0 : f32] : complex<f32>
  plan.nest parallel [32, 16] reduced [8]
      factor %a <f32, [8, 0, 1]> : memref<32x8xf32>
      factor %b <complex<f32>, [0, 1, 16]> : memref<8x16xcomplex<f32>>
      output %c <f32, [16, 1, 0]> : memref<32x16xf32>
      identity %zero : complex<f32>
    term (%real: f32, %w: complex<f32>) {
      %none = arith.constant 0.0 : f32
      %x = complex.create %real, %none : complex<f32>
      %y = complex.conj %w : complex<f32>
      %product = complex.mul %x, %y : complex<f32>
      plan.yield %product : complex<f32>
    } combine (%x: complex<f32>, %y: complex<f32>) {
      %sum = complex.add %x, %y : complex<f32>
      plan.yield %sum : complex<f32>
    } finish (%sum: complex<f32>) {
      %size = complex.abs %sum : complex<f32>
      plan.yield %size : f32
    }
  return
}

// CHECK-LABEL: func @matrix_vector(
// CHECK-NOT: memref.alloc
// CHECK: complex.mul
func.func @matrix_vector(
    %a: memref<32x8xcomplex<f32>>,
    %b: memref<8xcomplex<f32>>,
    %c: memref<32xcomplex<f32>>) {
  %zero = complex.constant [0.0 : f32, 0.0 : f32] : complex<f32>
  plan.nest parallel [32] reduced [8]
      factor %a <complex<f32>, [8, 1]> : memref<32x8xcomplex<f32>>
      factor %b <complex<f32>, [0, 1]> : memref<8xcomplex<f32>>
      output %c <complex<f32>, [1, 0]> : memref<32xcomplex<f32>>
      identity %zero : complex<f32>
    term (%x: complex<f32>, %y: complex<f32>) {
      %product = complex.mul %x, %y : complex<f32>
      plan.yield %product : complex<f32>
    } combine (%x: complex<f32>, %y: complex<f32>) {
      %sum = complex.add %x, %y : complex<f32>
      plan.yield %sum : complex<f32>
    } finish (%sum: complex<f32>) {
      plan.yield %sum : complex<f32>
    }
  return
}

// One multiplicand depends on both factors.
// CHECK-LABEL: func @not_a_product(
// CHECK-NOT: memref.alloc
// CHECK: complex.mul
func.func @not_a_product(
    %a: memref<32x8xcomplex<f32>>,
    %b: memref<8x16xcomplex<f32>>,
    %c: memref<32x16xcomplex<f32>>) {
  %zero = complex.constant [0.0 : f32, 0.0 : f32] : complex<f32>
  plan.nest parallel [32, 16] reduced [8]
      factor %a <complex<f32>, [8, 0, 1]> : memref<32x8xcomplex<f32>>
      factor %b <complex<f32>, [0, 1, 16]> : memref<8x16xcomplex<f32>>
      output %c <complex<f32>, [16, 1, 0]> : memref<32x16xcomplex<f32>>
      identity %zero : complex<f32>
    term (%x: complex<f32>, %w: complex<f32>) {
      %y = complex.sub %x, %w : complex<f32>
      %product = complex.mul %x, %y : complex<f32>
      plan.yield %product : complex<f32>
    } combine (%x: complex<f32>, %y: complex<f32>) {
      %sum = complex.add %x, %y : complex<f32>
      plan.yield %sum : complex<f32>
    } finish (%sum: complex<f32>) {
      plan.yield %sum : complex<f32>
    }
  return
}
