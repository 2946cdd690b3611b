// RUN: tensorc-opt %s | tensorc-opt | FileCheck %s
// RUN: tensorc-opt %s --mlir-print-op-generic | tensorc-opt | FileCheck %s

// CHECK-LABEL: @pointwise
func.func @pointwise(%x: tensor<8x1xf32>, %n: tensor<4xui8>, %scale: f32) {
  // CHECK-NEXT: tc.pointwise (%arg0, %arg1, %arg2) : (tensor<8x1xf32>, tensor<4xui8>, f32) -> (tensor<8x4xf32>, tensor<8x4xui8>){{$}}
  // CHECK-NEXT: each (%{{.*}}: f32, %[[N:.*]]: i8, %{{.*}}: f32) {
  // CHECK-NEXT: %[[POWER:.*]] = math.powf
  // CHECK-NEXT: tc.yield %[[POWER]], %[[N]] : f32, i8
  %0:2 = tc.pointwise (%x, %n, %scale)
      : (tensor<8x1xf32>, tensor<4xui8>, f32) -> (tensor<8x4xf32>, tensor<8x4xui8>)
    each (%a: f32, %b: i8, %s: f32) {
      %power = math.powf %a, %s : f32
      tc.yield %power, %b : f32, i8
    }
  // CHECK: tc.pointwise () : () -> tensor<f32>
  // CHECK-NEXT: each () {
  // CHECK-NEXT: tc.yield %arg2
  %1 = tc.pointwise () : () -> tensor<f32> each () { tc.yield %scale : f32 }
  return
}

// CHECK-LABEL: @control_flow
// CHECK: scf.while
func.func @control_flow(%x: tensor<0x1xi32>, %y: tensor<3xi32>) {
  %0 = tc.pointwise (%x, %y) : (tensor<0x1xi32>, tensor<3xi32>) -> tensor<0x3xi32>
    each (%start: i32, %limit: i32) {
      %doubled = scf.while (%a = %start) : (i32) -> i32 {
        %small = arith.cmpi slt, %a, %limit : i32
        scf.condition(%small) %a : i32
      } do {
      ^bb0(%a: i32):
        %next = arith.addi %a, %a : i32
        scf.yield %next : i32
      }
      tc.yield %doubled : i32
    }
  return
}

// CHECK-LABEL: @combining
func.func @combining(%z: tensor<2x3x4xcomplex<f32>>, %n: tensor<2x3x4xui8>) {
  // CHECK-NEXT: tc.reduce (%arg0, %arg1) axes [0, 2] identities {{\[\[}}1.000000e+00 : f32, 0.000000e+00 : f32], -1 : i8] : ({{.*}}) -> (tensor<3xcomplex<f32>>, tensor<3xui8>)
  // CHECK-NEXT: combine (%{{.*}}: complex<f32>, %{{.*}}: i8, %{{.*}}: complex<f32>, %{{.*}}: i8) {
  %0:2 = tc.reduce (%z, %n) axes [0, 2] identities [[1.0 : f32, 0.0 : f32], 255 : i8]
      : (tensor<2x3x4xcomplex<f32>>, tensor<2x3x4xui8>) -> (tensor<3xcomplex<f32>>, tensor<3xui8>)
    combine (%a: complex<f32>, %i: i8, %b: complex<f32>, %j: i8) {
      %product = complex.mul %a, %b : complex<f32>
      %least = arith.minui %i, %j : i8
      tc.yield %product, %least : complex<f32>, i8
    }
  // CHECK: tc.scan (%arg1) axis 1 identities [0 : i8] : (tensor<2x3x4xui8>) -> tensor<2x3x4xui8>
  // CHECK-NEXT: combine (%{{.*}}: i8, %{{.*}}: i8) {
  %1 = tc.scan (%n) axis 1 identities [0 : i8] : (tensor<2x3x4xui8>) -> tensor<2x3x4xui8>
    combine (%a: i8, %b: i8) {
      %sum = arith.addi %a, %b : i8
      tc.yield %sum : i8
    }
  return
}
