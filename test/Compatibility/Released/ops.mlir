// Never edit this file: every later release must take it as it is.
// It has each op of the tc dialect of release 0.1.

!X = tensor<4x6xf32>

func.func @ops(%x: !X {tc.strides = array<i64: 1, 4>, tc.alignment = 4}, %scale: f32,
               %old: !X {tc.old_result = 0})
    -> (!X, tensor<4xf32>, tensor<3x2xf32>, tensor<i64>, !X, !X) {
  %columns = tc.iota axes [1] : tensor<1x6xi64>
  %wide = tc.broadcast %columns : tensor<1x6xi64> -> tensor<4x6xi64>
  %y = tc.pointwise (%x, %wide, %scale, %old) : (!X, tensor<4x6xi64>, f32, !X) -> !X
    each (%a: f32, %column: i64, %s: f32, %before: f32) {
      %real = arith.sitofp %column : i64 to f32
      %scaled = arith.mulf %a, %s : f32
      %sum = arith.addf %scaled, %real : f32
      %total = arith.addf %sum, %before : f32
      tc.yield %total : f32
    }

  %running = tc.scan (%x) axis 1 identities [0.0 : f32] : (!X) -> !X
    combine (%earlier: f32, %later: f32) {
      %sum = arith.addf %earlier, %later : f32
      tc.yield %sum : f32
    }
  %peaks = tc.reduce (%running) axes [1] identities [0xFF800000 : f32] : (!X) -> tensor<4xf32>
    combine (%a: f32, %b: f32) {
      %larger = arith.maximumf %a, %b : f32
      tc.yield %larger : f32
    }

  %part = tc.slice %x offsets [1, 5] sizes [2, 3] steps [1, -2] : !X -> tensor<2x3xf32>
  %turned = tc.transpose %part axes [1, 0] : tensor<2x3xf32> -> tensor<3x2xf32>
  %flat = tc.reshape %x : !X -> tensor<24xf32>
  %count = tc.count %flat axes [0] : tensor<24xf32> -> tensor<i64>

  %constant = tc.detach %x : !X
  %squares = tc.einsum "ij,ij->ij" (%x, %constant) compute f32 : (!X, !X) -> !X
  %back = tc.vjp (%squares) wrt (%x) seeds (%y) : (!X, !X, !X) -> !X
  %forth = tc.jvp (%running) wrt (%x) seeds (%y) : (!X, !X, !X) -> !X
  return %y, %peaks, %turned, %count, %back, %forth
      : !X, tensor<4xf32>, tensor<3x2xf32>, tensor<i64>, !X, !X
}
