// DEFINE: %{emit} = %nests %s \
// DEFINE:   -tc-schedule="force={mma tile=32,16,4 warps=1,1,1 stages=2 blocks=8 swapped=0}" \
// DEFINE:   -tc-emit-gpu
// DEFINE: %{check} = FileCheck %s --implicit-check-not=llvm.nvvm.mma \
// DEFINE:   --implicit-check-not=matrix --check-prefixes
// RUN: %{emit}=arch=sm_90a | %{check} CHECK,SM90
// RUN: %{emit}=arch=sm_80 | %{check} CHECK,SM80

// CHECK-LABEL: gpu.func @mma_0
// CHECK: nvvm.cp.async.shared.global {{.*}}, 16, cache = cg
// SM90-COUNT-4: "llvm.nvvm.mma.m16n8k4.row.col.f64"
// SM80-COUNT-8: "llvm.nvvm.mma.m8n8k4.row.col.f64"
// CHECK: llvm.store {{.*}} {alignment = 16 : i64} : vector<2xf64>, !llvm.ptr<1>
func.func @doubles(%a: tensor<64x64xf64>, %b: tensor<64x64xf64>) -> tensor<64x64xf64> {
  %r = tc.einsum "mk,kn->mn" (%a, %b) : (tensor<64x64xf64>, tensor<64x64xf64>) -> tensor<64x64xf64>
  return %r : tensor<64x64xf64>
}

// Floats travel as they are, are widened in registers and are rounded once.
// CHECK-LABEL: gpu.func @mma_1
// CHECK: nvvm.cp.async.shared.global {{.*}}, 16, cache = cg
// CHECK: arith.extf {{.*}} : f32 to f64
// SM90-COUNT-4: "llvm.nvvm.mma.m16n8k4.row.col.f64"
// SM80-COUNT-8: "llvm.nvvm.mma.m8n8k4.row.col.f64"
// CHECK: arith.truncf {{.*}} : f64 to f32
// CHECK: llvm.store {{.*}} {alignment = 16 : i64} : vector<4xf32>, !llvm.ptr<1>
func.func @floats(%a: tensor<64x64xf32>, %b: tensor<64x64xf32>) -> tensor<64x64xf32> {
  %r = tc.einsum "mk,kn->mn" (%a, %b) : (tensor<64x64xf32>, tensor<64x64xf32>) -> tensor<64x64xf32>
  return %r : tensor<64x64xf32>
}
