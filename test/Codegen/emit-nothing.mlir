// A program without work gets no kernels' module.

// RUN: %nests %s -tc-schedule -tc-emit-gpu | FileCheck %s --implicit-check-not=@kernels
// RUN: %nests %s -tc-emit-cpu | FileCheck %s --implicit-check-not=@kernels

// CHECK: func.func @empty
func.func @empty(%a: tensor<0x8xf32>, %b: tensor<8x8xf32>) -> tensor<0x8xf32> {
  %r = tc.einsum "mk,kn->mn" (%a, %b) : (tensor<0x8xf32>, tensor<8x8xf32>) -> tensor<0x8xf32>
  return %r : tensor<0x8xf32>
}
