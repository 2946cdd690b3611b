// RUN: tensorc-opt %s --split-input-file --verify-diagnostics

func.func @g1_operand(%x: tensor<2xi4>) {
  // expected-error @+1 {{cannot compute with 'i4'; the element types are}}
  %0 = tc.pointwise (%x) : (tensor<2xi4>) -> tensor<2xi4>
    each (%a: i4) { tc.yield %a : i4 }
  return
}

// -----

func.func @g1_scalar(%x: f80) {
  // expected-error @+1 {{cannot compute with 'f80'}}
  %0 = tc.pointwise (%x) : (f80) -> tensor<f80>
    each (%a: f80) { tc.yield %a : f80 }
  return
}

// -----

func.func @g2(%x: tensor<2xf32>) {
  // expected-error @+1 {{needs a region that ends in 'tc.yield', but it ends in 'llvm.unreachable'}}
  %0 = tc.pointwise (%x) : (tensor<2xf32>) -> tensor<2xf32>
    each (%a: f32) { llvm.unreachable }
  return
}

// -----

func.func @g3_tensor(%x: tensor<2xf32>, %i: index) {
  %0 = tc.pointwise (%x) : (tensor<2xf32>) -> tensor<2xf32>
    each (%a: f32) {
      // expected-error @+1 {{'tensor.extract' op uses 'tensor<2xf32>' in the region of a tc op, which computes on scalars alone}}
      %b = tensor.extract %x[%i] : tensor<2xf32>
      tc.yield %b : f32
    }
  return
}

// -----

func.func @g3_effect(%x: tensor<2xf32>, %c: i1) {
  %0 = tc.pointwise (%x) : (tensor<2xf32>) -> tensor<2xf32>
    each (%a: f32) {
      scf.if %c {
        // expected-error @+1 {{'cf.assert' op stands in the region of a tc op, which allows no side effects}}
        cf.assert %c, "holds"
      }
      tc.yield %a : f32
    }
  return
}

// -----

func.func @pointwise_c1(%x: tensor<2xf32>) {
  // expected-error @+1 {{needs at least one result}}
  tc.pointwise (%x) : (tensor<2xf32>) -> () each (%a: f32) { tc.yield }
  return
}

// -----

func.func @pointwise_c2(%s: f32, %x: tensor<2x3xf32>, %y: tensor<5x4x1xf32>) {
  // expected-error @+1 {{'tc.pointwise' op cannot broadcast operand 1 of shape (2, 3) with operand 2 of shape (5, 4, 1): the extents 2 and 4 differ, and neither is 1}}
  %0 = tc.pointwise (%s, %x, %y) : (f32, tensor<2x3xf32>, tensor<5x4x1xf32>) -> tensor<5x4x3xf32>
    each (%a: f32, %b: f32, %c: f32) { tc.yield %a : f32 }
  return
}

// -----

func.func @pointwise_c2_empty(%x: tensor<2xf32>, %y: tensor<0xf32>) {
  // expected-error @+1 {{the extents 2 and 0 differ}}
  %0 = tc.pointwise (%x, %y) : (tensor<2xf32>, tensor<0xf32>) -> tensor<0xf32>
    each (%a: f32, %b: f32) { tc.yield %a : f32 }
  return
}

// -----

func.func @pointwise_c3(%x: tensor<2xf32>) {
  // expected-error @+1 {{gives 'tensor<2xf32>', but its result 1 has the type 'tensor<1x2xf32>'}}
  %0:2 = tc.pointwise (%x) : (tensor<2xf32>) -> (tensor<2xf32>, tensor<1x2xf32>)
    each (%a: f32) { tc.yield %a, %a : f32, f32 }
  return
}

// -----

func.func @pointwise_c4_takes(%x: tensor<2xui8>) {
  // expected-error @+1 {{needs a region that takes ('i8'), but it takes ('ui8')}}
  %0 = tc.pointwise (%x) : (tensor<2xui8>) -> tensor<2xui8>
    each (%a: ui8) { tc.yield %a : ui8 }
  return
}

// -----

func.func @pointwise_c4_yields(%x: tensor<2xf32>) {
  // expected-error @+1 {{needs a region that yields ('f16'), but it yields ('f32')}}
  %0 = tc.pointwise (%x) : (tensor<2xf32>) -> tensor<2xf16>
    each (%a: f32) { tc.yield %a : f32 }
  return
}

// -----

func.func @reduce_c1_none() {
  // expected-error @+1 {{needs at least one operand}}
  tc.reduce () axes [0] identities [] : () -> () combine () { tc.yield }
  return
}

// -----

func.func @reduce_c1_shapes(%x: tensor<2xf32>, %y: tensor<1xf32>) {
  // expected-error @+1 {{needs operands of one shape, but operand 0 has (2) and operand 1 has (1)}}
  %0:2 = tc.reduce (%x, %y) axes [0] identities [0.0 : f32, 0.0 : f32]
      : (tensor<2xf32>, tensor<1xf32>) -> (tensor<f32>, tensor<f32>)
    combine (%a: f32, %b: f32, %c: f32, %d: f32) { tc.yield %c, %d : f32, f32 }
  return
}

// -----

func.func @reduce_c2_range(%x: tensor<2xf32>) {
  // expected-error @+1 {{names axis 1, but 'tensor<2xf32>' has 1 axis, counted from 0}}
  %0 = tc.reduce (%x) axes [1] identities [0.0 : f32] : (tensor<2xf32>) -> tensor<f32>
    combine (%a: f32, %b: f32) { tc.yield %b : f32 }
  return
}

// -----

