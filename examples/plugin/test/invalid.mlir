// RUN: %opt %s --split-input-file --verify-diagnostics

func.func @odd(%x: tensor<8x2x5xf32>) -> tensor<8x2x5xf32> {
  // expected-error @+1 {{needs an even, static number of features, but has 'tensor<8x2x5xf32>'}}
  %y = demo.rotary %x : tensor<8x2x5xf32>
  return %y : tensor<8x2x5xf32>
}

// -----

func.func @shape(%table: tensor<6x4xf32>, %ids: tensor<3xi32>) -> tensor<6x4xf32> {
  // expected-error @+1 {{must give 'tensor<3x4xf32>', but gives 'tensor<6x4xf32>'}}
  %y = demo.lookup %table[%ids] : (tensor<6x4xf32>, tensor<3xi32>) -> tensor<6x4xf32>
  return %y : tensor<6x4xf32>
}
