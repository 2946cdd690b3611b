//===- SharingTest.cpp - One version for many sizes -----------------------===//

#include "test/Unit/Cache/ScratchFolder.h"
#include "test/Unit/Expr/Harness.h"

#include <numeric>

using namespace tensorc;
using namespace tensorc::expr;
using namespace tensorc::test;
using enum DType;

namespace {

class Sharing : public WithData {
protected:
  Sharing() { options.compile.shareAcrossSizes = true; }

  uint64_t compiles() const { return compileCount() - before; }

  /// The numbers from 0 on, as the only input so far.
  Expr count(const Shape &shape, const Shape &strides = {}) {
    forgetInputs();
    return tensor({I32, shape, strides},
                  numbers(std::reduce(shape.begin(), shape.end(), int64_t(1),
                                      std::multiplies()),
                          [](int i) { return i; }));
  }

  static Numbers numbers(int64_t length, const std::function<double(int)> &at) {
    Numbers all(length);
    for (int i = 0; i < length; ++i)
      all[i] = at(i);
    return all;
  }

private:
  ScratchCache cache;
  uint64_t before = compileCount();
};

} // namespace

TC_INSTANTIATE_ON_EVERY_TARGET(Sharing);

TEST_P(Sharing, AThousandSizesCompileAtMostFourTimes) {
  for (int n = 0; n < 1000; ++n)
    ASSERT_TRUE(agree(evaluate(count({n}) * 3),
                      numbers(n, [](int i) { return 3 * i; })))
        << n;
  EXPECT_LE(compiles(), 4);
}

TEST_P(Sharing, OnlyWhatChangesIsDynamic) {
  for (int n : {2, 3, 5})
    evaluate(sum(count({n, 48}), 1));
  Result<Plan> plan = prepare(inputs, {sum(inputs[0], 1)}, options.compile);
  EXPECT_TRUE(plan->isDynamic());
  EXPECT_EQ(plan->outputs()[0].shape, Shape{5});
  EXPECT_EQ(plan->kernels()[0].problem, "? sum 48");
}

TEST_P(Sharing, ASizeThatRecursGetsStaticCode) {
  for (int n : {2, 3, 4})
    evaluate(count({n}) * 5);
  auto isDynamic = [&] {
    return prepare(inputs, {inputs[0] * 5}, options.compile)->isDynamic();
  };
  for (int request = 2; request < 16; ++request)
    EXPECT_TRUE(isDynamic());
  EXPECT_EQ(compiles(), 3);
  EXPECT_FALSE(isDynamic());
  EXPECT_FALSE(isDynamic());
  EXPECT_EQ(compiles(), 4);
}

TEST_P(Sharing, CoversLayoutsViewsAndMeans) {
  for (int n = 2; n < 9; ++n) {
    EXPECT_TRUE(agree(evaluate(count({n, 2}, {1, n}) + 1),
                      numbers(2L * n, [](int i) { return i + 1; })));
    EXPECT_TRUE(agree(evaluate(count({n, 2}, {n + 3, 1}) + 1),
                      numbers(2L * n, [](int i) { return i + 1; })));
    EXPECT_TRUE(agree(evaluate(slice(reshape(count({n, 2}), {2L * n}), 0,
                                     std::nullopt, std::nullopt, -1)),
                      numbers(2L * n, [&](int i) { return 2 * n - 1 - i; })));
    EXPECT_TRUE(
        agree(evaluate(mean(expr::cast(count({n}), F64))), {(n - 1) / 2.0}));
  }
  EXPECT_EQ(compiles(), 4 * 3);
}

/// Each of these looks like the others with its sizes taken out.
TEST_P(Sharing, NeverChangesAResult) {
  for (int n = 3; n < 9; ++n) {
    Expr x = count({n});
    EXPECT_TRUE(agree(evaluate(slice(x, 0, 0, n - 1)),
                      numbers(n - 1, [](int i) { return i; })));
    EXPECT_TRUE(agree(evaluate(slice(x, 0, 0, n)),
                      numbers(n, [](int i) { return i; })));
    int other = n % 2 ? 1 : n;
    EXPECT_TRUE(agree(evaluate(x - tensor({I32, {other}}, Numbers(other, 2))),
                      numbers(n, [](int i) { return i - 2; })));
  }
}

TEST_P(Sharing, IsOnForOneCallEinsums) {
  options.compile.shareAcrossSizes = false;
  std::vector<float> ones(400, 1), sums(100);
  for (int n = 2; n <= 100; ++n) {
    ASSERT_THAT(
        einsum("ij,j->i",
               {{floats(ones.data(), {n, 4}), floats(ones.data(), {4})}},
               floats(sums.data(), {n}), options),
        succeeds());
    ASSERT_EQ(std::ranges::count(sums, 4), n);
  }
  EXPECT_EQ(compiles(), 3);
}
