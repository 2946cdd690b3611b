//===- Bessel.cpp - Bessel's and Airy's functions -------------------------===//
//
// Near zero each is a power series. Further out it is an exponential or a wave,
// times a factor that is smooth in 1 / x and is interpolated. For all but I,
// that factor comes from one integral:
//
//   K(v, z) = sqrt(pi / 2z) exp(-z) A(v, 1 / z)
//   A(v, w) = the mean of (1 + s w / 2)^(v - 1/2), for s ~ Gamma(v + 1/2)
//
// An imaginary z gives J and Y, and v = 1/3 gives Airy's function.
//
//===----------------------------------------------------------------------===//

#include "lib/Ops/Approximation.h"
#include "lib/Ops/Control.h"
#include "lib/Ops/Library.h"

#include <complex>
#include <numbers>

using namespace tensorc;
using namespace tensorc::ops;
using std::numbers::inv_sqrtpi;
using std::numbers::pi;

//===----------------------------------------------------------------------===//
// Near zero
//===----------------------------------------------------------------------===//

/// Where the series end. Those that cancel most end soonest.
static constexpr double kEndOfI = 8, kEndOfJ = 4, kEndOfK = 1;

/// (x / 2)^n times the sum of weight(k) (sign x^2 / 4)^k / (k! (k + n)!).
static Real ascending(int n, int sign, Real x, double end,
                      llvm::function_ref<Precise(int)> weight) {
  Real sum = powerSeries(x * x * (sign / 4.0), end * end / 4, [&](int k) {
    return weight(k) / (std::tgamma(k + 1.0L) * std::tgamma(k + n + 1.0L));
  });
  return n == 0 ? sum : x * 0.5 * sum;
}

/// I if `sign` is 1, and J if it is -1.
static Real regularSeries(int n, int sign, Real x, double end) {
  return ascending(n, sign, x, end, [](int) { return 1; });
}

static Precise harmonic(int k) {
  return k == 0 ? 0 : harmonic(k - 1) + 1.0L / k;
}

/// (-1)^(n + 1) K if `sign` is 1, and pi Y / 2 if it is -1.
static Real singularSeries(int n, int sign, Real x, double end) {
  Real logarithm = log(x) + (std::numbers::egamma - std::numbers::ln2);
  Real rest = ascending(n, sign, x, end, [&](int k) {
    return (harmonic(k) + harmonic(k + n)) / 2;
  });
  Real sum = logarithm * regularSeries(n, sign, x, end) - rest;
  return n == 0 ? sum : select(x == 0, sign * kInfinity, sum + sign / x);
}

//===----------------------------------------------------------------------===//
// Far from zero
//===----------------------------------------------------------------------===//

/// A(order, w), by the trapezoidal rule in t, where s = exp(t - exp(-t)).
template <typename T>
static T amplitude(Precise order, T w) {
  T sum = 0;
  Precise total = 0;
  for (int step = -46; step <= 40; ++step) {
    Precise t = step / 10.0L, decay = std::exp(-t), s = std::exp(t - decay);
    Precise weight = (1 + decay) * std::exp((order + 0.5L) * (t - decay) - s);
    sum += weight * std::pow(1.0L + s / 2 * w, order - 0.5L);
    total += weight;
  }
  return sum / total;
}

/// A(order, 1 / x), for x >= kEndOfK.
static Real decayingAmplitude(Precise order, Real x) {
  return interpolate(1 / x, 0, 1 / kEndOfK,
                     [&](Precise w) { return amplitude(order, w); });
}

/// sqrt(2) exp(i (x - pi / 4)) A(order, i / x), for x >= kEndOfJ.
static Complex wave(Precise order, Real x) {
  auto at = [&](Precise square) {
    return amplitude(order, std::complex<Precise>(0, std::sqrt(square)));
  };
  Real inverse = 1 / x, square = inverse * inverse;
  constexpr double kEnd = 1 / (kEndOfJ * kEndOfJ);
  Real even =
      interpolate(square, 0, kEnd, [&](Precise v) { return at(v).real(); });
  Real odd = interpolate(
      square, 0, kEnd, [&](Precise v) { return at(v).imag() / std::sqrt(v); });
  // The factor that follows makes the limit zero, whatever the phase.
  Real phase = select(isinf(x), 0, x), cosine = cos(phase), sine = sin(phase);
  return Complex(even, odd * inverse) * Complex(sine + cosine, sine - cosine);
}

/// J + iY.
static Complex hankel(int n, Real x) {
  Complex value = inv_sqrtpi / sqrt(x) * wave(n, x);
  return n == 0 ? value : Complex(value.im, -value.re);
}

