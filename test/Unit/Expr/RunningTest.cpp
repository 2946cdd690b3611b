//===- RunningTest.cpp - Expressions against plain loops ------------------===//

#include "test/Unit/Expr/Harness.h"

#include <numeric>
#include <random>

#include <sys/mman.h>

using namespace tensorc;
using namespace tensorc::expr;
using namespace tensorc::test;
using enum DType;

constexpr long double kNan = NAN, kInf = INFINITY;

static Numbers iota(int count) {
  Numbers numbers;
  numbers.reserve(count);
  for (int i = 0; i < count; ++i)
    numbers.emplace_back(i);
  return numbers;
}

//===----------------------------------------------------------------------===//
// Pointwise ops and views
//===----------------------------------------------------------------------===//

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

//===----------------------------------------------------------------------===//
// Reductions
//===----------------------------------------------------------------------===//

static Number sumOf(const Numbers &row) {
  return std::accumulate(row.begin(), row.end(), Number());
}
static Number meanOf(const Numbers &row) {
  return sumOf(row) / static_cast<long double>(row.size());
}
/// The sum of the squared distances from `origin`.
static long double spreadOf(const Numbers &row, Number origin) {
  long double total = 0;
  for (Number x : row)
    total += std::norm(x - origin);
  return total;
}
static Number logSumExpOf(const Numbers &row) {
  long double total = 0;
  for (Number x : row)
    total += std::exp(x.real());
  return std::log(total);
}
static Numbers mapped(Numbers row, const std::function<Number(Number)> &map) {
  std::ranges::transform(row, row.begin(), map);
  return row;
}
static Numbers normalized(const Numbers &row, Number origin) {
  long double scale = std::sqrt(spreadOf(row, origin) / row.size() + 1e-5);
  return mapped(row, [&](Number x) { return (x - origin) / scale; });
}
static long double realOf(Number x) { return x.real(); }

namespace {
struct RowOp {
  std::string_view name;
  Expr (*build)(const Expr &, const Axes &);
  /// One number for the row, or one for each of its elements.
  Numbers (*loop)(const Numbers &);
};

class Reductions : public WithData {
protected:
  /// Checks each op that is defined for `type`, all in one program or in turn.
  void check(const TensorType &type, const Shape &axes, bool together);
};
} // namespace

static const RowOp kRowOps[] = {
    {"sum", [](auto &x, auto &axes) { return sum(x, axes, true); },
     [](auto &row) { return Numbers{sumOf(row)}; }},
    {"min", [](auto &x, auto &axes) { return min(x, axes); },
     [](auto &row) { return Numbers{std::ranges::min(row, {}, realOf)}; }},
    {"argmax", [](auto &x, auto &axes) { return argmax(x, axes); },
     [](auto &row) {
       return Numbers(1,
                      std::ranges::max_element(row, {}, realOf) - row.begin());
     }},
    {"var", [](auto &x, auto &axes) { return var(x, axes); },
     [](auto &row) {
       return Numbers{spreadOf(row, meanOf(row)) / (row.size() - 1)};
     }},
    {"logsumexp", [](auto &x, auto &axes) { return logsumexp(x, axes); },
     [](auto &row) { return Numbers{logSumExpOf(row)}; }},
    // Scaled to a mean of 1, so that the tolerance still means something.
    {"softmax",
     [](auto &x, auto &axes) {
       int64_t length = 1;
       for (int64_t axis : *axes.list())
         length *= x.shape()[axis];
       return softmax(x, axes) * length;
     },
     [](auto &row) {
       Number shift = logSumExpOf(row) - std::log(1.0L * row.size());
       return mapped(row, [&](Number x) { return std::exp(x - shift); });
     }},
    {"layer_norm", [](auto &x, auto &axes) { return layer_norm(x, axes); },
     [](auto &row) { return normalized(row, meanOf(row)); }},
    {"rms_norm",
     [](auto &x, auto &axes) { return rms_norm(x, axes, std::nullopt, 1e-5); },
     [](auto &row) { return normalized(row, 0); }},
    {"cumsum",
     [](auto &x, auto &axes) { return cumsum(x, axes.list()->front()); },
     [](auto &row) {
       Numbers sums(row.size());
       std::partial_sum(row.begin(), row.end(), sums.begin());
       return sums;
     }}};

