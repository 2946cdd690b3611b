// RUN: tensorc-opt %s -tile-expand | FileCheck %s

// CHECK-LABEL: @blocks
// CHECK: %[[NAN:.*]] = arith.constant dense<0x7FC00000>
// CHECK: arith.extsi {{.*}} tensor<4xi32> to tensor<4xi64>
// CHECK: tile.load %[[AT:.*]] mask %{{.*}} other %[[NAN]] cache cg
// CHECK: tile.store %[[AT]], %{{[0-9]+}} :
tile.kernel @blocks(%x: !tile.ptr<f32>, %n: i64, %i: i32) {
  %one = arith.constant 1 : i64
  %v = tile.load_block %x[%i, %i] shape [%n, %n] strides [%n, %one] check [1] nan cache cg
      : !tile.ptr<f32> -> tensor<4x8xf32>
  tile.store_block %x[%i, %i] shape [%n, %n] strides [%n, %one], %v
      : !tile.ptr<f32>, tensor<4x8xf32>
  tile.return
}

// CHECK-LABEL: @dots
// CHECK: %[[X:.*]] = tile.load
// CHECK: %[[WIDE:.*]] = arith.extf %[[X]]
// CHECK: %[[FIRST:.*]] = tile.dot %[[X]], %[[X]], %[[WIDE]] {{.*}} -> tensor<8x8xf32>
// CHECK: %[[NARROW:.*]] = arith.truncf %[[FIRST]]
// CHECK: %[[SECOND:.*]] = tile.dot %[[X]], %[[NARROW]], %[[WIDE]]
// CHECK-NEXT: arith.truncf %[[SECOND]]
tile.kernel @dots(%p: !tile.ptr<f16>) {
  %at = tile.splat %p : tensor<8x8x!tile.ptr<f16>>
  %x = tile.load %at : tensor<8x8x!tile.ptr<f16>>
  %y = tile.dot %x, %x, %x : tensor<8x8xf16>, tensor<8x8xf16> -> tensor<8x8xf16>
  %zero = arith.constant dense<0.0> : tensor<8x8xf32>
  %product = tile.dot %x, %y, %zero : tensor<8x8xf16>, tensor<8x8xf16> -> tensor<8x8xf32>
  %wide = arith.extf %x : tensor<8x8xf16> to tensor<8x8xf32>
  %sum = arith.addf %wide, %product : tensor<8x8xf32>
  %narrow = arith.truncf %sum : tensor<8x8xf32> to tensor<8x8xf16>
  tile.store %at, %narrow : tensor<8x8x!tile.ptr<f16>>
  tile.return
}

// CHECK-LABEL: @combiner
// CHECK: tile.reduce
// CHECK-NOT: scf.if
// CHECK: arith.constant 7
// CHECK: arith.select
tile.kernel @combiner(%p: !tile.ptr<i32>) {
  %seven = arith.constant 7 : i32
  %x = tile.arange 0 : tensor<8xi32>
  %r = tile.reduce %x axis 0 : tensor<8xi32> -> i32 {
  ^bb0(%a: i32, %b: i32):
    %less = arith.cmpi slt, %a, %b : i32
    %c = scf.if %less -> i32 {
      %capped = arith.minsi %b, %seven : i32
      scf.yield %capped : i32
    } else {
      scf.yield %a : i32
    }
    tile.yield %c : i32
  }
  tile.store %p, %r : !tile.ptr<i32>
  tile.return
}

// CHECK-LABEL: @invariant
// CHECK: arith.select %{{.*}} : tensor<8xi1>, tensor<8xi32>
// CHECK: scf.for
// CHECK-NEXT: tile.store
tile.kernel @invariant(%p: !tile.ptr<i32>, %n: i32, %flag: i1) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  scf.for %i = %zero to %n step %one : i32 {
    %at = tile.splat %p : tensor<8x!tile.ptr<i32>>
    %x = tile.arange 0 : tensor<8xi32>
    %y = tile.arange 8 : tensor<8xi32>
    %z = arith.select %flag, %x, %y : tensor<8xi32>
    tile.store %at, %z : tensor<8x!tile.ptr<i32>>
  }
  tile.return
}
