//===- Channels.h - Values that control flow passes on ----------*- C++ -*-===//

#ifndef TENSORC_LIB_TRANSFORMS_SIMT_CHANNELS_H
#define TENSORC_LIB_TRANSFORMS_SIMT_CHANNELS_H

#include "mlir/IR/Operation.h"

namespace tensorc::simt {

/// Each of the `targets` is, at any time, what one of the `sources` was. For an
/// scf.for they are a block argument and a result, and an initial and a yielded
/// value.
struct Channel {
  llvm::SmallVector<mlir::OpOperand *, 2> sources;
  llvm::SmallVector<mlir::Value, 2> targets;
};

/// None unless `op` is an scf.for, scf.while or scf.if.
llvm::SmallVector<Channel> findChannels(mlir::Operation *op);

bool isControlFlow(mlir::Operation *op);

} // namespace tensorc::simt

#endif // TENSORC_LIB_TRANSFORMS_SIMT_CHANNELS_H