func.func @reduce_c2_repeated(%x: tensor<2xf32>) {
  // expected-error @+1 {{needs distinct axes in increasing order, but has [0, 0]}}
  %0 = tc.reduce (%x) axes [0, 0] identities [0.0 : f32] : (tensor<2xf32>) -> tensor<f32>
    combine (%a: f32, %b: f32) { tc.yield %b : f32 }
  return
}

// -----

func.func @reduce_c3_count(%x: tensor<2xf32>) {
  // expected-error @+1 {{needs as many identities as operands, 1, but has 0}}
  %0 = tc.reduce (%x) axes [0] identities [] : (tensor<2xf32>) -> tensor<f32>
    combine (%a: f32, %b: f32) { tc.yield %b : f32 }
  return
}

// -----

func.func @reduce_c3_complex(%x: tensor<2xcomplex<f32>>) {
  // expected-error @+1 {{needs the pair of parts of a constant of the type 'complex<f32>' as identity 0, but has 0.000000e+00 : f32}}
  %0 = tc.reduce (%x) axes [0] identities [0.0 : f32] : (tensor<2xcomplex<f32>>) -> tensor<complex<f32>>
    combine (%a: complex<f32>, %b: complex<f32>) { tc.yield %b : complex<f32> }
  return
}

// -----

func.func @reduce_c3_type(%x: tensor<2xf32>) {
  // expected-error @+1 {{needs a constant of the type 'f32' as identity 0, but has 0.000000e+00 : f64}}
  %0 = tc.reduce (%x) axes [0] identities [0.0] : (tensor<2xf32>) -> tensor<f32>
    combine (%a: f32, %b: f32) { tc.yield %b : f32 }
  return
}

// -----

func.func @reduce_c4_count(%x: tensor<2xf32>) {
  // expected-error @+1 {{needs as many results as operands, 1, but has 2}}
  %0:2 = tc.reduce (%x) axes [0] identities [0.0 : f32] : (tensor<2xf32>) -> (tensor<f32>, tensor<f32>)
    combine (%a: f32, %b: f32) { tc.yield %b : f32 }
  return
}

// -----

func.func @reduce_c4_type(%x: tensor<2xf32>) {
  // expected-error @+1 {{gives 'tensor<f32>', but its result has the type 'tensor<1xf32>'}}
  %0 = tc.reduce (%x) axes [0] identities [0.0 : f32] : (tensor<2xf32>) -> tensor<1xf32>
    combine (%a: f32, %b: f32) { tc.yield %b : f32 }
  return
}

// -----

func.func @reduce_c5(%x: tensor<2xf32>) {
  // expected-error @+1 {{needs a region that takes ('f32', 'f32'), but it takes ('f32')}}
  %0 = tc.reduce (%x) axes [0] identities [0.0 : f32] : (tensor<2xf32>) -> tensor<f32>
    combine (%a: f32) { tc.yield %a : f32 }
  return
}

// -----

func.func @scan_c1_none() {
  // expected-error @+1 {{needs at least one operand}}
  tc.scan () axis 0 identities [] : () -> () combine () { tc.yield }
  return
}

// -----

func.func @scan_c1_shapes(%x: tensor<2xf32>, %y: tensor<1xf32>) {
  // expected-error @+1 {{needs operands of one shape, but operand 0 has (2) and operand 1 has (1)}}
  %0:2 = tc.scan (%x, %y) axis 0 identities [0.0 : f32, 0.0 : f32]
      : (tensor<2xf32>, tensor<1xf32>) -> (tensor<2xf32>, tensor<2xf32>)
    combine (%a: f32, %b: f32, %c: f32, %d: f32) { tc.yield %c, %d : f32, f32 }
  return
}

// -----

func.func @scan_c2(%x: tensor<2xf32>) {
  // expected-error @+1 {{names axis -1, but}}
  %0 = tc.scan (%x) axis -1 identities [0.0 : f32] : (tensor<2xf32>) -> tensor<2xf32>
    combine (%a: f32, %b: f32) { tc.yield %b : f32 }
  return
}

// -----

func.func @scan_c3_type(%x: tensor<2xf32>) {
  // expected-error @+1 {{needs a constant of the type 'f32' as identity 0, but has 0.000000e+00 : f64}}
  %0 = tc.scan (%x) axis 0 identities [0.0] : (tensor<2xf32>) -> tensor<2xf32>
    combine (%a: f32, %b: f32) { tc.yield %b : f32 }
  return
}

// -----

func.func @scan_c4_count(%x: tensor<2xf32>) {
  // expected-error @+1 {{needs as many results as operands, 1, but has 2}}
  %0:2 = tc.scan (%x) axis 0 identities [0.0 : f32] : (tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>)
    combine (%a: f32, %b: f32) { tc.yield %b : f32 }
  return
}

// -----

func.func @scan_c4_type(%x: tensor<2xf32>) {
  // expected-error @+1 {{gives 'tensor<2xf32>', but its result has the type 'tensor<1xf32>'}}
  %0 = tc.scan (%x) axis 0 identities [0.0 : f32] : (tensor<2xf32>) -> tensor<1xf32>
    combine (%a: f32, %b: f32) { tc.yield %b : f32 }
  return
}

// -----

func.func @scan_c5(%x: tensor<2xf32>) {
  // expected-error @+1 {{needs a region that takes ('f32', 'f32'), but it takes ('f32')}}
  %0 = tc.scan (%x) axis 0 identities [0.0 : f32] : (tensor<2xf32>) -> tensor<2xf32>
    combine (%a: f32) { tc.yield %a : f32 }
  return
}
