// RUN: tensorc-opt %s --split-input-file --verify-diagnostics

func.func @c1(%a: tensor<2xf32>) {
  // expected-error @+1 {{at character 4: output label 'j' is in no operand}}
  %0 = tc.einsum "i->j" (%a) : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @c2_operands() {
  // expected-error @+1 {{the subscripts name 1 operand but 0 were given}}
  %0 = tc.einsum "" () : () -> tensor<f32>
  return
}

// -----

func.func @c2_axes(%a: tensor<2xf32>) {
  // expected-error @+1 {{operand 0 has 1 axis, of shape (2), but its term "ij" has 2 labels}}
  %0 = tc.einsum "ij->" (%a) : (tensor<2xf32>) -> tensor<f32>
  return
}

// -----

func.func @c2_extents(%a: tensor<2xf32>, %b: tensor<3xf32>) {
  // expected-error @+1 {{label 'k' has extent 2 in operand 0 but extent 3 in operand 1}}
  %0 = tc.einsum "k,k" (%a, %b) : (tensor<2xf32>, tensor<3xf32>) -> tensor<f32>
  return
}

// -----

func.func @c3(%a: tensor<2x3xf32>) {
  // expected-error @+1 {{gives 'tensor<3x2xf32>', but its result has the type 'tensor<2x3xf32>'}}
  %0 = tc.einsum "ij->ji" (%a) : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @unranked(%a: tensor<*xf32>) {
  // expected-error @+1 {{ranked tensor of any type values, but got 'tensor<*xf32>'}}
  %0 = tc.einsum "i->" (%a) : (tensor<*xf32>) -> tensor<f32>
  return
}

// -----

func.func @c4_operand(%a: tensor<2xsi32>) {
  // expected-error @+1 {{cannot compute with 'si32'}}
  %0 = tc.einsum "i->" (%a) : (tensor<2xsi32>) -> tensor<i32>
  return
}

// -----

func.func @c4_compute(%a: tensor<2xi32>) {
  // expected-error @+1 {{cannot compute with 'index'}}
  %0 = tc.einsum "i->" (%a) compute index : (tensor<2xi32>) -> tensor<i32>
  return
}

// -----

func.func @c5_operand(%a: tensor<2xcomplex<f32>>) {
  // expected-error @+1 {{imaginary part in converting 'complex<f32>' to 'f64'}}
  %0 = tc.einsum "i->" (%a) : (tensor<2xcomplex<f32>>) -> tensor<f64>
  return
}

// -----

func.func @c5_result(%a: tensor<2xf32>) {
  // expected-error @+1 {{imaginary part in converting 'complex<f64>' to 'f32'}}
  %0 = tc.einsum "i->" (%a) compute complex<f64> : (tensor<2xf32>) -> tensor<f32>
  return
}

// -----

func.func @c6(%a: tensor<2xf32>) {
  // expected-error @+1 {{takes 'optimize' or 'path', but not both}}
  %0 = tc.einsum "i->" (%a) optimize greedy path [[0]] : (tensor<2xf32>) -> tensor<f32>
  return
}

// -----

func.func @c7(%a: tensor<2xf32>) {
  // expected-error @+1 {{step 0 of the path, (0, 2), names position 2}}
  %0 = tc.einsum "i,i" (%a, %a) path [[0, 2]] : (tensor<2xf32>, tensor<2xf32>) -> tensor<f32>
  return
}

// -----

// expected-error @+1 {{argument 0 needs one stride for each axis of (2, 3), but has ()}}
func.func private @a1_count(tensor<2x3xf32> {tc.strides = array<i64>})

// -----

// expected-error @+1 {{tc.strides of argument 0 must be written array<i64: ...>}}
func.func private @a1_kind(tensor<2xf32> {tc.strides = [1]})

// -----

// expected-error @+1 {{argument 0 has a layout, so it needs a rank}}
func.func private @a1_unranked(tensor<*xf32> {tc.strides = array<i64: 1>})

// -----

// expected-error @+1 {{64 bits}}
func.func private @a1_overflow(tensor<3xf32> {tc.strides = array<i64: 4611686018427387904>})

// -----

// expected-error @+1 {{result 0 overlaps itself}}
func.func private @a2_zero() -> (tensor<2xf32> {tc.strides = array<i64: 0>})

// -----

// expected-error @+1 {{result 0 overlaps itself}}
func.func private @a2_rows() -> (tensor<2x3xf32> {tc.strides = array<i64: -2, 1>})

// -----

// expected-error @+1 {{argument 0 has an alignment of 12, but needs a power of two from 4}}
func.func private @a3_power(tensor<2xf32> {tc.alignment = 12})

// -----

// expected-error @+1 {{argument 0 has an alignment of 4, but needs a power of two from 8}}
func.func private @a3_small(tensor<2xf64> {tc.alignment = 4})

// -----

// expected-error @+1 {{tc.alignment of argument 0 must be an i64}}
func.func private @a3_kind(tensor<2xf64> {tc.alignment = "16"})

// -----

// expected-error @+1 {{argument 0 is marked tc.unsigned, but does not hold signless integers}}
func.func private @a4_type(tensor<2xf32> {tc.unsigned})

// -----

// expected-error @+1 {{tc.unsigned of argument 0 takes no value}}
func.func private @a4_value(tensor<2xi8> {tc.unsigned = false})

// -----

// expected-error @+1 {{argument 0 has the unknown attribute tc.stride;}}
func.func private @a5(tensor<2xf32> {tc.stride = array<i64: 1>})

// -----

// (A6)
// expected-error @+1 {{tc.old_result of argument 0 must be an i64 below the number of results, 1}}
func.func private @f(tensor<2xf32> {tc.old_result = 1}) -> tensor<2xf32>

// -----

// expected-error @+1 {{argument 0 is the old result 0, so it must be a tensor with that result's type and attributes}}
func.func private @f(tensor<2xf32> {tc.old_result = 0}) -> (tensor<2xf32> {tc.alignment = 4})

// -----

// expected-error @+1 {{result 0 is marked tc.old_result, which is only for arguments}}
func.func private @f() -> (tensor<2xf32> {tc.old_result = 0})

// -----

// expected-error @+1 {{tc.order of argument 0 must be an array<i64: ...> of the axes [0, 1] in some order}}
func.func private @a7(tensor<?x?xf32> {tc.order = array<i64: 1, 1>})

// -----

// expected-error @+1 {{argument 0 takes tc.order or tc.strides, but not both}}
func.func private @a7_both(tensor<?xf32> {tc.order = array<i64: 0>, tc.strides = strided<[?]>})
