// RUN: %nests %s -tc-emit-cpu \
// RUN:   | FileCheck %s --implicit-check-not=plan.nest --implicit-check-not=scf.for

// CHECK: plan.launch @kernels::@loops_0(%arg0, %arg1, %arg2) blocks 1 threads 1 shared 0
// CHECK-SAME: problem = "3x5 sum 7", schedule = "loops"
// CHECK: {{^ *}}module @kernels

// The sum stays in f32, and is rounded once.
// CHECK-LABEL: func.func @loops_0(%arg0: i64,
// CHECK-SAME: %arg2: !llvm.ptr {llvm.noalias, llvm.readonly}, %arg3: !llvm.ptr {llvm.noalias})
// CHECK: scf.for {{.*}} to %c3_i64
// CHECK: scf.for {{.*}} to %c5_i64
// CHECK: %[[SUM:.*]] = scf.for {{.*}} to %c7_i64 {{.*}} -> (f32)
// CHECK-COUNT-2: llvm.load {{.*}} -> f16
// CHECK: arith.mulf {{.*}} : f32
// CHECK: arith.addf {{.*}} : f32
// CHECK: %[[HALF:.*]] = arith.truncf %[[SUM]] : f32 to f16
// CHECK: llvm.store %[[HALF]]
func.func @product(%a: tensor<3x7xf16>, %b: tensor<7x5xf16>) -> tensor<3x5xf16> {
  %r = tc.einsum "mk,kn->mn" (%a, %b) : (tensor<3x7xf16>, tensor<7x5xf16>) -> tensor<3x5xf16>
  return %r : tensor<3x5xf16>
}

// Any rank takes two loops; the inner one follows the output's fastest mode.
// CHECK-LABEL: func.func @loops_1
// CHECK: scf.for {{.*}} to %c105_i64
// CHECK: scf.for {{.*}} to %c2_i64
func.func @permutation(%a: tensor<2x3x5x7xf32>) -> tensor<7x5x3x2xf32> {
  %r = tc.einsum "abcd->dcba" (%a) : (tensor<2x3x5x7xf32>) -> tensor<7x5x3x2xf32>
  return %r : tensor<7x5x3x2xf32>
}

// A bool is a byte in memory, and any byte but zero is true.
// CHECK-LABEL: func.func @loops_2
// CHECK: %[[A:.*]] = llvm.load {{.*}} -> i8
// CHECK: arith.cmpi ne, %[[A]], %c0_i8
// CHECK: %[[BYTE:.*]] = arith.extui {{.*}} : i1 to i8
// CHECK: llvm.store %[[BYTE]]
func.func @booleans(%a: tensor<i1>, %b: tensor<i1>) -> tensor<i1> {
  %r = tc.einsum ",->" (%a, %b) : (tensor<i1>, tensor<i1>) -> tensor<i1>
  return %r : tensor<i1>
}

// CHECK-LABEL: func.func @loops_3
// CHECK: scf.for
// CHECK: llvm.load {{.*}} -> vector<2xf32>
// CHECK: complex.add
// CHECK: llvm.store {{.*}} : vector<2xf32>
func.func @trace(%a: tensor<4x4xcomplex<f32>>) -> tensor<complex<f32>> {
  %r = tc.einsum "ii->" (%a) : (tensor<4x4xcomplex<f32>>) -> tensor<complex<f32>>
  return %r : tensor<complex<f32>>
}
