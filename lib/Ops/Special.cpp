//===- Special.cpp - Error functions --------------------------------------===//

#include "lib/Ops/Library.h"

#include <numbers>

using namespace tensorc;
using namespace tensorc::ops;
using std::numbers::inv_sqrtpi;

/// erfinv(x) / x is smooth in w = -log(1 - x^2), which stays below 37 in f64.
static Real erfinv(Real x) {
  // A minimax fit in 1 / (w + 10) - 0.06, with a relative error of 1e-7.
  constexpr double kRatio[] = {
      2.41670099,      -53.116669,     413.727786,     -4906.89652,
      151708.144,      -753476.35,     -3995921.24,    -930688171,
      1.06091235e+10,  2.58541592e+11, 1.77634774e+12, -1.52524608e+14,
      -9.16098282e+14, 3.57559604e+16, 4.99876082e+17, -9.40293397e+18};
  Real size = abs(x);
  Real w = -log((1 - size) * (1 + size));
  Real y = size * polynomial(roughDivide(1, w + 10) - 0.06, kRatio);
  if (x.isDouble()) {
    // One of Halley's steps on erf(y) = |x| triples the correct digits.
    Real excess = select(size < 0.5, erf(y) - size, (1 - size) - erfc(y));
    y = y - excess / (2 * inv_sqrtpi * exp(-y * y) + y * excess);
  }
  return copysign(select(size == 1, kInfinity, y), x);
}

/// exp(x^2) erfc(x), or its asymptotic series before erfc underflows.
static Real erfcx(Real x) {
  llvm::SmallVector<double> series = {inv_sqrtpi};
  for (int k = 1; k <= x.digits() / 3; ++k)
    series.push_back(series.back() * (0.5 - k));
  Real inverse = 1 / x;
  // The square of `head` is exact, and what is left of x^2 is small.
  Real near = max(x, -30), head = trunc(near * 64) * (1.0 / 64);
  return select(x > 8, inverse * polynomial(inverse * inverse, series),
                exp(head * head) *
                    (exp((near - head) * (near + head)) * erfc(near)));
}

void ops::defineSpecial(Library &library) {
  library.define(Op::Erf, [](Real x) { return erf(x); });
  library.define(Op::Erfc, [](Real x) { return erfc(x); });
  library.define(Op::Erfcx, erfcx);
  library.define(Op::Erfinv, erfinv);
}
