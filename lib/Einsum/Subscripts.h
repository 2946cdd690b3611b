//===- Subscripts.h - An einsum expression, parsed --------------*- C++ -*-===//

#ifndef TENSORC_LIB_EINSUM_SUBSCRIPTS_H
#define TENSORC_LIB_EINSUM_SUBSCRIPTS_H

#include "tensorc/Einsum.h"

#include "llvm/ADT/SmallVector.h"

namespace tensorc::notation {

/// A code point, one of the caller's integers, or kEllipsis.
using Label = int64_t;
constexpr Label kEllipsis = LabelLists::kEllipsis;

/// The labels of one tensor.
using Term = llvm::SmallVector<Label, 8>;

/// The operands between a pair of parentheses.
struct Group {
  unsigned begin = 0, end = 0;

  bool operator==(const Group &) const = default;
};

/// A well-formed expression: no term has two ellipses, and every label of the
/// output is in some input.
struct Subscripts {
  std::vector<Term> inputs;
  /// Filled in where the expression leaves it implicit.
  Term output;
  /// In the order in which they close, so inner before outer.
  std::vector<Group> groups;
  bool hasIntegerLabels = false;

  /// As the user wrote it, for messages: 'k' or 17.
  std::string describe(Label label) const;
  /// "i...k" or [0, ..., 17].
  std::string describe(const Term &term) const;
};

Result<Subscripts> parseSubscripts(const Expression &expression);

} // namespace tensorc::notation

#endif // TENSORC_LIB_EINSUM_SUBSCRIPTS_H
