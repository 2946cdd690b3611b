//===- Rounding.cpp - Rounding, and the parts of a float ------------------===//

#include "lib/Ops/Library.h"

#include <cmath>

using namespace tensorc;
using namespace tensorc::ops;

namespace {
/// x = mantissa * 2^exponent, where 0.5 <= |mantissa| < 1.
struct Split {
  Real mantissa;
  Int exponent;
};
} // namespace

static Split split(Real x) {
  int64_t shift = x.digits() - 1;
  int64_t field = int64_t{2} * x.maxExponent() - 1;
  int64_t half = x.maxExponent() - 2;

  Bool isSubnormal = abs(x) < std::ldexp(1.0, 2 - x.maxExponent());
  Int bits = bitsOf(select(isSubnormal, x * std::ldexp(1.0, x.digits()), x));
  Int exponent = ((bits >> shift) & field) - half;
  exponent = select(isSubnormal, exponent - x.digits(), exponent);
  Real mantissa = fromBits((bits & ~(field << shift)) | (half << shift), x);

  Bool isOrdinary = isfinite(x) & (x != 0);
  return {select(isOrdinary, mantissa, x),
          toI32(select(isOrdinary, exponent, 0))};
}

/// Floats of one sign are in the order of their bits.
static Real nextAfter(Real x, Real y) {
  Int bits = bitsOf(x);
  Real neighbour = fromBits(select((x < y) ^ (x < 0), bits + 1, bits - 1), x);
  Real least = copysign(fromBits(bits.like(1), x), y);
  Real next = select(x == y, y, select(x == 0, least, neighbour));
  return select(isnan(x), x, select(isnan(y), y, next));
}

/// A finite replacement stays finite, so that one default serves every type.
static Real replacement(Double number, Real x) {
  Real limited = min(max(number, -x.largest()), x.largest());
  return convertLike(select(isinf(number), number, limited), x);
}

static Real nanToNum(Real x, Double nan, Double posinf, Double neginf) {
  Real number = select(isnan(x), replacement(nan, x), x);
  number = select(x == kInfinity, replacement(posinf, x), number);
  return select(x == -kInfinity, replacement(neginf, x), number);
}

void ops::defineRounding(Library &library) {
  for (Op op : {Op::Ceil, Op::Floor, Op::Trunc, Op::Round})
    library.define(op, [](Int x) { return x; });
  library.define(Op::Ceil, [](Real x) { return ceil(x); });
  library.define(Op::Floor, [](Real x) { return floor(x); });
  library.define(Op::Trunc, [](Real x) { return trunc(x); });
  library.define(Op::Round, [](Real x) { return roundeven(x); });
  library.define(Op::Frac, [](Real x) { return x - trunc(x); });

  library.define(Op::FrexpMantissa, [](Real x) { return split(x).mantissa; });
  library.define(Op::FrexpExponent, [](Real x) { return split(x).exponent; });
  library.define(Op::Copysign, [](Real x, Real y) { return copysign(x, y); });
  library.define(Op::Signbit, [](Int x) { return x < 0; });
  library.define(Op::Signbit, [](Real x) { return bitsOf(x) < 0; });
  library.define(Op::Nextafter, nextAfter);
  library.defineFor<Int, Real>(Op::Heaviside, []<typename T>(T x, T atZero) {
    return select(x == 0, atZero, select(x > 0, 1, x.like(0)));
  });

  library.define(Op::NanToNum, [](Int x, Double, Double, Double) { return x; });
  library.define(Op::NanToNum, nanToNum);
  library.define(Op::NanToNum,
                 [](Complex z, Double nan, Double posinf, Double neginf) {
                   return Complex(nanToNum(z.re, nan, posinf, neginf),
                                  nanToNum(z.im, nan, posinf, neginf));
                 });
  library.extendToBool({Op::Signbit, Op::Heaviside, Op::NanToNum});
}
