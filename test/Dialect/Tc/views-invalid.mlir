// RUN: tensorc-opt %s --split-input-file --verify-diagnostics

func.func @g1(%x: tensor<2xindex>) {
  // expected-error @+1 {{cannot compute with 'index'}}
  %0 = tc.reshape %x : tensor<2xindex> -> tensor<1x2xindex>
  return
}

// -----

func.func @iota_c1() {
  // expected-error @+1 {{gives 'tensor<2xi64>', but its result has the type 'tensor<2xi32>'}}
  %0 = tc.iota axes [0] : tensor<2xi32>
  return
}

// -----

func.func @iota_c2_range() {
  // expected-error @+1 {{names axis 0, but 'tensor<i64>' has 0 axes}}
  %0 = tc.iota axes [0] : tensor<i64>
  return
}

// -----

func.func @iota_c2_order() {
  // expected-error @+1 {{needs distinct axes in increasing order, but has [1, 0]}}
  %0 = tc.iota axes [1, 0] : tensor<2x3xi64>
  return
}

// -----

func.func @transpose_c1_repeated(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{needs the axes [0, 1] in some order, but has [1, 1]}}
  %0 = tc.transpose %x axes [1, 1] : tensor<2x3xf32> -> tensor<3x3xf32>
  return
}

// -----

func.func @transpose_c1_missing(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{needs the axes [0, 1] in some order, but has [0]}}
  %0 = tc.transpose %x axes [0] : tensor<2x3xf32> -> tensor<2xf32>
  return
}

// -----

func.func @transpose_c2(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{gives 'tensor<3x2xf32>', but its result has the type 'tensor<2x3xf32>'}}
  %0 = tc.transpose %x axes [1, 0] : tensor<2x3xf32> -> tensor<2x3xf32>
  return
}

// -----

func.func @broadcast_c1(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{gives 'tensor<2x3xf32>', but its result has the type 'tensor<2x3xf16>'}}
  %0 = tc.broadcast %x : tensor<2x3xf32> -> tensor<2x3xf16>
  return
}

// -----

func.func @broadcast_c2(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{cannot broadcast its operand of shape (2, 3) to (3), which has fewer axes}}
  %0 = tc.broadcast %x : tensor<2x3xf32> -> tensor<3xf32>
  return
}

// -----

func.func @broadcast_c3(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{'tc.broadcast' op cannot broadcast its operand of shape (2, 3) to (2, 4, 3): the extent 2 is neither 4 nor 1}}
  %0 = tc.broadcast %x : tensor<2x3xf32> -> tensor<2x4x3xf32>
  return
}

// -----

func.func @reshape_c1(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{gives 'tensor<6xf32>', but its result has the type 'tensor<6xi32>'}}
  %0 = tc.reshape %x : tensor<2x3xf32> -> tensor<6xi32>
  return
}

// -----

func.func @reshape_c2(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{cannot give the 6 elements of (2, 3) the shape (7), which has 7}}
  %0 = tc.reshape %x : tensor<2x3xf32> -> tensor<7xf32>
  return
}

// -----

func.func @reshape_c2_overflow(%x: tensor<0xf32>) {
  // expected-error @+1 {{cannot count the elements of (4294967296, 4294967296) in 64 bits}}
  %0 = tc.reshape %x : tensor<0xf32> -> tensor<4294967296x4294967296xf32>
  return
}

// -----

func.func @slice_c1(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{needs as many steps as (2, 3) has axes, but has [1]}}
  %0 = tc.slice %x offsets [0, 0] sizes [2, 3] steps [1] : tensor<2x3xf32> -> tensor<2x3xf32>
  return
}

// -----

func.func @slice_c2_size(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{has the negative size -1 along axis 1}}
  %0 = tc.slice %x offsets [0, 0] sizes [2, -1] steps [1, 1] : tensor<2x3xf32> -> tensor<2x3xf32>
  return
}

// -----

func.func @slice_c2_step(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{has a step of 0 along axis 0}}
  %0 = tc.slice %x offsets [0, 0] sizes [2, 3] steps [0, 1] : tensor<2x3xf32> -> tensor<2x3xf32>
  return
}

// -----

func.func @slice_c3_first(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{leaves axis 1, of extent 3, with the offset 3, the size 2 and the step -1}}
  %0 = tc.slice %x offsets [0, 3] sizes [2, 2] steps [1, -1] : tensor<2x3xf32> -> tensor<2x2xf32>
  return
}

// -----

func.func @slice_c3_last(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{leaves axis 1, of extent 3, with the offset 1, the size 2 and the step -2}}
  %0 = tc.slice %x offsets [0, 1] sizes [2, 2] steps [1, -2] : tensor<2x3xf32> -> tensor<2x2xf32>
  return
}

// -----

func.func @slice_c3_overflow(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{leaves axis 1, of extent 3}}
  %0 = tc.slice %x offsets [0, 0] sizes [2, 5] steps [1, 4611686018427387904] : tensor<2x3xf32> -> tensor<2x5xf32>
  return
}

// -----

func.func @slice_c4(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{gives 'tensor<1x3xf32>', but its result has the type 'tensor<3xf32>'}}
  %0 = tc.slice %x offsets [0, 0] sizes [1, 3] steps [1, 1] : tensor<2x3xf32> -> tensor<3xf32>
  return
}
