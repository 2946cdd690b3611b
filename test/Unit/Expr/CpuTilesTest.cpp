//===- CpuTilesTest.cpp - Rows and several sums in host tiles -------------===//

#include "test/Unit/Expr/Harness.h"

using namespace tensorc;
using namespace tensorc::test;

namespace {
using CpuTiles = WithData;
} // namespace

INSTANTIATE_TEST_SUITE_P(, CpuTiles, testing::Values(Target::Cpu));

TEST_P(CpuTiles, AgreeWithPlainLoops) {
  // Small enough for plain loops, unless a schedule is forced.
  Shape shape = {21, 44};
  Expr x = tensor({DType::F32, shape}, random(DType::F32, shape));
  for (int64_t axis : {0, 1}) {
    std::vector<expr::Output> outputs = {
        expr::softmax(x, axis), expr::cumsum(x, axis), expr::argmax(x, axis),
        expr::var(x, axis)};
    options.compile.schedule = "";
    std::vector<Numbers> expected = evaluateAll(outputs);
    for (const char *schedule : {"tile:5", "tile:999"}) {
      options.compile.schedule = schedule;
      std::vector<Numbers> actual = evaluateAll(outputs);
      for (size_t i = 0; i < outputs.size(); ++i)
        EXPECT_TRUE(agree(actual[i], expected[i], 1e-5))
            << schedule << ", axis " << axis << ", output " << i;
    }
  }
}
