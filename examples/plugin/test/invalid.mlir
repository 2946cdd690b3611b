// RUN: %opt %s --split-input-file --verify-diagnostics

func.func @odd(%x: tensor<8x2x5xf32>) -> tensor<8x2x5xf32> {
  // expected-error @+1 {{needs an even, static number of features, but has 'tensor<8x2x5xf32>'}}
  %y = demo.rotary %x : tensor<8x2x5xf32>
  return %y : tensor<8x2x5xf32>
}
