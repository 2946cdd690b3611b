//===- ReductionsTest.cpp - Reductions against plain loops ----------------===//

#include "test/Unit/Expr/Harness.h"

#include <numeric>

using namespace tensorc;
using namespace tensorc::expr;
using namespace tensorc::test;
using enum DType;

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
