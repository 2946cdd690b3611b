// RUN: tensorc-opt %s -tile-mark-read-only -tile-lower-reports | FileCheck %s
// RUN: tensorc-opt %s --emit=llvm --target=cpu | FileCheck %s --check-prefix=CODE
// RUN: tensorc-opt %s --emit=ptx | FileCheck %s --check-prefix=CODE --implicit-check-not=trap
// RUN: tensorc-opt %s --emit=cubin -o %t

// CODE: tile_checked_0

// CHECK-LABEL: tile.kernel @checked(
// CHECK-SAME: %[[REPORTS:[^:]*]]: !tile.ptr<i64>)
// CHECK-SAME: plan.read_only = array<i64: 0, 2>
// CHECK-SAME: plan.reports = {{\[\[}}"zero", "user.py:4:2", array<i64: 0, 0, 64>], ["x: ",
// CHECK: tile.atomic_rmw umax
// CHECK: %[[HOLDS:.*]] = arith.cmpi eq
// CHECK-NEXT: scf.if %[[HOLDS]]
// CHECK-NEXT: arith.divsi
// CHECK: tile.atomic_rmw add
// CHECK-NOT: tile.assert
// CHECK-NOT: tile.print
tile.kernel @checked(%from: !tile.ptr<i32>, %to: !tile.ptr<i32>, %tiny: f8E4M3FN) {
  %froms = tile.splat %from : tensor<64x!tile.ptr<i32>>
  %x = tile.load %froms : tensor<64x!tile.ptr<i32>>
  %zeros = arith.constant dense<0> : tensor<64xi32>
  %fine = arith.cmpi ne, %x, %zeros : tensor<64xi32>
  tile.assert %fine, "zero" : tensor<64xi1> loc("user.py":4:2)
  %y = arith.divsi %x, %x : tensor<64xi32>
  %tos = tile.splat %to : tensor<64x!tile.ptr<i32>>
  tile.store %tos, %y : tensor<64x!tile.ptr<i32>>
  tile.print "x", %x : tensor<64xi32>
  tile.print "others", %fine, %tos, %tiny : tensor<64xi1>, tensor<64x!tile.ptr<i32>>, f8E4M3FN
  tile.return
}
