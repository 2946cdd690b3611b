// Never edit this file: every later release must take it as it is.
// slices.tcm is what release 0.1 made of it, with these flags:
//   --emit=module --target=cuda,cpu --arch=sm_80 --memory-limit=900

func.func @main(%a: tensor<23x9xi32>, %b: tensor<9x37xi32>, %c: tensor<37x5xi32>)
    -> tensor<23x5xi32> {
  %y = tc.einsum "ij,jk,kl->il" (%a, %b, %c) path [[0, 1], [0, 1]]
      : (tensor<23x9xi32>, tensor<9x37xi32>, tensor<37x5xi32>) -> tensor<23x5xi32>
  return %y : tensor<23x5xi32>
}
