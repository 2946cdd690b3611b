// RUN: tensorc-opt %s -tc-lower-sparse -split-input-file -verify-diagnostics

#dcsr = #sparse_tensor.encoding<{map = (i, j) -> (i : compressed, j : compressed)}>
// expected-error @+1 {{must be a CSR, CSC or COO matrix}}
func.func @format(%a: tensor<2x2xf32, #dcsr>) {
  return
}

// -----

#csr = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>
// expected-error @+1 {{holds f32, f64 or complex numbers, not 'i32'}}
func.func @element(%a: tensor<2x2xi32, #csr>) {
  return
}

// -----

#csr = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>
// expected-error @+1 {{holds only tensors of static shape}}
func.func @extent(%a: tensor<?x2xf32, #csr>) {
  return
}

// -----

#coo = #sparse_tensor.encoding<{map = (i, j) -> (i : compressed(nonunique), j : singleton)}>
func.func @elementwise(%a: tensor<2x2xf32, #coo>, %x: tensor<2x2xf32>) -> tensor<f32> {
  // expected-error @+1 {{'ij,ij->' is no product that a sparse matrix can take part in}}
  %y = tc.einsum "ij,ij->" (%a, %x) : (tensor<2x2xf32, #coo>, tensor<2x2xf32>) -> tensor<f32>
  return %y : tensor<f32>
}
