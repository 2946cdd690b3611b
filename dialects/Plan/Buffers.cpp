//===- Buffers.cpp - The memory that nests address ------------------------===//

#include "dialects/Plan/Buffers.h"

#include "llvm/Support/MathExtras.h"

using namespace mlir;

namespace tensorc::plan {

bool isStorable(Type type) {
  if (auto complex = dyn_cast<ComplexType>(type))
    return isa<Float32Type, Float64Type>(complex.getElementType());
  if (type.isSignlessInteger())
    return llvm::is_contained({1U, 8U, 16U, 32U, 64U},
                              type.getIntOrFloatBitWidth());
  return isa<Float8E4M3FNType, Float8E5M2Type, Float16Type, BFloat16Type,
             Float32Type, Float64Type>(type);
}

int64_t getElementBytes(Type type) {
  if (auto complex = dyn_cast<ComplexType>(type))
    return 2 * getElementBytes(complex.getElementType());
  return llvm::divideCeil(type.getIntOrFloatBitWidth(), 8);
}

std::optional<int64_t> countPoints(ArrayRef<int64_t> extents) {
  int64_t points = 1;
  for (int64_t extent : extents)
    if (extent != 0 && llvm::MulOverflow(points, extent, points))
      return std::nullopt;
  return points;
}

std::optional<ByteRange> getByteRange(Type element, ArrayRef<int64_t> extents,
                                      ArrayRef<int64_t> strides,
                                      int64_t offset) {
  int64_t first = offset;
  int64_t last = offset;
  for (auto [extent, stride] : llvm::zip_equal(extents, strides)) {
    int64_t &bound = stride < 0 ? first : last;
    int64_t reach = 0;
    if (extent > 1 && (llvm::MulOverflow(extent - 1, stride, reach) ||
                       llvm::AddOverflow(bound, reach, bound)))
      return std::nullopt;
  }

  int64_t bytes = getElementBytes(element);
  ByteRange range;
  int64_t size = 0;
  if (llvm::MulOverflow(first, bytes, range.begin) ||
      llvm::MulOverflow(last, bytes, range.end) ||
      llvm::AddOverflow(range.end, bytes, range.end) ||
      llvm::SubOverflow(range.end, range.begin, size))
    return std::nullopt;
  return llvm::is_contained(extents, 0) ? ByteRange() : range;
}

static bool hasStaticLayout(MemRefType type) {
  if (auto strided = dyn_cast<StridedLayoutAttr>(type.getLayout()))
    return strided.hasStaticLayout() && strided.getOffset() == 0;
  return type.getLayout().isIdentity();
}

std::optional<ByteRange> getByteRange(MemRefType type) {
  if (!isStorable(type.getElementType()) || !type.hasStaticShape() ||
      !hasStaticLayout(type) || !countPoints(type.getShape()))
    return std::nullopt;
  return getByteRange(type.getElementType(), type.getShape(), getStrides(type));
}

SmallVector<int64_t> getStrides(MemRefType type) {
  if (auto strided = dyn_cast<StridedLayoutAttr>(type.getLayout()))
    return llvm::to_vector(strided.getStrides());
  // MemRefType::getStridesAndOffset calls strides past an empty axis dynamic.
  SmallVector<int64_t> strides(type.getRank(), 1);
  for (int64_t axis = type.getRank() - 1; axis > 0; --axis)
    strides[axis - 1] = strides[axis] * type.getDimSize(axis);
  return strides;
}

} // namespace tensorc::plan
