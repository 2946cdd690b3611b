// RUN: tensorc-opt %s -tc-lower-sparse | FileCheck %s
// RUN: printf '%%%%%%%%MatrixMarket matrix coordinate real general\n2 3 3\n1 1 1\n1 3 -2\n2 2 3\n' > %t.a.mtx
// RUN: printf '%%%%%%%%MatrixMarket matrix array real general\n2 1\n1\n2\n' > %t.x.mtx
// RUN: tensorc run %s %t.a.mtx %t.x.mtx 10 --target cpu | FileCheck %s --check-prefix=RESULTS
// RUN: tensorc run %s %t.a.mtx %t.x.mtx 10 --target sim | FileCheck %s --check-prefix=RESULTS
// RUN: tensorc-opt %s --emit=module --target=cpu -o %t.tcm
// RUN: tensorc run %t.tcm %t.a.mtx %t.x.mtx 10 | FileCheck %s --check-prefix=RESULTS
// RUN: tensorc-opt %s --emit=ptx --arch=sm_90a | FileCheck %s --check-prefix=PTX
// RUN: not tensorc run %t.tcm %t.x.mtx 10 2>&1 | FileCheck %s --check-prefix=MISSING
// RUN: not tensorc-opt %s --emit=object --target=cpu -o %t.o 2>&1 | FileCheck %s --check-prefix=OBJECT

// RUN: tensorc einsum 'ij,kj->ik' %t.a.mtx %t.a.mtx --target cpu -o %t.c.mtx
// RUN: FileCheck %s --check-prefix=PRODUCT < %t.c.mtx
// RUN: tensorc einsum 'ij,ik->jk' %t.a.mtx %t.x.mtx --target cpu -o %t.y.mtx
// RUN: FileCheck %s --check-prefix=ARRAY < %t.y.mtx
// RUN: tensorc explain 'ji,jbk->bik' %t.a.mtx 2x4x5xf64 --target cuda | FileCheck %s --check-prefix=EXPLAIN
// RUN: echo '1 2 3' >> %t.a.mtx
// RUN: not tensorc einsum 'ij->i' %t.a.mtx 2>&1 | FileCheck %s --check-prefix=BROKEN

#csr = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>
#csc = #sparse_tensor.encoding<{map = (i, j) -> (j : dense, i : compressed)}>

// CHECK: func.func @layer(%{{.*}}: tensor<2x1xf64>, %{{.*}}: f64) -> tensor<3x1xf64>
// CHECK-SAME: "arguments -> %0:csr:2x3xf64 %1:dense:2x1xf64 %2:scalar:f64"
// CHECK-SAME: "stage \22layer/0\22 %1 %2 -> %3:dense:2x1xf64"
// CHECK-SAME: "product %0' %3 -> %4:dense:3x1xf64"
// CHECK: func.func @"layer/0"
// CHECK: arith.mulf
// CHECK: func.func @"layer/1"
// CHECK: arith.maximumf
func.func @layer(%a: tensor<2x3xf64, #csr>, %x: tensor<2x1xf64>, %scale: f64)
    -> (tensor<3x1xf64>, tensor<3x2xf32, #csc>) {
  %zero = arith.constant 0.0 : f64
  %scaled = tc.pointwise (%x) : (tensor<2x1xf64>) -> tensor<2x1xf64> each (%v: f64) {
    %r = arith.mulf %v, %scale : f64
    tc.yield %r : f64
  }
  %y = tc.einsum "ij,ik->jk" (%a, %scaled)
      : (tensor<2x3xf64, #csr>, tensor<2x1xf64>) -> tensor<3x1xf64>
  %relu = tc.pointwise (%y) : (tensor<3x1xf64>) -> tensor<3x1xf64> each (%v: f64) {
    %r = arith.maximumf %v, %zero : f64
    tc.yield %r : f64
  }
  %t = tc.einsum "ij->ji" (%a) : (tensor<2x3xf64, #csr>) -> tensor<3x2xf32, #csc>
  return %relu, %t : tensor<3x1xf64>, tensor<3x2xf32, #csc>
}

// RESULTS: [0,:] 10
// RESULTS-NEXT: [1,:] 60
// RESULTS-NEXT: [2,:] 0
// RESULTS-NEXT: 3x2xf32, sparse with 3 entries
// RESULTS-NEXT: [0,0] 1
// RESULTS-NEXT: [1,1] 3
// RESULTS-NEXT: [2,0] -2

// PTX-COUNT-2: .visible .entry
// MISSING: takes 1 sparse operand(s), but got 0
// OBJECT: 'layer' has sparse tensors, so it needs --emit=module

// PRODUCT: coordinate real general
// PRODUCT-NEXT: 2 2 2
// PRODUCT-NEXT: 1 1 5
// PRODUCT-NEXT: 2 2 9

// ARRAY: array real general
// ARRAY-NEXT: 3 1
// ARRAY-NEXT: 1
// ARRAY-NEXT: 6
// ARRAY-NEXT: -2

// EXPLAIN: product %0' %1 -> %2:dense:3x4x5xf64
// EXPLAIN-NEXT: stage
// BROKEN: .mtx: line 6: the file has more than the 3 entries
