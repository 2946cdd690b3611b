//===- RandomTest.cpp - Random kernels on a GPU and on the CPU ------------===//

#include "test/Unit/Tile/RandomKernel.h"

using namespace tensorc;
using namespace tensorc::test;

static void compareWithCpu(RandomKernel kernel, const CompileOptions &options) {
  SCOPED_TRACE(kernel.text);
  std::vector<Argument> expected = kernel.arguments;
  ASSERT_THAT(launch(kernel.text, {Target::Cpu}, kernel.grid, expected),
              succeeds());
  Status status = launch(kernel.text, options, kernel.grid, kernel.arguments);
  // A few kernels in a thousand are rightly refused.
  if (testing::Value(status, isRefused("bytes of shared memory")))
    return;
  ASSERT_THAT(status, succeeds());
  for (size_t index = 0; index < expected.size(); ++index)
    if (const auto *array = std::get_if<Data>(&kernel.arguments[index]))
      ASSERT_TRUE(matches(*array, std::get<Data>(expected[index])))
          << "in argument " << index;
}

namespace {
class RandomTiles : public EveryTarget {
protected:
  void check(int count, bool multiplies) {
    auto [begin, end] = chooseSeeds(count);
    for (uint64_t seed = begin; seed < end; ++seed) {
      SCOPED_TRACE("TENSORC_TEST_SEED=" + std::to_string(seed));
      // PTX for sm_80 runs on every later GPU; that for sm_90a does not.
      compareWithCpu(Generator(seed).generate(multiplies),
                     {GetParam(), seed % 2 == 1 ? "sm_80" : ""});
    }
  }
};
} // namespace

TEST_P(RandomTiles, OfEveryOp) { check(100, /*multiplies=*/false); }

TEST_P(RandomTiles, ThatMultiply) { check(60, /*multiplies=*/true); }

INSTANTIATE_TEST_SUITE_P(, RandomTiles,
                         testing::Values(Target::Sim, Target::Cuda),
                         [](const auto &info) {
                           return std::string(toString(info.param));
                         });
