//===- Buffers.h - The memory that nests address ----------------*- C++ -*-===//
//
// A function of nests takes its inputs and then its outputs, all but scalars as
// memrefs, and makes its intermediates with memref.alloc. A memref stands for
// the address of the element whose indices are all zero, so a buffer with
// negative strides reaches below it.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_DIALECTS_PLAN_BUFFERS_H
#define TENSORC_DIALECTS_PLAN_BUFFERS_H

#include "mlir/IR/BuiltinTypes.h"

#include <optional>

namespace tensorc::plan {

/// On an argument: it receives a result.
inline constexpr llvm::StringLiteral kOutputAttr = "plan.output";
/// On an argument: its integers are unsigned to the caller.
inline constexpr llvm::StringLiteral kUnsignedAttr = "plan.unsigned";
/// On an argument: its alignment in bytes, unless that is the default.
inline constexpr llvm::StringLiteral kAlignmentAttr = "plan.alignment";
/// On an input: the position of the output whose old contents it is.
inline constexpr llvm::StringLiteral kOldOutputAttr = "plan.old_output";
/// On an input: the positions of the outputs that may be the very same view.
inline constexpr llvm::StringLiteral kInPlaceAttr = "plan.in_place";
/// On a memref.alloc: its place in the workspace, in bytes.
inline constexpr llvm::StringLiteral kOffsetAttr = "plan.offset";

inline constexpr unsigned kDefaultAlignment = 16;

/// Whether a buffer can hold `type`: i1, i8 to i64, f16, bf16, f32, f64, or a
/// complex number of f32 or f64.
bool isStorable(mlir::Type type);

/// The size of a storable type in memory, where an i1 takes a byte.
int64_t getElementBytes(mlir::Type type);

/// The product of the extents that are not zero, unless it overflows.
std::optional<int64_t> countPoints(llvm::ArrayRef<int64_t> extents);

/// Bytes relative to a buffer's address.
struct ByteRange {
  int64_t begin = 0;
  int64_t end = 0;

  int64_t size() const { return end - begin; }
  bool contains(ByteRange other) const {
    return other.size() == 0 || (begin <= other.begin && other.end <= end);
  }
};

/// The bytes that a strided view spans, unless an offset overflows.
std::optional<ByteRange> getByteRange(mlir::Type element,
                                      llvm::ArrayRef<int64_t> extents,
                                      llvm::ArrayRef<int64_t> strides,
                                      int64_t offset = 0);

/// The bytes that a buffer spans, or nothing if `type` is no valid buffer: its
/// element must be storable, its shape and strides static, and its offset zero.
std::optional<ByteRange> getByteRange(mlir::MemRefType type);

/// The strides of a valid buffer, in elements.
llvm::SmallVector<int64_t> getStrides(mlir::MemRefType type);

} // namespace tensorc::plan

#endif // TENSORC_DIALECTS_PLAN_BUFFERS_H
