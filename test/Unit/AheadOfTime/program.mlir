// What the tests compile ahead of time. version1.tcm holds the same functions,
// for sm_80 and x86-64, as the first release wrote them: never write it again.

func.func @chain(%a: tensor<8x16xf32>, %b: tensor<16x4xf32>, %c: tensor<4x8xf32>)
    -> tensor<8x8xf32> {
  %0 = tc.einsum "ij,jk,kl->il" (%a, %b, %c)
      : (tensor<8x16xf32>, tensor<16x4xf32>, tensor<4x8xf32>) -> tensor<8x8xf32>
  return %0 : tensor<8x8xf32>
}

func.func @scale(%x: tensor<4xf32>, %alpha: f32) -> tensor<4xf32> {
  %empty = tensor.empty() : tensor<4xf32>
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                       iterator_types = ["parallel"]}
      ins(%x : tensor<4xf32>) outs(%empty : tensor<4xf32>) {
  ^bb0(%element: f32, %unused: f32):
    %product = arith.mulf %element, %alpha : f32
    linalg.yield %product : f32
  } -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
