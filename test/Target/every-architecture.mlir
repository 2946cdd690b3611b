// Each architecture gets instructions that its version of PTX has.

// DEFINE: %{ptx} = tensorc-opt %s --emit=ptx --precision=tf32
// RUN: %{ptx} --arch=sm_86 | FileCheck %s --check-prefix=AMPERE
// RUN: %{ptx} --arch=sm_89 | FileCheck %s --check-prefix=AMPERE
// RUN: %{ptx} --arch=sm_90 | FileCheck %s --check-prefix=TMA
// RUN: %{ptx} --arch=sm_90a | FileCheck %s --check-prefix=WGMMA
// RUN: %{ptx} --arch=sm_100 | FileCheck %s --check-prefix=TMA
// RUN: %{ptx} --arch=sm_120 | FileCheck %s --check-prefix=TMA

// AMPERE: cp.async.cg
// AMPERE: mma.sync.aligned.m16n8k8.row.col.f32.tf32
// TMA: cp.async.bulk.tensor
// TMA: mma.sync.aligned.m16n8k8.row.col.f32.tf32
// WGMMA: wgmma.mma_async.sync.aligned.m64n{{[0-9]+}}k8.f32.tf32
func.func @main(%a: tensor<4096x4096xf32>, %b: tensor<4096x4096xf32>) -> tensor<4096x4096xf32> {
  %r = tc.einsum "mk,nk->mn" (%a, %b)
      : (tensor<4096x4096xf32>, tensor<4096x4096xf32>) -> tensor<4096x4096xf32>
  return %r : tensor<4096x4096xf32>
}
