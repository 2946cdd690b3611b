// A team's sums meet by shuffles within a warp, and in shared memory beyond it.

// DEFINE: %{schedule} =
// DEFINE: %{check} = %nests %s -tc-schedule="force={%{schedule}}" -tc-emit-gpu \
// DEFINE:   | FileCheck %s --implicit-check-not=nvvm.shfl --implicit-check-not=gpu.barrier \
// DEFINE:     --implicit-check-not=atomic --check-prefix

// REDEFINE: %{schedule} = row threads=128 width=4 repeat=1 team=8 unroll=2
// RUN: %{check} ROW
// ROW: blocks 16 threads 128 shared 0
// ROW-LABEL: gpu.func @row_0
// ROW: scf.for
// ROW-COUNT-2: llvm.load {{.*}} {alignment = 16 : i64} : !llvm.ptr<1> -> vector<4xf32>
// ROW: nvvm.shfl.sync bfly {{[^,]*, [^,]*}}, %c1_i32,
// ROW: nvvm.shfl.sync bfly {{[^,]*, [^,]*}}, %c2_i32,
// ROW: nvvm.shfl.sync bfly {{[^,]*, [^,]*}}, %c4_i32,
// ROW: scf.if
// ROW: llvm.store {{.*}} : f32, !llvm.ptr<1>
// A double takes two shuffles.
// ROW-LABEL: gpu.func @row_1
// ROW-COUNT-6: nvvm.shfl.sync bfly {{.*}} : i32 -> i32

// REDEFINE: %{schedule} = row threads=128 width=4 repeat=1 team=128 unroll=1
// RUN: %{check} BLOCK
// BLOCK: blocks 256 threads 128 shared 512
// BLOCK-LABEL: gpu.func @row_0
// BLOCK-COUNT-5: nvvm.shfl.sync bfly
// BLOCK: llvm.store {{.*}} : f32, !llvm.ptr<3>
// BLOCK-NEXT: gpu.barrier
// BLOCK-COUNT-3: llvm.load {{.*}} : !llvm.ptr<3> -> f32
// BLOCK-LABEL: gpu.func @row_1
// BLOCK-COUNT-10: nvvm.shfl.sync bfly
// BLOCK: gpu.barrier

// REDEFINE: %{schedule} = column threads=128 width=4 repeat=1 team=1 unroll=1
// RUN: %{check} COLUMN
// COLUMN: blocks 1 threads 128 shared 0
// COLUMN-LABEL: gpu.func @column_1
// COLUMN: scf.for
// COLUMN-COUNT-2: llvm.load {{.*}} {alignment = 16 : i64} : !llvm.ptr<1> -> vector<2xf64>
// COLUMN-COUNT-2: llvm.store {{.*}} {alignment = 16 : i64} : vector<2xf64>, !llvm.ptr<1>

// The members of these teams are in different warps.
// REDEFINE: %{schedule} = column threads=128 width=4 repeat=1 team=4 unroll=1
// RUN: %{check} APART
// APART: blocks 2 threads 128 shared 2048
// APART-LABEL: gpu.func @column_0
// APART: gpu.barrier
// APART-LABEL: gpu.func @column_1
// APART: gpu.barrier

func.func @row_sums(%a: tensor<256x1024xf32>) -> tensor<256xf32> {
  %r = tc.einsum "ik->i" (%a) : (tensor<256x1024xf32>) -> tensor<256xf32>
  return %r : tensor<256xf32>
}

func.func @column_sums(%a: tensor<1024x256xf64>) -> tensor<256xf64> {
  %r = tc.einsum "ki->i" (%a) : (tensor<1024x256xf64>) -> tensor<256xf64>
  return %r : tensor<256xf64>
}
