//===- Polynomials.cpp - Orthogonal polynomials ---------------------------===//

#include "lib/Ops/Control.h"
#include "lib/Ops/Library.h"

#include <cmath>

using namespace tensorc;
using namespace tensorc::ops;

/// Beyond this a degree gives NaN, so that no input keeps a kernel running.
static constexpr double kGreatestDegree = 1 << 20;

/// Gives p(k + 1) from k, p(k) and p(k - 1).
using Recurrence = llvm::function_ref<Real(Real k, Real last, Real before)>;

/// p(n), where p(0) is one and p(1) is `linear`, an f64. Errors add up along
/// the way, so the work is in f64.
static Real recur(Real n, Real linear, Recurrence next) {
  Real degree = trunc(toF64(n));
  Bool isValid = degree <= kGreatestDegree;
  State end = repeat(
      {linear, 1, 1},
      [&](const State &s) { return isValid & (s[2] < degree) & !isnan(s[0]); },
      [&](const State &s) -> State {
        Real last = s[0], before = s[1], k = s[2];
        return {next(k, last, before), last, k + 1};
      });
  Real value = select(degree < 0, 0, select(degree == 0, 1, end[0]));
  return convertLike(select(isValid, value, NAN), n);
}

/// The four kinds differ only in p(1), which is Slope x + Offset.
template <int Slope, int Offset, bool Shifted>
static Real chebyshev(Real given, Real n) {
  Real x = Shifted ? 2 * toF64(given) - 1 : toF64(given);
  return recur(n, Slope * x + Offset, [&](Real, Real last, Real before) {
    return 2 * x * last - before;
  });
}

/// The physicists' if `Scale` is 2, and the probabilists' if it is 1.
template <int Scale>
static Real hermite(Real given, Real n) {
  Real x = toF64(given);
  return recur(n, Scale * x, [&](Real k, Real last, Real before) {
    return Scale * (x * last - k * before);
  });
}

static Real laguerre(Real given, Real n) {
  Real x = toF64(given);
  return recur(n, 1 - x, [&](Real k, Real last, Real before) {
    return ((2 * k + 1 - x) * last - k * before) / (k + 1);
  });
}

static Real legendre(Real given, Real n) {
  Real x = toF64(given);
  return recur(n, x, [&](Real k, Real last, Real before) {
    return ((2 * k + 1) * x * last - k * before) / (k + 1);
  });
}

template <int Slope, int Offset>
static void defineChebyshev(Library &library, Op plain, Op shifted) {
  library.define(plain, chebyshev<Slope, Offset, /*Shifted=*/false>);
  library.define(shifted, chebyshev<Slope, Offset, /*Shifted=*/true>);
}

void ops::definePolynomials(Library &library) {
  using enum Op;
  defineChebyshev<1, 0>(library, ChebyshevPolynomialT,
                        ShiftedChebyshevPolynomialT);
  defineChebyshev<2, 0>(library, ChebyshevPolynomialU,
                        ShiftedChebyshevPolynomialU);
  defineChebyshev<2, -1>(library, ChebyshevPolynomialV,
                         ShiftedChebyshevPolynomialV);
  defineChebyshev<2, 1>(library, ChebyshevPolynomialW,
                        ShiftedChebyshevPolynomialW);
  library.define(HermitePolynomialH, hermite<2>);
  library.define(HermitePolynomialHe, hermite<1>);
  library.define(LaguerrePolynomialL, laguerre);
  library.define(LegendrePolynomialP, legendre);
}
