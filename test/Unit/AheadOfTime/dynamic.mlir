// Of a matrix of ones, each element of the result is the number of elements.

func.func @cube(%x: tensor<?x?xf32>) -> tensor<?xf32> {
  %0 = tc.einsum "ij,kj,kl->il" (%x, %x, %x)
      : (tensor<?x?xf32>, tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
  %1 = tc.reshape %0 : tensor<?x?xf32> -> tensor<?xf32>
  return %1 : tensor<?xf32>
}
