//===- Layout.h - Arithmetic on shapes and strides --------------*- C++ -*-===//
//
// Strides are in elements, and empty strides mean row-major. Whatever can
// overflow 64 bits returns nothing when it does.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_RUNTIME_LAYOUT_H
#define TENSORC_RUNTIME_LAYOUT_H

#include "tensorc/Tensor.h"

#include <span>

namespace tensorc::runtime {

/// No kernel gains from knowing of a larger alignment.
inline constexpr unsigned kMaxAlignment = 16;

/// The bytes that a view spans, relative to the element whose indices are all
/// zero. Three f32 with a stride of -2 span [-16, 4); an empty view, [0, 0).
struct ByteRange {
  int64_t begin = 0;
  int64_t end = 0;

  int64_t size() const { return end - begin; }
  bool operator==(const ByteRange &) const = default;
};

std::optional<int64_t> elementCount(std::span<const int64_t> shape);

/// An extent of zero counts as one, so no stride is zero.
std::optional<std::vector<int64_t>>
rowMajorStrides(std::span<const int64_t> shape);

/// Also nothing for a negative extent, or strides that miss an axis.
std::optional<ByteRange> byteRange(DType dtype, std::span<const int64_t> shape,
                                   std::span<const int64_t> strides);
std::optional<ByteRange> byteRange(const TensorType &type);

/// What a type's elements need: their width, or half of it for complex ones.
unsigned elementAlignment(DType dtype);

/// The largest power of two, up to kMaxAlignment, that divides `address`.
unsigned alignmentOf(const void *address);

/// Whether `type` describes memory at all: a known dtype, no negative extent, a
/// stride for each axis, a possible alignment and sizes that fit in 64 bits.
/// Messages call it `name`. The functions below take only types that pass.
Status validate(const TensorType &type, std::string_view name);

/// Whether some extent or stride is kDynamic.
bool isDynamic(const TensorType &type);

/// `type` with one element along each axis that has anything dynamic. A dynamic
/// type is valid if this one is.
TensorType smallestOf(TensorType type);

/// The type's strides, spelled out.
std::vector<int64_t> stridesOf(const TensorType &type);

/// Whether the elements lie in row-major order with no gaps.
bool isRowMajor(const TensorType &type);

/// Whether two different indices reach the same element. Strides so entangled
/// that a bounded search cannot tell are taken to overlap.
bool overlapsItself(const TensorType &type);

/// As validate, and also that the type can be written: it does not overlap
/// itself.
Status validateOutput(const TensorType &type, std::string_view name);

/// Copies the elements of a view and leaves alone the bytes between them.
void copyElements(const TensorType &type, const std::byte *from, std::byte *to);

/// Whether two views share a byte, when `second` starts `distance` bytes after
/// `first`. The left and right halves of a matrix do not, though their ranges
/// intersect. Views too entangled to tell are taken to.
bool sharesBytes(const TensorType &first, const TensorType &second,
                 int64_t distance);

} // namespace tensorc::runtime

#endif // TENSORC_RUNTIME_LAYOUT_H
