// RUN: %nests %s -tc-schedule="force={transpose tile=32,32 threads=256}" -tc-emit-gpu \
// RUN:   | FileCheck %s --implicit-check-not=gpu.barrier

// Rows are padded to 33 floats.
// CHECK: @transpose_0(%arg0, %arg1) blocks 8 threads 256 shared 4224

// Both global accesses are vectors; single elements cross in shared memory.
// CHECK-LABEL: gpu.func @transpose_0
// CHECK-NOT: arith.cmpi
// CHECK: llvm.load {{.*}} {alignment = 16 : i64} : !llvm.ptr<1> -> vector<4xf32>
// CHECK-COUNT-4: llvm.store {{.*}} : f32, !llvm.ptr<3>
// CHECK: gpu.barrier
// CHECK-NOT: arith.cmpi
// CHECK-COUNT-4: llvm.load {{.*}} : !llvm.ptr<3> -> f32
// CHECK: llvm.store {{.*}} {alignment = 16 : i64} : vector<4xf32>, !llvm.ptr<1>
func.func @whole_tiles(%a: tensor<64x128xf32>) -> tensor<128x64xf32> {
  %r = tc.einsum "ij->ji" (%a) : (tensor<64x128xf32>) -> tensor<128x64xf32>
  return %r : tensor<128x64xf32>
}

// Masked loads and stores are skipped, and all loads precede the first use.
// CHECK-LABEL: gpu.func @transpose_1
// CHECK: scf.if {{.*}} -> (vector<4xf32>)
// CHECK: llvm.load {{.*}} : !llvm.ptr<1>
// CHECK: llvm.store {{.*}} !llvm.ptr<3>
// CHECK-NOT: llvm.load
// CHECK: gpu.barrier
// CHECK: scf.if
// CHECK: llvm.store {{.*}} !llvm.ptr<1>
func.func @overhang(%a: tensor<60x100xf32>) -> tensor<100x60xf32> {
  %r = tc.einsum "ij->ji" (%a) : (tensor<60x100xf32>) -> tensor<100x60xf32>
  return %r : tensor<100x60xf32>
}

// An input in the output's order bypasses shared memory.
// CHECK-LABEL: gpu.func @transpose_2
// CHECK-NOT: %arg0[
// CHECK: gpu.barrier
// CHECK: llvm.getelementptr %arg0[
// CHECK: llvm.load {{.*}} : !llvm.ptr<1> -> vector<4xf32>
func.func @one_crosses(%a: tensor<64x64xf32>, %b: tensor<64x64xf32>) -> tensor<64x64xf32> {
  %r = tc.einsum "ij,ji->ij" (%a, %b) : (tensor<64x64xf32>, tensor<64x64xf32>) -> tensor<64x64xf32>
  return %r : tensor<64x64xf32>
}
