// RUN: tensorc-opt %s -tile-expand | FileCheck %s --check-prefix=EXPANDED
// RUN: tensorc-opt %s -tile-expand -simt-assign-layouts \
// RUN:   | FileCheck %s --check-prefix=LAID
// RUN: tensorc-opt %s -tile-expand -simt-assign-layouts -simt-prefetch \
// RUN:   | FileCheck %s --check-prefix=AHEAD
// RUN: tensorc-opt %s --emit=ptx --arch=sm_90a | FileCheck %s --check-prefix=HOPPER
// RUN: tensorc-opt %s --emit=ptx --arch=sm_80 | FileCheck %s --check-prefix=AMPERE

// The loop carries two distances in place of two tiles of pointers.
// EXPANDED: scf.for {{.*}} -> (tensor<128x128xf32>, i64, i64)

// Only the result changes its layout, on its way out.
// LAID:     scf.for
// LAID-NOT:   simt.convert
// LAID:       tile.load {{.*}}#simt.vector<8 along 1>
// LAID:       simt.share {{.*}} !simt.shared<tensor<128x64xf16> along 1>
// LAID:       simt.dot {{.*}} by Wgmma warps [1, 2, 1]
// LAID:     simt.convert {{.*}} tensor<128x128xf16,
// LAID:     tile.store {{.*}}#simt.vector<8 along 1>

// AHEAD:         simt.alloc : !simt.shared<tensor<128x64xf16> along 1 stages 3>
// AHEAD-COUNT-2: simt.commit_copies
// AHEAD:         scf.for
// AHEAD-NEXT:      simt.await_copies {{.*}} pending 1
// AHEAD-NOT:       tile.load
// AHEAD:           simt.dot {{.*}} async
// AHEAD:           tile.barrier
// AHEAD:           simt.copy
// AHEAD:         simt.await_dot

// HOPPER: cp.async.cg.shared.global
// HOPPER: wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16
// HOPPER: wgmma.wait_group.sync.aligned 1
// HOPPER: st.global.v4

// AMPERE: ldmatrix.sync.aligned.m8n8.x4.trans
// AMPERE: mma.sync.aligned.m16n8k16

!p = !tile.ptr<f16>
!A = tensor<128x64x!p>
!B = tensor<64x128x!p>
!C = tensor<128x128x!p>

// A row-major product of 128 by k and k by 128.
tile.kernel @matmul(%a: !p {tile.multiple_of = 16}, %b: !p {tile.multiple_of = 16},
                    %c: !p {tile.multiple_of = 16}, %k: i32 {tile.multiple_of = 16})
    attributes {num_warps = 8} {
  %rows = tile.arange 0 : tensor<128xi32>
  %row = tile.expand_dims %rows axis 1 : tensor<128xi32> -> tensor<128x1xi32>
  %ks = tile.splat %k : tensor<128x1xi32>
  %starts = arith.muli %row, %ks : tensor<128x1xi32>
  %wideStarts = tile.broadcast %starts : tensor<128x1xi32> -> tensor<128x64xi32>
  %columns = tile.arange 0 : tensor<64xi32>
  %column = tile.expand_dims %columns axis 0 : tensor<64xi32> -> tensor<1x64xi32>
  %wideColumns = tile.broadcast %column : tensor<1x64xi32> -> tensor<128x64xi32>
  %inA = arith.addi %wideStarts, %wideColumns : tensor<128x64xi32>
  %as = tile.splat %a : !A
  %firstA = tile.add_ptr %as, %inA : !A, tensor<128x64xi32>

  %flatB = tile.arange 0 : tensor<8192xi32>
  %inB = tile.reshape %flatB : tensor<8192xi32> -> tensor<64x128xi32>
  %bs = tile.splat %b : !B
  %firstB = tile.add_ptr %bs, %inB : !B, tensor<64x128xi32>

  %zero = arith.constant 0 : i32
  %step = arith.constant 64 : i32
  %stepA = arith.constant dense<64> : tensor<128x64xi32>
  %stepB = arith.constant dense<8192> : tensor<64x128xi32>
  %nothing = arith.constant dense<0.0> : tensor<128x128xf32>
  %end:3 = scf.for %i = %zero to %k step %step
      iter_args(%sums = %nothing, %atA = %firstA, %atB = %firstB)
      -> (tensor<128x128xf32>, !A, !B) : i32 {
    %x = tile.load %atA : !A
    %y = tile.load %atB : !B
    %more = tile.dot %x, %y, %sums
        : tensor<128x64xf16>, tensor<64x128xf16> -> tensor<128x128xf32>
    %nextA = tile.add_ptr %atA, %stepA : !A, tensor<128x64xi32>
    %nextB = tile.add_ptr %atB, %stepB : !B, tensor<64x128xi32>
    scf.yield %more, %nextA, %nextB : tensor<128x128xf32>, !A, !B
  }

  %narrow = arith.truncf %end#0 : tensor<128x128xf32> to tensor<128x128xf16>
  %flatC = tile.arange 0 : tensor<16384xi32>
  %inC = tile.reshape %flatC : tensor<16384xi32> -> tensor<128x128xi32>
  %cs = tile.splat %c : !C
  %atC = tile.add_ptr %cs, %inC : !C, tensor<128x128xi32>
  tile.store %atC, %narrow : !C
  tile.return
}
