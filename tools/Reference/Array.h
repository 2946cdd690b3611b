//===- Array.h - Strided arrays in host memory ------------------*- C++ -*-===//

#ifndef TENSORC_TOOLS_REFERENCE_ARRAY_H
#define TENSORC_TOOLS_REFERENCE_ARRAY_H

#include "tools/Reference/Element.h"

#include <cstdlib>
#include <memory>

namespace tensorc::reference {

using Shape = std::vector<int64_t>;

int64_t countElements(const Shape &shape);
Shape rowMajorStrides(const Shape &shape);
/// The strides of a type or a view, spelled out even if they are row-major.
template <typename Layout>
Shape stridesOf(const Layout &layout) {
  return layout.strides.empty() ? rowMajorStrides(layout.shape)
                                : layout.strides;
}
/// The bytes from the lowest element to the end of the highest, as a double so
/// that no shape overflows it.
double footprint(const TensorType &type);

/// Owns the memory of a view.
class Array {
public:
  /// Leaves the memory untouched. The lowest element lies `offset` elements
  /// after an address that is a multiple of 256.
  static Result<Array> allocate(const TensorType &type, int64_t offset = 0);

  const TensorView &view() const { return elements; }
  /// All the memory, gaps included, as one axis.
  const TensorView &storage() const { return cells; }

private:
  std::unique_ptr<void, decltype(&std::free)> memory{nullptr, &std::free};
  TensorView elements;
  TensorView cells;
};

/// The address of the element `offset` elements after a view's first.
inline std::byte *addressOf(const TensorView &view, int64_t offset) {
  return static_cast<std::byte *>(view.data) +
         offset * static_cast<int64_t>(byteWidth(view.dtype));
}

/// Copies between two layouts of one shape and type.
void copy(const TensorView &from, const TensorView &to);
/// Whether two layouts of one shape and type hold the same bits.
bool sameElements(const TensorView &first, const TensorView &second);

/// The elements in row-major order.
std::vector<Number> loadAll(const TensorView &view);
void storeAll(const TensorView &view, std::span<const Number> values);

/// Of a row-major view, the number of NaNs in real and imaginary parts.
int64_t countNaNs(const TensorView &view);

} // namespace tensorc::reference

#endif // TENSORC_TOOLS_REFERENCE_ARRAY_H