/// For each element in row-major order, the number of its row.
static std::vector<size_t> rowNumbers(const Shape &shape, const Shape &axes) {
  std::vector<size_t> numbers = {0};
  for (int64_t axis = 0; axis < std::ssize(shape); ++axis) {
    bool isReduced = std::ranges::count(axes, axis) > 0;
    std::vector<size_t> longer;
    for (size_t number : numbers)
      for (int64_t i = 0; i < shape[axis]; ++i)
        longer.push_back(isReduced ? number : number * shape[axis] + i);
    numbers = std::move(longer);
  }
  return numbers;
}

static Numbers loopOverRows(const RowOp &op, const Numbers &values,
                            const std::vector<size_t> &numbers) {
  std::vector<Numbers> rows(numbers.back() + 1);
  for (size_t i = 0; i < values.size(); ++i)
    rows[numbers[i]].push_back(values[i]);
  Numbers result;
  for (Numbers &row : rows) {
    row = op.loop(row);
    result.push_back(row[0]);
  }
  if (rows[0].size() == 1)
    return result;
  result.clear();
  std::vector<size_t> taken(rows.size());
  for (size_t number : numbers)
    result.push_back(rows[number][taken[number]++]);
  return result;
}

void Reductions::check(const TensorType &type, const Shape &axes,
                       bool together) {
  SCOPED_TRACE(toString(type));
  forgetInputs();
  // Sums of small whole numbers are exact in any order, and ties are common.
  Numbers values = random(type.dtype, type.shape, reference::Values::Small);
  Expr x = tensor(type, values);
  std::vector<const RowOp *> ops;
  std::vector<Output> outputs;
  for (const RowOp &op : kRowOps) {
    Expr y = op.build(x, axes);
    if (y.status().code() == ErrorCode::InvalidType ||
        (op.name == "cumsum" && axes.size() > 1))
      continue;
    ops.push_back(&op);
    outputs.emplace_back(y);
  }
  ASSERT_FALSE(ops.empty());
  std::vector<Numbers> results;
  if (together)
    results = evaluateAll(outputs);
  for (size_t i = 0; i < ops.size(); ++i) {
    int digits = reference::digitsOf(outputs[i].value.dtype());
    double tolerance = digits < 24 ? std::ldexp(2, -digits) : 3e-4;
    EXPECT_TRUE(
        agree(together ? results[i] : evaluate(outputs[i]),
              loopOverRows(*ops[i], values, rowNumbers(type.shape, axes)),
              reference::isFloating(outputs[i].value.dtype()) ? tolerance : 0))
        << ops[i]->name;
  }
}

TC_INSTANTIATE_ON_EVERY_TARGET(Reductions);

TEST_P(Reductions, ShortRows) {
  check({F32, {37, 5}}, {1}, /*together=*/false);
  check({BF16, {9, 1000}}, {1}, /*together=*/true);
}

TEST_P(Reductions, FewLongRows) {
  check({F32, {2, 70000}}, {1}, /*together=*/false);
}

TEST_P(Reductions, Columns) { check({F64, {131, 7}}, {0}, /*together=*/false); }

TEST_P(Reductions, SeveralAxesOfViews) {
  check({F16, {5, 3, 7}, {1, -40, 5}, 2}, {0, 2}, /*together=*/true);
  check({F32, {11, 13}, {1, 12}}, {0, 1}, /*together=*/true);
}

TEST_P(Reductions, OtherTypes) {
  for (DType dtype : {Bool, I8, U32, C64})
    check({dtype, {3, 67}}, {1}, /*together=*/true);
}

