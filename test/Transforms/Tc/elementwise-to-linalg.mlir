// RUN: tensorc-opt %s -tc-to-linalg --mlir-print-local-scope | FileCheck %s

// Scalars are used directly, and a repeated axis is read at 0.
// CHECK-LABEL: @pointwise
// CHECK-SAME: %[[S:[^:]*]]: i8 {tc.unsigned}, %[[X:[^:]*]]: tensor<8x1xi8> {tc.unsigned}, %[[Y:[^:]*]]: tensor<4xf32>
// CHECK-SAME: -> (tensor<8x4xi8> {tc.unsigned}, tensor<8x4xf32>)
// CHECK: %[[R:.*]]:2 = linalg.generic
// CHECK-SAME: -> (d0, 0)>, {{.*}} -> (d1)>, {{.*}} -> (d0, d1)>, {{.*}} -> (d0, d1)>]
// CHECK-SAME: ["parallel", "parallel"]} ins(%[[X]], %[[Y]] :
// CHECK-NEXT: ^bb0(%[[A:[^:]*]]: i8, %[[B:[^:]*]]: f32, %{{.*}}: i8, %{{.*}}: f32):
// CHECK-NEXT: %[[Q:.*]] = arith.divui %[[A]], %[[S]]
// CHECK-NEXT: linalg.yield %[[Q]], %[[B]]
// CHECK: return %[[R]]#0, %[[R]]#1
func.func @pointwise(%s: ui8, %x: tensor<8x1xui8>, %y: tensor<4xf32>) -> (tensor<8x4xui8>, tensor<8x4xf32>) {
  %0:2 = tc.pointwise (%s, %x, %s, %y)
      : (ui8, tensor<8x1xui8>, ui8, tensor<4xf32>) -> (tensor<8x4xui8>, tensor<8x4xf32>)
    each (%unused: i8, %a: i8, %divisor: i8, %b: f32) {
      %quotient = arith.divui %a, %divisor : i8
      tc.yield %quotient, %b : i8, f32
    }
  return %0#0, %0#1 : tensor<8x4xui8>, tensor<8x4xf32>
}

// CHECK-LABEL: @scalar_to_tensor
// CHECK: linalg.generic {{.*}} iterator_types = []} outs(
// CHECK: linalg.yield %arg0
func.func @scalar_to_tensor(%s: f32) -> tensor<f32> {
  %0 = tc.pointwise (%s) : (f32) -> tensor<f32> each (%a: f32) { tc.yield %a : f32 }
  return %0 : tensor<f32>
}

// The inits are the earlier tuple.
// CHECK-LABEL: @reduce
// CHECK: %[[ONE:.*]] = complex.constant [1.000000e+00 : f32, 0.000000e+00 : f32]
// CHECK: %[[ONES:.*]] = linalg.fill ins(%[[ONE]] : {{.*}} -> tensor<3xcomplex<f32>>
// CHECK: %[[TOP:.*]] = arith.constant -1 : i8
// CHECK: %[[TOPS:.*]] = linalg.fill ins(%[[TOP]] : {{.*}} -> tensor<3xi8>
// CHECK: linalg.generic {{.*}} -> (d1)>], iterator_types = ["reduction", "parallel", "reduction"]
// CHECK-SAME: outs(%[[ONES]], %[[TOPS]] : {{.*}} {tc.combiner}
// CHECK-NEXT: ^bb0(%[[B:[^:]*]]: complex<f32>, %[[J:[^:]*]]: i8, %[[A:[^:]*]]: complex<f32>, %[[I:[^:]*]]: i8):
// CHECK-NEXT: complex.mul %[[A]], %[[B]]
// CHECK-NEXT: arith.minui %[[I]], %[[J]]
// CHECK-NEXT: linalg.yield
func.func @reduce(%z: tensor<2x3x4xcomplex<f32>>, %n: tensor<2x3x4xui8>) -> tensor<3xui8> {
  %0:2 = tc.reduce (%z, %n) axes [0, 2] identities [[1.0 : f32, 0.0 : f32], 255 : i8]
      : (tensor<2x3x4xcomplex<f32>>, tensor<2x3x4xui8>) -> (tensor<3xcomplex<f32>>, tensor<3xui8>)
    combine (%a: complex<f32>, %i: i8, %b: complex<f32>, %j: i8) {
      %product = complex.mul %a, %b : complex<f32>
      %least = arith.minui %i, %j : i8
      tc.yield %product, %least : complex<f32>, i8
    }
  return %0#1 : tensor<3xui8>
}

