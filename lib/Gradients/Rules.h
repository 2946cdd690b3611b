//===- Rules.h - The derivative of each scalar op ---------------*- C++ -*-===//

#ifndef TENSORC_LIB_GRADIENTS_RULES_H
#define TENSORC_LIB_GRADIENTS_RULES_H

#include "lib/Gradients/Number.h"

namespace tensorc::gradients {

/// An op that is applied to x, y and z, as far as it has operands, and gives r.
/// One operand changes by t.
struct Site {
  Number x = 1, y = 1, z = 1;
  Number r = 0, t = 0;
  unsigned operand = 0;
};

/// How much r changes; a literal stands for not at all. Nothing if there is no
/// rule, which for a named op means that its formula serves.
std::optional<Number> applyRule(Op op, const Site &site);
/// The same for an op of arith, math or complex.
std::optional<Number> applyRule(llvm::StringRef name, const Site &site);

} // namespace tensorc::gradients

#endif // TENSORC_LIB_GRADIENTS_RULES_H