TEST_P(Reductions, ProductsAndTruth) {
  Expr x = tensor({I8, {2, 3}}, {100, -100, 3, 0, 2, 0});
  Expr z = tensor({C64, {2}}, {{0, 1}, {1, 2}});
  Expr u = tensor({U8, {3}}, {1, 255, 0});
  std::vector<Numbers> results =
      evaluateAll({prod(x, 1), all(x, 1), any(x > 2, 0), prod(z), mean(z),
                   max(u), argmin(x), argmax(x, Shape()), sum(max(u), 0)});
  const Numbers expected[] = {{-30000, 0}, {1, 0},        {1, 0, 1},
                              {{-2, 1}},   {{0.5, 1.5}},  {255},
                              {1},         Numbers(6, 0), {255}};
  for (size_t i = 0; i < std::size(expected); ++i)
    EXPECT_TRUE(agree(results[i], expected[i])) << i;
}

TEST_P(Reductions, OfNothing) {
  Expr x = tensor({F32, {2, 0}}, {});
  std::vector<Numbers> results =
      evaluateAll({sum(x, 1), prod(x, 1), all(x), mean(x), logsumexp(x),
                   softmax(x, 1), cumsum(x, 1), max(x, 0)});
  const Numbers expected[] = {{0, 0}, {1, 1}, {1}, {kNan}, {-kInf}, {}, {}, {}};
  for (size_t i = 0; i < std::size(expected); ++i)
    EXPECT_TRUE(agree(results[i], expected[i])) << i;
}

TEST_P(Reductions, TheFirstNanWins) {
  Expr x =
      tensor({F32, {3, 3}}, {2, kNan, 9, kNan, 1, kNan, -kInf, -kInf, -kInf});
  std::vector<Numbers> results =
      evaluateAll({argmax(x, 1), argmin(x, 1), max(x, 1), min(x, 1)});
  EXPECT_TRUE(agree(results[0], {1, 0, 0}));
  EXPECT_TRUE(agree(results[1], {1, 0, 0}));
  EXPECT_TRUE(agree(results[2], {kNan, kNan, -kInf}));
  EXPECT_TRUE(agree(results[3], {kNan, kNan, -kInf}));
}

TEST_P(Reductions, SoftmaxOfInfinitiesAndNan) {
  for (int64_t length : {3, 16385}) {
    forgetInputs();
    // Each row is -infinity but for its last element.
    Numbers last = {1000, -kInf, kInf, kNan};
    Numbers values(4 * length, -kInf), expected(4 * length, kNan);
    for (int row = 0; row < 4; ++row)
      values[(row + 1) * length - 1] = last[row];
    std::fill_n(expected.begin(), length, 0);
    expected[length - 1] = 1;
    Expr x = tensor({F32, {4, length}}, values);
    EXPECT_TRUE(agree(evaluate(softmax(x, 1)), expected, 1e-6)) << length;
    EXPECT_TRUE(agree(evaluate(logsumexp(x, 1)), last)) << length;
  }
}

TEST_P(Reductions, NormsSurviveALargeMean) {
  Expr x = tensor({F32, {1, 2}}, {1e6 - 1, 1e6 + 1});
  Expr weight = tensor({F32, {2}}, {2, 3}), bias = tensor({F32, {2}}, {1, 0});
  std::vector<Numbers> results =
      evaluateAll({var(x, 1, false, /*correction=*/0),
                   layer_norm(x, 1, weight, bias, scalar(F64, 3.0))});
  EXPECT_TRUE(agree(results[0], {1}));
  EXPECT_TRUE(agree(results[1], {0, 1.5}, 1e-6));
}

//===----------------------------------------------------------------------===//
// Random programs
//===----------------------------------------------------------------------===//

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

/// Fusion's lists of so many loops and axes no longer fit on the stack.
TEST_P(Pointwise, TakesDozensOfAxes) {
  Expr x = tensor({I32, {1 << 14}}, Numbers(1 << 14, 1));
  EXPECT_TRUE(agree(evaluate(sum(reshape(x, Shape(14, 2)))), {1 << 14}));
}
