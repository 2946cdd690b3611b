// DEFINE: %{schedule} = wgmma tile=128,256,64 consumers=2 stages=4 resident=1 swapped=0
// DEFINE: %{emit} = %nests %s -tc-schedule="force={%{schedule}}" -tc-emit-gpu
// RUN: %{emit} | FileCheck %s
// RUN: not %nests %s -tc-schedule="force={%{schedule}}" -tc-emit-gpu=arch=sm_90 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ARCH
// REDEFINE: %{schedule} = wgmma tile=256,192,64 consumers=2 stages=3 resident=1 swapped=0
// RUN: %{emit} | FileCheck %s --check-prefix=LARGE
// REDEFINE: %{schedule} = wgmma tile=256,256,64 consumers=2 stages=3 resident=1 swapped=0
// RUN: not %{emit} 2>&1 | FileCheck %s --check-prefix=REGISTERS
// REDEFINE: %{schedule} = wgmma tile=128,256,64 consumers=2 stages=5 resident=1 swapped=0
// RUN: not %{emit} 2>&1 | FileCheck %s --check-prefix=SHARED
// REDEFINE: %{schedule} = wgmma tile=96,256,64 consumers=1 stages=2 resident=1 swapped=0
// RUN: not %{emit} 2>&1 | FileCheck %s --check-prefix=SLABS

// The second factor is N-major, and so arrives in four panels.
// CHECK: blocks 132 threads 384
// CHECK-SAME: extents [1024, 4096] strides [2, 2048] box [64, 128] swizzle 128
// CHECK-SAME: extents [4096, 1024] strides [2, 8192] box [64, 64] swizzle 128
// CHECK-SAME: extents [4096, 4096] strides [2, 8192] box [64, 64] swizzle 128
// CHECK-NOT: setmaxregister
// CHECK-COUNT-4: nvvm.wgmma.mma_async {{.*}}<m = 64, n = 256, k = 16>
// CHECK-COUNT-4: nvvm.cp.async.bulk.tensor.global.shared.cta
// CHECK-COUNT-5: nvvm.cp.async.bulk.tensor.shared.cluster.global

// LARGE: nvvm.setmaxregister increase 232
// LARGE-COUNT-8: nvvm.wgmma.mma_async {{.*}}<m = 64, n = 192, k = 16>
// LARGE: nvvm.setmaxregister decrease 32

// ARCH: it needs sm_90a
// REGISTERS: a thread needs 284 registers, and has 232
// SHARED: bytes of shared memory, and a block has 232448
// SLABS: its M modes do not give each consumer whole slabs of 64 rows
func.func @main(%a: tensor<4096x1024xbf16>, %b: tensor<1024x4096xbf16>) -> tensor<4096x4096xbf16> {
  %r = tc.einsum "mk,kn->mn" (%a, %b)
      : (tensor<4096x1024xbf16>, tensor<1024x4096xbf16>) -> tensor<4096x4096xbf16>
  return %r : tensor<4096x4096xbf16>
}
