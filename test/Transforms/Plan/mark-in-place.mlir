// RUN: tensorc-opt %s -tc-order-contractions -tc-to-linalg -tc-form-nests \
// RUN:   -tc-simplify-modes -tc-mark-in-place | FileCheck %s

!M = tensor<8x8xf32>

// Factors are read by many points; an addend only by the one that writes it.
// CHECK-LABEL: func @addend(
// CHECK-SAME: %arg0: memref<8x8xf32>, %arg1: f32,
// CHECK-SAME: %arg2: memref<8x8xf32> {plan.in_place = array<i64: 0>, plan.old_output = 0 : i64},
func.func @addend(%a: !M, %unused: f32, %c: !M {tc.old_result = 0}) -> !M {
  %0 = linalg.matmul ins(%a, %a : !M, !M) outs(%c : !M) -> !M
  return %0 : !M
}

// CHECK-LABEL: func @transposed(
// CHECK-SAME: %arg0: memref<8x8xf32> {plan.in_place = array<i64: 0>}, %arg1: memref<8x8xf32>,
func.func @transposed(%a: !M, %b: !M) -> !M {
  %0 = tc.einsum "ij,ji->ij" (%a, %b) : (!M, !M) -> !M
  return %0 : !M
}

// The input is last read by the second kernel, after the first result is
// written and before the third is.
// CHECK-LABEL: func @order(
// CHECK-SAME: %arg0: memref<8x8xf32> {plan.in_place = array<i64: 2>},
func.func @order(%a: !M) -> (!M, !M, !M) {
  %0 = tc.einsum "ij,ij->ij" (%a, %a) : (!M, !M) -> !M
  %1 = tc.einsum "ij,jk->ik" (%a, %0) : (!M, !M) -> !M
  %2 = tc.einsum "ij,jk->ik" (%1, %1) : (!M, !M) -> !M
  return %0, %1, %2 : !M, !M, !M
}

// CHECK-LABEL: func @other_layout(
// CHECK-NOT: plan.in_place
func.func @other_layout(%a: !M {tc.strides = array<i64: 16, 1>}) -> !M {
  return %a : !M
}
