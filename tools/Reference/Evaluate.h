//===- Evaluate.h - An einsum by its definition -----------------*- C++ -*-===//

#ifndef TENSORC_TOOLS_REFERENCE_EVALUATE_H
#define TENSORC_TOOLS_REFERENCE_EVALUATE_H

#include "tools/Reference/Array.h"

namespace tensorc::reference {

struct Evaluation {
  Shape shape;
  /// Row-major. Integers have wrapped, to at least 32 bits; floats are not
  /// rounded.
  std::vector<Number> values;
  /// For each value, the sum of its terms' magnitudes, which bounds what
  /// rounding can do to it in any order of evaluation.
  std::vector<double> magnitudes;
};

/// Converts the operands to `dtype` and adds one product for every combination
/// of indices, in doubles or in 64-bit integers.
Evaluation evaluate(std::string_view expression,
                    std::span<const TensorView> operands, DType dtype);

} // namespace tensorc::reference

#endif // TENSORC_TOOLS_REFERENCE_EVALUATE_H
