// RUN: %opt --load-pass-plugin=%plugin %s \
// RUN:   --pass-pipeline='builtin.module(demo-cancel-rotations)' | FileCheck %s
// RUN: %opt --load-pass-plugin=%plugin %s --emit=llvm \
// RUN:   --pass-pipeline='builtin.module(demo-cancel-rotations)' \
// RUN:   | FileCheck %s --check-prefix=CODE --implicit-check-not=fmul
// RUN: %opt %s --emit=llvm | FileCheck %s --check-prefixes=CODE,TURNED

// CHECK-LABEL: @there_and_back
// CHECK-NEXT:    return %arg0

// CODE:   define {{.*}}ptx_kernel
// TURNED: fmul
func.func @there_and_back(%x: tensor<8x2x6xf32>) -> tensor<8x2x6xf32> {
  %there = demo.rotary %x : tensor<8x2x6xf32>
  %back = demo.rotary %there inverse : tensor<8x2x6xf32>
  return %back : tensor<8x2x6xf32>
}
