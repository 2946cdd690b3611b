//===- Digits.h - Flat indices over several modes ---------------*- C++ -*-===//
//
// Grids, threads and fragments all count through a set of modes with one flat
// index. A digit list says how: the index is a mixed-radix number, least
// significant digit first, and each digit steps along one mode.
//
// With the digits {mode 1, extent 4, unit 8}, {mode 0, extent 3, unit 1}, the
// index 6 has the digits 2 and 1, and so stands for coordinate 16 of mode 1 and
// coordinate 1 of mode 0. Under the strides {100, 1} its offset is 116.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_SCHEDULE_DIGITS_H
#define TENSORC_LIB_SCHEDULE_DIGITS_H

#include "lib/Schedule/Problem.h"

namespace tensorc::schedule {

struct Digit {
  unsigned mode;
  int64_t extent;
  /// How far one step of the digit moves along the mode.
  int64_t unit;
};

using DigitList = llvm::SmallVector<Digit, 4>;

/// Counts through `sizes`, over the modes of `order`, in pieces of `units`.
DigitList digitsOf(const ModeOrder &order, const PerMode &sizes,
                   const PerMode &units);

/// The same in single elements, but for `width` at a time along `order[0]`.
DigitList digitsOf(const ModeOrder &order, const PerMode &sizes,
                   int64_t width = 1);

/// The number of indices.
int64_t volume(const DigitList &digits);

/// Whether the index `place` falls between two digits, or cuts one evenly.
bool cutsEvenly(const DigitList &digits, int64_t place);

/// The digits below such a place, and those above it.
std::pair<DigitList, DigitList> splitDigits(DigitList digits, int64_t place);

/// The strides under which an offset is the coordinate of `mode`.
PerMode coordinateStrides(unsigned mode, unsigned modes);

/// `Int` is a number or, in the emitters, a value of the kernel. The top digit
/// does not wrap, so an index past the end continues along its mode.
template <typename Int>
Int offsetOf(const DigitList &digits, Int index, const PerMode &strides) {
  Int offset = index * 0;
  int64_t place = 1;
  for (const Digit &digit : digits) {
    if (int64_t stride = strides[digit.mode]) {
      Int above = index / place;
      Int value = &digit == &digits.back() ? above : above % digit.extent;
      offset = offset + value * (digit.unit * stride);
    }
    place *= digit.extent;
  }
  return offset;
}

} // namespace tensorc::schedule

#endif // TENSORC_LIB_SCHEDULE_DIGITS_H
