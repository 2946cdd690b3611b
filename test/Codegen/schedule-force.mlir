// A forced schedule replaces the model's choice wherever its kind applies.

// RUN: %nests %s -o %t.mlir
// RUN: tensorc-opt %t.mlir -tc-schedule=force=fma | FileCheck %s --check-prefix=FMA
// FMA: "fma tile=
// FMA: "fma tile=
// FMA: "transpose tile=

// Tensor cores take no integers.
// RUN: tensorc-opt %t.mlir -tc-schedule=force=mma | FileCheck %s --check-prefix=MMA
// MMA: "mma tile=
// MMA: "fma tile=
// MMA: "transpose tile=

// RUN: tensorc-opt %t.mlir -tc-schedule=force=row | FileCheck %s --check-prefix=ROW
// ROW: "row threads=
// ROW: "row threads=
// ROW: "transpose tile=

// RUN: tensorc-opt %t.mlir -tc-schedule=force=flat | FileCheck %s --check-prefix=FLAT
// FLAT: "wgmma tile=
// FLAT: "fma tile=
// FLAT: "flat threads=

// RUN: tensorc-opt %t.mlir -tc-schedule="force={mma tile=16,8,8 warps=1,1,1 stages=2 blocks=3 swapped=1}" \
// RUN:   | FileCheck %s --check-prefix=FULL
// FULL: "mma tile=16,8,8 warps=1,1,1 stages=2 blocks=3 swapped=1"
// FULL: "fma tile=
// FULL: "transpose tile=

// A kind alone means rank 0, and a rank past the end means the last.
// RUN: tensorc-opt %t.mlir -tc-schedule=force=mma -o %t.best
// RUN: tensorc-opt %t.mlir -tc-schedule=force=mma:0 | diff - %t.best
// RUN: tensorc-opt %t.mlir -tc-schedule=force=mma:3 -o %t.fourth
// RUN: not diff %t.best %t.fourth
// RUN: FileCheck %s --check-prefix=MMA < %t.fourth
// RUN: tensorc-opt %t.mlir -tc-schedule=force=row:1000 -o %t.last
// RUN: tensorc-opt %t.mlir -tc-schedule=force=row:2000 | diff - %t.last
// RUN: FileCheck %s --check-prefix=ROW < %t.last

// A nest keeps the schedule that it has.
// RUN: tensorc-opt %t.best -tc-schedule=force=row | diff - %t.best

func.func @halves(%a: tensor<1024x1024xf16>, %b: tensor<1024x1024xf16>) -> tensor<1024x1024xf16> {
  %r = tc.einsum "mk,kn->mn" (%a, %b)
      : (tensor<1024x1024xf16>, tensor<1024x1024xf16>) -> tensor<1024x1024xf16>
  return %r : tensor<1024x1024xf16>
}

func.func @integers(%a: tensor<1024x1024xi32>, %b: tensor<1024x1024xi32>) -> tensor<1024x1024xi32> {
  %r = tc.einsum "mk,kn->mn" (%a, %b)
      : (tensor<1024x1024xi32>, tensor<1024x1024xi32>) -> tensor<1024x1024xi32>
  return %r : tensor<1024x1024xi32>
}

func.func @permutation(%a: tensor<4096x4096xf16>) -> tensor<4096x4096xf16> {
  %r = tc.einsum "ij->ji" (%a) : (tensor<4096x4096xf16>) -> tensor<4096x4096xf16>
  return %r : tensor<4096x4096xf16>
}
