//===- PointwiseTest.cpp - Pointwise ops and views, run -------------------===//

#include "test/Unit/Expr/Harness.h"

#include <sys/mman.h>

using namespace tensorc;
using namespace tensorc::expr;
using namespace tensorc::test;
using enum DType;

static Numbers iota(int count) {
  Numbers numbers;
  numbers.reserve(count);
  for (int i = 0; i < count; ++i)
    numbers.emplace_back(i);
  return numbers;
}

using Pointwise = WithData;
TC_INSTANTIATE_ON_EVERY_TARGET(Pointwise);

TEST_P(Pointwise, Broadcasts) {
  EXPECT_TRUE(agree(
      evaluate(tensor({F32, {2, 3}}, iota(6)) * tensor({I8, {2, 1}}, {2, 3})),
      {0, 2, 4, 9, 12, 15}));
  EXPECT_TRUE(agree(evaluate(tensor({C64, {2, 2}}, {1, 2, 3, 4}) +
                             tensor({C64, {2, 1}}, {10, 20})),
                    {11, 12, 23, 24}));
  EXPECT_TRUE(agree(evaluate(tensor({F32, {0, 2}}, {}) + 1), {}));
}

TEST_P(Pointwise, MaximumPropagatesNan) {
  EXPECT_TRUE(agree(evaluate(maximum(tensor({F32, {2}}, {kNan, 1}),
                                     tensor({F32, {2}}, {0, kNan}))),
                    {kNan, kNan}));
}

TEST_P(Pointwise, ScalarsKeepTheirPrecision) {
  Expr x = tensor({F64, {1}}, {3}), half = tensor({F16, {1}}, {0.1});
  Expr bytes = tensor({U8, {2}}, {1, 200});
  Expr tenth = scalar(F64, 0.1), big = scalar(F64, 1e5), n = scalar(I64, 300);
  std::vector<Numbers> results =
      evaluateAll({x * tenth, x * 0.1, x * (1 - tenth), half * big, half == 0.1,
                   half == tenth, bytes + n, bytes * 0.5, tenth + 1});
  const Numbers expected[] = {{3 * 0.1}, {3 * 0.1},  {3 * (1 - 0.1)},
                              {10000},   {1},        {1},
                              {45, 244}, {0.5, 100}, {1.1F}};
  for (size_t i = 0; i < std::size(expected); ++i)
    EXPECT_TRUE(agree(results[i], expected[i])) << i;
}

TEST_P(Pointwise, ComparesIntegersBeyondATypeExactly) {
  Expr x = tensor({I8, {3}}, {-128, 44, 127}),
       u = tensor({U64, {2}}, {0, UINT64_MAX * 1.0L});
  Expr n = scalar(I64, 300), fitting = scalar(I64, 44),
       low = tensor({I16, {}}, {-212});
  std::vector<Numbers> results =
      evaluateAll({x<300, x == n, n> x, x >= fitting, x <= -129, x > -128,
                   low != x, u > -1, u == -1, x < UINT64_MAX, u == UINT64_MAX});
  const Numbers expected[] = {{1, 1, 1}, {0, 0, 0}, {1, 1, 1}, {0, 1, 1},
                              {0, 0, 0}, {0, 1, 1}, {1, 1, 1}, {1, 1},
                              {0, 0},    {1, 1, 1}, {0, 1}};
  for (size_t i = 0; i < std::size(expected); ++i)
    EXPECT_TRUE(agree(results[i], expected[i])) << i;
}

TEST_P(Pointwise, ALiteralIsPartOfTheProgram) {
  Expr x = tensor({F32, {1}}, {1});
  EXPECT_TRUE(agree(evaluate(x / 0.0), {kInf}));
  EXPECT_TRUE(agree(evaluate(x / -0.0), {-kInf}));
}

TEST_P(Pointwise, RealsScaleBothPartsOfAComplexNumber) {
  Expr z = tensor({C64, {2}}, {{kInf, 1}, {2, -6}});
  Expr r = tensor({F32, {2}}, {2, 4});
  std::vector<Numbers> results = evaluateAll({z * r, 2 * z, z / r});
  EXPECT_TRUE(agree(results[0], {{kInf, 2}, {8, -24}}));
  EXPECT_TRUE(agree(results[1], {{kInf, 2}, {4, -12}}));
  EXPECT_TRUE(agree(results[2], {{kInf, 0.5}, {0.5, -1.5}}));
}

TEST_P(Pointwise, WorksInPlace) {
  TensorType type{C64, {2}, {-3}, 8};
  Expr z = tensor(type, {{1, 2}, {3, 4}});
  for (const Expr &value : {z * z, slice(z, 0, {}, {}, -1)}) {
    Result<Plan> plan = prepare({z}, {{value, type}}, options.compile);
    ASSERT_THAT(plan.status(), succeeds());
    EXPECT_THAT(plan->run(views, views), succeeds());
  }
  EXPECT_TRUE(agree(reference::loadAll(views[0]), {{-7, 24}, {-3, 4}}));
}

