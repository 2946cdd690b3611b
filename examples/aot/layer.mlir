// A linear layer whose weights are the product of two thin matrices.
func.func @low_rank(%x: tensor<32x64xf32>, %down: tensor<64x4xf32>,
                    %up: tensor<4x48xf32>) -> tensor<32x48xf32> {
  %y = tc.einsum "bi,ir,ro->bo" (%x, %down, %up)
      : (tensor<32x64xf32>, tensor<64x4xf32>, tensor<4x48xf32>) -> tensor<32x48xf32>
  return %y : tensor<32x48xf32>
}
