//===- Layout.cpp - Arithmetic on shapes and strides ----------------------===//

#include "runtime/Layout.h"

#include "runtime/Errors.h"
#include "runtime/InputLimits.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

using namespace tensorc;
using namespace tensorc::runtime;

static bool isEmpty(std::span<const int64_t> shape) {
  return std::ranges::find(shape, 0) != shape.end();
}

std::optional<int64_t> runtime::elementCount(std::span<const int64_t> shape) {
  if (isEmpty(shape))
    return 0;
  int64_t count = 1;
  for (int64_t extent : shape)
    if (__builtin_mul_overflow(count, extent, &count))
      return std::nullopt;
  return count;
}

std::optional<std::vector<int64_t>>
runtime::rowMajorStrides(std::span<const int64_t> shape) {
  std::vector<int64_t> strides(shape.size(), 1);
  for (size_t axis = shape.size(); axis-- > 1;)
    if (__builtin_mul_overflow(strides[axis], std::max<int64_t>(shape[axis], 1),
                               &strides[axis - 1]))
      return std::nullopt;
  return strides;
}

std::optional<ByteRange> runtime::byteRange(DType dtype,
                                            std::span<const int64_t> shape,
                                            std::span<const int64_t> strides) {
  if (std::ranges::any_of(shape, [](int64_t extent) { return extent < 0; }) ||
      (!strides.empty() && strides.size() != shape.size()))
    return std::nullopt;
  if (isEmpty(shape))
    return ByteRange();

  auto width = static_cast<int64_t>(byteWidth(dtype));
  ByteRange range{0, width};
  for (size_t axis = shape.size(); axis-- > 0;) {
    // A row-major stride spans all of the later axes.
    int64_t reach = 0;
    if (__builtin_mul_overflow(shape[axis] - 1,
                               strides.empty() ? range.end : strides[axis],
                               &reach) ||
        (!strides.empty() && __builtin_mul_overflow(reach, width, &reach)))
      return std::nullopt;
    int64_t &bound = reach < 0 ? range.begin : range.end;
    if (__builtin_add_overflow(bound, reach, &bound))
      return std::nullopt;
  }
  if (int64_t size = 0; __builtin_sub_overflow(range.end, range.begin, &size))
    return std::nullopt;
  return range;
}

std::optional<ByteRange> runtime::byteRange(const TensorType &type) {
  return byteRange(type.dtype, type.shape, type.strides);
}

unsigned runtime::elementAlignment(DType dtype) {
  bool isComplex = dtype == DType::C64 || dtype == DType::C128;
  return byteWidth(dtype) / (isComplex ? 2 : 1);
}

unsigned runtime::alignmentOf(const void *address) {
  return 1U << std::countr_zero(reinterpret_cast<uintptr_t>(address) |
                                kMaxAlignment);
}

Status runtime::validate(const TensorType &type, std::string_view name) {
  if (byteWidth(type.dtype) == 0)
    return makeError(ErrorCode::InvalidType, name,
                     " has the unknown element type ",
                     static_cast<int>(type.dtype));
  TC_TRY(checkRank(name, type.shape.size()));
  for (size_t axis = 0; axis < type.shape.size(); ++axis)
    if (type.shape[axis] < 0)
      return invalidArgument(name, " has the negative extent ",
                             type.shape[axis], " on axis ", axis);
  if (!type.strides.empty() && type.strides.size() != type.shape.size())
    return invalidArgument(name, " has ", type.shape.size(), " axes but ",
                           type.strides.size(), " strides");
  if (!std::has_single_bit(type.alignment))
    return invalidArgument(name, " has an alignment of ", type.alignment,
                           " bytes, which is not a power of two");
  if (type.alignment < elementAlignment(type.dtype) && !isEmpty(type.shape))
    return invalidArgument(name, " is aligned to ", type.alignment,
                           " bytes, but ", toString(type.dtype), " needs ",
                           elementAlignment(type.dtype));
  if (!elementCount(type.shape) || !rowMajorStrides(type.shape) ||
      !byteRange(type))
    return invalidArgument(name, " is too large: the size of ", toString(type),
                           " overflows 64 bits");
  return {};
}

bool runtime::isDynamic(const TensorType &type) {
  return std::ranges::count(type.shape, kDynamic) +
             std::ranges::count(type.strides, kDynamic) >
         0;
}

TensorType runtime::smallestOf(TensorType type) {
  std::ranges::replace(type.shape, kDynamic, 1);
  for (size_t axis = 0; axis < std::min(type.shape.size(), type.strides.size());
       ++axis) {
    if (type.strides[axis] != kDynamic)
      continue;
    type.strides[axis] = 1;
    type.shape[axis] = std::min<int64_t>(type.shape[axis], 1);
  }
  return type;
}

std::vector<int64_t> runtime::stridesOf(const TensorType &type) {
  return type.strides.empty() ? *rowMajorStrides(type.shape) : type.strides;
}

bool runtime::isRowMajor(const TensorType &type) {
  if (type.strides.empty() || isEmpty(type.shape))
    return true;
  int64_t expected = 1;
  for (size_t axis = type.shape.size(); axis-- > 0;) {
    if (type.shape[axis] > 1 && type.strides[axis] != expected)
      return false;
    expected *= type.shape[axis];
  }
  return true;
}