TEST_P(Pointwise, RoundsToItsResultBeforeItsOutput) {
  Expr x = tensor({I8, {2}}, {100, 1});
  std::vector<Numbers> results =
      evaluateAll({{x + x, {F64, {2}, {2}}}, x, x, cast(2.5, I32)});
  EXPECT_TRUE(agree(results[0], {-56, 2}));
  EXPECT_TRUE(agree(results[1], {100, 1}));
  EXPECT_TRUE(agree(results[2], {100, 1}));
  EXPECT_TRUE(agree(results[3], {2}));
}

TEST_P(Pointwise, AUsersFunctionRoundsOnce) {
  Expr x = tensor({F16, {2}}, {300, 2}), n = tensor({I32, {2, 1}}, {1, 5});
  std::vector<Expr> outputs =
      pointwise({x, n}, {{}, {Promotion::AlwaysBool, {0}}},
                [](const std::vector<Expr> &v) -> std::vector<Expr> {
                  return {v[0] * v[0] / v[0] + v[1], v[0] - 2};
                });
  EXPECT_EQ(outputs[0].dtype(), F16);
  std::vector<Numbers> results = evaluateAll({outputs[0], outputs[1]});
  EXPECT_TRUE(agree(results[0], {301, 3, 305, 7}));
  EXPECT_TRUE(agree(results[1], {1, 0, 1, 0}));
}

TEST_P(Pointwise, ViewsCompose) {
  Expr x = tensor({I32, {2, 3}}, iota(6));
  Expr flat = reshape(transpose(x + 10, {-1, 0}), {-1});
  std::vector<Numbers> results =
      evaluateAll({flat, slice(flat, 0, -2, {}, -2), slice(x, 1, 1, 99),
                   slice(x, 0, 2, 1), broadcast(slice(x, 1, -1, {}), {2, 2, 2}),
                   sum(broadcast(x, {4, 2, 3}))});
  const Numbers expected[] = {
      {10, 13, 11, 14, 12, 15}, {12, 11, 10}, {1, 2, 4, 5}, {},
      {2, 2, 5, 5, 2, 2, 5, 5}, {60}};
  for (size_t i = 0; i < std::size(expected); ++i)
    EXPECT_TRUE(agree(results[i], expected[i])) << i;
}

TEST_P(Pointwise, SurroundsAnEinsum) {
  Expr a = tensor({F32, {2, 2}}, {1, 2, 3, 4}), b = tensor({I8, {2}}, {0, -20});
  EXPECT_TRUE(agree(evaluate(relu(expr::einsum("ij,jk", {a + 1, a}) + b)),
                    {11, 0, 19, 8}));
}

TEST_P(Pointwise, AnEinsumRoundsOnlyToItsOutput) {
  Expr h = tensor({F16, {2}}, {300, 1}), b = tensor({I8, {2}}, {100, 1});
  Expr halves = expr::einsum("i,i", {h, h}),
       bytes = expr::einsum("i,i", {b, b});
  std::vector<Numbers> results =
      evaluateAll({{halves, {F32}}, {bytes, {I32}}, halves, cast(bytes, I32)});
  const Numbers expected[] = {{90001}, {10001}, {kInf}, {17}};
  for (size_t i = 0; i < std::size(expected); ++i)
    EXPECT_TRUE(agree(results[i], expected[i])) << i;
}

TEST_P(Pointwise, OffsetsMayExceed32Bits) {
  constexpr int64_t kStride = int64_t{1} << 30;
  void *memory = mmap(nullptr, 2 * kStride + 1, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  ASSERT_NE(memory, MAP_FAILED);
  views.push_back({memory, I8, {3}, {kStride}});
  reference::storeAll(views[0], Numbers{1, 2, 3});
  Expr x = inputs.emplace_back(Expr::input(views[0].type()));
  std::vector<Numbers> results =
      evaluateAll({sum(x), x + 1, slice(x, 0, 2, 3)});
  EXPECT_TRUE(agree(results[0], {6}));
  EXPECT_TRUE(agree(results[1], {2, 3, 4}));
  EXPECT_TRUE(agree(results[2], {3}));
  munmap(memory, 2 * kStride + 1);
}

TEST_P(Pointwise, IndicesMayExceed32Bits) {
  if (GetParam() != Target::Cuda)
    GTEST_SKIP() << "too large without a GPU";
  std::vector<int8_t> bytes((size_t{1} << 31) + 8);
  bytes.back() = 5;
  views.push_back({bytes.data(), I8, {std::ssize(bytes)}});
  Expr x = inputs.emplace_back(Expr::input(views[0].type()));
  EXPECT_TRUE(agree(evaluate(argmax(x)), {bytes.size() - 1.0L}));
  Result<Plan> plan = prepare({x}, {x + 1}, options.compile);
  ASSERT_THAT(plan.status(), succeeds());
  EXPECT_THAT(plan->run(views, views), succeeds());
  EXPECT_EQ(bytes.front(), 1);
  EXPECT_EQ(bytes.back(), 6);
}

/// Fusion's lists of so many loops and axes no longer fit on the stack.
TEST_P(Pointwise, TakesDozensOfAxes) {
  Expr x = tensor({I32, {1 << 14}}, Numbers(1 << 14, 1));
  EXPECT_TRUE(agree(evaluate(sum(reshape(x, Shape(14, 2)))), {1 << 14}));
}
