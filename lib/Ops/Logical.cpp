//===- Logical.cpp - Logical and bitwise ops ------------------------------===//

#include "lib/Ops/Library.h"

using namespace tensorc;
using namespace tensorc::ops;

static Bool isValidShift(Int count) {
  return (count >= 0) & (count < count.width());
}

static Int shiftLeft(Int x, Int count) {
  return select(isValidShift(count), x << (count & (x.width() - 1)), 0);
}

static Int shiftRight(Int x, Int count) {
  Int signs = select(x < 0, -1, x.like(0));
  return select(isValidShift(count), x >> (count & (x.width() - 1)), signs);
}

void ops::defineLogical(Library &library) {
  library.defineFor<Int, Real, Complex>(
      Op::LogicalAnd, []<typename T>(T x, T y) { return (x != 0) & (y != 0); });
  library.defineFor<Int, Real, Complex>(
      Op::LogicalOr, []<typename T>(T x, T y) { return (x != 0) | (y != 0); });
  library.defineFor<Int, Real, Complex>(
      Op::LogicalXor, []<typename T>(T x, T y) { return (x != 0) ^ (y != 0); });
  library.defineFor<Int, Real, Complex>(Op::LogicalNot,
                                        []<typename T>(T x) { return x == 0; });
  library.extendToBool(
      {Op::LogicalAnd, Op::LogicalOr, Op::LogicalXor, Op::LogicalNot});

  library.define(Op::BitwiseAnd, [](Int x, Int y) { return x & y; });
  library.define(Op::BitwiseOr, [](Int x, Int y) { return x | y; });
  library.define(Op::BitwiseXor, [](Int x, Int y) { return x ^ y; });
  library.define(Op::BitwiseNot, [](Int x) { return x ^ -1; });
  library.extendToBool(
      {Op::BitwiseAnd, Op::BitwiseOr, Op::BitwiseXor, Op::BitwiseNot});
  library.define(Op::BitwiseLeftShift, shiftLeft);
  library.define(Op::BitwiseRightShift, shiftRight);
}
