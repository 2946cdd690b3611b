// RUN: split-file %s %t
// RUN: not tensorc-opt %t/tile.mlir --emit=ptx 2>&1 | FileCheck %s --check-prefix=TILE
// RUN: not tensorc-opt %t/shared.mlir --emit=ptx --arch=sm_86 2>&1 \
// RUN:   | FileCheck %s --check-prefix=SHARED
// RUN: tensorc-opt %t/shared.mlir --emit=ptx --arch=sm_80 -o /dev/null

// TILE: tile.mlir:2:9: error: a tile of type 'tensor<524288xi32>' is too large:
// TILE-SAME: each of the 128 threads would hold 4096 elements, and the most is 2048
// SHARED: shared.mlir:3:1: error: kernel 'deep' needs 131072 bytes of shared memory,
// SHARED-SAME: and a block has 101376

//--- tile.mlir
tile.kernel @long(%x: !tile.ptr<i32>) {
  %up = tile.arange 0 : tensor<524288xi32>
  %xs = tile.splat %x : tensor<524288x!tile.ptr<i32>>
  %at = tile.add_ptr %xs, %up : tensor<524288x!tile.ptr<i32>>, tensor<524288xi32>
  tile.store %at, %up : tensor<524288x!tile.ptr<i32>>
  tile.return
}

//--- shared.mlir
!p = !tile.ptr<f16>
!c = !tile.ptr<f32>
tile.kernel @deep(%a: !p {tile.multiple_of = 16}, %b: !p {tile.multiple_of = 16}, %c: !c)
    attributes {num_warps = 8} {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i64
  %m = arith.constant 64 : i64
  %k = arith.constant 512 : i64
  %x = tile.load_block %a[%zero, %zero] shape [%m, %k] strides [%k, %one]
      : !p -> tensor<64x512xf16>
  %y = tile.load_block %b[%zero, %zero] shape [%k, %m] strides [%m, %one]
      : !p -> tensor<512x64xf16>
  %nothing = arith.constant dense<0.0> : tensor<64x64xf32>
  %z = tile.dot %x, %y, %nothing
      : tensor<64x512xf16>, tensor<512x64xf16> -> tensor<64x64xf32>
  tile.store_block %c[%zero, %zero] shape [%m, %m] strides [%m, %one], %z
      : !c, tensor<64x64xf32>
  tile.return
}
