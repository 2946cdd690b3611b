//===- LowerOps.h - Calling the code of a plugin's op -----------*- C++ -*-===//

#ifndef TENSORC_LIB_EXTENSION_LOWEROPS_H
#define TENSORC_LIB_EXTENSION_LOWEROPS_H

#include "tensorc/compiler/Lowering.h"

namespace tensorc::compiler {

/// Those that a lowering or a derivative rule may build ops of.
void addLoweringDialects(mlir::DialectRegistry &registry);

using Built = mlir::FailureOr<llvm::SmallVector<mlir::Value>>;

/// Runs `build`, which is `what` of `op`, and verifies the ops that it puts
/// before the builder's place. It must give values of the `expected` types, or
/// null ones.
Built buildChecked(mlir::OpBuilder &b, mlir::Operation *op,
                   const llvm::Twine &what, mlir::TypeRange expected,
                   llvm::function_ref<Built()> build);

/// The outermost ops with a LoweringInterface in `root`, which may be one.
llvm::SmallVector<LoweringInterface> findLowerable(mlir::Operation *root);

/// Replaces `op` with its lowering, and does the same to the ops in that, other
/// than those for which `stays` holds.
mlir::LogicalResult
lowerOp(LoweringInterface op,
        llvm::function_ref<bool(mlir::Operation *)> stays = nullptr);

} // namespace tensorc::compiler

#endif // TENSORC_LIB_EXTENSION_LOWEROPS_H
