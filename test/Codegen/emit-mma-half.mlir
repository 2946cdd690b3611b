// DEFINE: %{emit} = %nests %s \
// DEFINE:   -tc-schedule="force={mma tile=64,32,16 warps=1,2,2 stages=3 blocks=4 swapped=0}" \
// DEFINE:   -tc-emit-gpu
// RUN: %{emit}=arch=sm_90a | FileCheck %s --check-prefixes=CHECK,SM90
// RUN: %{emit}=arch=sm_80 | FileCheck %s --check-prefixes=CHECK,SM80 --implicit-check-not=stmatrix

// Two steps are in flight, with no masks. B has N contiguous, so ldmatrix
// transposes it.
// CHECK-LABEL: gpu.func @mma_0
// CHECK-SAME: known_block_size = array<i32: 128, 1, 1>
// CHECK-NOT: arith.select
// CHECK: scf.for {{.*}} to %c2_i32
// CHECK-COUNT-2: nvvm.cp.async.shared.global {{.*}}, 16, cache = cg : !llvm.ptr<3>, !llvm.ptr<1>{{$}}
// CHECK: nvvm.cp.async.commit.group
// CHECK: scf.for {{.*}} to %c8_i32
// CHECK: nvvm.cp.async.wait.group 1
// CHECK-NEXT: gpu.barrier
// CHECK-COUNT-2: nvvm.cp.async.shared.global {{.*}}, 16, cache = cg : !llvm.ptr<3>, !llvm.ptr<1>{{$}}
// CHECK: nvvm.cp.async.commit.group
// CHECK: nvvm.ldmatrix {{.*}}mma_layout<row>, num = 4
// CHECK: nvvm.ldmatrix {{.*}}mma_layout<col>, num = 4
// CHECK-COUNT-4: "llvm.nvvm.mma.m16n8k16.row.col.f32.f32"
// CHECK-NOT: llvm.nvvm.mma
// CHECK: gpu.barrier
// SM90-COUNT-2: nvvm.stmatrix
// SM80-COUNT-8: llvm.store {{.*}} : vector<2xf16>, !llvm.ptr<3>
// CHECK: gpu.barrier
// CHECK-NOT: scf.if
// CHECK: llvm.store {{.*}} {alignment = 16 : i64} : vector<8xf16>, !llvm.ptr<1>
func.func @whole_tiles(%a: tensor<128x128xf16>, %b: tensor<128x64xf16>) -> tensor<128x64xf16> {
  %r = tc.einsum "mk,kn->mn" (%a, %b)
      : (tensor<128x128xf16>, tensor<128x64xf16>) -> tensor<128x64xf16>
  return %r : tensor<128x64xf16>
}

// Only M overhangs, so A's copies and C's stores are masked and B's are not.
// CHECK-LABEL: gpu.func @mma_1
// CHECK: %[[BYTES:.*]] = arith.select {{.*}}, %c16_i32, %c0_i32
// CHECK: nvvm.cp.async.shared.global {{.*}}, 16, cache = cg, %[[BYTES]] :
// CHECK: nvvm.cp.async.shared.global {{.*}}, 16, cache = cg :
// CHECK: "llvm.nvvm.mma.m16n8k16.row.col.bf16"
// CHECK-COUNT-2: gpu.barrier
// CHECK: scf.if
// CHECK: llvm.store {{.*}} : vector<8xbf16>, !llvm.ptr<1>
func.func @overhang(%a: tensor<100x128xbf16>, %b: tensor<128x64xbf16>) -> tensor<100x64xbf16> {
  %r = tc.einsum "mk,kn->mn" (%a, %b)
      : (tensor<100x128xbf16>, tensor<128x64xbf16>) -> tensor<100x64xbf16>
  return %r : tensor<100x64xbf16>
}

// cp.async takes 4 bytes or more, and only 16 may bypass the L1 cache.
// CHECK-LABEL: gpu.func @mma_2
// CHECK-NOT: nvvm.cp.async.shared.global
// CHECK: llvm.load {{.*}} : !llvm.ptr<1> -> f16
// CHECK: nvvm.cp.async.shared.global {{.*}}, 4, cache = ca
// CHECK: nvvm.ldmatrix
func.func @misaligned(
    %a: tensor<128x128xf16> {tc.alignment = 2},
    %b: tensor<128x64xf16> {tc.alignment = 4}) -> tensor<128x64xf16> {
  %r = tc.einsum "mk,kn->mn" (%a, %b)
      : (tensor<128x128xf16>, tensor<128x64xf16>) -> tensor<128x64xf16>
  return %r : tensor<128x64xf16>
}

// Four blocks share 16 tiles.
// CHECK-LABEL: gpu.func @mma_3
// CHECK: scf.for {{.*}} to %c16_i32 step %c4_i32
// CHECK: nvvm.cp.async.wait.group 1
func.func @persistent(%a: tensor<256x128xf16>, %b: tensor<128x128xf16>) -> tensor<256x128xf16> {
  %r = tc.einsum "mk,kn->mn" (%a, %b)
      : (tensor<256x128xf16>, tensor<128x128xf16>) -> tensor<256x128xf16>
  return %r : tensor<256x128xf16>
}

// Shared memory keeps 32-bit offsets when global memory needs 64.
// CHECK-LABEL: gpu.func @mma_4
// CHECK-DAG: llvm.getelementptr %arg0[{{.*}}] : (!llvm.ptr<1>, i64)
// CHECK-DAG: llvm.getelementptr {{.*}} : (!llvm.ptr<3>, i32)
func.func @far_rows(
    %a: tensor<128x128xf16> {tc.strides = array<i64: 33554432, 1>},
    %b: tensor<128x64xf16>) -> tensor<128x64xf16> {
  %r = tc.einsum "mk,kn->mn" (%a, %b)
      : (tensor<128x128xf16>, tensor<128x64xf16>) -> tensor<128x64xf16>
  return %r : tensor<128x64xf16>
}
