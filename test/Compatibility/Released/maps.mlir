// Never edit this file: every later release must take it as it is.
// maps.tcm is what release 0.1 made of it, with these flags:
//   --emit=module --target=cuda,cpu --arch=sm_80,sm_90a --schedule=wgmma

func.func @main(%a: tensor<136x72xf16>, %b: tensor<72x88xf16>) -> tensor<136x88xf16> {
  %c = tc.einsum "mk,kn->mn" (%a, %b)
      : (tensor<136x72xf16>, tensor<72x88xf16>) -> tensor<136x88xf16>
  return %c : tensor<136x88xf16>
}
