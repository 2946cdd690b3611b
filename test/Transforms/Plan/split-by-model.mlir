// RUN: tensorc-opt %s -tc-split-reductions | FileCheck %s
// RUN: tensorc-opt %s -tc-split-reductions=arch=sm_90a | FileCheck %s
// RUN: not tensorc-opt %s -tc-split-reductions=arch=sm_35 2>&1 \
// RUN:   | FileCheck %s --check-prefix=OLD

// OLD: error: {{.*}}sm_35

// CHECK-LABEL: func @few_outputs(
// CHECK: plan.nest parallel {{\[}}[[PARTS:[0-9]+]]] reduced
// CHECK: plan.nest parallel [] reduced {{\[}}[[PARTS]]]
func.func @few_outputs(%a: memref<16777216xf32>, %b: memref<f32>) {
  %zero = arith.constant 0.0 : f32
  plan.nest parallel [] reduced [16777216]
      factor %a <f32, [1]> : memref<16777216xf32>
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

// CHECK-LABEL: func @many_outputs(
// CHECK-NOT: memref.alloc
// CHECK: parallel [65536] reduced [256]
func.func @many_outputs(%a: memref<65536x256xf32>, %b: memref<65536xf32>) {
  %zero = arith.constant 0.0 : f32
  plan.nest parallel [65536] reduced [256]
      factor %a <f32, [256, 1]> : memref<65536x256xf32>
      output %b <f32, [1, 0]> : memref<65536xf32>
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
