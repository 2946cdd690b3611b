//===- EpilogueTest.cpp - What follows a product on tensor cores ----------===//

#include "test/Unit/Expr/Harness.h"

using namespace tensorc;
using namespace tensorc::test;

namespace {
class Epilogue : public WithData {
protected:
  Expr small(DType dtype, const Shape &shape) {
    return tensor({dtype, shape},
                  random(dtype, shape, reference::Values::Small));
  }

  /// Expects one kernel of each schedule to give the host's results.
  void expectFused(const std::vector<expr::Output> &outputs) {
    options.compile = {Target::Cpu};
    std::vector<Numbers> expected = evaluateAll(outputs);
    for (const char *schedule : {"wgmma", "wgmma:7", "tma"}) {
      SCOPED_TRACE(schedule);
      options.compile = {GetParam(), "", schedule};
      Result<Plan> plan = expr::prepare(inputs, outputs, options.compile);
      ASSERT_THAT(plan.status(), succeeds());
      EXPECT_EQ(plan->kernels().size(), 1u);
      for (auto wanted = expected.begin();
           const Numbers &actual : evaluateAll(outputs))
        EXPECT_TRUE(agree(actual, *wanted++));
    }
  }
};
} // namespace

INSTANTIATE_TEST_SUITE_P(, Epilogue,
                         testing::Values(Target::Sim, Target::Cuda));

TEST_P(Epilogue, TakesVectorsAlongRowsAndColumns) {
  // Rows of 72 suit TMA's stores, and rows of 71 do not.
  for (int64_t n : {72, 71}) {
    forgetInputs();
    Expr a = small(DType::F16, {5, 27, 48}), b = small(DType::F16, {3, n, 48});
    Expr columns = small(DType::F16, {3, 1, n}),
         rows = small(DType::F16, {5, 1, 27, 1});
    expectFused(
        {expr::relu(expr::einsum("amk,bnk->abmn", {a, b}) + columns) - rows});
  }
}

TEST_P(Epilogue, TakesWholeMatricesAndGivesSeveral) {
  Expr a = small(DType::F16, {150, 48}), b = small(DType::F16, {48, 88});
  Expr sum = expr::einsum("mk,kn->mn", {a, b}) + small(DType::F32, {150, 88});
  expectFused({sum, sum > 0});
}

TEST_P(Epilogue, SplitTf32KeepsInfinitiesAndTheLargestNumbers) {
  constexpr int64_t kSide = 16;
  Numbers left(kSide * kSide, 0), right(kSide * kSide, 1 - 0x1p-15);
  left[0] = INFINITY;
  left[kSide] = 0x1.ffcp127;
  left[2 * kSide] = 1 + 0x1p-14;
  Expr product =
      expr::einsum("mk,kn->mn", {tensor({DType::F32, {kSide, kSide}}, left),
                                 tensor({DType::F32, {kSide, kSide}}, right)});
  options.compile.schedule = "mma";
  options.compile.precision = Precision::Tf32x3;
  Numbers result = evaluate(product);
  EXPECT_EQ(result[0], Number(INFINITY));
  EXPECT_TRUE(isClose(result[kSide].real(), 0x1.ffcp127, 1e-3));
  EXPECT_TRUE(
      isClose(result[2 * kSide].real(), (1 + 0x1p-14) * (1 - 0x1p-15), 2e-6));
}
