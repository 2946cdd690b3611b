//===- Gamma.cpp - The gamma function and its relatives -------------------===//

#include "lib/Ops/Approximation.h"
#include "lib/Ops/Control.h"
#include "lib/Ops/Library.h"

#include <cmath>
#include <numbers>

using namespace tensorc;
using namespace tensorc::ops;
using std::numbers::pi;

//===----------------------------------------------------------------------===//
// lgamma
//===----------------------------------------------------------------------===//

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

//===----------------------------------------------------------------------===//
// Its derivatives
//===----------------------------------------------------------------------===//

/// Bernoulli's numbers B2, B4 and so on.
static constexpr double kBernoulli[] = {1.0 / 6,   -1.0 / 30,    1.0 / 42,
                                        -1.0 / 30, 5.0 / 66,     -691.0 / 2730,
                                        7.0 / 6,   -3617.0 / 510};

/// Steps up by digamma(x + 1) = digamma(x) + 1 / x, to the asymptotic series.
static Real digammaOfPositive(Real x) {
  int steps = x.digits() / 5;
  llvm::SmallVector<double> series = {0};
  for (int k = 1; k <= x.digits() / 7; ++k)
    series.push_back(kBernoulli[k - 1] / (2 * k));
  Real inverse = 1 / (x + steps);
  Real sum = 0.5 * inverse + polynomial(inverse * inverse, series);
  for (int k = steps - 1; k >= 0; --k)
    sum = sum + 1 / (x + k);
  return log(x + steps) - sum;
}

static Real digamma(Real x) {
  Real u = x - roundeven(x);
  Real positive = digammaOfPositive(select(x < 0, 1 - x, x));
  // pi cot(pi u), which the reflection takes away.
  Real cotangent = pi * sinPiOverPi(0.5 - abs(u)) / sinPiOverPi(u);
  Real reflected = select(u == 0, NAN, positive - cotangent);
  return select(x == 0, -1 / x, select(x < 0, reflected, positive));
}

/// The sum of (x + k)^-s over k >= 0: twelve terms, and the rest by Euler and
/// Maclaurin's formula.
static Real hurwitzZeta(Real s, Real x) {
  constexpr int kTerms = 12;
  Real a = x + kTerms, rest = a / (s - 1) + 0.5, factor = s / (2 * a);
  int order = 2;
  for (double bernoulli : kBernoulli) {
    rest = rest + bernoulli * factor;
    factor = factor * (s + (order - 1)) * (s + order) /
             (a * a * ((order + 1) * (order + 2)));
    order += 2;
  }
  Real power = pow(a, 1 - s);
  return repeat(
      {select(power == 0, 0, power * (rest / a)), kTerms - 1},
      [](const State &state) { return state[1] >= 0; },
      [&](const State &state) -> State {
        return {state[0] + pow(x + state[1], -s), state[1] - 1};
      })[0];
}

/// (-1)^(n + 1) n! zeta(n + 1, x), for a whole n >= 1.
static Real higherPolygamma(Real n, Real x) {
  Real s = n + 1, sign = 2 * fmod(n, 2) - 1;
  auto negative = [&] {
    // The terms below zero are those of one zeta function less another's.
    Real below = x - floor(x), above = ceil(x) - x;
    Real sum = hurwitzZeta(s, below) +
               sign * (hurwitzZeta(s, above) - hurwitzZeta(s, 1 - x));
    return select(below == 0, kInfinity, sum);
  };
  Real zeta = branch(x < 0, negative, [&] { return hurwitzZeta(s, abs(x)); });
  // Taken into zeta one by one, the factors overflow only if the result does.
  constexpr double kOverflows = 400;
  return repeat(
      {sign * zeta, min(n, kOverflows)},
      [](const State &state) { return state[1] > 1; },
      [](const State &state) -> State {
        return {state[0] * state[1], state[1] - 1};
      })[0];
}

static Real polygamma(Real order, Real x) {
  Real n = trunc(order);
  return branch(
      n >= 1,
      [&] { return convertLike(higherPolygamma(toF64(n), toF64(x)), x); },
      [&] { return select(n == 0, digamma(x), NAN); });
}

//===----------------------------------------------------------------------===//
// The incomplete gamma functions
//===----------------------------------------------------------------------===//

namespace {
/// P(a, x), the share of gamma(a) that lies below x, or Q(a, x), the rest. Each
/// method finds the smaller share without cancellation. All work in f64.
class IncompleteGamma {
public:
  IncompleteGamma(Real a, Real x, bool isUpper)
      : a(toF64(a)), x(toF64(x)), isUpper(isUpper) {}

