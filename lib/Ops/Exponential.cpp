//===- Exponential.cpp - Exponentials and logarithms ----------------------===//

#include "lib/Ops/Library.h"

#include <numbers>

using std::numbers::ln2;
using std::numbers::log10e;
using std::numbers::log2e;

namespace tensorc::ops {

static Complex exp2(Complex z) { return exp(ln2 * z); }
static Complex log2(Complex z) { return log2e * log(z); }
static Complex log10(Complex z) { return log10e * log(z); }

/// Near zero, e^x cos y - 1 = (e^x - 1) cos y - 2 sin^2(y / 2) cancels less.
static Complex expm1(Complex z) {
  Complex power = exp(z);
  Real sine = sin(0.5 * z.im);
  Real near = expm1(z.re) * cos(z.im) - 2 * sine * sine;
  return {select(abs(z.re) < 1, near, power.re - 1), power.im};
}

/// -|x - y|, and zero for equal infinities.
static Real gap(Real x, Real y) { return select(x == y, 0, -abs(x - y)); }

/// Zero where `x` is, even if the logarithm of `y` is infinite or undefined.
static Real timesLog(Real x, Real y, Real logarithm) {
  return select((x == 0) & !isnan(y), 0, x * logarithm);
}

void defineExponential(Library &library) {
  library.defineFor<Real, Complex>(Op::Exp,
                                   []<typename T>(T x) { return exp(x); });
  library.defineFor<Real, Complex>(Op::Exp2,
                                   []<typename T>(T x) { return exp2(x); });
  library.defineFor<Real, Complex>(Op::Expm1,
                                   []<typename T>(T x) { return expm1(x); });
  library.defineFor<Real, Complex>(Op::Log,
                                   []<typename T>(T x) { return log(x); });
  library.defineFor<Real, Complex>(Op::Log2,
                                   []<typename T>(T x) { return log2(x); });
  library.defineFor<Real, Complex>(Op::Log10,
                                   []<typename T>(T x) { return log10(x); });
  library.defineFor<Real, Complex>(Op::Log1p,
                                   []<typename T>(T x) { return log1p(x); });
  library.define(Op::Logaddexp, [](Real x, Real y) {
    return max(x, y) + log1p(exp(gap(x, y)));
  });
  library.define(Op::Logaddexp, [](Complex z, Complex w) {
    Complex larger = select(z.re < w.re, w, z),
            smaller = select(z.re < w.re, z, w);
    return larger + log1p(exp(smaller - larger));
  });
  library.define(Op::Logaddexp2, [](Real x, Real y) {
    return max(x, y) + log2e * log1p(exp2(gap(x, y)));
  });
  library.define(Op::Xlogy,
                 [](Real x, Real y) { return timesLog(x, y, log(y)); });
  library.define(Op::Xlog1py,
                 [](Real x, Real y) { return timesLog(x, y, log1p(y)); });
}

} // namespace tensorc::ops
