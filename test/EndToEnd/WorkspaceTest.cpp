//===- WorkspaceTest.cpp - The memory that fast products take -------------===//

#include "test/EndToEnd/Harness.h"

using namespace tensorc;
using namespace tensorc::test;

static double bytesOf(const TensorType &type) {
  double bytes = byteWidth(type.dtype);
  for (int64_t extent : type.shape)
    bytes *= extent;
  return bytes;
}

namespace {
struct Product {
  const char *expression;
  std::vector<TensorType> operands;
};

using Repacking = TargetTest;
} // namespace

/// Each takes a workspace if it may: for copies, partial sums or complex
/// blocks.
static std::vector<Product> hungryProducts() {
  return {
      {"mk,nk->mn", {{DType::BF16, {4097, 4099}}, {DType::BF16, {4093, 4099}}}},
      {"ikc,jkc->ijc",
       {{DType::F16, {384, 384, 128}}, {DType::F16, {384, 384, 128}}}},
      {"km,kn->mn", {{DType::F64, {262144, 200}}, {DType::F64, {262144, 300}}}},
      {"mk,kn->mn", {{DType::C64, {4096, 512}}, {DType::C64, {512, 512}}}}};
}

TEST(Workspace, StaysWithinThePaddedOperandsAndAnyLimit) {
  for (const auto &[expression, operands] : hungryProducts()) {
    SCOPED_TRACE(expression);
    EinsumOptions options = {.compile = {Target::Cuda, "sm_90a"}};
    Result<Plan> free = prepareEinsum(expression, operands, {}, options);
    ASSERT_OK(free.status());
    EXPECT_GT(free->workspaceBytes(), 0u);
    EXPECT_LE(free->workspaceBytes(),
              1.05 * (bytesOf(operands[0]) + bytesOf(operands[1]) +
                      bytesOf(free->outputs()[0])));

    for (size_t limit : {free->workspaceBytes() - 1, size_t(0)}) {
      options.compile.memoryLimit = limit;
      Result<Plan> limited = prepareEinsum(expression, operands, {}, options);
      ASSERT_OK(limited.status());
      EXPECT_LE(limited->workspaceBytes(), limit);
    }
  }
}

/// No factor nor the output can stay as it is, with or without an epilogue.
TEST_P(Repacking, MovesABatchModeOfUnitStride) {
  Case problem = {
      "ikc,jkc->ijc",
      {{{DType::F16, {130, 170, 35}}}, {{DType::F16, {150, 170, 35}}}},
      {{DType::F16, {130, 150, 35}}}};
  problem.options.compile.target = GetParam();
  problem.expectedSchedule = "transpose";
  check(problem);
  problem.options.accumulate = true;
  check(problem);
}

TC_INSTANTIATE_ON(Repacking, Target::Sim, Target::Cuda);