// CHECK-LABEL: @nothing_to_combine
// CHECK: %[[TRUE:.*]] = linalg.fill ins(%true
// CHECK-NEXT: return %[[TRUE]]
func.func @nothing_to_combine(%x: tensor<2x0xi1>) -> tensor<2xi1> {
  %0 = tc.reduce (%x) axes [1] identities [true] : (tensor<2x0xi1>) -> tensor<2xi1>
    combine (%a: i1, %b: i1) {
      %both = arith.andi %a, %b : i1
      tc.yield %both : i1
    }
  %1 = tc.reduce (%0) axes [] identities [false] : (tensor<2xi1>) -> tensor<2xi1>
    combine (%a: i1, %b: i1) {
      %either = arith.ori %a, %b : i1
      tc.yield %either : i1
    }
  return %1 : tensor<2xi1>
}

// CHECK-LABEL: @copying_views
// CHECK: linalg.generic {{.*}} -> (d1, d2, d0)>, {{.*}} -> (d0, d1, d2)>]
// CHECK-NEXT: ^bb0(%[[A:[^:]*]]: f32,
// CHECK-NEXT: linalg.yield %[[A]]
// CHECK: linalg.generic {{.*}} -> (d1, d2, 0)>, {{.*}} -> (d0, d1, d2, d3)>]
func.func @copying_views(%x: tensor<2x1x4xf32>) -> tensor<5x4x2x0xf32> {
  %0 = tc.transpose %x axes [2, 0, 1] : tensor<2x1x4xf32> -> tensor<4x2x1xf32>
  %1 = tc.broadcast %0 : tensor<4x2x1xf32> -> tensor<5x4x2x0xf32>
  return %1 : tensor<5x4x2x0xf32>
}

// CHECK-LABEL: @views_of_no_axes
// CHECK-COUNT-2: linalg.generic {{.*}} iterator_types = []
func.func @views_of_no_axes(%x: tensor<f32>) -> tensor<f32> {
  %0 = tc.transpose %x axes [] : tensor<f32> -> tensor<f32>
  %1 = tc.broadcast %0 : tensor<f32> -> tensor<f32>
  return %1 : tensor<f32>
}

// The einsum still knows that the view it reads was unsigned.
// CHECK-LABEL: @ops_that_stay
// CHECK-NEXT: tc.iota
// CHECK-NEXT: tc.scan {{.*}} (tensor<6xi16>) -> tensor<6xi16>
// CHECK: tc.reshape {{.*}} tensor<6xi16> -> tensor<2x3xi16>
// CHECK-NEXT: tc.slice {{.*}} tensor<2x3xi16> -> tensor<1x3xi16>
// CHECK: arith.uitofp
func.func @ops_that_stay(%x: tensor<6xui16>) -> (tensor<6xi64>, tensor<3xf32>) {
  %0 = tc.iota axes [0] : tensor<6xi64>
  %1 = tc.scan (%x) axis 0 identities [0 : i16] : (tensor<6xui16>) -> tensor<6xui16>
    combine (%a: i16, %b: i16) {
      %most = arith.maxui %a, %b : i16
      tc.yield %most : i16
    }
  %2 = tc.reshape %1 : tensor<6xui16> -> tensor<2x3xui16>
  %3 = tc.slice %2 offsets [1, 0] sizes [1, 3] steps [1, 1] : tensor<2x3xui16> -> tensor<1x3xui16>
  %4 = tc.einsum "ij->j" (%3) : (tensor<1x3xui16>) -> tensor<3xf32>
  return %0, %4 : tensor<6xi64>, tensor<3xf32>
}
