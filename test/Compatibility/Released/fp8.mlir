// Never edit this file: every later release must take it as it is.
// fp8.tcm is what release 0.1 made of it, with these flags:
//   --emit=module --target=cuda,cpu --arch=sm_80

func.func @main(%a: tensor<6x16xf8E4M3FN>, %b: tensor<5x16xf8E5M2>)
    -> (tensor<6x5xf32>, tensor<16x6xf8E4M3FN>) {
  %c = tc.einsum "mk,nk->mn" (%a, %b)
      : (tensor<6x16xf8E4M3FN>, tensor<5x16xf8E5M2>) -> tensor<6x5xf32>
  %t = tc.transpose %a axes [1, 0] : tensor<6x16xf8E4M3FN> -> tensor<16x6xf8E4M3FN>
  return %c, %t : tensor<6x5xf32>, tensor<16x6xf8E4M3FN>
}
