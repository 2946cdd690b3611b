// RUN: tensorc-opt %s | tensorc-opt | FileCheck %s
// RUN: tensorc-opt %s --mlir-print-op-generic | tensorc-opt | FileCheck %s

// CHECK-LABEL: tile.kernel @every_op(%arg0: !tile.ptr<f32> {tile.multiple_of = 16 : i64}, %arg1: i64 {tile.unsigned})
// CHECK-SAME: num_warps = 8
tile.kernel @every_op(%p: !tile.ptr<f32> {tile.multiple_of = 16}, %n: i64 {tile.unsigned})
    attributes {num_warps = 8} {
  // CHECK: tile.program_id 0
  %id = tile.program_id 0
  // CHECK: tile.num_programs 2
  %count = tile.num_programs 2
  // CHECK: tile.arange -4 : tensor<8xi32>
  %range = tile.arange -4 : tensor<8xi32>
  // CHECK: tile.splat %{{.*}} : tensor<8x!tile.ptr<f32>>
  %pointers = tile.splat %p : tensor<8x!tile.ptr<f32>>
  // CHECK: tile.hint %{{.*}} multiple_of [4] max_contiguous [8] : tensor<8xi32>
  %hinted = tile.hint %range multiple_of [4] max_contiguous [8] : tensor<8xi32>
  // CHECK: tile.add_ptr %{{.*}}, %{{.*}} : tensor<8x!tile.ptr<f32>>, tensor<8xi32>
  %at = tile.add_ptr %pointers, %hinted : tensor<8x!tile.ptr<f32>>, tensor<8xi32>
  // CHECK: tile.cast_ptr %{{.*}} : !tile.ptr<f32> -> i64
  %address = tile.cast_ptr %p : !tile.ptr<f32> -> i64
  %inside = arith.constant dense<true> : tensor<8xi1>
  %ones = arith.constant dense<1.000000e+00> : tensor<8xf32>
  // CHECK: tile.load %{{.*}} mask %{{.*}} other %{{.*}} cache cg evict first volatile : tensor<8x!tile.ptr<f32>>
  %x = tile.load %at mask %inside other %ones cache cg evict first volatile : tensor<8x!tile.ptr<f32>>
  // CHECK: tile.store %{{.*}}, %{{.*}} mask %{{.*}} cache wt evict last : tensor<8x!tile.ptr<f32>>
  tile.store %at, %x mask %inside cache wt evict last : tensor<8x!tile.ptr<f32>>
  // CHECK: tile.load_block %{{.*}}[%{{.*}}, %{{.*}}] shape [%{{.*}}, %{{.*}}] strides [%{{.*}}, %{{.*}}] check [0, 1] nan : !tile.ptr<f32> -> tensor<8x8xf32>
  %square = tile.load_block %p[%id, %id] shape [%n, %n] strides [%n, %n] check [0, 1] nan : !tile.ptr<f32> -> tensor<8x8xf32>
  // CHECK: tile.store_block %{{.*}}[%{{.*}}] shape [%{{.*}}] strides [%{{.*}}], %{{.*}} check [0] : !tile.ptr<f32>, tensor<8xf32>
  tile.store_block %p[%id] shape [%n] strides [%n], %x check [0] : !tile.ptr<f32>, tensor<8xf32>
  // CHECK: tile.atomic_rmw add %{{.*}}, %{{.*}} mask %{{.*}} ordering relaxed scope cta : tensor<8x!tile.ptr<f32>>
  %old = tile.atomic_rmw add %at, %x mask %inside ordering relaxed scope cta : tensor<8x!tile.ptr<f32>>
  // CHECK: tile.atomic_cas %{{.*}}, %{{.*}}, %{{.*}} ordering acquire : tensor<8x!tile.ptr<f32>>
  %older = tile.atomic_cas %at, %x, %old ordering acquire : tensor<8x!tile.ptr<f32>>
  // CHECK: tile.barrier
  tile.barrier
  // CHECK: tile.reshape %{{.*}} reorder : tensor<8x8xf32> -> tensor<64xf32>
  %flat = tile.reshape %square reorder : tensor<8x8xf32> -> tensor<64xf32>
  // CHECK: tile.expand_dims %{{.*}} axis 1 : tensor<8xf32> -> tensor<8x1xf32>
  %column = tile.expand_dims %x axis 1 : tensor<8xf32> -> tensor<8x1xf32>
  // CHECK: tile.broadcast %{{.*}} : tensor<8x1xf32> -> tensor<8x4xf32>
  %wide = tile.broadcast %column : tensor<8x1xf32> -> tensor<8x4xf32>
  // CHECK: tile.permute %{{.*}} [1, 0] : tensor<8x4xf32> -> tensor<4x8xf32>
  %tall = tile.permute %wide [1, 0] : tensor<8x4xf32> -> tensor<4x8xf32>
  // CHECK: tile.cat %{{.*}}, %{{.*}} : tensor<8xf32> -> tensor<16xf32>
  %both = tile.cat %x, %old : tensor<8xf32> -> tensor<16xf32>
  // CHECK: tile.join %{{.*}}, %{{.*}} : tensor<8xf32> -> tensor<8x2xf32>
  %pairs = tile.join %x, %old : tensor<8xf32> -> tensor<8x2xf32>
  // CHECK: tile.split %{{.*}} : tensor<8x2xf32> -> tensor<8xf32>
  %left, %right = tile.split %pairs : tensor<8x2xf32> -> tensor<8xf32>
  // CHECK: tile.dot %{{.*}}, %{{.*}}, %{{.*}} precision ieee : tensor<8x8xf32>, tensor<8x4xf32> -> tensor<8x4xf32>
  %product = tile.dot %square, %wide, %wide precision ieee : tensor<8x8xf32>, tensor<8x4xf32> -> tensor<8x4xf32>
  // CHECK: tile.reduce %{{.*}}, %{{.*}} axis 0 : tensor<8xf32>, tensor<8xi32> -> f32, i32 {
  %last:2 = tile.reduce %x, %range axis 0 : tensor<8xf32>, tensor<8xi32> -> f32, i32 {
  ^bb0(%a: f32, %i: i32, %b: f32, %j: i32):
    tile.yield %b, %j : f32, i32
  }
  // CHECK: tile.scan %{{.*}} axis 0 reverse : tensor<8xi32> -> tensor<8xi32> {
  %sums = tile.scan %range axis 0 reverse : tensor<8xi32> -> tensor<8xi32> {
  ^bb0(%a: i32, %b: i32):
    %sum = arith.addi %a, %b : i32
    tile.yield %sum : i32
  }
  // CHECK: tile.histogram %{{.*}} mask %{{.*}} : tensor<8xi32> -> tensor<2xi32>
  %counts = tile.histogram %range mask %inside : tensor<8xi32> -> tensor<2xi32>
  // CHECK: tile.print "n" hex {is_unsigned = array<i64: 0>}, %{{.*}} : i64
  tile.print "n" hex {is_unsigned = array<i64: 0>}, %n : i64
  // CHECK: tile.assert %{{.*}}, "outside" : tensor<8xi1>
  tile.assert %inside, "outside" : tensor<8xi1>
  tile.return
}

// Passes give tiles encodings, which may differ across an op.
// CHECK-LABEL: tile.kernel @encodings
tile.kernel @encodings() {
  %range = tile.arange 0 : tensor<8xi32, "first">
  // CHECK: tensor<8xi32, "first"> -> tensor<1x8xi32, "second">
  %row = tile.expand_dims %range axis 0 : tensor<8xi32, "first"> -> tensor<1x8xi32, "second">
  tile.return
}
