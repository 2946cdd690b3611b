//===- BitLayout.h - Which thread holds which element -----------*- C++ -*-===//
//
// The extents of a tile kernel's values are powers of two, so an element's
// row-major number is its coordinates' bits side by side, and every digit of a
// layout is one bit. A layout says which of those bits each bit of the thread's
// number gives. The bits that are left count a thread's registers.
//
// In a tile of 16 by 64, bits 0 to 5 are the column and 6 to 9 the row. Under
// [2, 3, 4, 5, 6], each of 32 threads has four neighbours in every other row,
// and thread 17 starts at element 68: row 1, column 4. The sums of the rows
// have the layout [-1, -1, -1, -1, 0], in which sixteen threads hold equal
// copies.
//
// Reshaping changes nothing here, permuting renumbers bits, and broadcasts and
// reductions add or drop some.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_SCHEDULE_BITLAYOUT_H
#define TENSORC_LIB_SCHEDULE_BITLAYOUT_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"

#include <bit>

namespace tensorc::schedule {

inline int bitsOf(int64_t powerOfTwo) {
  return std::countr_zero<uint64_t>(powerOfTwo);
}

inline constexpr int kLaneBits = 5;
/// In place of a bit that does not exist.
inline constexpr int64_t kNoBit = -1;

/// The bits of an element's number that are its coordinate along one axis.
struct AxisBits {
  AxisBits(llvm::ArrayRef<int64_t> shape, unsigned axis);

  int64_t end() const { return low + count; }
  int64_t mask() const { return (int64_t(1) << end()) - (int64_t(1) << low); }
  bool contains(int64_t bit) const { return low <= bit && bit < end(); }

  int64_t low, count;
};

/// For each bit of one tile's element numbers, that bit in another's, or
/// kNoBit.
using BitMap = llvm::SmallVector<int64_t, 20>;

/// From `shape` to the tile whose axis i is its axis `order[i]`. The bits of
/// axes that `order` leaves out are dropped.
BitMap selectAxes(llvm::ArrayRef<int64_t> shape, llvm::ArrayRef<int64_t> order);
/// The reverse of `map`, for a tile of so many `bits`.
BitMap invert(const BitMap &map, int bits);
int64_t mapElement(const BitMap &map, int64_t element);

struct BitLayout {
  /// Threads take `width` neighbours along `axis` in turn, and go on along the
  /// other axes from the last to the first.
  static BitLayout blocked(llvm::ArrayRef<int64_t> shape, unsigned axis,
                           int64_t width, int64_t threadCount);

  /// Every thread has it all.
  static BitLayout everywhere(int64_t threadCount);

  /// The bits of an element's number that threads give.
  int64_t threadMask() const;
  /// The bits of a thread's number that choose among equal copies.
  int64_t copyMask() const;
  /// What thread zero holds of a tile of `count`, in the order of its
  /// registers.
  llvm::SmallVector<int64_t> elements(int64_t count) const;
  /// Where its thread holds `element`.
  int64_t registerOf(int64_t element) const;
  /// How many neighbours along `axis` a thread holds.
  int64_t width(AxisBits axis) const;
  /// How many a warp holds that one access, or a few, would cover.
  int64_t warpWidth(AxisBits axis) const;

  BitLayout mapped(const BitMap &map) const;

  bool operator==(const BitLayout &) const = default;

  llvm::SmallVector<int64_t, 10> threads;
};

/// A tile in shared memory. An element's offset in bytes is the exclusive or of
/// the `offsets` of its bits, which covers strides and swizzles alike.
struct SharedBits {
  int64_t offsetOf(int64_t element) const;
  /// The elements of the longest vector that a thread holds, from element zero
  /// on and in the order of memory.
  llvm::SmallVector<int64_t, 16> vector(const BitLayout &layout) const;

  int64_t elementBytes = 0;
  llvm::SmallVector<int64_t, 20> offsets;
};

/// How a tile changes its layout by way of shared memory.
struct Exchange {
  SharedBits shared;
  int64_t bytes = 0;
  /// Elements that differ in these bits go in different rounds.
  int64_t roundMask = 0;
};

/// Both sides move the longest vectors that they have in common, free of bank
/// conflicts. Rounds keep it within `room` bytes if they can.
Exchange planExchange(const BitLayout &from, const BitLayout &to, int bits,
                      int64_t elementBytes, int64_t room);

} // namespace tensorc::schedule

#endif // TENSORC_LIB_SCHEDULE_BITLAYOUT_H
