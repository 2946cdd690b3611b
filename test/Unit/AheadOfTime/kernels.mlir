// Each program doubles its element, which must be positive.
tile.kernel @double_one(%x: !tile.ptr<f32>) {
  %id = tile.program_id 0
  %place = tile.add_ptr %x, %id : !tile.ptr<f32>, i32
  %value = tile.load %place : !tile.ptr<f32>
  %zero = arith.constant 0.0 : f32
  %positive = arith.cmpf ogt, %value, %zero : f32
  tile.assert %positive, "not positive" : i1 loc("user.py":5:3)
  %sum = arith.addf %value, %value : f32
  tile.store %place, %sum : !tile.ptr<f32>
  tile.return
}

func.func @double_all(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = tc.call @double_one(%x) grid [4] writes [0] : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}
