//===- Harness.h - Comparing einsums with the reference ---------*- C++ -*-===//
//
// Random tests take two variables from the environment. TENSORC_TEST_SCALE
// multiplies the number of cases, and TENSORC_TEST_SEED, which every failure
// prints, runs that case alone; 100-199 runs those hundred.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_TEST_ENDTOEND_HARNESS_H
#define TENSORC_TEST_ENDTOEND_HARNESS_H

#include "tensorc/Einsum.h"
#include "tools/Reference/Array.h"
#include "tools/Reference/Random.h"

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

/// Seeded choices, the same with every standard library.
class Dice {
public:
  explicit Dice(uint64_t seed) : seed(reference::randomBits(seed, 0)) {}

  int64_t between(int64_t low, int64_t high) {
    return low + reference::randomBits(seed, rolls++) % (high - low + 1);
  }
  bool percent(int chance) { return between(1, 100) <= chance; }

  template <typename Range>
  auto pick(const Range &range) {
    return std::data(range)[between(0, std::size(range) - 1)];
  }
  template <typename T>
  T pick(std::initializer_list<T> list) {
    return pick<std::initializer_list<T>>(list);
  }

  template <typename Range>
  Range shuffled(Range range) {
    for (size_t i = 1; i < range.size(); ++i)
      std::swap(range[i], range[between(0, i)]);
    return range;
  }

private:
  uint64_t seed;
  uint64_t rolls = 0;
};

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
