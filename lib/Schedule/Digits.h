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
  /// Set if the extent is dynamic, and `extent` a mere hint.
  std::optional<Size> dynamicExtent = {};

  Size exactExtent() const { return dynamicExtent.value_or(extent); }
};

using DigitList = llvm::SmallVector<Digit, 4>;

/// Counts through `sizes`, over the modes of `order`, in pieces of `units`.
DigitList digitsOf(const ModeOrder &order, const Hinted &sizes,
                   const PerMode &units);

/// The same in single elements, but for `width` at a time along `order[0]`.
DigitList digitsOf(const ModeOrder &order, const Hinted &sizes,
                   int64_t width = 1);

/// The number of indices.
int64_t volume(const DigitList &digits);
/// The same where `volume` may be only a hint.
Size exactVolume(const DigitList &digits);

/// Whether the index `place` falls between two digits, or cuts one evenly.
bool cutsEvenly(const DigitList &digits, int64_t place);

/// The digits below such a place, and those above it.
std::pair<DigitList, DigitList> splitDigits(DigitList digits, int64_t place);

/// The strides under which an offset is the coordinate of `mode`.
PerMode coordinateStrides(unsigned mode, unsigned modes);

/// `extentOf` takes a digit, and `strideOf` a mode.
template <typename Int>
Int offsetBy(const DigitList &digits, Int index, auto extentOf, auto strideOf) {
  Int offset = index * 0;
  decltype(strideOf(0)) place = 1;
  for (const Digit &digit : digits) {
    if (auto stride = strideOf(digit.mode); stride != 0) {
      Int above = index / place;
      Int value = &digit == &digits.back() ? above : above % extentOf(digit);
      offset = offset + value * (digit.unit * stride);
    }
    place *= extentOf(digit);
  }
  return offset;
}

/// The top digit does not wrap, so an index past the end continues along its
/// mode.
template <std::integral Int>
Int offsetOf(const DigitList &digits, Int index, const PerMode &strides) {
  return offsetBy(
      digits, index, [](const Digit &digit) { return digit.extent; },
      [&](unsigned mode) { return strides[mode]; });
}

/// The same for a value of a kernel, which goes by the true sizes.
template <typename Index>
  requires std::is_class_v<Index>
Index offsetOf(const DigitList &digits, Index index, const Hinted &strides) {
  return offsetBy(
      digits, index, [](const Digit &digit) { return digit.exactExtent(); },
      [&](unsigned mode) { return strides.exact(mode); });
}

} // namespace tensorc::schedule

#endif // TENSORC_LIB_SCHEDULE_DIGITS_H
