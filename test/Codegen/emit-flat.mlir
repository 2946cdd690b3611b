// RUN: %nests %s -tc-schedule="force={flat threads=128 width=4 repeat=1}" -tc-emit-gpu > %t
// RUN: FileCheck %s --implicit-check-not=llvm.load --implicit-check-not=gpu.barrier < %t
// RUN: FileCheck %s --check-prefix=LAUNCH --implicit-check-not=plan.nest < %t

// LAUNCH: plan.launch @kernels::@flat_0(%arg0, %arg1, %arg2) blocks 8 threads 128 shared 0
// LAUNCH-SAME: problem = "4096", schedule = "flat threads=128 width=4 repeat=1"
// LAUNCH: plan.launch @kernels::@flat_1(%arg0, %arg1) blocks 9
// LAUNCH: gpu.module @kernels

// CHECK-LABEL: gpu.func @flat_0
// CHECK-SAME: %arg1: !llvm.ptr<1> {llvm.noalias, llvm.readonly}, %arg2: !llvm.ptr<1> {llvm.noalias})
// CHECK-SAME: known_block_size = array<i32: 128, 1, 1>
// CHECK-NOT: arith.cmpi
// CHECK-COUNT-2: llvm.load {{.*}} {alignment = 16 : i64} : !llvm.ptr<1> -> vector<4xf32>
// CHECK-NOT: arith.cmpi
// CHECK: llvm.store {{.*}} {alignment = 16 : i64} : vector<4xf32>, !llvm.ptr<1>
func.func @whole_blocks(%a: tensor<4096xf32>, %b: tensor<4096xf32>) -> tensor<4096xf32> {
  %r = tc.einsum "i,i->i" (%a, %b) : (tensor<4096xf32>, tensor<4096xf32>) -> tensor<4096xf32>
  return %r : tensor<4096xf32>
}

// CHECK-LABEL: gpu.func @flat_1
// CHECK: llvm.load {{.*}} vector<4xf32>
// CHECK: scf.if
// CHECK: llvm.store
func.func @partial_block(%a: tensor<4100xf32>) -> tensor<4100xf32> {
  %r = tc.einsum "i->i" (%a) : (tensor<4100xf32>) -> tensor<4100xf32>
  return %r : tensor<4100xf32>
}

// Each operand gets the widest access that its own alignment allows.
// CHECK-LABEL: gpu.func @flat_2
// CHECK-COUNT-2: llvm.load {{.*}} {alignment = 8 : i64} : !llvm.ptr<1> -> vector<2xf32>
// CHECK: llvm.store {{.*}} {alignment = 16 : i64} : vector<4xf32>
func.func @misaligned(%a: tensor<4096xf32> {tc.alignment = 8}) -> tensor<4096xf32> {
  %r = tc.einsum "i->i" (%a) : (tensor<4096xf32>) -> tensor<4096xf32>
  return %r : tensor<4096xf32>
}

// CHECK-LABEL: gpu.func @flat_3
// CHECK: llvm.load {{.*}} -> f32
// CHECK: llvm.load {{.*}} -> vector<4xf32>
func.func @broadcast(%a: tensor<64xf32>, %b: tensor<64xf32>) -> tensor<64x64xf32> {
  %r = tc.einsum "i,j->ij" (%a, %b) : (tensor<64xf32>, tensor<64xf32>) -> tensor<64x64xf32>
  return %r : tensor<64x64xf32>
}
