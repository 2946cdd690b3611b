// Never edit this file: every later release must take it as it is.
// dynamic.tcm is what release 0.1 made of it, with these flags:
//   --emit=module --target=cuda,cpu --arch=sm_80

func.func @main(%a: tensor<?x?xf32> {tc.order = array<i64: 1, 0>},
                %b: tensor<?x?xf32> {tc.strides = strided<[?, 1]>},
                %v: tensor<?xf32>) -> tensor<?xf32> {
  %y = tc.einsum "ik,kj,j->i" (%a, %b, %v) path [[1, 2], [0, 1]]
      : (tensor<?x?xf32>, tensor<?x?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %y : tensor<?xf32>
}
