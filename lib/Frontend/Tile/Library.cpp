//===- Library.cpp - Everyday functions, from the primitive ones ----------===//

#include "lib/Frontend/Tile/Rules.h"

#include <algorithm>
#include <numeric>

using namespace tensorc;
using namespace tensorc::tl;

using Pair = std::pair<Value, Value>;

template <typename Function>
static Combiner combineWith(Function function) {
  return [=](const Values &x, const Values &y) -> Values {
    return {function(x[0], y[0])};
  };
}

/// So that a refusal gives the tile's type, and not that of a combiner's
/// scalars.
static Value checkNumbers(std::string_view op, const Value &x) {
  return isNumber(x) ? x : refuseType(op, " needs numbers, but got ", x);
}

static Value widenForSum(std::string_view op, const Value &x) {
  if (isInteger(x) && bitWidth(x.dtype()) < 32)
    return cast(x, isSigned(x.dtype()) ? DType::I32 : DType::U32);
  return cast(checkNumbers(op, x), withoutBFloat(x.dtype()));
}

Value tl::sum(const Operand &x, std::optional<int64_t> axis, bool keepDims,
              std::optional<DType> dtype) {
  Call call(x);
  return reduce({dtype ? cast(x, *dtype) : widenForSum("sum", x)}, axis,
                combineWith(std::plus<>()), keepDims)
      .front();
}

Value tl::xorSum(const Operand &x, std::optional<int64_t> axis, bool keepDims) {
  Call call(x);
  if (!isInteger(x))
    return refuseType("xor_sum needs integers, but got ", x);
  return reduce({x}, axis, combineWith(std::bit_xor<>()), keepDims).front();
}

static Value reduceToExtreme(bool isMax, const Operand &x,
                             std::optional<int64_t> axis, bool keepDims) {
  Call call(x);
  Value wide = checkNumbers(isMax ? "max" : "min", x);
  if (bitWidth(x.dtype()) < 32)
    wide = cast(x, isFloat(x) ? DType::F32 : DType::I32);
  auto choose = [=](const Value &a, const Value &b) {
    return isMax ? maximum(a, b) : minimum(a, b);
  };
  return reduce({wide}, axis, combineWith(choose), keepDims).front();
}

Value tl::max(const Operand &x, std::optional<int64_t> axis, bool keepDims) {
  return reduceToExtreme(/*isMax=*/true, x, axis, keepDims);
}

Value tl::min(const Operand &x, std::optional<int64_t> axis, bool keepDims) {
  return reduceToExtreme(/*isMax=*/false, x, axis, keepDims);
}

static Pair findExtreme(bool isMax, const Operand &x, int64_t axis,
                        bool keepDims) {
  Call call(x);
  std::string_view op = isMax ? "argmax" : "argmin";
  Value values = cast(checkNumbers(op, x), withoutBFloat(x.dtype()));
  std::optional<int64_t> along = resolveAxis(op, x, axis);
  if (!along)
    return {};
  Value indices = arange(0, x.shape()[*along]);
  for (int64_t later = *along + 1; later < std::ssize(x.shape()); ++later)
    indices = expandDims(indices, -1);

  auto choose = [&](const Values &a, const Values &b) -> Values {
    Value isFirst = isMax ? a[0] > b[0] : a[0] < b[0];
    isFirst = isFirst || (a[0] == b[0] && a[1] < b[1]);
    // Comparisons with NaN fail, so which side won would depend on the order.
    if (isFloat(values))
      isFirst =
          isFirst ||
          (b[0] != b[0] &&
           (a[0] == a[0] || a[1] < b[1])); // NOLINT(misc-redundant-expression)
    return {where(isFirst, a[0], b[0]), where(isFirst, a[1], b[1])};
  };
  Values found =
      reduce({values, stretch(indices, x.shape())}, axis, choose, keepDims);
  return {found[0], found[1]};
}

Pair tl::maxWithIndex(const Operand &x, int64_t axis, bool keepDims) {
  return findExtreme(/*isMax=*/true, x, axis, keepDims);
}

