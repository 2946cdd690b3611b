//===- Special.cpp - Error functions and lgamma ---------------------------===//

#include "lib/Ops/Library.h"

#include <cmath>
#include <numbers>

using namespace tensorc;
using namespace tensorc::ops;
using std::numbers::inv_sqrtpi;
using std::numbers::pi;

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

/// What is left of lgamma(x) after (x - 1/2)(log x - 1), by Stirling's series.
static Real stirlingRest(Real x) {
  constexpr double kSeries[] = {1.0 / 12,    -1.0 / 360, 1.0 / 1260,
                                -1.0 / 1680, 1.0 / 1188, -691.0 / 360360,
                                1.0 / 156};
  Real inverse = roughDivide(1, x);
  Real series = polynomial(inverse * inverse,
                           llvm::ArrayRef(kSeries).take_front(x.digits() / 7));
  return inverse * series + (std::log(2 * pi) - 1) / 2;
}

/// A small x steps to the neighbourhood of two by gamma(x + 1) = x gamma(x),
/// which keeps the relative error small at the zeros, 1 and 2.
static Real lgammaOfPositive(Real x) {
  Real whole = roundeven(x), u = x - whole;
  Real product = select(whole == 0, x * (1 + x), select(whole == 1, x, 1));
  for (int k = 2; k < kLastRecurrence; ++k)
    product = select(whole > k, product * (k + u), product);

  Bool isSmall = whole <= kLastRecurrence;
  Real logarithm = log(select(isSmall, product, x));
  return select(isSmall,
                lgammaNearTwo(u) + select(whole < 2, -logarithm, logarithm),
                (x - 0.5) * (logarithm - 1) + stirlingRest(x));
}

/// sin(pi u) / pi for |u| <= 1/2, by Taylor's series.
static Real sinPiOverPi(Real u) {
  llvm::SmallVector<double> series{1};
  for (int k = 2; k <= (u.isDouble() ? 20 : 12); k += 2)
    series.push_back(series.back() * -pi * pi / (k * (k + 1)));
  return u * polynomial(u * u, series);
}

static Real logGamma(Real x) {
  Real size = abs(x), u = abs(x - roundeven(x));
  Real positive = lgammaOfPositive(size);
  // gamma(x) gamma(-x) = -pi / (x sin(pi x)). Where the product would
  // underflow, lgamma is even to the last digit.
  Real reflected = -log(size * sinPiOverPi(u)) - positive;
  Bool isPole = isinf(x) | ((x <= 0) & (u == 0));
  return select(isPole, kInfinity, select(x < -1e-18, reflected, positive));
}

void ops::defineSpecial(Library &library) {
  library.define(Op::Erf, [](Real x) { return erf(x); });
  library.define(Op::Erfc, [](Real x) { return erfc(x); });
  library.define(Op::Erfinv, erfinv);
  library.define(Op::Lgamma, logGamma);
}
