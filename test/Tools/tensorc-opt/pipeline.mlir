// RUN: tensorc-opt %s -tc-pipeline | FileCheck %s --check-prefix=GPU
// RUN: tensorc-opt %s -tc-pipeline=target=cpu | FileCheck %s --check-prefix=CPU
// GPU-DAG: plan.launch
// GPU-DAG: gpu.module @kernels
// GPU-DAG: nvvm.kernel
// CPU-DAG: plan.launch
// CPU-DAG: {{^ *}}module @kernels
// CPU-DAG: llvm.func

// RUN: tensorc-opt %s --emit=llvm --target=cpu | FileCheck %s --check-prefix=HOST
// HOST: define void @tensorc.entry.

// RUN: tensorc-opt %s --emit=ptx --schedule=mma -o %t.ptx
// RUN: FileCheck %s --check-prefix=MMA < %t.ptx
// RUN: tensorc-opt %s --emit=ptx --schedule=fma | FileCheck %s --check-prefix=FMA --implicit-check-not=mma.sync
// MMA: mma.sync
// FMA: fma.rn.f32

// Input that is lowered part of the way continues to the same code.
// DEFINE: %{finish} = tensorc-opt --emit=ptx --schedule=mma | diff - %t.ptx
// DEFINE: %{linalg} = tensorc-opt %s -tc-order-contractions -tc-to-linalg
// DEFINE: %{nests} = %{linalg} -tc-form-nests
// RUN: %{linalg} | %{finish}
// RUN: %{nests} | %{finish}
// RUN: %{nests} -tc-simplify-modes -tc-plan-buffers | %{finish}
// RUN: %{nests} -tc-simplify-modes -tc-plan-buffers -tc-schedule="arch=sm_90a force=mma" | %{finish}
// RUN: tensorc-opt %s -tc-pipeline=schedule=mma | %{finish}

func.func @main(%a: tensor<64x32xf16>, %b: tensor<32x64xf16>) -> tensor<64x64xf16> {
  %c = tc.einsum "ik,kj->ij" (%a, %b)
      : (tensor<64x32xf16>, tensor<32x64xf16>) -> tensor<64x64xf16>
  return %c : tensor<64x64xf16>
}
