// Never edit this file: every later release must take it as it is.
// call.tcm is a module of format version 3 made of it, with these flags:
//   --emit=module --target=cuda,cpu --arch=sm_80 --cpu=x86-64

!x = tensor<8x!tile.ptr<f32>>
!i = tensor<8x!tile.ptr<i32>>

tile.kernel @gather(%x: !tile.ptr<f32>, %ids: !tile.ptr<i32>, %y: !tile.ptr<f32>) {
  %at = tile.arange 0 : tensor<8xi32>
  %idsSplat = tile.splat %ids : !i
  %idsAt = tile.add_ptr %idsSplat, %at : !i, tensor<8xi32>
  %id = tile.load %idsAt : !i
  %count = arith.constant dense<5> : tensor<8xi32>
  %inside = arith.cmpi ult, %id, %count : tensor<8xi32>
  tile.assert %inside, "no such element" : tensor<8xi1>
  %xSplat = tile.splat %x : !x
  %xAt = tile.add_ptr %xSplat, %id : !x, tensor<8xi32>
  %value = tile.load %xAt : !x
  %ySplat = tile.splat %y : !x
  %yAt = tile.add_ptr %ySplat, %at : !x, tensor<8xi32>
  tile.store %yAt, %value : !x
  tile.return
}

func.func @pick(%x: tensor<5xf32>, %ids: tensor<8xi32>) -> tensor<8xf32> {
  %empty = tensor.empty() : tensor<8xf32>
  %y = tc.call @gather(%x, %ids, %empty) grid [1] writes [2]
      : (tensor<5xf32>, tensor<8xi32>, tensor<8xf32>) -> tensor<8xf32>
  return %y : tensor<8xf32>
}
