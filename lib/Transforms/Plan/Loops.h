//===- Loops.h - Linalg ops and scans as loops over tensors -----*- C++ -*-===//

#ifndef TENSORC_LIB_TRANSFORMS_PLAN_LOOPS_H
#define TENSORC_LIB_TRANSFORMS_PLAN_LOOPS_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace tensorc::plan {

/// For each loop of an op or axis of a tensor, the mode of a nest that it
/// follows.
using Modes = llvm::SmallVector<int, 4>;
/// Stands for a loop or an axis that stays at index 0, as all of extent 1 do.
inline constexpr int kNoMode = -1;

/// The extents of the loops. A scan has one for each axis.
llvm::SmallVector<int64_t> getLoopExtents(mlir::Operation *op);
llvm::SmallVector<unsigned> getReducedLoops(mlir::Operation *op);

/// The modes of a tensor's axes, from those of the op's loops.
Modes getAxisModes(mlir::OpOperand &operand, const Modes &loops);
Modes getAxisModes(mlir::OpResult result, const Modes &loops);
/// The modes of the loops that compute `result`; none for the reduced loops.
Modes getLoopModes(mlir::OpResult result, const Modes &axes);

bool isReduction(mlir::Operation *op);
/// Whether `op` is a reduction of which the body does nothing but combine.
bool isCombiner(mlir::Operation *op);
/// Whether `op` is a reduction that computes its terms from several tensors.
bool isContraction(mlir::Operation *op);

/// The scalar that `value` is, or that fills it; null for any other tensor.
mlir::Value getUniformValue(mlir::Value value);

/// Whether the op that owns `operand` takes its elements from a tensor rather
/// than from a scalar.
bool isLoaded(mlir::OpOperand &operand);

/// Whether `operand` is an init of which the op overwrites just a part, such as
/// the diagonal. The rest shows through in the result.
bool isBackground(mlir::OpOperand &operand);
bool hasBackground(mlir::Operation *op);

} // namespace tensorc::plan

#endif // TENSORC_LIB_TRANSFORMS_PLAN_LOOPS_H
