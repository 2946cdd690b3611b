//===- Gradients.h - Derivatives of expressions -----------------*- C++ -*-===//
//
//   Expr w = Expr::input({DType::F32, {64, 8}});
//   Expr loss = sum(tanh(w));
//   Result<Plan> plan = expr::prepare({w}, {loss, grad(loss, {w})[0]});
//
// A derivative is an expression like any other, and can be differentiated in
// turn. Complex numbers follow PyTorch: the gradient of a real L by x + iy is
// dL/dx + i dL/dy. An op without a derivative is reported by `prepare`.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_INCLUDE_TENSORC_GRADIENTS_H
#define TENSORC_INCLUDE_TENSORC_GRADIENTS_H

#include "tensorc/Expr.h"

namespace tensorc::expr {

/// The value of `x`, as something to differentiate by. Only what is computed
/// from the result counts, and not other uses of `x`. What Expr::input makes is
/// a variable as it is.
TENSORC_API Expr variable(const Expr &x);

/// The value of `x`, which derivatives take for a constant.
TENSORC_API Expr detach(const Expr &x);

/// The change of each output as the variables move along their tangents, which
/// have their shapes and are converted to their dtypes.
TENSORC_API std::vector<Expr> jvp(const std::vector<Expr> &outputs,
                                  const std::vector<Expr> &variables,
                                  const std::vector<Expr> &tangents);

/// For each variable, the gradient of the outputs' sum, weighted by their
/// cotangents, which have their shapes and are converted to their dtypes.
TENSORC_API std::vector<Expr> vjp(const std::vector<Expr> &outputs,
                                  const std::vector<Expr> &variables,
                                  const std::vector<Expr> &cotangents);

/// The gradients of `output`, which is real and has no axes.
TENSORC_API std::vector<Expr> grad(const Expr &output,
                                   const std::vector<Expr> &variables);

} // namespace tensorc::expr

#endif // TENSORC_INCLUDE_TENSORC_GRADIENTS_H
