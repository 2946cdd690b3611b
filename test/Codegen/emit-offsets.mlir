// Offsets count elements, and take 64 bits only where 32 cannot hold them.

// RUN: %nests %s -tc-schedule=force=flat -tc-emit-gpu | FileCheck %s

// 8 GB, but under 2^31 elements.
// CHECK-LABEL: gpu.func @flat_0
// CHECK-NOT: arith.{{addi|muli}} {{.*}} : i64
// CHECK: llvm.getelementptr %arg0[{{.*}}] : (!llvm.ptr<1>, i32)
// CHECK-NOT: arith.{{addi|muli}} {{.*}} : i64
func.func @narrow(%a: tensor<2000000000xf32>) -> tensor<2000000000xf32> {
  %r = tc.einsum "i->i" (%a) : (tensor<2000000000xf32>) -> tensor<2000000000xf32>
  return %r : tensor<2000000000xf32>
}

// CHECK-LABEL: gpu.func @flat_1
// CHECK: llvm.getelementptr %arg0[{{.*}}] : (!llvm.ptr<1>, i64)
func.func @many_elements(%a: tensor<2147483652xi8>) -> tensor<2147483652xi8> {
  %r = tc.einsum "i->i" (%a) : (tensor<2147483652xi8>) -> tensor<2147483652xi8>
  return %r : tensor<2147483652xi8>
}

// CHECK-LABEL: gpu.func @flat_2
// CHECK: llvm.getelementptr %arg0[{{.*}}] : (!llvm.ptr<1>, i64)
func.func @long_stride(%a: tensor<4xf32> {tc.strides = array<i64: 1000000000>}) -> tensor<4xf32> {
  %r = tc.einsum "i->i" (%a) : (tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// CHECK-LABEL: gpu.func @flat_3
// CHECK: llvm.getelementptr %arg0[{{.*}}] : (!llvm.ptr<1>, i64)
func.func @long_stride_backwards(%a: tensor<4xf32> {tc.strides = array<i64: -1000000000>})
    -> tensor<4xf32> {
  %r = tc.einsum "i->i" (%a) : (tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}
