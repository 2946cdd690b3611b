// Never edit this file: every later release must take it as it is.
// sparse.tcm is what release 0.1 made of it, with these flags:
//   --emit=module --target=cuda,cpu --arch=sm_80

#csr = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>
#csc = #sparse_tensor.encoding<{map = (i, j) -> (j : dense, i : compressed)}>

func.func @main(%a: tensor<4x4xf64, #csr>, %x: tensor<4x3xf64>)
    -> (tensor<4x3xf64>, tensor<4x4xf64>, tensor<4x4xf64, #csr>, tensor<4x4xf32, #csc>,
        tensor<4x3xf64, #csr>) {
  %y = tc.einsum "ji,jk->ik" (%a, %x)
      : (tensor<4x4xf64, #csr>, tensor<4x3xf64>) -> tensor<4x3xf64>
  %negated = tc.pointwise (%y) : (tensor<4x3xf64>) -> tensor<4x3xf64> each (%v: f64) {
    %r = arith.negf %v : f64
    tc.yield %r : f64
  }
  %square = tc.einsum "ij,jk->ik" (%a, %a)
      : (tensor<4x4xf64, #csr>, tensor<4x4xf64, #csr>) -> tensor<4x4xf64, #csr>
  %dense = tc.einsum "ij->ij" (%square) : (tensor<4x4xf64, #csr>) -> tensor<4x4xf64>
  %samples = tc.einsum "ij,ik,jk->ij" (%a, %x, %x)
      : (tensor<4x4xf64, #csr>, tensor<4x3xf64>, tensor<4x3xf64>) -> tensor<4x4xf64, #csr>
  %transposed = tc.einsum "ij->ji" (%a) : (tensor<4x4xf64, #csr>) -> tensor<4x4xf32, #csc>
  %compressed = tc.einsum "ij->ij" (%x) : (tensor<4x3xf64>) -> tensor<4x3xf64, #csr>
  return %negated, %dense, %samples, %transposed, %compressed
      : tensor<4x3xf64>, tensor<4x4xf64>, tensor<4x4xf64, #csr>, tensor<4x4xf32, #csc>,
        tensor<4x3xf64, #csr>
}
