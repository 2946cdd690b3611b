//===- LimitsTest.cpp - The limits that only a program can reach ----------===//

#include "runtime/InputLimits.h"
#include "tensorc/Einsum.h"
#include "tensorc/Expr.h"
#include "test/Unit/Runtime/Support.h"

#include <ctime>
#include <fstream>
#include <sys/resource.h>
#include <unistd.h>

using namespace tensorc;
using namespace tensorc::runtime;
using namespace tensorc::test;
using expr::Expr;

namespace {
/// A test has 1 GiB more of addresses than the process had, and a minute more
/// of CPU time.
class Limits : public testing::Test {
  void SetUp() override {
    rlim_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    cap(RLIMIT_AS, pages * getpagesize() + (1 << 30), addresses);
    cap(RLIMIT_CPU, std::clock() / CLOCKS_PER_SEC + 60, seconds);
  }

  void TearDown() override {
    setrlimit(RLIMIT_AS, &addresses);
    setrlimit(RLIMIT_CPU, &seconds);
  }

  static void cap(int resource, rlim_t most, rlimit &before) {
    getrlimit(resource, &before);
    rlimit lower = {std::min(most, before.rlim_cur), before.rlim_max};
    ASSERT_EQ(setrlimit(resource, &lower), 0);
  }

  rlimit addresses = {}, seconds = {};
};
} // namespace

static TensorType ofRank(size_t rank) {
  return {DType::F32, std::vector<int64_t>(rank, 1)};
}

static Status summarize(const Expression &expression,
                        const std::vector<TensorType> &operands) {
  return summarizeEinsum(expression, operands,
                         {.optimize = Optimize::LeftToRight})
      .status();
}

TEST_F(Limits, Rank) {
  auto tooMany = [](const std::string &owner) {
    return isRefused(owner + " has 1025 axes, but the limit is 1024");
  };
  EXPECT_THAT(summarize("...", {ofRank(kMaxRank)}), succeeds());
  EXPECT_THAT(summarize("...", {ofRank(kMaxRank + 1)}), tooMany("operand 0"));
  EXPECT_THAT(summarize("...,i", {ofRank(kMaxRank), ofRank(1)}),
              tooMany("the result"));
  EXPECT_THAT(summarize(std::string(kMaxRank + 1, 'i'), {ofRank(1)}),
              tooMany("operand 0"));
  EXPECT_THAT(Expr::input(ofRank(kMaxRank + 1)).status(),
              tooMany("the tensor"));
  EXPECT_THAT(
      expr::reshape(Expr::input({}), ofRank(kMaxRank + 1).shape).status(),
      tooMany("reshape: the result"));
}

TEST_F(Limits, Operands) {
  std::vector<TensorType> operands(kMaxOperands + 1);
  auto tooMany = isRefused("has 100001 operands, but the limit is 100000");
  EXPECT_THAT(summarize(std::string(kMaxOperands, ','), operands), tooMany);
  EXPECT_THAT(summarize(LabelLists{{operands.size(), std::vector<int64_t>()}},
                        operands),
              tooMany);
}

TEST_F(Limits, ParenthesesMayFixTheWholeOrder) {
  std::string text(kMaxOperands, '(');
  for (size_t operand = 0; operand < kMaxOperands; ++operand)
    text += operand == 0 ? ")" : ",)";
  std::vector<TensorType> operands(kMaxOperands);
  EXPECT_THAT(summarize(text, operands), succeeds());
  EXPECT_THAT(summarize("(" + text + ")", operands),
              isRefused("parentheses may nest at most 100000 deep"));
}

TEST_F(Limits, LengthOfText) {
  EXPECT_THAT(summarize(std::string(kMaxSubscriptBytes + 1, ' '), {{}}),
              isRefused("has 16777217 bytes, but the limit is 16777216"));
  EXPECT_THAT(
      compile(std::string(kMaxTextBytes + 1, ' '), "", {Target::Cpu}).status(),
      isRefused("has 268435457 bytes, but the limit is 268435456"));
}

TEST_F(Limits, DepthOfAnExpression) {
  Expr x = Expr::input({DType::F32, {2}}), y = x;
  for (size_t depth = 0; depth < kMaxOperations; ++depth)
    y = -y;
  EXPECT_THAT(expr::prepare({x}, {y}, {Target::Cpu}).status(),
              isRefused("has 1000001 operations, but the limit is 1000000"));
}
