//===- Marks.h - What a front end knows about its formulas ------*- C++ -*-===//
//
// A formula for a value can be a poor one for its derivative. Sigmoid is
// 1 / (1 + exp(-x)), whose derivative, op by op, is 0 * infinity at x = -100.
// So a front end marks what its formulas stand for, in a function that asks for
// derivatives. -tc-differentiate removes the marks.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_GRADIENTS_MARKS_H
#define TENSORC_LIB_GRADIENTS_MARKS_H

#include "tensorc/Ops.h"

#include "mlir/IR/Builders.h"

namespace tensorc::gradients {

/// On a tc.reduce: it gives the maximum m of its first operand x, and the sum
/// of exp(x - m), and whatever is made of the two does not depend on m.
inline constexpr llvm::StringLiteral kShiftedExpSum = "tc.shifted_exp_sum";

/// The scalar `value`, marked as `op` of `operands`.
mlir::Value markNamedOp(mlir::ImplicitLocOpBuilder &b, Op op, mlir::Value value,
                        mlir::ValueRange operands);

/// The op that `mark` names, if it is a mark. Its operands are the value, and
/// then those of the named op.
std::optional<Op> getMarkedOp(mlir::Operation *mark);

} // namespace tensorc::gradients

#endif // TENSORC_LIB_GRADIENTS_MARKS_H
