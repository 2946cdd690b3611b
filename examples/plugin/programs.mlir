// One kernel: the sum before the rotation and the product after it fuse with it.
func.func @embed(%x: tensor<16x4x32xf32>, %bias: tensor<32xf32>,
                 %gain: tensor<4x32xf32>) -> tensor<16x4x32xf32> {
  %biased = tc.pointwise (%x, %bias)
      : (tensor<16x4x32xf32>, tensor<32xf32>) -> tensor<16x4x32xf32>
    each (%a: f32, %b: f32) {
      %sum = arith.addf %a, %b : f32
      tc.yield %sum : f32
    }
  %turned = demo.rotary %biased : tensor<16x4x32xf32>
  %y = tc.pointwise (%turned, %gain)
      : (tensor<16x4x32xf32>, tensor<4x32xf32>) -> tensor<16x4x32xf32>
    each (%a: f32, %b: f32) {
      %product = arith.mulf %a, %b : f32
      tc.yield %product : f32
    }
  return %y : tensor<16x4x32xf32>
}

func.func @embed_any_length(%x: tensor<?x4x32xf32>, %gain: tensor<4x32xf32>)
    -> tensor<?x4x32xf32> {
  %turned = demo.rotary %x : tensor<?x4x32xf32>
  %y = tc.pointwise (%turned, %gain)
      : (tensor<?x4x32xf32>, tensor<4x32xf32>) -> tensor<?x4x32xf32>
    each (%a: f32, %b: f32) {
      %product = arith.mulf %a, %b : f32
      tc.yield %product : f32
    }
  return %y : tensor<?x4x32xf32>
}

func.func @gradient(%x: tensor<16x4x32xf32>, %seed: tensor<16x4x32xf32>)
    -> tensor<16x4x32xf32> {
  %y = demo.rotary %x : tensor<16x4x32xf32>
  %dx = tc.vjp (%y) wrt (%x) seeds (%seed)
      : (tensor<16x4x32xf32>, tensor<16x4x32xf32>, tensor<16x4x32xf32>)
      -> tensor<16x4x32xf32>
  return %dx : tensor<16x4x32xf32>
}

// On a GPU, this takes the plugin's schedule.
func.func @row_products(%x: tensor<48x200xf32>, %v: tensor<200xf32>,
                        %bias: tensor<48xf32>) -> tensor<48xf32> {
  %sums = tc.einsum "ij,j->i" (%x, %v)
      : (tensor<48x200xf32>, tensor<200xf32>) -> tensor<48xf32>
  %y = tc.pointwise (%sums, %bias) : (tensor<48xf32>, tensor<48xf32>) -> tensor<48xf32>
    each (%a: f32, %b: f32) {
      %sum = arith.addf %a, %b : f32
      tc.yield %sum : f32
    }
  return %y : tensor<48xf32>
}

// The rows for the numbers' eighths. Some of those lie outside the table.
func.func @bucket_rows(%table: tensor<6x24xf32>, %x: tensor<40xf32>) -> tensor<40x24xf32> {
  %ids = tc.pointwise (%x) : (tensor<40xf32>) -> tensor<40xi32>
    each (%a: f32) {
      %eight = arith.constant 8.0 : f32
      %eighths = arith.mulf %a, %eight : f32
      %id = arith.fptosi %eighths : f32 to i32
      tc.yield %id : i32
    }
  %y = demo.lookup %table[%ids] : (tensor<6x24xf32>, tensor<40xi32>) -> tensor<40x24xf32>
  return %y : tensor<40x24xf32>
}
