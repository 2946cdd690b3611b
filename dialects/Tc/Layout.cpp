//===- Layout.cpp - Which strides and alignments are valid ----------------===//

#include "dialects/Tc/Layout.h"

#include "lib/Einsum/Network.h"
#include "runtime/Errors.h"

#include "mlir/IR/BuiltinTypes.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir;
using namespace tensorc;
using notation::formatTuple;

static constexpr int64_t kMaxAlignment = int64_t{1} << 31;

Status tc::checkStrides(ArrayRef<int64_t> shape, ArrayRef<int64_t> strides,
                        std::string_view owner) {
  if (strides.size() != shape.size())
    return invalidArgument(owner, " has the shape ", formatTuple(shape),
                           " but the strides ", formatTuple(strides),
                           "; expected one stride for each axis");
  uint64_t span = 1;
  for (auto [extent, stride] : llvm::zip(shape, strides))
    if (extent > 1)
      span = llvm::SaturatingMultiplyAdd<uint64_t>(
          extent - 1, llvm::AbsoluteValue(stride), span);
  if (span > uint64_t{1} << notation::kMaxElementsLog2)
    return invalidArgument(owner, ", with the shape ", formatTuple(shape),
                           " and the strides ", formatTuple(strides),
                           ", spans more than 2^", notation::kMaxElementsLog2,
                           " elements");
  return {};
}

Status tc::checkNoOverlap(ArrayRef<int64_t> shape, ArrayRef<int64_t> strides,
                          std::string_view owner) {
  if (llvm::is_contained(shape, 0))
    return {};
  SmallVector<std::pair<int64_t, int64_t>> axes;
  for (auto [extent, stride] : llvm::zip(shape, strides))
    if (extent > 1)
      axes.emplace_back(std::abs(stride), extent);
  llvm::sort(axes);

  int64_t reach = 0;
  for (auto [stride, extent] : axes) {
    if (stride <= reach)
      return invalidArgument(owner, " overlaps itself: with the shape ",
                             formatTuple(shape), " and the strides ",
                             formatTuple(strides), ", the stride ", stride,
                             " would have to be at least ", reach + 1);
    reach += stride * (extent - 1);
  }
  return {};
}

Status tc::checkAlignment(int64_t bytes, Type element, std::string_view owner) {
  if (auto complex = dyn_cast<ComplexType>(element))
    element = complex.getElementType();
  int64_t least = element.isIntOrFloat()
                      ? llvm::divideCeil(element.getIntOrFloatBitWidth(), 8)
                      : 1;
  if (bytes < least || bytes > kMaxAlignment || !llvm::isPowerOf2_64(bytes))
    return invalidArgument(owner, " has an alignment of ", bytes,
                           ", but needs a power of two from ", least,
                           " to 2^31 bytes");
  return {};
}
