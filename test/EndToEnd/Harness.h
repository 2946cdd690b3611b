//===- Harness.h - Comparing einsums with the reference ---------*- C++ -*-===//

#ifndef TENSORC_TEST_ENDTOEND_HARNESS_H
#define TENSORC_TEST_ENDTOEND_HARNESS_H

#include "tensorc/Einsum.h"
#include "test/EndToEnd/Dice.h"
#include "tools/Reference/Array.h"

#include <functional>
#include <gtest/gtest.h>

namespace tensorc::test {

using reference::Shape;

/// A test that runs once on each target, and is skipped on cuda with no GPU.
class TargetTest : public testing::TestWithParam<Target> {
protected:
  void SetUp() override;
};

std::string nameTarget(const testing::TestParamInfo<Target> &info);

#define TC_INSTANTIATE_ON(Suite, ...)                                          \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values(__VA_ARGS__),              \
                           ::tensorc::test::nameTarget)

inline testing::AssertionResult isOk(const Status &status) {
  return testing::AssertionResult(status.ok()) << status.message();
}

#define ASSERT_OK(...) ASSERT_TRUE(isOk(__VA_ARGS__))

/// A view, `offset` elements away from an aligned address.
struct Layout {
  TensorType type;
  int64_t offset = 0;
};

struct Case {
  std::string expression;
  std::vector<Layout> operands;
  Layout output;
  EinsumOptions options;
  reference::Values values = reference::Values::Small;
  /// The kind of schedule that some kernel must have.
  std::string expectedSchedule;
  bool needsHopper = false;

  DType computeType() const;
  /// What the expression gives for the operands.
  Shape resultShape() const;
};

/// Expects the reference's result, and that no other memory has changed.
void check(const Case &problem, uint64_t seed = 0);

/// Checks `count` cases that `generate` makes, each from a seed of its own.
void checkRandom(Target target, int count,
                 const std::function<Case(Dice &)> &generate);

} // namespace tensorc::test

#endif // TENSORC_TEST_ENDTOEND_HARNESS_H