  Real evaluate() const {
    auto moderate = [&] {
      return branch(
          x < a + 1, [&] { return fromLower(bySeries()); },
          [&] { return fromUpper(byContinuedFraction()); });
    };
    auto notSmall = [&] {
      return branch(a > kLarge, [&] { return byNormalLimit(); }, moderate);
    };
    auto inside = [&] {
      return branch((a < 0.5) & (x < 1.5), [&] { return nearOrigin(); },
                    notSmall);
    };
    auto atEdge = [&] {
      Bool isDefined = (a >= 0) & (x >= 0) & (a != x);
      return select(isDefined, fromLower(select(x > a, 1, x.like(0))), NAN);
    };
    return branch((a > 0) & (x > 0) & isfinite(a) & isfinite(x), inside,
                  atEdge);
  }

private:
  /// Near x = a the series and the fraction take about 9 sqrt(a) steps.
  static constexpr double kLarge = 1e5, kMostSteps = 4000;

  Real fromLower(Real p) const { return isUpper ? 1 - p : p; }
  Real fromUpper(Real q) const { return isUpper ? q : 1 - q; }

  /// u - log(1 + u), where u = x / a - 1.
  Real gap() const {
    constexpr double kNear = 0.125;
    Real u = (x - a) / a;
    Real series = powerSeries(-u, kNear, [](int k) { return 1.0L / (k + 2); });
    return select(abs(u) < kNear, u * u * series, u - log(x / a));
  }

  /// x^a exp(-x) / gamma(a).
  Real density() const {
    Real large = 0.5 * (log(a) - 1) - stirlingRest(a) - a * gap();
    return exp(select(a > kLastRecurrence + 1, large,
                      a * log(x) - x - lgammaOfPositive(a)));
  }

  /// P, as the density times the sum of x^k / (a (a + 1) ... (a + k)).
  Real bySeries() const {
    State end = repeat(
        {1 / a, 1 / a, 1}, [](const State &s) { return s[1] > 1e-18 * s[0]; },
        [&](const State &s) -> State {
          Real sum = s[0], k = s[2], term = s[1] * x / (a + k);
          return {sum + term, term, k + 1};
        });
    return density() * end[0];
  }

  /// Q, as the density over Legendre's fraction, whose k-th level is
  /// k (a - k) / (x - a + 1 + 2k + ...). Lentz's method evaluates it forwards.
  Real byContinuedFraction() const {
    Real first = x - a + 1;
    State end = repeat(
        {first, first, 0, 1},
        [](const State &s) {
          return (abs(s[1] * s[2] - 1) > 2.5e-16) & (s[3] < kMostSteps);
        },
        [&](const State &s) -> State {
          Real k = s[3], above = k * (a - k), below = first + 2 * k;
          Real c = below + above / s[1], d = 1 / (below + above * s[2]);
          return {s[0] * (c * d), c, d, k + 1};
        });
    return density() / end[0];
  }

  /// P = x^a / gamma(1 + a) times 1 + a sum((-x)^k / (k! (a + k)), k >= 1),
  /// which is close to one.
  Real nearOrigin() const {
    State end = repeat(
        {x.like(0), -x, 1}, [](const State &s) { return abs(s[1]) > 1e-18; },
        [&](const State &s) -> State {
          Real term = s[1], k = s[2];
          return {s[0] + term / (a + k), term * -x / (k + 1), k + 1};
        });
    Real logarithm = a * log(x) - (lgammaNearTwo(a) - log1p(a));
    Real power = exp(logarithm), rest = power * a * end[0];
    return isUpper ? -expm1(logarithm) - rest : power + rest;
  }

  /// Temme's expansion about the normal distribution, in eta = sqrt(2 gap). Its
  /// first correction is 1 / u - 1 / eta; both are Taylor's series here, since
  /// they underflow unless |eta| < 1/8.
  Real byNormalLimit() const {
    constexpr double kFirst[] = {-1.0 / 3,   1.0 / 12,   -2.0 / 135,
                                 1.0 / 864,  1.0 / 2835, -139.0 / 777600,
                                 1.0 / 25515};
    constexpr double kSecond[] = {-1.0 / 540, -1.0 / 288, 1.0 / 378,
                                  -77.0 / 77760};
    Real halfSquare = min(gap(), 1),
         eta = copysign(sqrt(2 * halfSquare), x - a);
    Real correction = (polynomial(eta, kFirst) + polynomial(eta, kSecond) / a) *
                      exp(-a * halfSquare) / sqrt(2 * pi * a);
    Real z = eta * sqrt(0.5 * a);
    return isUpper ? 0.5 * erfc(z) + correction : 0.5 * erfc(-z) - correction;
  }

  Real a, x;
  bool isUpper;
};
} // namespace

template <bool IsUpper>
static Real incompleteGamma(Real a, Real x) {
  return convertLike(IncompleteGamma(a, x, IsUpper).evaluate(), x);
}

void ops::defineGamma(Library &library) {
  library.define(Op::Lgamma, logGamma);
  library.define(Op::Digamma, digamma);
  library.define(Op::Polygamma, polygamma);
  library.define(Op::Igamma, incompleteGamma</*IsUpper=*/false>);
  library.define(Op::Igammac, incompleteGamma</*IsUpper=*/true>);
}
