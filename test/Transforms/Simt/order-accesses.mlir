// RUN: tensorc-opt %s -simt-assign-layouts -simt-order-accesses | FileCheck %s

!p = !tile.ptr<f32>
!P = tensor<128x!p>

// Another thread wrote what this one reads.
// CHECK-LABEL: @reversed
// CHECK:      tile.store
// CHECK:      tile.barrier
// CHECK-NEXT: tile.load
// CHECK-NOT:  tile.barrier
// CHECK:      tile.store
tile.kernel @reversed(%x: !p, %y: !p) {
  %up = tile.arange 0 : tensor<128xi32>
  %last = arith.constant dense<127> : tensor<128xi32>
  %down = arith.subi %last, %up : tensor<128xi32>
  %xs = tile.splat %x : !P
  %ys = tile.splat %y : !P
  %xUp = tile.add_ptr %xs, %up : !P, tensor<128xi32>
  %xDown = tile.add_ptr %xs, %down : !P, tensor<128xi32>
  %yUp = tile.add_ptr %ys, %up : !P, tensor<128xi32>
  %numbers = arith.sitofp %up : tensor<128xi32> to tensor<128xf32>
  tile.store %xUp, %numbers : !P
  %read = tile.load %xDown : !P
  tile.store %yUp, %read : !P
  tile.return
}

// Each thread keeps to its own element.
// CHECK-LABEL: @in_place
// CHECK-NOT: tile.barrier
// CHECK:     tile.return
tile.kernel @in_place(%x: !p) {
  %up = tile.arange 0 : tensor<128xi32>
  %xs = tile.splat %x : !P
  %at = tile.add_ptr %xs, %up : !P, tensor<128xi32>
  %old = tile.load %at : !P
  %new = arith.addf %old, %old : tensor<128xf32>
  tile.store %at, %new : !P
  tile.return
}

// An iteration's load comes after the store of the one before.
// CHECK-LABEL: @repeated
// CHECK:      scf.for
// CHECK:      scf.for
// CHECK:        tile.barrier
// CHECK-NEXT:   tile.load
// CHECK:        tile.barrier
// CHECK-NEXT:   tile.store
tile.kernel @repeated(%x: !p, %n: i32) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %up = tile.arange 0 : tensor<128xi32>
  %next = tile.arange 1 : tensor<128xi32>
  %xs = tile.splat %x : !P
  %here = tile.add_ptr %xs, %up : !P, tensor<128xi32>
  %there = tile.add_ptr %xs, %next : !P, tensor<128xi32>
  scf.for %i = %zero to %n step %one : i32 {
    scf.for %j = %zero to %n step %one : i32 {
      %read = tile.load %there : !P
      tile.store %here, %read : !P
    }
  }
  tile.return
}
