//===- RandomProgramsTest.cpp - Fused programs against their steps --------===//

#include "test/Unit/Expr/Harness.h"

#include <random>

using namespace tensorc;
using namespace tensorc::expr;
using namespace tensorc::test;
using enum DType;

using Step = Expr (*)(const Expr &, const Expr &);

/// On whole numbers these are exact, so fusing them must change no bit.
static const Step kSteps[] = {
    [](auto &x, auto &y) { return x + y; },
    [](auto &x, auto &y) { return x * y % 7; },
    [](auto &x, auto &y) { return where(x > y, x, -y); },
    [](auto &x, auto &y) { return maximum(x, transpose(y, {1, 0})); },
    [](auto &x, auto &y) { return x - max(y, 1, true); },
    [](auto &x, auto &y) { return x + sum(y, 0) % 5; },
    [](auto &x, auto &y) { return sum(x, 1, true) % 5 - min(y, 1, true); },
    [](auto &x, auto &y) { return x + argmax(y, 1, true); },
    [](auto &x, auto &) { return cumsum(x, 1) % 9; },
    [](auto &x, auto &) { return cumsum(x, 0) % 9; },
    [](auto &x, auto &y) { return slice(x, 1, {}, {}, -1) - y; },
    [](auto &x, auto &y) { return x + slice(y, 0, -1, {}); },
    [](auto &x, auto &) { return reshape(transpose(x, {1, 0}), x.shape()); },
    [](auto &x, auto &y) { return slice(x - y, 1, {}, {}, -1) + x; },
    [](auto &x, auto &y) {
      return reshape(reshape(x + y, {-1}) % 7, x.shape());
    },
    [](auto &x, auto &y) {
      Expr z = x + slice(y, 0, 1, 2);
      return reshape(reshape(z, {3, 4, 2, 6}) % 5, x.shape());
    },
    [](auto &x, auto &y) {
      Expr z = x - transpose(y, {1, 0});
      return x + sum(slice(z, 0, 0, {}, 2) - slice(z, 0, 1, {}, 2), 0) % 5;
    },
    [](auto &x, auto &) { return cast(x, I16); },
    [](auto &x, auto &y) {
      return expr::einsum("ik,jk", {x, y}, {.dtype = F32}) % 11;
    }};

using RandomPrograms = WithData;
TC_INSTANTIATE_ON_EVERY_TARGET(RandomPrograms);

TEST_P(RandomPrograms, AgreeWithTheirStepsOneByOne) {
  const Shape shape = {12, 12};
  for (unsigned seed = 0; seed < 10; ++seed) {
    std::mt19937 generator(seed);
    std::vector<Expr> leaves, fused;
    std::vector<Numbers> stored;
    for (DType dtype : {F32, I32}) {
      stored.push_back(random(dtype, shape, reference::Values::Small));
      leaves.push_back(Expr::input({dtype, shape}));
    }
    fused = leaves;
    for (int count = 0; count < 6; ++count) {
      Step step = kSteps[generator() % std::size(kSteps)];
      size_t first = fused.size() - 1, second = generator() % fused.size();
      if (generator() % 2)
        std::swap(first, second);
      forgetInputs();
      Expr x = tensor({fused[first].dtype(), shape}, stored[first]);
      Expr y = tensor({fused[second].dtype(), shape}, stored[second]);
      stored.push_back(evaluate(broadcast(step(x, y), shape)));
      ASSERT_FALSE(HasFailure()) << "seed " << seed;
      fused.push_back(broadcast(step(fused[first], fused[second]), shape));
    }
    forgetInputs();
    for (size_t i = 0; i < leaves.size(); ++i)
      tensor({leaves[i].dtype(), shape}, stored[i]);
    inputs = leaves;
    size_t other = generator() % fused.size();
    std::vector<Numbers> results = evaluateAll({fused.back(), fused[other]});
    EXPECT_TRUE(agree(results[0], stored.back())) << "seed " << seed;
    EXPECT_TRUE(agree(results[1], stored[other])) << "seed " << seed;
  }
}
