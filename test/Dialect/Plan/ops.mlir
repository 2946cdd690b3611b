// RUN: tensorc-opt %s | tensorc-opt | FileCheck %s
// RUN: tensorc-opt %s -mlir-print-op-generic | tensorc-opt | FileCheck %s

// CHECK-LABEL: func @reduction(
// CHECK:      plan.nest parallel [4] reduced [8]
// CHECK-NEXT:   factor %arg0 <f32, [8, 1] align 4> : memref<4x8xf32>
// CHECK-NEXT:   extra %arg1 <f32, [0, 0], offset = 2> : memref<3xf32>
// CHECK-NEXT:   output %arg2 <f32, [1, 0]> : memref<4xf32>
// CHECK-NEXT:   identity %{{.*}} : f32
// CHECK-NEXT:   schedule "rows" attributes {note}
// CHECK-NEXT: term (%{{.*}}: f32) {
// CHECK:      } combine (%{{.*}}: f32, %{{.*}}: f32) {
// CHECK:      } finish (%{{.*}}: f32, %{{.*}}: f32) {
func.func @reduction(%a: memref<4x8xf32>, %b: memref<3xf32>, %c: memref<4xf32>) {
  %zero = arith.constant 0.0 : f32
  plan.nest parallel [4] reduced [8]
      factor %a <f32, [8, 1] align 4> : memref<4x8xf32>
      extra %b <f32, [0, 0], offset = 2> : memref<3xf32>
      output %c <f32, [1, 0]> : memref<4xf32>
      identity %zero : f32
      schedule "rows" attributes {note}
    term (%x: f32) {
      plan.yield %x : f32
    } combine (%x: f32, %y: f32) {
      %sum = arith.addf %x, %y : f32
      plan.yield %sum : f32
    } finish (%sum: f32, %scale: f32) {
      %scaled = arith.mulf %sum, %scale : f32
      plan.yield %scaled : f32
    }
  return
}

// CHECK-LABEL: func @one_point(
// CHECK: plan.nest parallel []{{$}}
// CHECK-NEXT: output %arg0 <f32, []> : memref<f32>
// CHECK-NEXT: finish () {
func.func @one_point(%a: memref<f32>) {
  %zero = arith.constant 0.0 : f32
  plan.nest parallel []
      output %a <f32, []> : memref<f32>
    finish () {
      plan.yield %zero : f32
    }
  return
}

// A reversed buffer of complex numbers, read as reals from end to end.
// CHECK-LABEL: func @reinterpreted(
// CHECK: extra %arg0 <f32, [1], offset = -6>
func.func @reinterpreted(
    %a: memref<4xcomplex<f32>, strided<[-1]>>,
    %b: memref<8xf32>) {
  plan.nest parallel [8]
      extra %a <f32, [1], offset = -6> : memref<4xcomplex<f32>, strided<[-1]>>
      output %b <f32, [1]> : memref<8xf32>
    finish (%x: f32) {
      plan.yield %x : f32
    }
  return
}

// CHECK-LABEL: func @launch(
// CHECK: plan.launch @kernels::@copy(%arg0) blocks 2 threads 128 shared 0
// CHECK-SAME: {problem = "4 points", schedule = "flat"} : memref<4xf32>
func.func @launch(%a: memref<4xf32>) {
  plan.launch @kernels::@copy(%a) blocks 2 threads 128 shared 0
      {problem = "4 points", schedule = "flat"} : memref<4xf32>
  return
}
