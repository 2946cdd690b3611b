// DEFINE: %{chain} = %nests %s -tc-form-chains="force={chain tile=32 threads=128 blocks=264}"
// RUN: %{chain} -tc-schedule -tc-emit-gpu | FileCheck %s

// RUN: %{chain} | sed 's/tile=32/tile=32,2/' | not tensorc-opt -tc-emit-gpu 2>&1 \
// RUN:   | FileCheck %s --check-prefix=SIZES
// SIZES: error: {{.*}} does not suit its chain: its tile has 2 sizes for 1 shared modes

// RUN: %{chain} | sed 's/tile=32/tile=256/' | not tensorc-opt -tc-emit-gpu 2>&1 \
// RUN:   | FileCheck %s --check-prefix=LARGE
// LARGE: error: {{.*}} does not suit its chain: it needs {{[0-9]+}} bytes of shared memory

// RUN: %{chain} | sed 's/"chain .*"/"flat threads=32 width=1 repeat=1"/' \
// RUN:   | not tensorc-opt -tc-emit-gpu 2>&1 | FileCheck %s --check-prefix=KIND
// KIND: error: schedule 'flat threads=32 width=1 repeat=1' is for a single nest

// CHECK-LABEL: func @divergence(
// CHECK-NOT: memref.alloc
// CHECK: plan.launch @kernels::@chain_0(%arg{{.}}, %arg{{.}}, %arg{{.}}, %arg3) blocks 264 threads 128
// CHECK-SAME: problem = "100000x3x35 sum 3, then 100000x35 sum 3x35"
// CHECK-NOT: plan.launch

// Rows of 35 doubles move in whole vectors, as parts of longer runs.
// CHECK-LABEL: gpu.func @chain_0(
// CHECK: nvvm.cp.async.shared.global {{.*}}, 16
// CHECK-COUNT-2: nvvm.cp.async.commit.group
// CHECK: scf.for
// CHECK: nvvm.cp.async.wait.group 1
// CHECK: arith.mulf
// CHECK: nvvm.cp.async.wait.group 0
// CHECK: nvvm.cp.async.shared.global
// CHECK: llvm.nvvm.mma.m16n8k4.row.col.f64
// CHECK: llvm.store {{.*}} : vector<2xf64>, !llvm.ptr<1>
func.func @divergence(%j: tensor<3x3x100000xf64>, %u: tensor<3x100000x35xf64>,
                      %d: tensor<3x35x35xf64>) -> tensor<100000x35xf64> {
  %0 = tc.einsum "xre,xej->erj" (%j, %u)
      : (tensor<3x3x100000xf64>, tensor<3x100000x35xf64>) -> tensor<100000x3x35xf64>
  %1 = tc.einsum "erj,rij->ei" (%0, %d)
      : (tensor<100000x3x35xf64>, tensor<3x35x35xf64>) -> tensor<100000x35xf64>
  return %1 : tensor<100000x35xf64>
}
