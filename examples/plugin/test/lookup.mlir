// RUN: %opt %s -tc-lower-ops | FileCheck %s
// RUN: %opt %s --emit=ptx | FileCheck %s --check-prefix=PTX

// CHECK-LABEL: @twice
// CHECK:         tc.call @lookup({{.*}}) grid [5] writes [2]
// CHECK:         tc.call @[[SECOND:lookup_[0-9]+]]({{.*}}) grid [3] writes [2]
// CHECK:       tile.kernel private @lookup(
// CHECK:         tile.load {{.*}} mask {{.*}} : tensor<32x!tile.ptr<f32>>
// CHECK:       tile.kernel private @[[SECOND]](

// PTX-COUNT-2: .entry
func.func @twice(%table: tensor<6x24xf32>, %first: tensor<5xi32>, %second: tensor<3xi32>)
    -> tensor<3x24xf32> {
  %some = demo.lookup %table[%first] : (tensor<6x24xf32>, tensor<5xi32>) -> tensor<5x24xf32>
  %y = demo.lookup %some[%second] : (tensor<5x24xf32>, tensor<3xi32>) -> tensor<3x24xf32>
  return %y : tensor<3x24xf32>
}
