//===- Array.cpp - Strided arrays in host memory --------------------------===//

#include "tools/Reference/Array.h"

#include "tools/Reference/Loops.h"

#include <atomic>
#include <cstring>
#include <numeric>

using namespace tensorc;
using namespace tensorc::reference;

int64_t reference::countElements(const Shape &shape) {
  return std::accumulate(shape.begin(), shape.end(), int64_t(1),
                         std::multiplies<>());
}

Shape reference::rowMajorStrides(const Shape &shape) {
  Shape strides(shape.size());
  std::exclusive_scan(shape.rbegin(), shape.rend(), strides.rbegin(),
                      int64_t(1), std::multiplies<>());
  return strides;
}

double reference::footprint(const TensorType &type) {
  double elements = 1;
  for (size_t axis = 0; axis < type.shape.size(); ++axis) {
    double extent = type.shape[axis];
    if (extent == 0)
      return 0;
    if (type.strides.empty())
      elements *= extent;
    else
      elements += (extent - 1) * std::abs(type.strides[axis]);
  }
  return elements * byteWidth(type.dtype);
}

Result<Array> Array::allocate(const TensorType &type, int64_t offset) {
  size_t alignment = std::max(type.alignment, 256U);
  size_t width = byteWidth(type.dtype);
  double bytes = footprint(type) + offset * width;
  Array array;
  if (bytes < 0x1p53)
    array.memory.reset(std::aligned_alloc(
        alignment, (static_cast<size_t>(bytes) / alignment + 1) * alignment));
  if (!array.memory)
    return Status(ErrorCode::OutOfMemory,
                  "not enough memory for " + toString(type));
  array.cells = {array.memory.get(), type.dtype, {int64_t(bytes / width)}};
  for (size_t axis = 0; axis < type.strides.size(); ++axis)
    if (type.strides[axis] < 0 && countElements(type.shape) > 0)
      offset -= (type.shape[axis] - 1) * type.strides[axis];
  array.elements = {addressOf(array.cells, offset), type.dtype, type.shape,
                    type.strides};
  return array;
}

/// Calls `visit(n, inFirst, inSecond)` with the addresses of each element.
template <typename Visit>
static void forEachElement(const TensorView &first, const TensorView &second,
                           Visit visit) {
  int64_t width = byteWidth(first.dtype);
  Shape a = stridesOf(first), b = stridesOf(second);
  std::vector<Loop> loops;
  loops.reserve(a.size());
  for (size_t axis = 0; axis < a.size(); ++axis)
    loops.push_back({first.shape[axis], {a[axis] * width, b[axis] * width}});
  forEachPoint(loops, [&](int64_t n, int64_t inFirst, int64_t inSecond) {
    visit(n, static_cast<std::byte *>(first.data) + inFirst,
          static_cast<std::byte *>(second.data) + inSecond);
  });
}

void reference::copy(const TensorView &from, const TensorView &to) {
  size_t width = byteWidth(from.dtype);
  forEachElement(from, to, [&](int64_t, const void *source, void *target) {
    std::memcpy(target, source, width);
  });
}

bool reference::sameElements(const TensorView &first,
                             const TensorView &second) {
  size_t width = byteWidth(first.dtype);
  std::atomic<bool> same = true;
  forEachElement(first, second, [&](int64_t, const void *a, const void *b) {
    if (std::memcmp(a, b, width) != 0)
      same = false;
  });
  return same;
}

std::vector<Number> reference::loadAll(const TensorView &view) {
  std::vector<Number> values(countElements(view.shape));
  forEachElement(view, view, [&](int64_t n, const void *element, void *) {
    values[n] = load(view.dtype, element);
  });
  return values;
}

void reference::storeAll(const TensorView &view,
                         std::span<const Number> values) {
  forEachElement(view, view, [&](int64_t n, void *element, void *) {
    store(view.dtype, element, values[n]);
  });
}

/// A NaN is a pattern that, without its sign, lies above all others.
template <typename Bits>
static int64_t countAbove(const TensorView &view, Bits greatest) {
  const auto *parts = static_cast<const Bits *>(view.data);
  int64_t count =
      countElements(view.shape) * byteWidth(view.dtype) / sizeof(Bits);
  std::atomic<int64_t> total = 0;
  parallelFor(count, 1 << 18, [&](int64_t begin, int64_t end) {
    total += std::count_if(parts + begin, parts + end, [=](Bits bits) {
      return Bits(bits << 1) > Bits(greatest << 1);
    });
  });
  return total;
}

int64_t reference::countNaNs(const TensorView &view) {
  switch (partOf(view.dtype)) {
  case DType::F8E4M3:
    return countAbove<uint8_t>(view, 0x7e);
  case DType::F8E5M2:
    return countAbove<uint8_t>(view, 0x7c);
  case DType::F16:
    return countAbove<uint16_t>(view, 0x7c00);
  case DType::BF16:
    return countAbove<uint16_t>(view, 0x7f80);
  case DType::F32:
    return countAbove<uint32_t>(view, 0x7f800000);
  case DType::F64:
    return countAbove<uint64_t>(view, 0x7ff0000000000000);
  default:
    return 0;
  }
}