namespace {
/// Sums of differences between two 64-bit ranges need more than 64 bits.
using Wide = __int128;

/// `stride` times an integer between `low` and `high`.
struct Term {
  Wide stride;
  Wide low;
  Wide high;
};

/// Decides whether a sum of terms can land in an interval. That is a knapsack
/// problem, but with the largest stride first, real layouts leave one or two
/// choices for each term.
class SumSearch {
public:
  explicit SumSearch(std::vector<Term> unsorted) {
    std::ranges::sort(unsorted, std::greater(), &Term::stride);
    for (const Term &term : unsorted) {
      if (terms.empty() || terms.back().stride != term.stride)
        terms.push_back({term.stride, 0, 0});
      terms.back().low += term.low;
      terms.back().high += term.high;
    }
  }

  /// Also true once the search has run out of steps.
  bool mayReach(Wide low, Wide high, size_t first = 0) {
    if (first == terms.size())
      return low <= 0 && 0 <= high;
    Wide restLow = 0;
    Wide restHigh = 0;
    auto step = static_cast<uint64_t>(terms[first].stride);
    for (const Term &term : std::span(terms).subspan(first + 1)) {
      restLow += term.stride * term.low;
      restHigh += term.stride * term.high;
      step = std::gcd(step, static_cast<uint64_t>(term.stride));
    }
    if (floorDivide(high, step) * step < low)
      return false;
    const Term &term = terms[first];
    Wide from = std::max(term.low, -floorDivide(restHigh - low, term.stride));
    Wide to = std::min(term.high, floorDivide(high - restLow, term.stride));
    for (Wide factor = from; factor <= to; ++factor) {
      Wide taken = factor * term.stride;
      if (--stepsLeft < 0 || mayReach(low - taken, high - taken, first + 1))
        return true;
    }
    return false;
  }

private:
  static Wide floorDivide(Wide dividend, Wide divisor) {
    return dividend / divisor - (dividend % divisor < 0 ? 1 : 0);
  }

  std::vector<Term> terms;
  int stepsLeft = 1 << 20;
};
} // namespace

/// A term, with a positive stride, for each axis that moves the address.
static std::vector<Term> termsOf(const TensorType &type, Wide scale) {
  std::vector<Term> terms;
  std::vector<int64_t> strides = stridesOf(type);
  for (size_t axis = 0; axis < strides.size(); ++axis) {
    Wide stride = scale * strides[axis];
    Wide last = type.shape[axis] - 1;
    if (last > 0 && stride != 0)
      terms.push_back(stride > 0 ? Term{stride, 0, last}
                                 : Term{-stride, -last, 0});
  }
  return terms;
}

bool runtime::overlapsItself(const TensorType &type) {
  if (isRowMajor(type))
    return false;
  for (size_t axis = 0; axis < type.shape.size(); ++axis)
    if (type.shape[axis] > 1 && type.strides[axis] == 0)
      return true;

  // Two indices that meet differ first at some axis, by at least one.
  std::vector<Term> differences = termsOf(type, 1);
  for (Term &term : differences)
    term = {term.stride, term.low - term.high, term.high - term.low};
  std::ranges::sort(differences, {}, &Term::stride);
  for (; !differences.empty(); differences.pop_back()) {
    differences.back().low = 1;
    if (SumSearch(differences).mayReach(0, 0))
      return true;
  }
  return false;
}

bool runtime::sharesBytes(const TensorType &first, const TensorType &second,
                          int64_t distance) {
  if (isEmpty(first.shape) || isEmpty(second.shape))
    return false;
  Wide firstWidth = byteWidth(first.dtype);
  Wide secondWidth = byteWidth(second.dtype);
  std::vector<Term> terms = termsOf(first, firstWidth);
  for (const Term &term : termsOf(second, -secondWidth))
    terms.push_back(term);
  return SumSearch(std::move(terms))
      .mayReach(distance - firstWidth + 1, distance + secondWidth - 1);
}

Status runtime::validateOutput(const TensorType &type, std::string_view name) {
  TC_TRY(validate(type, name));
  if (overlapsItself(type))
    return invalidArgument(name, " overlaps itself: ", toString(type),
                           " has several indices for one element");
  return {};
}

static void copyAxes(std::span<const Term> axes, size_t bytes,
                     const std::byte *from, std::byte *to) {
  if (axes.empty()) {
    std::memcpy(to, from, bytes);
    return;
  }
  for (Wide index = axes[0].low; index <= axes[0].high; ++index) {
    auto offset = static_cast<int64_t>(index * axes[0].stride);
    copyAxes(axes.subspan(1), bytes, from + offset, to + offset);
  }
}

void runtime::copyElements(const TensorType &type, const std::byte *from,
                           std::byte *to) {
  if (isEmpty(type.shape))
    return;
  size_t bytes = byteWidth(type.dtype);
  std::vector<Term> axes = termsOf(type, bytes);
  std::ranges::sort(axes, std::greater(), &Term::stride);
  for (; !axes.empty() && axes.back().stride == bytes && axes.back().low == 0;
       axes.pop_back())
    bytes *= axes.back().high + 1;
  copyAxes(axes, bytes, from, to);
}
