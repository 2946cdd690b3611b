// RUN: tensorc-opt %s -tc-form-nests -split-input-file -verify-diagnostics

// expected-error @below {{argument 0 must be a dense tensor of static shape, but is 'tensor<?xf32>'}}
func.func @dynamic(%a: tensor<?xf32>)
    -> (tensor<?xf32>) {
  return %a : tensor<?xf32>
}

// -----

// expected-error-re @below {{argument 0 must be a tensor or a scalar of i1, {{.*}}, but is 'index'}}
func.func @index(%a: index) {
  return
}

// -----

// expected-error @below {{result 0 must be a dense tensor of static shape, but is 'f32'}}
func.func @scalar(%a: f32)
    -> (f32) {
  return %a : f32
}

// -----

// expected-error @below {{but has 'i7'}}
func.func @odd_element(%a: tensor<4xi7>)
    -> (tensor<4xi7>) {
  return %a : tensor<4xi7>
}

// -----

// expected-error @below {{argument 0 has more elements than fit in 63 bits}}
func.func @element_count(%a: tensor<4294967296x4294967296xi8>)
    -> (tensor<4294967296x4294967296xi8>) {
  return %a : tensor<4294967296x4294967296xi8>
}

// -----

// expected-error @below {{argument 0 spans more bytes than fit in 63 bits}}
func.func @span(%a: tensor<2305843009213693952xf32>)
    -> (tensor<2305843009213693952xf32>) {
  return %a : tensor<2305843009213693952xf32>
}

// -----

// expected-error @below {{cannot compile function 'declared': it must have one block, but has 0}}
func.func private @declared()

func.func @call() {
  // expected-error @below {{'func.call' op cannot be compiled}}
  call @declared() : () -> ()
  return
}

// expected-error @below {{a module may hold only func.func}}
module {}

// -----

func.func @dense_constant() -> tensor<2xf32> {
  // expected-error @below {{but has 'tensor<2xf32>'}}
  %0 = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

func.func @huge_intermediate() {
  // expected-error @below {{result spans more bytes than fit in 63 bits}}
  %0 = tensor.empty() : tensor<4611686018427387904xf32>
  return
}

// -----

func.func @index(%a: tensor<4xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>,
                       affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%a : tensor<4xf32>) outs(%b : tensor<4xf32>) {
  ^bb0(%x: f32, %y: f32):
    // expected-error @below {{may hold only arith, math and complex ops}}
    %i = linalg.index 0 : index
    linalg.yield %x : f32
  } -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

func.func @wide_scalar(%a: tensor<4xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>,
                       affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%a : tensor<4xf32>) outs(%b : tensor<4xf32>) {
  ^bb0(%x: f32, %y: f32):
    // expected-error @below {{but has 'f128'}}
    %wide = arith.extf %x : f32 to f128
    linalg.yield %x : f32
  } -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

func.func @shifted(%a: tensor<5xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @below {{axis 0 of operand 0 must be indexed by one loop or by 0}}
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i + 1)>,
                       affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%a : tensor<5xf32>) outs(%b : tensor<4xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  } -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

func.func @first_of_none(%a: tensor<0xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @below {{axis 0 of operand 0 is indexed by 0, but is empty}}
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i) -> (0)>,
                       affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%a : tensor<0xf32>) outs(%b : tensor<4xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  } -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

func.func @extents_differ(%a: tensor<4xf32>, %b: tensor<0xf32>) -> tensor<0xf32> {
  // expected-error @below {{axis 0 of operand 1 has extent 0, but its loop has 4}}
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>,
                       affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%a : tensor<4xf32>) outs(%b : tensor<0xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  } -> tensor<0xf32>
  return %0 : tensor<0xf32>
}

// -----

func.func @iterations(%a: tensor<4294967296xf32>, %b: tensor<4294967296xf32>) -> tensor<4294967296xf32> {
  // expected-error @below {{has more iterations than fit in 63 bits}}
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (j)>,
                       affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<4294967296xf32>) outs(%b : tensor<4294967296xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  } -> tensor<4294967296xf32>
  return %0 : tensor<4294967296xf32>
}

// -----

func.func @race(%a: tensor<4x4xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @below {{parallel loop 1 is missing from}}
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>,
                       affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%a : tensor<4x4xf32>) outs(%b : tensor<4xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  } -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

func.func @reduced_output(%a: tensor<4xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @below {{reduction loop 0 is part of}}
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>,
                       affine_map<(i) -> (i)>],
      iterator_types = ["reduction"]}
      ins(%a : tensor<4xf32>) outs(%b : tensor<4xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  } -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

func.func @subtraction(%a: tensor<4xf32>, %b: tensor<f32>) -> tensor<f32> {
  // expected-error @below {{a reduction must use its accumulator once}}
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>,
                       affine_map<(i) -> ()>],
      iterator_types = ["reduction"]}
      ins(%a : tensor<4xf32>) outs(%b : tensor<f32>) {
  ^bb0(%x: f32, %y: f32):
    %z = arith.subf %x, %y : f32
    linalg.yield %z : f32
  } -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

func.func @two_sums(%a: tensor<4xf32>, %b: tensor<f32>) -> tensor<f32> {
  // expected-error @below {{a reduction must have one result, but this has 2}}
  %0:2 = linalg.reduce ins(%a, %a : tensor<4xf32>, tensor<4xf32>)
      outs(%b, %b : tensor<f32>, tensor<f32>) dimensions = [0]
    (%x: f32, %y: f32, %s: f32, %t: f32) {
      linalg.yield %x, %y : f32, f32
    }
  return %0#0 : tensor<f32>
}

// -----

func.func @combiner_init(%a: tensor<4xf32>, %b: tensor<f32>) -> tensor<f32> {
  // expected-error @below {{an init of the same element type that is filled with a constant}}
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>,
                       affine_map<(i) -> ()>],
      iterator_types = ["reduction"]}
      ins(%a : tensor<4xf32>) outs(%b : tensor<f32>) attrs = {tc.combiner} {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  } -> tensor<f32>
  return %0 : tensor<f32>
}
