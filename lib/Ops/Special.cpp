//===- Special.cpp - Error functions and lgamma ---------------------------===//

#include "lib/Ops/Library.h"

#include <cmath>
#include <numbers>

using namespace tensorc;
using namespace tensorc::ops;
using std::numbers::inv_sqrtpi;
using std::numbers::pi;

/// Winitzki's closed form is within 0.2%, and each of Halley's steps on
/// erf(y) = |x| triples the correct digits.
static Real erfinv(Real x) {
  constexpr double kShape = 0.147;
  Real size = abs(x);
  Real depth = -log1p(-size * size);
  Real shift = 2 / (pi * kShape) - 0.5 * depth;
  Real scaled = depth * (1 / kShape);
  Real y = sqrt(scaled / (sqrt(shift * shift + scaled) + shift));
  for (int steps = x.isDouble() ? 3 : 2; steps > 0; --steps) {
    Real excess = select(size < 0.5, erf(y) - size, (1 - size) - erfc(y));
    y = y - excess / (2 * inv_sqrtpi * exp(-y * y) + y * excess);
  }
  return copysign(select(size == 1, kInfinity, y), x);
}

/// lgamma(2 + u) for |u| <= 1/2, by Taylor's series: the coefficient of u is
/// one minus Euler's constant, and that of u^k is (-1)^k (zeta(k) - 1) / k.
static Real lgammaNearTwo(Real u) {
  constexpr double kSeries[] = {
      0.42278433509846713,    0.3224670334241132,     -0.0673523010531981,
      0.020580808427784546,   -0.007385551028673986,  0.0028905103307415234,
      -0.001192753911703261,  0.0005096695247430425,  -0.00022315475845357936,
      9.945751278180853e-05,  -4.492623673813314e-05, 2.0507212775670694e-05,
      -9.439488275268395e-06, 4.374866789907487e-06,  -2.039215753801366e-06,
      9.55141213040742e-07,   -4.492469198764566e-07, 2.1207184805554667e-07,
      -1.00432248239681e-07,  4.769810169363981e-08,  -2.2711094608943164e-08,
      1.0838659214896955e-08, -5.183475041970047e-09, 2.4836745438024785e-09,
      -1.1921401405860912e-09};
  return u * polynomial(u, llvm::ArrayRef(kSeries).take_front(u.digits() / 2));
}

static constexpr int kLastRecurrence = 8;

/// Steps to the neighbourhood of two by gamma(x + 1) = x gamma(x), which keeps
/// the relative error small at the zeros, 1 and 2.
static Real lgammaByRecurrence(Real x) {
  Real whole = roundeven(x), u = x - whole;
  Real product = select(whole == 0, x * (1 + x), select(whole == 1, x, 1));
  for (int k = 2; k < kLastRecurrence; ++k)
    product = select(whole > k, product * (k + u), product);
  Real steps = log(product);
  return lgammaNearTwo(u) + select(whole < 2, -steps, steps);
}

static Real lgammaByStirling(Real x, Real logarithm) {
  constexpr double kSeries[] = {1.0 / 12,    -1.0 / 360, 1.0 / 1260,
                                -1.0 / 1680, 1.0 / 1188, -691.0 / 360360,
                                1.0 / 156};
  Real inverse = 1 / x;
  Real correction =
      inverse * polynomial(inverse * inverse,
                           llvm::ArrayRef(kSeries).take_front(x.digits() / 7));
  return (x - 0.5) * (logarithm - 1) +
         (correction + (std::log(2 * pi) - 1) / 2);
}

static Real logGamma(Real x) {
  Real size = abs(x), logarithm = log(size);
  Real positive = select(size < kLastRecurrence + 0.5, lgammaByRecurrence(size),
                         lgammaByStirling(size, logarithm));
  // gamma(x) gamma(-x) = -pi / (x sin(pi x))
  Real u = abs(x - roundeven(x));
  Real sine = select(u < 1e-10, u, sin(pi * u) * (1 / pi));
  Real negative = -log(sine) - (logarithm + positive);
  Bool isPole = isinf(x) | ((x <= 0) & (u == 0));
  return select(isPole, kInfinity, select(x < 0, negative, positive));
}

void ops::defineSpecial(Library &library) {
  library.define(Op::Erf, [](Real x) { return erf(x); });
  library.define(Op::Erfc, [](Real x) { return erfc(x); });
  library.define(Op::Erfinv, erfinv);
  library.define(Op::Lgamma, logGamma);
}
