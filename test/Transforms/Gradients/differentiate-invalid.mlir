// RUN: tensorc-opt %s -tc-differentiate -split-input-file -verify-diagnostics

func.func @integers(%x: tensor<4xi32>) {
  // expected-error @+1 {{needs real or complex variables, but variable 0 is 'tensor<4xi32>'}}
  %d = tc.vjp (%x) wrt (%x) seeds (%x) : (tensor<4xi32>, tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return
}

// -----

func.func @seeds(%x: tensor<4xf32>, %t: tensor<f32>) {
  // expected-error @+1 {{needs the seeds ('tensor<4xf32>'), but has ('tensor<f32>')}}
  %d = tc.jvp (%x) wrt (%x) seeds (%t) : (tensor<4xf32>, tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
  return
}

// -----

func.func @results(%x: tensor<4xf32>) {
  // expected-error @+1 {{needs the results ('tensor<4xf32>'), but has ('tensor<f32>')}}
  %d = tc.vjp (%x) wrt (%x) seeds (%x) : (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) -> tensor<f32>
  return
}

// -----

func.func @bits(%x: tensor<4xf32>) {
  %y = tc.pointwise (%x) : (tensor<4xf32>) -> tensor<4xf32>
    each (%a: f32) {
      %bits = arith.bitcast %a : f32 to i32
      // expected-error @+1 {{cannot differentiate 'arith.bitcast'}}
      %b = arith.bitcast %bits : i32 to f32
      tc.yield %b : f32
    }
  %d = tc.vjp (%y) wrt (%x) seeds (%x) : (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @scan(%x: tensor<4xf32>) {
  // expected-error @+1 {{cannot differentiate 'tc.scan' unless it is a sum}}
  %y = tc.scan (%x) axis 0 identities [1.0 : f32] : (tensor<4xf32>) -> tensor<4xf32>
    combine (%a: f32, %b: f32) {
      %c = arith.mulf %a, %b : f32
      tc.yield %c : f32
    }
  %d = tc.jvp (%y) wrt (%x) seeds (%x) : (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @reduce(%x: tensor<4xf32>, %g: tensor<f32>) {
  // expected-error @+1 {{cannot differentiate 'tc.reduce' unless it is a sum, a product}}
  %y = tc.reduce (%x) axes [0] identities [0.0 : f32] : (tensor<4xf32>) -> tensor<f32>
    combine (%a: f32, %b: f32) {
      %c = math.fma %a, %b, %a : f32
      %d = arith.addf %c, %b : f32
      tc.yield %d : f32
    }
  %d = tc.vjp (%y) wrt (%x) seeds (%g) : (tensor<f32>, tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
  return
}

// -----

func.func @slice(%x: tensor<?xf32>, %g: tensor<2xf32>) {
  // expected-error @+1 {{cannot differentiate 'tc.slice' in reverse along the dynamic axis 0}}
  %y = tc.slice %x offsets [0] sizes [2] steps [1] : tensor<?xf32> -> tensor<2xf32>
  %d = tc.vjp (%y) wrt (%x) seeds (%g) : (tensor<2xf32>, tensor<?xf32>, tensor<2xf32>) -> tensor<?xf32>
  return
}
