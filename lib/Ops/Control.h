//===- Control.h - Branches and loops in formulas ---------------*- C++ -*-===//

#ifndef TENSORC_LIB_OPS_CONTROL_H
#define TENSORC_LIB_OPS_CONTROL_H

#include "lib/Ops/Formula.h"

namespace tensorc::ops {

/// Like select, but only the arm that is taken is computed.
mlir::Value branch(Bool condition, llvm::function_ref<mlir::Value()> ifTrue,
                   llvm::function_ref<mlir::Value()> ifFalse);
/// `ifTrue` must not give a literal.
Real branch(Bool condition, llvm::function_ref<Real()> ifTrue,
            llvm::function_ref<Real()> ifFalse);

/// What a loop carries. Literals take the type of the first.
using State = llvm::SmallVector<Real, 4>;

/// Replaces `state` with `step(state)` for as long as `goesOn(state)` holds.
State repeat(const State &state, llvm::function_ref<Bool(const State &)> goesOn,
             llvm::function_ref<State(const State &)> step);

} // namespace tensorc::ops

#endif // TENSORC_LIB_OPS_CONTROL_H
