// RUN: tensorc-opt %s -tc-differentiate | FileCheck %s
// RUN: tensorc-opt %s -tc-pipeline=target=cpu -o /dev/null

// The first product is computed once, and the last not at all.
// CHECK-LABEL: @chain
// CHECK-SAME: (%[[A:.*]]: tensor<2x3xf32>, %[[B:.*]]: tensor<3x4xf32>, %[[C:.*]]: tensor<4x5xf32>, %[[G:.*]]: tensor<2x5xf32>)
// CHECK-NEXT: %[[AB:.*]] = tc.einsum
// CHECK-NEXT: %[[DC:.*]] = tc.einsum "il,{{..}}->kl" (%[[G]], %[[AB]])
// CHECK-NEXT: return %[[DC]]
func.func @chain(%a: tensor<2x3xf32>, %b: tensor<3x4xf32>, %c: tensor<4x5xf32>, %g: tensor<2x5xf32>) -> tensor<4x5xf32> {
  %y = tc.einsum "ij,jk,kl->il" (%a, %b, %c) path [[0, 1], [0, 1]]
      : (tensor<2x3xf32>, tensor<3x4xf32>, tensor<4x5xf32>) -> tensor<2x5xf32>
  %dc = tc.vjp (%y) wrt (%c) seeds (%g) : (tensor<2x5xf32>, tensor<4x5xf32>, tensor<2x5xf32>) -> tensor<4x5xf32>
  return %dc : tensor<4x5xf32>
}

// CHECK-LABEL: @detached
// CHECK-SAME: (%[[X:.*]]: tensor<4xf32>, %[[T:.*]]: tensor<4xf32>)
// CHECK-NEXT: %[[DY:.*]] = tc.einsum "i,i->" (%[[T]], %[[X]])
// CHECK-NEXT: return %[[DY]]
func.func @detached(%x: tensor<4xf32>, %t: tensor<4xf32>) -> tensor<f32> {
  %fixed = tc.detach %x : tensor<4xf32>
  %y = tc.einsum "i,i->" (%x, %fixed) : (tensor<4xf32>, tensor<4xf32>) -> tensor<f32>
  %dy = tc.jvp (%y) wrt (%x) seeds (%t) : (tensor<f32>, tensor<4xf32>, tensor<4xf32>) -> tensor<f32>
  return %dy : tensor<f32>
}
