//===- Comparison.cpp - Comparisons, tests and selections -----------------===//

#include "lib/Ops/Library.h"

using namespace tensorc;
using namespace tensorc::ops;

static void defineOrder(Library &library) {
  library.defineFor<Int, Real, Complex>(
      Op::Eq, []<typename T>(T x, T y) { return x == y; });
  library.defineFor<Int, Real, Complex>(
      Op::Ne, []<typename T>(T x, T y) { return x != y; });
  library.defineFor<Int, Real>(Op::Lt,
                               []<typename T>(T x, T y) { return x < y; });
  library.defineFor<Int, Real>(Op::Le,
                               []<typename T>(T x, T y) { return x <= y; });
  library.defineFor<Int, Real>(Op::Gt,
                               []<typename T>(T x, T y) { return x > y; });
  library.defineFor<Int, Real>(Op::Ge,
                               []<typename T>(T x, T y) { return x >= y; });
  library.extendToBool({Op::Eq, Op::Ne, Op::Lt, Op::Le, Op::Gt, Op::Ge});
}

template <typename T>
static Bool isWithin(T x, T y, Real rtol, Real atol) {
  Real distance = abs(x - y);
  return isfinite(distance) & (distance <= atol + rtol * abs(y));
}

static void defineTests(Library &library) {
  library.defineFor<Real, Complex>(
      Op::Isclose,
      []<typename T>(T x, T y, Real rtol, Real atol, Bool equalNan) {
        return (x == y) | isWithin(x, y, rtol, atol) |
               (equalNan & isnan(x) & isnan(y));
      });
  library.define(Op::Isclose, [](Int x, Int y, Real rtol, Real atol, Bool) {
    return (x == y) | isWithin(toF32(x), toF32(y), rtol, atol);
  });

  library.defineFor<Real, Complex>(Op::Isfinite,
                                   []<typename T>(T x) { return isfinite(x); });
  library.defineFor<Real, Complex>(Op::Isinf,
                                   []<typename T>(T x) { return isinf(x); });
  library.defineFor<Real, Complex>(Op::Isnan,
                                   []<typename T>(T x) { return isnan(x); });
  library.define(Op::Isposinf, [](Real x) { return x == kInfinity; });
  library.define(Op::Isneginf, [](Real x) { return x == -kInfinity; });
  library.define(Op::Isfinite, [](Int x) { return constant(x, true); });
  for (Op op : {Op::Isinf, Op::Isnan, Op::Isposinf, Op::Isneginf})
    library.define(op, [](Int x) { return constant(x, false); });
  library.extendToBool({Op::Isclose, Op::Isfinite, Op::Isinf, Op::Isnan,
                        Op::Isposinf, Op::Isneginf});
}

static void defineSelections(Library &library) {
  auto smaller = []<typename T>(T x, T y) { return min(x, y); };
  auto larger = []<typename T>(T x, T y) { return max(x, y); };
  library.defineFor<Int, Real>(Op::Minimum, smaller);
  library.defineFor<Int, Real>(Op::Maximum, larger);
  library.defineFor<Int, Real>(Op::ClampMax, smaller);
  library.defineFor<Int, Real>(Op::ClampMin, larger);
  library.defineFor<Int>(Op::Fmin, smaller);
  library.defineFor<Int>(Op::Fmax, larger);
  library.define(Op::Fmin, [](Real x, Real y) { return fmin(x, y); });
  library.define(Op::Fmax, [](Real x, Real y) { return fmax(x, y); });
  library.defineFor<Int, Real>(Op::Clamp, []<typename T>(T x, T low, T high) {
    return min(max(x, low), high);
  });
  library.defineFor<Int, Real, Complex>(
      Op::Where, []<typename T>(Bool condition, T x, T y) {
        return select(condition, x, y);
      });
  library.defineFor<Int, Real, Complex>(
      Op::MaskedFill, []<typename T>(T x, Bool mask, T value) {
        return select(mask, value, x);
      });
  library.extendToBool({Op::Minimum, Op::Maximum, Op::ClampMax, Op::ClampMin,
                        Op::Fmin, Op::Fmax, Op::Clamp, Op::Where,
                        Op::MaskedFill});
}

void ops::defineComparison(Library &library) {
  defineOrder(library);
  defineTests(library);
  defineSelections(library);
}
