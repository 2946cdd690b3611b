//===- Approximation.cpp - Polynomials that are made while compiling ------===//

#include "lib/Ops/Approximation.h"

#include <cmath>
#include <numbers>

using namespace tensorc;
using namespace tensorc::ops;

/// Of the interpolant on [-1, 1], down to `tolerance` times the greatest.
static llvm::SmallVector<double>
chebyshevCoefficients(llvm::function_ref<Precise(Precise)> function,
                      Precise tolerance) {
  constexpr int kNodes = 48;
  llvm::SmallVector<Precise> sums(kNodes);
  for (int node = 0; node < kNodes; ++node) {
    Precise angle = std::numbers::pi_v<Precise> * (node + 0.5L) / kNodes;
    Precise value = function(std::cos(angle));
    for (int k = 0; k < kNodes; ++k)
      sums[k] += value * std::cos(k * angle) * (k == 0 ? 1 : 2) / kNodes;
  }
  Precise greatest = 0;
  for (Precise sum : sums)
    greatest = std::max(greatest, std::abs(sum));
  while (sums.size() > 2 && std::abs(sums.back()) < tolerance * greatest)
    sums.pop_back();
  return {sums.begin(), sums.end()};
}

Real ops::interpolate(Real x, double low, double high,
                      llvm::function_ref<Precise(Precise)> function) {
  double middle = (low + high) / 2, radius = (high - low) / 2;
  llvm::SmallVector<double> coefficients = chebyshevCoefficients(
      [&](Precise t) { return function(middle + radius * t); },
      std::ldexp(0.5L, -x.digits()));

  // Clenshaw's recurrence.
  Real t = (x - middle) * (1 / radius), twice = t + t;
  Real sum = coefficients.back(), later = 0.0;
  for (double coefficient :
       llvm::reverse(llvm::ArrayRef(coefficients).drop_front().drop_back()))
    later = std::exchange(sum, twice * sum - later + coefficient);
  return t * sum - later + coefficients.front();
}

Real ops::powerSeries(Real x, double bound,
                      llvm::function_ref<Precise(int)> coefficient) {
  llvm::SmallVector<double> coefficients(1, coefficient(0));
  for (int k = 1; std::abs(coefficient(k)) * std::pow(bound, k) >
                  std::ldexp(0.25, -x.digits());
       ++k)
    coefficients.push_back(coefficient(k));
  return polynomial(x, coefficients);
}