/// sqrt(x) exp(-x) I. It is the mean of sqrt(x) exp(x (cos t - 1)) cos nt over
/// a circle, of which only the part near t = 0 counts for a large x.
static Real growingAmplitude(int n, Real x) {
  return interpolate(1 / x, 0, 1 / kEndOfI, [&](Precise w) {
    constexpr Precise kPi = std::numbers::pi_v<Precise>;
    constexpr int kPoints = 48;
    Precise step = std::min(kPi, 15 * std::sqrt(w)) / kPoints, sum = 0;
    for (int point = 0; point < kPoints; ++point) {
      Precise t = (point + 0.5L) * step, sine = std::sin(t / 2);
      sum += std::exp(-2 * sine * sine / w) * std::cos(n * t);
    }
    return sum * step / (kPi * std::sqrt(w));
  });
}

//===----------------------------------------------------------------------===//
// The functions
//===----------------------------------------------------------------------===//

/// Extends a function of |x| to an even one or, if `n` is 1, an odd one.
static Real withParity(int n, Real x, Real value) {
  return n == 0 ? value : value * copysign(1, x);
}

template <int N>
static Real besselJ(Real x) {
  return branch(
      abs(x) < kEndOfJ, [&] { return regularSeries(N, -1, x, kEndOfJ); },
      [&] { return withParity(N, x, hankel(N, abs(x)).re); });
}

template <int N>
static Real besselY(Real x) {
  return branch(
      x < kEndOfJ, [&] { return 2 / pi * singularSeries(N, -1, x, kEndOfJ); },
      [&] { return hankel(N, x).im; });
}

/// If scaled, times exp(-|x|).
template <int N, bool Scaled>
static Real besselI(Real x) {
  Real size = abs(x);
  auto near = [&] {
    Real value = regularSeries(N, 1, x, kEndOfI);
    return Scaled ? value * exp(-size) : value;
  };
  auto far = [&] {
    Real scaled = withParity(N, x, growingAmplitude(N, size) / sqrt(size));
    if (Scaled)
      return scaled;
    // exp(x) overflows before the result does.
    Real root = exp(size * 0.5);
    return select(isinf(x), N == 0 ? size : x, scaled * root * root);
  };
  return branch(size < kEndOfI, near, far);
}

/// If scaled, times exp(x).
template <int N, bool Scaled>
static Real besselK(Real x) {
  auto near = [&] {
    Real value = singularSeries(N, 1, x, kEndOfK) * (N == 0 ? -1 : 1);
    return Scaled ? value * exp(x) : value;
  };
  auto far = [&] {
    Real scaled = decayingAmplitude(N, x) * std::sqrt(pi / 2) / sqrt(x);
    return Scaled ? scaled : scaled * exp(-x);
  };
  return branch(x < kEndOfK, near, far);
}

/// By Taylor's series, whose terms follow from y'' = xy.
static Precise airyNearZero(Precise x) {
  Precise root = std::cbrt(3.0L), sum = 0;
  Precise even = 1 / (root * root * std::tgamma(2 / 3.0L));
  Precise odd = -x / (root * std::tgamma(1 / 3.0L));
  for (int k = 3; k <= 90; k += 3) {
    sum += even + odd;
    even *= x * x * x / (k * (k - 1));
    odd *= x * x * x / (k * (k + 1));
  }
  return sum;
}

static Real airy(Real x) {
  // Past these, zeta is beyond kEndOfJ and kEndOfK.
  constexpr double kLow = -3.375, kHigh = 1.375;
  constexpr Precise kOrder = 1 / 3.0L;
  auto far = [&] {
    Real root = sqrt(abs(x)), zeta = abs(x) * root * (2 / 3.0);
    Real value = branch(
        x > 0, [&] { return decayingAmplitude(kOrder, zeta) * exp(-zeta); },
        [&] { return wave(kOrder, zeta).re * std::numbers::sqrt2; });
    return value * (inv_sqrtpi / 2) / sqrt(root);
  };
  return branch((x > kLow) & (x < kHigh),
                [&] { return interpolate(x, kLow, kHigh, airyNearZero); }, far);
}

void ops::defineBessel(Library &library) {
  library.define(Op::AiryAi, airy);
  library.define(Op::BesselJ0, besselJ<0>);
  library.define(Op::BesselJ1, besselJ<1>);
  library.define(Op::BesselY0, besselY<0>);
  library.define(Op::BesselY1, besselY<1>);
  for (Op op : {Op::I0, Op::ModifiedBesselI0})
    library.define(op, besselI<0, /*Scaled=*/false>);
  for (Op op : {Op::I1, Op::ModifiedBesselI1})
    library.define(op, besselI<1, /*Scaled=*/false>);
  library.define(Op::I0e, besselI<0, /*Scaled=*/true>);
  library.define(Op::I1e, besselI<1, /*Scaled=*/true>);
  library.define(Op::ModifiedBesselK0, besselK<0, /*Scaled=*/false>);
  library.define(Op::ModifiedBesselK1, besselK<1, /*Scaled=*/false>);
  library.define(Op::ScaledModifiedBesselK0, besselK<0, /*Scaled=*/true>);
  library.define(Op::ScaledModifiedBesselK1, besselK<1, /*Scaled=*/true>);
  library.define(Op::SphericalBesselJ0, [](Real x) {
    return select(x == 0, 1, select(isinf(x), 0, sin(x) / x));
  });
}
