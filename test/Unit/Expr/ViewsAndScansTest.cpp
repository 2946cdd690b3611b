//===- ViewsAndScansTest.cpp - Moved views and split scans ----------------===//

#include "test/Unit/Expr/Harness.h"

#include <numeric>

using namespace tensorc;
using namespace tensorc::expr;
using namespace tensorc::test;
using enum DType;

namespace {
class Planned : public WithData {
protected:
  Expr small(const TensorType &type) {
    return tensor(type,
                  random(type.dtype, type.shape, reference::Values::Small));
  }

  Plan plan(const Expr &value) {
    return *prepare(inputs, {value}, options.compile);
  }

  using Function = std::function<Expr(const Expr &)>;

  /// `consume(computed)` must take so many kernels, and give what it does once
  /// `computed` is an input.
  void expectKernels(size_t count, const Expr &computed,
                     const Function &consume) {
    Plan fused = plan(consume(computed));
    SCOPED_TRACE(fused.explain());
    EXPECT_EQ(fused.kernels().size(), count);
    EXPECT_EQ(fused.workspaceBytes() == 0, count == 1);
    Numbers actual = evaluate(consume(computed));
    Expr stored =
        tensor({computed.dtype(), computed.shape()}, evaluate(computed));
    EXPECT_TRUE(agree(actual, evaluate(consume(stored)), 1e-5));
  }
};
} // namespace

using MovedViews = Planned;
TC_INSTANTIATE_ON_EVERY_TARGET(MovedViews);

TEST_P(MovedViews, Slices) {
  Expr x = small({F32, {4, 6}}), y = small({F32, {6, 4}}),
       b = small({F32, {4, 1}});
  expectKernels(1, x + 1, [](auto &v) { return slice(v, 0, {}, {}, 2) * 2; });
  expectKernels(1, x * 2, [](auto &v) { return glu(v, 1); });
  expectKernels(1, transpose(exp(y), {1, 0}) * b - x, [](auto &v) {
    return slice(slice(v, 1, 4, 0, -3), 0, 1, 3) + 1;
  });
}

TEST_P(MovedViews, Reshapes) {
  Expr x = small({F32, {4, 6}}), y = small({F32, {4, 6}}),
       z = small({F32, {8, 3}});
  Expr b = small({F32, {6}}), t = small({F32, {6, 4}});
  expectKernels(1, x * y, [&](auto &v) { return reshape(v, {8, 3}) + z; });
  expectKernels(1, exp(x), [](auto &v) { return sum(reshape(v, {8, 3}), 1); });
  expectKernels(1, transpose(exp(t), {1, 0}) * b + x,
                [](auto &v) { return max(reshape(v, {2, 2, 1, 3, 2}), 3); });
}

TEST_P(MovedViews, StayWhereStridesCannotFollow) {
  Expr x = small({F32, {4, 6}}), b = small({F32, {6}});
  Expr columns = small({F32, {4, 6}, {1, 4}});
  auto flatten = [](auto &v) { return reshape(v, {-1}) + 1; };
  expectKernels(2, (x + b) * (x - b), flatten);
  expectKernels(2, x * columns, flatten);
  expectKernels(2, softmax(x, 1), flatten);
}

TEST_P(MovedViews, RepeatOnlyCheapWorkManyTimes) {
  Expr x = small({F32, {40}});
  auto window = [](auto &v) {
    return slice(v, 0, 0, -2) + slice(v, 0, 1, -1) + slice(v, 0, 2, {});
  };
  expectKernels(1, x * 3, window);
  expectKernels(2, exp(x), window);
}

using LongScans = Planned;
TC_INSTANTIATE_ON_EVERY_TARGET(LongScans);

constexpr int64_t kLength = 70001;

TEST_P(LongScans, KeepTheirProducersAndConsumers) {
  Numbers values = random(I32, {kLength, 2}, reference::Values::Small);
  Expr x = tensor({I32, {kLength, 2}}, values);
  Expr y = cumsum(x * 3, 0) - cumsum(slice(x, 0, {}, {}, -1), 0) + x;
  Numbers expected(values.size()), totals(2);
  for (size_t i = 0; i < values.size(); ++i) {
    totals[i % 2] += 3.0L * values[i] - values[(values.size() - 1 - i) ^ 1];
    expected[i] = totals[i % 2] + values[i];
  }
  EXPECT_TRUE(agree(evaluate(y), expected));
  EXPECT_GT(plan(y).kernels().size(), 1);
  EXPECT_LT(plan(y).workspaceBytes(), 4096);

  options.compile.memoryLimit = 0;
  EXPECT_EQ(plan(y).kernels().size(), 1);
}

TEST_P(LongScans, MayBeDynamic) {
  Expr x = Expr::input({I32, {kDynamic}});
  Result<Plan> dynamic =
      prepare({x}, {cumsum(slice(x + 1, 0, 1, {}), 0)}, options.compile);
  ASSERT_THAT(dynamic.status(), succeeds());
  EXPECT_GT(dynamic->kernels().size(), 2);
  for (int64_t length : {0, 5, 4096, 9001}) {
    std::vector<int32_t> zeros(length + 1);
    std::vector<int64_t> actual(length), expected(length);
    std::iota(expected.begin(), expected.end(), 1);
    std::vector<TensorView> read = {{zeros.data(), I32, {length + 1}}},
                            written = {{actual.data(), I64, {length}}};
    EXPECT_THAT(dynamic->run(read, written), succeeds());
    EXPECT_EQ(actual, expected);
  }
}

TEST_P(LongScans, CountPastTheDigitsOfTheirType) {
  if (GetParam() == Target::Sim)
    GTEST_SKIP() << "too large for the simulator";
  constexpr int64_t kCount = (1 << 24) + (1 << 20);
  Expr ones = broadcast(tensor({F32, {1}}, {1}), {kCount});
  EXPECT_TRUE(agree(evaluate(slice(cumsum(ones, 0), 0, -1, {})), {kCount}));
}

/// Composes the maps h -> a * h + b, which do not commute.
constexpr std::string_view kRecurrence = R"mlir(
!row = tensor<70001xi32>
func.func @recurrence(%a: !row, %b: !row) -> !row {
  %0:2 = tc.scan (%a, %b) axis 0 identities [1 : i32, 0 : i32]
      : (!row, !row) -> (!row, !row)
    combine (%a0: i32, %b0: i32, %a1: i32, %b1: i32) {
      %scale = arith.muli %a0, %a1 : i32
      %scaled = arith.muli %b0, %a1 : i32
      %shift = arith.addi %scaled, %b1 : i32
      tc.yield %scale, %shift : i32, i32
    }
  return %0#1 : !row
})mlir";

TEST_P(LongScans, NeedNotCommute) {
  Result<Plan> compiled = compile(kRecurrence, {}, options.compile);
  ASSERT_THAT(compiled.status(), succeeds());
  EXPECT_GT(compiled->kernels().size(), 1);
  std::vector<uint32_t> a(kLength), b(kLength), actual(kLength),
      expected(kLength);
  uint32_t state = 0;
  for (uint32_t i = 0; i < kLength; ++i) {
    // Odd factors never forget a term.
    a[i] = 2 * (i % 37) + 1;
    b[i] = i % 101;
    expected[i] = state = a[i] * state + b[i];
  }
  std::vector<TensorView> read = {{a.data(), I32, {kLength}},
                                  {b.data(), I32, {kLength}}},
                          written = {{actual.data(), I32, {kLength}}};
  EXPECT_THAT(compiled->run(read, written), succeeds());
  EXPECT_EQ(actual, expected);
}
