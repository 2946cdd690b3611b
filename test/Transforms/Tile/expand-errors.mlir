// RUN: tensorc-opt %s -tile-expand -split-input-file -verify-diagnostics

tile.kernel @dialect() {
  // expected-error @+1 {{'tensor.empty' op cannot be used in a kernel}}
  %x = tensor.empty() : tensor<4xf32>
  tile.return
}

// -----

tile.kernel @index(%n: i32) {
  // expected-error @+1 {{has the type 'index', but a kernel takes only}}
  %x = arith.index_cast %n : i32 to index
  tile.return
}

// -----

tile.kernel @extent() {
  // expected-error @+1 {{powers of two}}
  %x = arith.constant dense<1> : tensor<3xi32>
  tile.return
}

// -----

tile.kernel @table() {
  // expected-error @+1 {{must have one value everywhere}}
  %x = arith.constant dense<[1, 2]> : tensor<2xi32>
  tile.return
}

// -----

tile.kernel @rounding(%x: f32) {
  // expected-error @+1 {{rounds to_nearest_even or toward_zero, but not upward}}
  %y = arith.truncf %x upward : f32 to f16
  tile.return
}

// -----

tile.kernel @capture(%p: !tile.ptr<i32>, %n: i32) {
  %x = tile.arange 0 : tensor<8xi32>
  %r = tile.reduce %x axis 0 : tensor<8xi32> -> i32 {
  ^bb0(%a: i32, %b: i32):
    %sum = arith.addi %a, %b : i32
    // expected-error @+1 {{uses a value from outside its combiner}}
    %c = arith.minsi %sum, %n : i32
    tile.yield %c : i32
  }
  tile.store %p, %r : !tile.ptr<i32>
  tile.return
}
