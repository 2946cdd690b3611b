// RUN: tensorc-opt %s --split-input-file --verify-diagnostics -tc-differentiate

func.func @c1() {
  // expected-error @+1 {{needs a grid of one to three extents, but has 4}}
  tc.call @k() grid [1, 1, 1, 1] writes [] : () -> ()
  return
}

// -----

func.func @c1() {
  // expected-error @+1 {{the grid is [65536, 32768, 1], but may have at most 2147483647 programs}}
  tc.call @k() grid [65536, 32768] writes [] : () -> ()
  return
}

// -----

func.func @c2(%x: tensor<4xf32>) {
  // expected-error @+1 {{needs a result for each of its 1 destinations, but has 0}}
  tc.call @k(%x) grid [1] writes [0] : (tensor<4xf32>) -> ()
  return
}

// -----

func.func @c2(%x: tensor<4xf32>) {
  // expected-error @+1 {{needs rising positions below 1 in `writes`, but has [0, 0]}}
  %y:2 = tc.call @k(%x) grid [1] writes [0, 0] : (tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>)
  return
}

// -----

func.func @c2(%x: f32) {
  // expected-error @+1 {{writes argument 0 of type 'f32', but its result is 'tensor<f32>'}}
  %y = tc.call @k(%x) grid [1] writes [0] : (f32) -> tensor<f32>
  return
}

// -----

func.func @c3() {
  // expected-error @+1 {{names @c3, which is no tile.kernel of this module}}
  tc.call @c3() grid [1] writes [] : () -> ()
  return
}

// -----

tile.kernel @k(%n: i32) {
  tile.return
}

func.func @c3() {
  // expected-error @+1 {{has 0 arguments, but @k takes 1}}
  tc.call @k() grid [1] writes [] : () -> ()
  return
}

// -----

tile.kernel @k(%u: !tile.ptr<i8>, %x: !tile.ptr<f16>) {
  tile.return
}

func.func @c4(%u: tensor<4xui8>, %x: tensor<4xf32>) {
  // expected-error @+1 {{passes 'tensor<4xf32>' as argument 1, but @k takes '!tile.ptr<f16>'}}
  tc.call @k(%u, %x) grid [1] writes [] : (tensor<4xui8>, tensor<4xf32>) -> ()
  return
}

// -----

// The address comes back from memory.
tile.kernel @k(%x: !tile.ptr<f32>, %table: !tile.ptr<!tile.ptr<f32>>) {
  tile.store %table, %x : !tile.ptr<!tile.ptr<f32>>
  %again = tile.load %table : !tile.ptr<!tile.ptr<f32>>
  %zero = arith.constant 0.0 : f32
  tile.store %again, %zero : !tile.ptr<f32>
  tile.return
}

func.func @c5(%x: tensor<4xf32>, %table: tensor<1xi64>) {
  // expected-error @+1 {{must list argument 0 in `writes`, since @k may write to it}}
  %y = tc.call @k(%x, %table) grid [1] writes [1] : (tensor<4xf32>, tensor<1xi64>) -> tensor<1xi64>
  return
}

// -----

tile.kernel @k(%x: !tile.ptr<f32>) {
  tile.return
}

func.func @backward(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @+1 {{cannot differentiate 'tc.call'}}
  %y = tc.call @k(%x) grid [1] writes [0] : (tensor<4xf32>) -> tensor<4xf32>
  %g = tc.vjp (%y) wrt (%x) seeds (%x) : (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %g : tensor<4xf32>
}

// -----

tile.kernel @k(%x: !tile.ptr<f32>) {
  tile.return
}

func.func @forward(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @+1 {{cannot differentiate 'tc.call'}}
  %y = tc.call @k(%x) grid [1] writes [0] : (tensor<4xf32>) -> tensor<4xf32>
  %g = tc.jvp (%y) wrt (%x) seeds (%x) : (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %g : tensor<4xf32>
}
