// DEFINE: %{form} = tensorc-opt %s -tc-order-contractions -tc-to-linalg \
// DEFINE:   -tc-form-nests -tc-simplify-modes -tc-form-chains
// RUN: %{form} -tc-plan-buffers -tc-mark-in-place | tensorc-opt | FileCheck %s
// RUN: %{form}=force=chain | FileCheck %s --check-prefix=ALWAYS
// RUN: %{form}=force=mma | FileCheck %s --check-prefix=NEVER

// NEVER-NOT: plan.chain

!Batch = tensor<1000000x3x3xf64>

// The intermediate gets no place in the workspace. No input may be the output,
// although the first nest has read its own before the second writes.
// CHECK-LABEL: func @small_products(
// CHECK-NOT: plan.in_place
// CHECK: plan.chain "chain tile={{.*}} threads={{.*}} blocks={{.*}}" {
// CHECK-NEXT: %[[BETWEEN:.*]] = memref.alloc() : memref
// CHECK-NEXT: plan.nest
// CHECK: output %[[BETWEEN]]
// CHECK: plan.nest
// CHECK: factor %[[BETWEEN]]
func.func @small_products(%a: !Batch, %b: !Batch, %c: !Batch) -> !Batch {
  %0 = tc.einsum "bij,bjk,bkl->bil" (%a, %b, %c) : (!Batch, !Batch, !Batch) -> !Batch
  return %0 : !Batch
}

// The first nest has one mode for r and i, and the second has two.
// CHECK-LABEL: func @merged_modes(
// CHECK: plan.chain
// CHECK-NEXT: memref.alloc
// CHECK-NEXT: plan.nest parallel [100000, 105] reduced [35]
// CHECK: plan.nest parallel [3, 100000, 35] reduced [3]
func.func @merged_modes(%j: tensor<3x3x100000xf64>, %d: tensor<3x35x35xf64>,
                        %u: tensor<100000x35xf64>) -> tensor<3x100000x35xf64> {
  %0 = tc.einsum "ej,rij->eri" (%u, %d)
      : (tensor<100000x35xf64>, tensor<3x35x35xf64>) -> tensor<100000x3x35xf64>
  %1 = tc.einsum "xre,eri->xei" (%j, %0)
      : (tensor<3x3x100000xf64>, tensor<100000x3x35xf64>) -> tensor<3x100000x35xf64>
  return %1 : tensor<3x100000x35xf64>
}

// An intermediate with two readers stays in the workspace.
// ALWAYS-LABEL: func @two_readers(
// ALWAYS: memref.alloc
// ALWAYS-COUNT-3: plan.chain
// CHECK-LABEL: func @two_readers(
// CHECK: memref.alloc() {plan.offset = 0 : i64}
func.func @two_readers(%a: !Batch, %b: !Batch) -> (!Batch, !Batch) {
  %0 = tc.einsum "bij,bjk->bik" (%a, %b) : (!Batch, !Batch) -> !Batch
  %1 = tc.einsum "bij,bjk->bik" (%0, %b) : (!Batch, !Batch) -> !Batch
  %2 = tc.einsum "bij,bjk->bik" (%a, %0) : (!Batch, !Batch) -> !Batch
  return %1, %2 : !Batch, !Batch
}

!Square = tensor<2048x2048xf16>

// Tiles that fit a block would have too little reuse.
// CHECK-LABEL: func @large_products(
// CHECK-NOT: plan.chain
func.func @large_products(%a: !Square, %b: !Square, %c: !Square) -> !Square {
  %0 = tc.einsum "ij,jk,kl->il" (%a, %b, %c) : (!Square, !Square, !Square) -> !Square
  return %0 : !Square
}

!Few = tensor<10x3x3xf64>

// CHECK-LABEL: func @short_batch(
// CHECK-NOT: plan.chain
// ALWAYS-LABEL: func @short_batch(
// ALWAYS: plan.chain
// ALWAYS-NEXT: memref.alloc
func.func @short_batch(%a: !Few, %b: !Few, %c: !Few) -> !Few {
  %0 = tc.einsum "bij,bjk,bkl->bil" (%a, %b, %c) : (!Few, !Few, !Few) -> !Few
  return %0 : !Few
}
