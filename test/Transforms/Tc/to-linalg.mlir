// RUN: tensorc-opt %s -tc-to-linalg --mlir-print-local-scope | FileCheck %s --implicit-check-not=tc.einsum

// CHECK-LABEL: @product_of_halves
// CHECK: %[[ZEROS:.*]] = linalg.fill {{.*}} -> tensor<8x2xf32>
// CHECK: %[[SUM:.*]] = linalg.generic
// CHECK-SAME: -> (d0, d2)>, {{.*}} -> (d2, d1)>, {{.*}} -> (d0, d1)>]
// CHECK-SAME: ["parallel", "parallel", "reduction"]
// CHECK-SAME: outs(%[[ZEROS]] :
// CHECK-NEXT: ^bb0(%[[A:.*]]: f16, %[[B:.*]]: i8, %[[ACC:.*]]: f32):
// CHECK-NEXT: %[[X:.*]] = arith.extf %[[A]] : f16 to f32
// CHECK-NEXT: %[[H:.*]] = arith.sitofp %[[B]] : i8 to f16
// CHECK-NEXT: %[[Y:.*]] = arith.extf %[[H]] : f16 to f32
// CHECK-NEXT: %[[TERM:.*]] = arith.mulf %[[X]], %[[Y]]
// CHECK-NEXT: arith.addf %[[ACC]], %[[TERM]]
// CHECK: linalg.generic {{.*}} ins(%[[SUM]] :
// CHECK: arith.truncf {{.*}} : f32 to f16
func.func @product_of_halves(%a: tensor<8x4xf16>, %b: tensor<4x2xi8>) -> tensor<8x2xf16> {
  %0 = tc.einsum "ik,kj->ij" (%a, %b) : (tensor<8x4xf16>, tensor<4x2xi8>) -> tensor<8x2xf16>
  return %0 : tensor<8x2xf16>
}

// CHECK-LABEL: @trace
// CHECK: %[[SUM:.*]] = linalg.generic {{.*}}(d0) -> (d0, d0)>, affine_map<(d0) -> ()>], iterator_types = ["reduction"]
// CHECK: complex.add
// CHECK: return %[[SUM]]
func.func @trace(%a: tensor<3x3xcomplex<f32>>) -> tensor<complex<f32>> {
  %0 = tc.einsum "ii" (%a) : (tensor<3x3xcomplex<f32>>) -> tensor<complex<f32>>
  return %0 : tensor<complex<f32>>
}

// CHECK-LABEL: @broadcast
// CHECK-NOT: linalg.fill
// CHECK: linalg.generic {{.*}} -> (d0, d1)>, {{.*}} -> (d0, 0)>, {{.*}} -> ()>, {{.*}} -> (d0, d1)>]
// CHECK-COUNT-2: arith.muli
// CHECK-NEXT: linalg.yield
func.func @broadcast(%a: tensor<2x3xi32>, %b: tensor<2x1xi32>, %c: tensor<i32>) -> tensor<2x3xi32> {
  %0 = tc.einsum "ij,ij,->ij" (%a, %b, %c) : (tensor<2x3xi32>, tensor<2x1xi32>, tensor<i32>) -> tensor<2x3xi32>
  return %0 : tensor<2x3xi32>
}

// A permutation moves bits, and does not go through the accumulator.
// CHECK-LABEL: @transpose
// CHECK: linalg.generic {{.*}} -> (d1, d0)>, {{.*}} -> (d0, d1)>]
// CHECK-NEXT: ^bb0(%[[A:.*]]: bf16, %{{.*}}: bf16):
// CHECK-NEXT: linalg.yield %[[A]]
func.func @transpose(%a: tensor<2x3xbf16>) -> tensor<3x2xbf16> {
  %0 = tc.einsum "ij->ji" (%a) : (tensor<2x3xbf16>) -> tensor<3x2xbf16>
  return %0 : tensor<3x2xbf16>
}

// CHECK-LABEL: @sum_onto_a_diagonal
// CHECK: %[[SUM:.*]] = linalg.generic {{.*}} ["parallel", "reduction"]
// CHECK: %[[ZEROS:.*]] = linalg.fill {{.*}} -> tensor<3x3xf32>
// CHECK: linalg.generic {{.*}} -> (d0)>, {{.*}} -> (d0, d0)>]{{.*}} ins(%[[SUM]] : {{.*}} outs(%[[ZEROS]] :
func.func @sum_onto_a_diagonal(%a: tensor<3x5xf32>) -> tensor<3x3xf32> {
  %0 = tc.einsum "ij->ii" (%a) : (tensor<3x5xf32>) -> tensor<3x3xf32>
  return %0 : tensor<3x3xf32>
}

// CHECK-LABEL: @empty
// CHECK: %[[ZEROS:.*]] = linalg.fill {{.*}} -> tensor<2x5xf16>
// CHECK-NEXT: return %[[ZEROS]]
func.func @empty(%a: tensor<2x0xf16>, %b: tensor<0x5xf16>) -> tensor<2x5xf16> {
  %0 = tc.einsum "ik,kj->ij" (%a, %b) : (tensor<2x0xf16>, tensor<0x5xf16>) -> tensor<2x5xf16>
  return %0 : tensor<2x5xf16>
}

// CHECK-LABEL: @bools
// CHECK: arith.andi
// CHECK-NEXT: arith.ori
func.func @bools(%a: tensor<4xi1>) -> tensor<i1> {
  %0 = tc.einsum "i,i" (%a, %a) : (tensor<4xi1>, tensor<4xi1>) -> tensor<i1>
  return %0 : tensor<i1>
}

// The user's own ops pass through, and signedness survives from op to op.
// CHECK-LABEL: @unsigned(%arg0: tensor<2x2xi8> {tc.unsigned}) -> (tensor<i16> {tc.unsigned}, tensor<f32>)
// CHECK: linalg.transpose ins(%arg0 : tensor<2x2xi8>)
// CHECK: arith.extui {{.*}} : i8 to i16
// CHECK: arith.extui {{.*}} : i16 to i32
// CHECK: arith.trunci {{.*}} : i32 to i16
// CHECK: arith.uitofp {{.*}} : i16 to f32
func.func @unsigned(%a: tensor<2x2xui8>) -> (tensor<ui16>, tensor<f32>) {
  %e = tensor.empty() : tensor<2x2xui8>
  %t = linalg.transpose ins(%a : tensor<2x2xui8>) outs(%e : tensor<2x2xui8>) permutation = [1, 0]
  %0 = tc.einsum "ij->" (%t) : (tensor<2x2xui8>) -> tensor<ui16>
  %1 = tc.einsum "" (%0) : (tensor<ui16>) -> tensor<f32>
  return %0, %1 : tensor<ui16>, tensor<f32>
}
