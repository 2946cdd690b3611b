// DEFINE: %{nests} = tensorc-opt %s -tc-order-contractions -tc-to-linalg -tc-form-nests \
// DEFINE:   -tc-simplify-modes
// RUN: %{nests} -tc-repack-operands | FileCheck %s
// RUN: %{nests} -tc-repack-operands=memory-limit=1000000 | FileCheck %s --check-prefix=TIGHT

// TIGHT-NOT: memref.alloc

// CHECK-LABEL: func @aligned(
// CHECK-NOT: memref.alloc
func.func @aligned(%a: tensor<4096x4096xbf16>, %b: tensor<4096x4096xbf16>)
    -> tensor<4096x4096xbf16> {
  %r = tc.einsum "km,kn->mn" (%a, %b)
      : (tensor<4096x4096xbf16>, tensor<4096x4096xbf16>) -> tensor<4096x4096xbf16>
  return %r : tensor<4096x4096xbf16>
}

// Rows of 4099 are padded to whole lines.
// CHECK-LABEL: func @odd(
// CHECK: plan.nest parallel [4097, 4093] reduced [4099]
// CHECK-NEXT: factor %alloc{{.*}} <bf16, [4160, 0, 1]
// CHECK-NEXT: factor %alloc{{.*}} <bf16, [0, 4160, 1]
func.func @odd(%a: tensor<4097x4099xbf16>, %b: tensor<4093x4099xbf16>) -> tensor<4097x4093xbf16> {
  %r = tc.einsum "mk,nk->mn" (%a, %b)
      : (tensor<4097x4099xbf16>, tensor<4093x4099xbf16>) -> tensor<4097x4093xbf16>
  return %r : tensor<4097x4093xbf16>
}

// Too little reuse to pay for a copy.
// CHECK-LABEL: func @odd_and_skinny(
// CHECK-NOT: memref.alloc
func.func @odd_and_skinny(%a: tensor<7x4099xbf16>, %b: tensor<4093x4099xbf16>)
    -> tensor<7x4093xbf16> {
  %r = tc.einsum "mk,nk->mn" (%a, %b)
      : (tensor<7x4099xbf16>, tensor<4093x4099xbf16>) -> tensor<7x4093xbf16>
  return %r : tensor<7x4093xbf16>
}

// wgmma cannot transpose bytes, so the second factor alone is copied.
// CHECK-LABEL: func @bytes(
// CHECK: plan.nest parallel [4096, 4096] reduced [4096]
// CHECK-NEXT: factor %arg0
// CHECK-NEXT: factor %alloc{{.*}} <i8, [0, 4096, 1]
func.func @bytes(%a: tensor<4096x4096xi8>, %b: tensor<4096x4096xi8>) -> tensor<4096x4096xi32> {
  %r = tc.einsum "mk,kn->mn" (%a, %b)
      : (tensor<4096x4096xi8>, tensor<4096x4096xi8>) -> tensor<4096x4096xi32>
  return %r : tensor<4096x4096xi32>
}

// A batch mode of unit stride becomes the slowest, in the output too.
// CHECK-LABEL: func @batch_last(
// CHECK: plan.nest parallel [64, 512, 512] reduced [512]
// CHECK-NEXT: factor %alloc{{.*}} <f16, [262144, 512, 0, 1]
// CHECK-NEXT: factor %alloc{{.*}} <f16, [262144, 0, 512, 1]
// CHECK-NEXT: output %[[PACKED:alloc[_0-9]*]] <f16, [262144, 512, 1, 0]
// CHECK: extra %[[PACKED]]
// CHECK-NEXT: output %arg2
func.func @batch_last(%a: tensor<512x512x64xf16>, %b: tensor<512x512x64xf16>)
    -> tensor<512x512x64xf16> {
  %r = tc.einsum "ikc,jkc->ijc" (%a, %b)
      : (tensor<512x512x64xf16>, tensor<512x512x64xf16>) -> tensor<512x512x64xf16>
  return %r : tensor<512x512x64xf16>
}
