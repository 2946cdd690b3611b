//===- Approximation.h - Polynomials that are made while compil -*- C++ -*-===//
//
// A formula can stand on a slow but plain definition, which the compiler
// evaluates in long double. So
//
//   interpolate(x, 0, 1, [](Precise t) { return std::exp(t); })
//
// emits a polynomial in x that is exp(x) on [0, 1], of as high a degree as the
// type of x has use for: 7 in f32 and 12 in f64.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_OPS_APPROXIMATION_H
#define TENSORC_LIB_OPS_APPROXIMATION_H

#include "lib/Ops/Formula.h"

namespace tensorc::ops {

using Precise = long double;

/// Chebyshev's series of `function`, which is smooth from `low` to `high`.
Real interpolate(Real x, double low, double high,
                 llvm::function_ref<Precise(Precise)> function);

/// The sum of coefficient(k) x^k for |x| <= `bound`, up to the first term after
/// the constant that is lost beside one.
Real powerSeries(Real x, double bound,
                 llvm::function_ref<Precise(int)> coefficient);

} // namespace tensorc::ops

#endif // TENSORC_LIB_OPS_APPROXIMATION_H
