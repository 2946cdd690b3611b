//===- Layouts.h - Random views ---------------------------------*- C++ -*-===//

#ifndef TENSORC_TEST_ENDTOEND_LAYOUTS_H
#define TENSORC_TEST_ENDTOEND_LAYOUTS_H

#include "test/EndToEnd/Harness.h"

namespace tensorc::test {

/// The chance, in percent, of each way in which a view departs from row-major.
struct Oddities {
  int offset = 0;
  /// These apply to each axis: unused elements at its end, after each of its
  /// elements, a negative stride and a zero stride.
  int padded = 0;
  int stepped = 0;
  int reversed = 0;
  int repeated = 0;
  int permuted = 0;
};

Layout randomLayout(Dice &dice, DType dtype, const Shape &shape,
                    const Oddities &oddities);

/// Data that makes a comparison exact, or that needs all of a type's bits.
reference::Values randomValues(Dice &dice, DType computeType);

} // namespace tensorc::test

#endif // TENSORC_TEST_ENDTOEND_LAYOUTS_H
