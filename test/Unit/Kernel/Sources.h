//===- Sources.h - Tile kernels to launch and to call -----------*- C++ -*-===//

#ifndef TENSORC_TEST_UNIT_KERNEL_SOURCES_H
#define TENSORC_TEST_UNIT_KERNEL_SOURCES_H

#include <string>

namespace tensorc::test {

/// to[i] += from[i] for i < n, four to a program.
inline const std::string kAdd = R"(
tile.kernel @add(%from: !tile.ptr<i32>, %to: !tile.ptr<i32> {tile.multiple_of = 16},
                 %n: i32 {tile.multiple_of = 2}) {
  %id = tile.program_id 0
  %four = arith.constant 4 : i32
  %first = arith.muli %id, %four : i32
  %firsts = tile.splat %first : tensor<4xi32>
  %range = tile.arange 0 : tensor<4xi32>
  %at = arith.addi %firsts, %range : tensor<4xi32>
  %ns = tile.splat %n : tensor<4xi32>
  %inside = arith.cmpi slt, %at, %ns : tensor<4xi32>
  %froms = tile.splat %from : tensor<4x!tile.ptr<i32>>
  %tos = tile.splat %to : tensor<4x!tile.ptr<i32>>
  %p = tile.add_ptr %froms, %at : tensor<4x!tile.ptr<i32>>, tensor<4xi32>
  %q = tile.add_ptr %tos, %at : tensor<4x!tile.ptr<i32>>, tensor<4xi32>
  %x = tile.load %p mask %inside : tensor<4x!tile.ptr<i32>> loc("user.py":7:9)
  %y = tile.load %q mask %inside : tensor<4x!tile.ptr<i32>>
  %sum = arith.addi %x, %y : tensor<4xi32>
  tile.store %q, %sum mask %inside : tensor<4x!tile.ptr<i32>>
  tile.return
}
)";

/// For each of `rows` rows of 2x2 indices, checks them and counts them in
/// `bins`. Adds 100 to bins[0] at the end.
inline const std::string kCount = R"(
tile.kernel @count(%indices: !tile.ptr<i32>, %bins: !tile.ptr<i32>, %rows: i32) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %four = arith.constant 4 : i32
  %ones = arith.constant dense<1> : tensor<2x2xi32>
  %fours = arith.constant dense<4> : tensor<2x2xi32>
  %range = tile.arange 0 : tensor<4xi32>
  %square = tile.reshape %range : tensor<4xi32> -> tensor<2x2xi32>
  %base = tile.splat %indices : tensor<2x2x!tile.ptr<i32>>
  %start = tile.add_ptr %base, %square : tensor<2x2x!tile.ptr<i32>>, tensor<2x2xi32>
  %end = scf.for %row = %zero to %rows step %one iter_args(%p = %start)
      -> tensor<2x2x!tile.ptr<i32>> : i32 {
    %at = tile.load %p : tensor<2x2x!tile.ptr<i32>>
    %inside = arith.cmpi ult, %at, %fours : tensor<2x2xi32>
    tile.assert %inside, "100% of \22%s\22 {0}" : tensor<2x2xi1> loc("user.py":3:5)
    %all = tile.splat %bins : tensor<2x2x!tile.ptr<i32>>
    %q = tile.add_ptr %all, %at : tensor<2x2x!tile.ptr<i32>>, tensor<2x2xi32>
    %old = tile.atomic_rmw add %q, %ones : tensor<2x2x!tile.ptr<i32>>
    %next = tile.add_ptr %p, %fours : tensor<2x2x!tile.ptr<i32>>, tensor<2x2xi32>
    scf.yield %next : tensor<2x2x!tile.ptr<i32>>
  }
  %hundred = arith.constant 100 : i32
  %last = tile.atomic_rmw add %bins, %hundred : !tile.ptr<i32>
  tile.return
}
)";

} // namespace tensorc::test

#endif // TENSORC_TEST_UNIT_KERNEL_SOURCES_H
