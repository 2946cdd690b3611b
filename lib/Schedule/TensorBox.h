//===- TensorBox.h - Tiles that the copy engine moves -----------*- C++ -*-===//
//
// The tensor memory accelerator (TMA) copies a box of up to five dimensions
// between a strided tensor and dense shared memory, and clips it at the edges.
//
// A tile lies in shared memory in the order of a digit list. The box is the
// longest prefix of the digits that a tensor map can express, and the others
// count the copies. With the digits {n, 64}, {k, 32}, {n, 4 units of 64}, a
// tile of 256 by 32 arrives as four boxes of 64 by 32. All modes that are
// neither in the box nor clipped share one dimension, so the tensor's rank is
// no limit.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_SCHEDULE_TENSORBOX_H
#define TENSORC_LIB_SCHEDULE_TENSORBOX_H

#include "lib/Schedule/Digits.h"
#include "runtime/TensorMap.h"

namespace tensorc::schedule {

/// Where a box may start in shared memory.
inline constexpr int64_t kBoxAlignment = 128;
inline constexpr int64_t kMaxBoxExtent = 256;
/// The longest row that a swizzle spans. Its pattern repeats after eight.
inline constexpr int64_t kMaxSwizzleBytes = 128;
inline constexpr int64_t kSwizzleRows = 8;

/// The mbarriers of a ring of so many stages: two for each.
inline int64_t ringBytes(int64_t stages) { return 2 * stages * 8; }

/// A short row takes nearly as long as a whole line.
inline double copyEngineCycles(double boxes, double rows, int64_t rowBytes) {
  return 15 * boxes + 1.85 * rows * ceilDiv(rowBytes, kMaxSwizzleBytes);
}

struct TensorBox {
  /// Its `argument` counts the problem's operands.
  runtime::TensorMap map;
  /// For each dimension, the strides under which an offset is its coordinate.
  llvm::SmallVector<PerMode, 5> dimensions;
  DigitList copies;
  /// Of one box.
  int64_t bytes = 0;

  int64_t tileBytes() const { return bytes * volume(copies); }
  int64_t rowBytes() const { return map.box.front() * map.elementBytes; }
  /// For which one tile keeps an H100's copy engine busy.
  double cycles() const {
    int64_t rows = tileBytes() / rowBytes();
    return copyEngineCycles(volume(copies), rows, rowBytes());
  }
};

/// The mode of unit stride, if `operand` is aligned as a tensor map needs.
std::optional<unsigned> findBoxLead(const Problem &problem,
                                    const Operand &operand);

/// The box for the part of a `tile` that `digits` count. Each row gets
/// `padding` elements more, which are whatever follows it in the tensor.
std::optional<TensorBox> findBox(const Problem &problem, const Operand &operand,
                                 const PerMode &tile, DigitList digits,
                                 int64_t swizzleBytes, int64_t padding = 0);

} // namespace tensorc::schedule

#endif // TENSORC_LIB_SCHEDULE_TENSORBOX_H
