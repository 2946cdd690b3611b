//===- Subscripts.h - The reference's reading of an einsum ------*- C++ -*-===//
//
// Deliberately apart from the compiler's parser, so that the two cannot share
// a mistake. It reads only expressions that the compiler has accepted.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_TOOLS_REFERENCE_SUBSCRIPTS_H
#define TENSORC_TOOLS_REFERENCE_SUBSCRIPTS_H

#include "tools/Reference/Array.h"

#include <map>

namespace tensorc::reference {

/// A label's UTF-8 bytes, or "." and a number for an axis of the ellipsis.
using Label = std::string;
using Term = std::vector<Label>;

struct Subscripts {
  std::vector<Term> inputs;
  Term output;
  /// After broadcasting.
  std::map<Label, int64_t> extents;

  Subscripts(std::string_view expression, std::span<const TensorView> operands);

  Shape shapeOf(const Term &term) const;
};

/// The operands' terms as written, in which an ellipsis is the label "...".
std::vector<Term> splitInputs(std::string_view expression);

/// How far one step of `label` moves in an array whose axes are `term`: zero
/// where it is absent or broadcast, and the sum of strides on a diagonal.
int64_t strideOf(const Label &label, const Term &term, const TensorView &view);

} // namespace tensorc::reference

#endif // TENSORC_TOOLS_REFERENCE_SUBSCRIPTS_H
