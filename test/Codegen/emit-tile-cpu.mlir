// RUN: tensorc-opt %s -tile-expand -tile-emit-cpu | FileCheck %s

// Only the loaded tile is held, and the second one takes the first one's place.
// CHECK-LABEL: tile.kernel @twice
// CHECK-SAME: tile.emitted = "tile_twice_0"
// CHECK-SAME: tile.shared_bytes = 4096
tile.kernel @twice(%p: !tile.ptr<f32>) {
  %range = tile.arange 0 : tensor<1024xi32>
  %ps = tile.splat %p : tensor<1024x!tile.ptr<f32>>
  %at = tile.add_ptr %ps, %range : tensor<1024x!tile.ptr<f32>>, tensor<1024xi32>
  %x = tile.load %at : tensor<1024x!tile.ptr<f32>>
  %y = math.exp %x : tensor<1024xf32>
  tile.store %at, %y : tensor<1024x!tile.ptr<f32>>
  %z = tile.load %at : tensor<1024x!tile.ptr<f32>>
  %w = arith.mulf %z, %z : tensor<1024xf32>
  tile.store %at, %w : tensor<1024x!tile.ptr<f32>>
  tile.return
}

// The pointers are not held: that leaves the sums and the loaded tile.
// CHECK-LABEL: tile.kernel @walk
// CHECK-SAME: tile.shared_bytes = 2048
tile.kernel @walk(%p: !tile.ptr<f32>, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %zeros = arith.constant dense<0.0> : tensor<256xf32>
  %step = arith.constant dense<256> : tensor<256xi32>
  %range = tile.arange 0 : tensor<256xi32>
  %ps = tile.splat %p : tensor<256x!tile.ptr<f32>>
  %first = tile.add_ptr %ps, %range : tensor<256x!tile.ptr<f32>>, tensor<256xi32>
  %end, %total = scf.for %i = %c0 to %n step %c1 iter_args(%at = %first, %sum = %zeros)
      -> (tensor<256x!tile.ptr<f32>>, tensor<256xf32>) : i32 {
    %x = tile.load %at : tensor<256x!tile.ptr<f32>>
    %more = arith.addf %sum, %x : tensor<256xf32>
    %next = tile.add_ptr %at, %step : tensor<256x!tile.ptr<f32>>, tensor<256xi32>
    scf.yield %next, %more : tensor<256x!tile.ptr<f32>>, tensor<256xf32>
  }
  tile.store %end, %total : tensor<256x!tile.ptr<f32>>
  tile.return
}

// CHECK: module @kernels
// CHECK: func.func @tile_twice_0(%{{.*}}: i64, %{{.*}}: !llvm.ptr, %{{.*}}: i32, %{{.*}}: i32, %{{.*}}: i32, %{{.*}}: !llvm.ptr {{.*}}llvm.dereferenceable = 4096
// CHECK-COUNT-4: scf.for
// CHECK-NOT: scf.for
// CHECK: func.func @tile_walk_1
