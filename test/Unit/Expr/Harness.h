//===- Harness.h - Running expressions on host arrays -----------*- C++ -*-===//

#ifndef TENSORC_TEST_UNIT_EXPR_HARNESS_H
#define TENSORC_TEST_UNIT_EXPR_HARNESS_H

#include "tensorc/Expr.h"
#include "test/Unit/Api/EveryTarget.h"
#include "tools/Reference/Array.h"
#include "tools/Reference/Random.h"

#include <deque>

namespace tensorc::test {

using reference::Number;
using reference::Shape;
using Numbers = std::vector<Number>;

inline constexpr long double kNan = NAN, kInf = INFINITY;

/// Holds the data of the inputs that a test makes.
class WithData : public EveryTarget {
protected:
  /// `values` are in row-major order, whatever the type's strides.
  Expr tensor(const TensorType &type, const Numbers &values) {
    const TensorView &view = allocate(type);
    reference::storeAll(view, values);
    views.push_back(view);
    return inputs.emplace_back(Expr::input(type));
  }

  Expr scalar(DType kind, const Scalar &value) {
    scalars.push_back(value);
    return inputs.emplace_back(Expr::scalar(kind));
  }

  Numbers random(DType dtype, const Shape &shape,
                 reference::Values kind = reference::Values::Normal) {
    const TensorView &view = allocate({dtype, shape});
    reference::fillRandom(view, arrays.size(), kind);
    return reference::loadAll(view);
  }

  /// The elements of each output, in row-major order.
  std::vector<Numbers> evaluateAll(const std::vector<expr::Output> &outputs) {
    std::vector<Numbers> results(outputs.size());
    Result<Plan> plan = expr::prepare(inputs, outputs, options.compile);
    EXPECT_THAT(plan.status(), succeeds());
    if (!plan.ok())
      return results;
    std::vector<TensorView> written;
    written.reserve(outputs.size());
    for (const TensorType &type : plan->outputs())
      written.push_back(allocate(type));
    EXPECT_THAT(plan->run(views, scalars, written), succeeds());
    std::ranges::transform(written, results.begin(), reference::loadAll);
    return results;
  }

  Numbers evaluate(const expr::Output &output) {
    return evaluateAll({output})[0];
  }

  /// Starts a new program.
  void forgetInputs() {
    inputs.clear();
    views.clear();
    scalars.clear();
  }

  std::vector<Expr> inputs;
  std::vector<TensorView> views;
  std::vector<Scalar> scalars;

private:
  const TensorView &allocate(const TensorType &type) {
    return arrays.emplace_back(*reference::Array::allocate(type)).view();
  }

  std::deque<reference::Array> arrays;
};

inline bool isClose(long double actual, long double expected,
                    double tolerance) {
  if (!std::isfinite(expected))
    return std::isnan(expected) ? std::isnan(actual) : actual == expected;
  return std::abs(actual - expected) <= tolerance * (1 + std::abs(expected));
}

/// NaN agrees with NaN. The tolerance is relative, and absolute below 1.
inline testing::AssertionResult
agree(const Numbers &actual, const Numbers &expected, double tolerance = 0) {
  if (actual.size() != expected.size())
    return testing::AssertionFailure()
           << actual.size() << " elements, not " << expected.size();
  for (size_t i = 0; i < actual.size(); ++i)
    if (!isClose(actual[i].real(), expected[i].real(), tolerance) ||
        !isClose(actual[i].imag(), expected[i].imag(), tolerance))
      return testing::AssertionFailure()
             << "element " << i << " is " << actual[i] << ", not "
             << expected[i];
  return testing::AssertionSuccess();
}

} // namespace tensorc::test

#endif // TENSORC_TEST_UNIT_EXPR_HARNESS_H
