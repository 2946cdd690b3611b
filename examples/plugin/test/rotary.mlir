// RUN: %opt %s -tc-differentiate | FileCheck %s --check-prefix=RULE
// RUN: %opt %s -tc-differentiate -tc-lower-ops | FileCheck %s

// CHECK-LABEL: @forward
// CHECK-NOT:     demo.rotary
// CHECK:         tensor.expand_shape {{.*}} into tensor<8x2x2x3xf32>
// CHECK:         linalg.generic
// CHECK:           linalg.index 0
// CHECK:         tensor.collapse_shape

// RULE-LABEL: @forward
// RULE-NEXT:    demo.rotary %arg1 :
func.func @forward(%x: tensor<8x2x6xf32>, %t: tensor<8x2x6xf32>) -> tensor<8x2x6xf32> {
  %y = demo.rotary %x : tensor<8x2x6xf32>
  %dy = tc.jvp (%y) wrt (%x) seeds (%t)
      : (tensor<8x2x6xf32>, tensor<8x2x6xf32>, tensor<8x2x6xf32>) -> tensor<8x2x6xf32>
  return %dy : tensor<8x2x6xf32>
}

// RULE-LABEL: @reverse
// RULE-NEXT:    demo.rotary %arg1 inverse :
func.func @reverse(%x: tensor<8x2x6xf32>, %c: tensor<8x2x6xf32>) -> tensor<8x2x6xf32> {
  %y = demo.rotary %x : tensor<8x2x6xf32>
  %dx = tc.vjp (%y) wrt (%x) seeds (%c)
      : (tensor<8x2x6xf32>, tensor<8x2x6xf32>, tensor<8x2x6xf32>) -> tensor<8x2x6xf32>
  return %dx : tensor<8x2x6xf32>
}

// CHECK-LABEL: @empty
// CHECK-NEXT:    %[[SAME:.*]] = tc.broadcast %arg0
// CHECK-NEXT:    return %[[SAME]]
func.func @empty(%x: tensor<0x2x6xf32>) -> tensor<0x2x6xf32> {
  %y = demo.rotary %x : tensor<0x2x6xf32>
  return %y : tensor<0x2x6xf32>
}
