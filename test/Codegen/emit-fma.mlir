// RUN: %nests %s -tc-schedule="force={fma tile=16,16,4 warps=1,1,1 stages=2 blocks=16 swapped=0}" \
// RUN:   -tc-emit-gpu | FileCheck %s --implicit-check-not=llvm.nvvm.mma --implicit-check-not=matrix

// A thread has 8 sums, and a step adds 4 terms to each.
// CHECK-LABEL: gpu.func @fma_0
// CHECK: nvvm.cp.async.shared.global {{.*}}, 16, cache = cg
// CHECK: %{{.*}}:8 = scf.for
// CHECK-COUNT-32: arith.mulf {{.*}} : f32
// CHECK-NOT: arith.mulf
// CHECK: llvm.store {{.*}} {alignment = 16 : i64} : vector<4xf32>, !llvm.ptr<1>
func.func @floats(%a: tensor<64x64xf32>, %b: tensor<64x64xf32>) -> tensor<64x64xf32> {
  %r = tc.einsum "mk,kn->mn" (%a, %b) : (tensor<64x64xf32>, tensor<64x64xf32>) -> tensor<64x64xf32>
  return %r : tensor<64x64xf32>
}

// Bytes stay narrow in shared memory, and are summed in i32.
// CHECK-LABEL: gpu.func @fma_1
// CHECK: llvm.load {{.*}} : !llvm.ptr<3> -> {{.*}}i8
// CHECK: arith.extsi {{.*}} : i8 to i32
// CHECK: arith.trunci {{.*}} : i32 to i8
// CHECK: llvm.store {{.*}} : vector<16xi8>, !llvm.ptr<1>
func.func @bytes(%a: tensor<64x64xi8>, %b: tensor<64x64xi8>) -> tensor<64x64xi8> {
  %r = tc.einsum "mk,kn->mn" (%a, %b) : (tensor<64x64xi8>, tensor<64x64xi8>) -> tensor<64x64xi8>
  return %r : tensor<64x64xi8>
}

// CHECK-LABEL: gpu.func @fma_2
// CHECK: nvvm.cp.async.wait.group
// CHECK: %[[TERM:.*]] = arith.andi {{.*}} : i1
// CHECK-NEXT: arith.ori {{.*}}%[[TERM]]
func.func @booleans(%a: tensor<64x64xi1>, %b: tensor<64x64xi1>) -> tensor<64x64xi1> {
  %r = tc.einsum "mk,kn->mn" (%a, %b) : (tensor<64x64xi1>, tensor<64x64xi1>) -> tensor<64x64xi1>
  return %r : tensor<64x64xi1>
}
