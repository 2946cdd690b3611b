// RUN: tensorc-opt %s -tc-order-contractions --split-input-file --verify-diagnostics | FileCheck %s

!m = tensor<32x32xf32>
!v = tensor<32xf32>

// CHECK-LABEL: @cheapest
// CHECK: %[[T:.*]] = tc.einsum "k,jk->j" (%arg2, %arg1)
// CHECK: %[[R:.*]] = tc.einsum "j,ij->i" (%[[T]], %arg0)
// CHECK: return %[[R]]
func.func @cheapest(%a: !m, %b: !m, %c: !v) -> !v {
  %0 = tc.einsum "ij,jk,k" (%a, %b, %c) : (!m, !m, !v) -> !v
  return %0 : !v
}

// CHECK-LABEL: @fixed_orders
// CHECK-COUNT-3: tc.einsum "jk,ij->ki" (%arg1, %arg0)
func.func @fixed_orders(%a: !m, %b: !m, %c: !v) -> (!v, !v, !v) {
  %0 = tc.einsum "ij,jk,k" (%a, %b, %c) optimize left_to_right : (!m, !m, !v) -> !v
  %1 = tc.einsum "ij,jk,k" (%a, %b, %c) path [[0, 1], [0, 1]] : (!m, !m, !v) -> !v
  %2 = tc.einsum "(ij,jk),k" (%a, %b, %c) : (!m, !m, !v) -> !v
  return %0, %1, %2 : !v, !v, !v
}

// A column-major result is a transposed one.
// CHECK-LABEL: @result_strides
// CHECK: tc.einsum "jk,ij->ik" (%arg1, %arg0)
func.func @result_strides(%a: !m, %b: !m) -> (!m {tc.strides = array<i64: 1, 32>}) {
  %0 = tc.einsum "ij,jk->ik" (%a, %b) : (!m, !m) -> !m
  return %0 : !m
}

// CHECK-LABEL: @argument_strides
// CHECK: tc.einsum "xij->ji" (%arg0)
func.func @argument_strides(%a: tensor<32x32x32xf32> {tc.strides = array<i64: 1, 32, 1024>}, %b: !v) -> !v {
  %0 = tc.einsum "xij,j->i" (%a, %b) : (tensor<32x32x32xf32>, !v) -> !v
  return %0 : !v
}

// CHECK-LABEL: @empty_stays
// CHECK-NEXT: tc.einsum "i,j,k->i" (%arg0, %arg1, %arg0)
func.func @empty_stays(%a: !v, %b: tensor<0xf32>) -> !v {
  %0 = tc.einsum "i,j,k->i" (%a, %b, %a) : (!v, tensor<0xf32>, !v) -> !v
  return %0 : !v
}

// -----

// CHECK-LABEL: @halves_between_products
// CHECK: tc.einsum "i,i->i" {{.*}} -> tensor<4xf16>
// CHECK: tc.einsum "i,i->" {{.*}} compute f16 : {{.*}} -> tensor<f32>
func.func @halves_between_products(%a: tensor<4xf16>) -> tensor<f32> {
  %0 = tc.einsum "i,i,i->" (%a, %a, %a) compute f16
      : (tensor<4xf16>, tensor<4xf16>, tensor<4xf16>) -> tensor<f32>
  return %0 : tensor<f32>
}

// The sum over i may overflow f16. The other operand is still rounded to f16.
// CHECK-LABEL: @private_sum_of_halves
// CHECK: %[[SUM:.*]] = tc.einsum "i->" (%arg0) compute f16 : (tensor<100000xf16>) -> tensor<f32>
// CHECK: %[[B:.*]] = tc.einsum "...->..." (%arg1) : (tensor<4xf64>) -> tensor<4xf16>
// CHECK: tc.einsum ",j->j" (%[[SUM]], %[[B]]) compute f32 : {{.*}} -> tensor<4xf16>
func.func @private_sum_of_halves(%a: tensor<100000xf16>, %b: tensor<4xf64>) -> tensor<4xf16> {
  %0 = tc.einsum "i,j->j" (%a, %b) : (tensor<100000xf16>, tensor<4xf64>) -> tensor<4xf16>
  return %0 : tensor<4xf16>
}

// Intermediates wrap at 8 bits only if the result does.
// CHECK-LABEL: @narrow_integers
// CHECK: tc.einsum "i,i->i" {{.*}} -> tensor<4xui8>
// CHECK: tc.einsum "i,i->" {{.*}} -> tensor<ui8>
// CHECK: tc.einsum "i,i->i" {{.*}} compute ui8 : {{.*}} -> tensor<4xui32>
// CHECK: tc.einsum "i,i->" {{.*}} compute ui32 : {{.*}} -> tensor<i64>
func.func @narrow_integers(%a: tensor<4xui8>) -> (tensor<ui8>, tensor<i64>) {
  %0 = tc.einsum "i,i,i->" (%a, %a, %a)
      : (tensor<4xui8>, tensor<4xui8>, tensor<4xui8>) -> tensor<ui8>
  %1 = tc.einsum "i,i,i->" (%a, %a, %a) compute ui8
      : (tensor<4xui8>, tensor<4xui8>, tensor<4xui8>) -> tensor<i64>
  return %0, %1 : tensor<ui8>, tensor<i64>
}

// -----

!v = tensor<4294967296xf32>
func.func @huge_intermediate(%a: !v) -> tensor<f32> {
  // expected-error @+1 {{the intermediate of step 0 is too large for memory}}
  %0 = tc.einsum "(i,j),i,j" (%a, %a, %a, %a) optimize left_to_right : (!v, !v, !v, !v) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

!s = tensor<f32>
func.func @too_many_for_optimal(%a: !s) -> !s {
  // expected-error @+1 {{at most 18 operands, but there are 19}}
  %0 = tc.einsum ",,,,,,,,,,,,,,,,,,"
      (%a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a) optimize optimal
      : (!s, !s, !s, !s, !s, !s, !s, !s, !s, !s, !s, !s, !s, !s, !s, !s, !s, !s, !s) -> !s
  return %0 : !s
}
