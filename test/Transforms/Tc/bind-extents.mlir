// RUN: tensorc-opt %s -split-input-file -verify-diagnostics -tc-bind-extents | FileCheck %s

// CHECK-LABEL: @shared
// CHECK-SAME: tc.formulas = ["s0", "s1", "s1", "1"]
// CHECK-SAME: tc.formulas = ["s1", "64", "1", "s1"]
// CHECK-SAME: tc.formulas = ["64*s0", "1"]
// CHECK-SAME: tc.stand_ins = {"261952" = "64*s0", "4093" = "s0", "4094" = "s1"}
func.func @shared(%a: tensor<?x?xf32>, %b: tensor<?x64xf32> {tc.order = array<i64: 1, 0>})
    -> tensor<?xf32> {
  // CHECK: (tensor<4093x4094xf32>, tensor<4094x64xf32>) -> tensor<4093x64xf32>
  %0 = tc.einsum "ik,kj->ij" (%a, %b) : (tensor<?x?xf32>, tensor<?x64xf32>) -> tensor<?x64xf32>
  %1 = tc.reshape %0 : tensor<?x64xf32> -> tensor<?xf32>
  return %1 : tensor<?xf32>
}

// -----

// CHECK-LABEL: @settled(%arg0: tensor<4xf32>
// CHECK-NOT: tc.typical
func.func @settled(%a: tensor<?xf32>, %b: tensor<4xf32>) -> tensor<f32> {
  %0 = tc.einsum "i,i->" (%a, %b) : (tensor<?xf32>, tensor<4xf32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

// CHECK-LABEL: @from_the_result
// CHECK-SAME: tc.formulas = ["s0", "1"]
func.func @from_the_result() -> tensor<?xi64> {
  %0 = tc.iota axes [0] : tensor<?xi64>
  return %0 : tensor<?xi64>
}

// -----

func.func @undecided() -> tensor<i64> {
  // expected-error @below {{nothing decides the extent of 'tensor<?xi64>' on axis 0}}
  %0 = tc.iota axes [0] : tensor<?xi64>
  %1 = tc.einsum "i->" (%0) : (tensor<?xi64>) -> tensor<i64>
  return %1 : tensor<i64>
}

// -----

func.func @conflict(%a: tensor<?xf32>, %b: tensor<3xf32>, %c: tensor<4xf32>) {
  %0 = tc.einsum "i,i->" (%a, %b) : (tensor<?xf32>, tensor<3xf32>) -> tensor<f32>
  // expected-error @below {{needs two extents to be equal, but the program makes them 3 and 4}}
  %1 = tc.einsum "i,i->" (%a, %c) : (tensor<?xf32>, tensor<4xf32>) -> tensor<f32>
  return
}

// -----

func.func @uneven(%a: tensor<10xf32>) {
  // expected-error @below {{is 10, but must be 8 for its reshape to (?, 4)}}
  %0 = tc.reshape %a : tensor<10xf32> -> tensor<?x4xf32>
  return
}

// -----

func.func @wraps(%a: tensor<?xf32>) {
  // expected-error @below {{leaves axis 0 whatever its extent}}
  %0 = tc.slice %a offsets [-2] sizes [3] steps [1] : tensor<?xf32> -> tensor<3xf32>
  return
}

// -----

func.func @count_type(%a: tensor<?xf32>) {
  // expected-error @below {{gives 'tensor<i64>', but its result has the type 'tensor<i32>'}}
  %0 = tc.count %a axes [0] : tensor<?xf32> -> tensor<i32>
  return
}

// -----

func.func @count_axes(%a: tensor<?xf32>) {
  // expected-error @below {{names axis 1}}
  %0 = tc.count %a axes [1] : tensor<?xf32> -> tensor<i64>
  return
}
