// RUN: tensorc-opt %s -tc-to-linalg -tc-form-nests -tile-specialize-calls | FileCheck %s
// RUN: tensorc-opt %s --emit=ptx | FileCheck %s --check-prefix=PTX
// RUN: tensorc-opt %s --emit=cubin -o %t

// One version for each thing that is known, and nothing of the original.
// CHECK: tile.kernel private @copy.call(
// CHECK-SAME: %{{.*}}: !tile.ptr<f32> {tile.multiple_of = 16 : i64}, %{{.*}}: !tile.ptr<f32> {tile.multiple_of = 16 : i64})
// CHECK-NEXT: arith.constant 1008 : i32
// CHECK: tile.kernel private @[[LOOSE:copy.call_[0-9]+]](
// CHECK-SAME: {tile.multiple_of = 4 : i64}, %{{.*}} {tile.multiple_of = 16 : i64}, %{{.*}}: i32)
// CHECK-NOT: tile.kernel
tile.kernel private @copy(%from: !tile.ptr<f32> {tile.multiple_of = 64}, %to: !tile.ptr<f32>,
                          %n: i32 {tile.multiple_of = 16}) {
  %at = tile.arange 0 : tensor<1024xi32>
  %ns = tile.splat %n : tensor<1024xi32>
  %inside = arith.cmpi slt, %at, %ns : tensor<1024xi32>
  %froms = tile.splat %from : tensor<1024x!tile.ptr<f32>>
  %tos = tile.splat %to : tensor<1024x!tile.ptr<f32>>
  %p = tile.add_ptr %froms, %at : tensor<1024x!tile.ptr<f32>>, tensor<1024xi32>
  %q = tile.add_ptr %tos, %at : tensor<1024x!tile.ptr<f32>>, tensor<1024xi32>
  %x = tile.load %p mask %inside : tensor<1024x!tile.ptr<f32>>
  tile.store %q, %x mask %inside : tensor<1024x!tile.ptr<f32>>
  tile.return
}

// PTX: .entry tile_copy_call_0(
// PTX: ld.global.v4
// PTX: st.global.v4
// PTX: .entry tile_copy_call_{{[0-9_]+}}(
// PTX-NOT: .v4

// CHECK-LABEL: func.func @main(
// CHECK-SAME: %[[X:[^:]*]]: memref<1008xf32>, %[[LOW:[^:]*]]: {{.*}}, %[[N:[^:]*]]: i32,
// CHECK-SAME: %[[Y:[^:]*]]: memref<1008xf32> {plan.output}, %[[Z:[^:]*]]:
// CHECK-NOT: plan.nest
// CHECK: %[[T:.*]] = memref.alloc()
// CHECK-NEXT: plan.launch @copy.call(%[[X]], %[[T]]) blocks 1
// CHECK-NEXT: plan.launch @copy.call(%[[T]], %[[Y]]) blocks 1
// CHECK-NEXT: plan.launch @[[LOOSE]](%[[LOW]], %[[Z]], %[[N]]) blocks 6
// CHECK-NEXT: return
!t = tensor<1008xf32>
func.func @main(%x: !t, %low: !t {tc.alignment = 4}, %n: i32) -> (!t, !t) {
  %all = arith.constant 1008 : i32
  %empty = tensor.empty() : !t
  %t = tc.call @copy(%x, %empty, %all) grid [1] writes [1] : (!t, !t, i32) -> !t
  %y = tc.call @copy(%t, %empty, %all) grid [1] writes [1] : (!t, !t, i32) -> !t
  %z = tc.call @copy(%low, %empty, %n) grid [1, 2, 3] writes [1] : (!t, !t, i32) -> !t
  return %y, %z : !t, !t
}