Pair tl::minWithIndex(const Operand &x, int64_t axis, bool keepDims) {
  return findExtreme(/*isMax=*/false, x, axis, keepDims);
}

Value tl::argmax(const Operand &x, int64_t axis, bool keepDims) {
  return maxWithIndex(x, axis, keepDims).second;
}

Value tl::argmin(const Operand &x, int64_t axis, bool keepDims) {
  return minWithIndex(x, axis, keepDims).second;
}

Value tl::cumsum(const Operand &x, int64_t axis, bool reverse) {
  Call call(x);
  return associativeScan({widenForSum("cumsum", x)}, axis,
                         combineWith(std::plus<>()), reverse)
      .front();
}

Value tl::cumprod(const Operand &x, int64_t axis, bool reverse) {
  Call call(x);
  Value factors = cast(checkNumbers("cumprod", x), withoutBFloat(x.dtype()));
  return associativeScan({factors}, axis, combineWith(std::multiplies<>()),
                         reverse)
      .front();
}

Value tl::zeros(const Shape &shape, DType dtype, Where where) {
  return full(shape, {0, where}, dtype);
}

Value tl::zerosLike(const Operand &x) {
  Call call(x);
  return zeros(checkNumbers("zeros_like", x).shape(), x.dtype());
}

Value tl::trans(const Operand &x) {
  Call call(x);
  std::vector<int64_t> order(x.shape().size());
  if (order.size() < 2)
    return refuse("trans needs at least two axes, but got ", x);
  std::iota(order.begin(), order.end(), 0);
  std::reverse(order.end() - 2, order.end());
  return permute(x, order);
}

Value tl::ravel(const Operand &x, bool canReorder) {
  return reshape(x, {countElements(x.shape())}, canReorder);
}

/// Reversing an axis inverts each bit of its index. To invert one, pair the
/// elements that differ in just that bit: a ^ (a ^ b) is b.
Value tl::flip(const Operand &x, int64_t axis) {
  Call call(x);
  std::optional<int64_t> along = resolveAxis("flip", x, axis);
  if (!along)
    return {};
  const Shape &shape = x.shape();
  int64_t count = countElements(shape);
  int64_t stride = countElements({shape.begin() + *along + 1, shape.end()});
  Value bits = bitcast(x, integerType(isPointer(x) ? 64 : bitWidth(x.dtype()),
                                      /*hasSign=*/true));
  for (int64_t apart = stride; apart < stride * shape[*along]; apart *= 2) {
    Value pairs = reshape(bits, {count / (2 * apart), 2, apart});
    bits = pairs ^ xorSum(pairs, 1, /*keepDims=*/true);
  }
  return bitcast(reshape(bits, shape), x.type());
}

Value tl::interleave(const Operand &x, const Operand &y) {
  Call call(x);
  Value pairs = join(x, y);
  Shape shape = pairs.shape();
  if (shape.size() < 2)
    return pairs;
  shape.pop_back();
  shape.back() *= 2;
  return reshape(pairs, shape);
}

Value tl::cdiv(const Operand &x, const Operand &divisor) {
  Call call(x);
  return intDiv(x + divisor - 1, divisor);
}

Pair tl::swizzle2d(const Operand &i, const Operand &j, const Operand &rows,
                   const Operand &columns, const Operand &group) {
  Call call(i);
  Value firstRow = intDiv(i * columns + j, group * columns) * group;
  Value height = minimum(rows - firstRow, group);
  Value place = (i - firstRow) * columns + j;
  return {firstRow + place % height, intDiv(place, height)};
}

Value tl::sigmoid(const Operand &x) {
  Call call(x);
  return 1 / (1 + exp(-x));
}

Value tl::softmax(const Operand &x, int64_t axis, bool ieeeRounding) {
  Call call(x);
  Value weights = exp(x - max(x, axis, /*keepDims=*/true));
  return fdiv(weights, sum(weights, axis, /*keepDims=*/true), ieeeRounding);
}
