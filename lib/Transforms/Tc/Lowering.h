//===- Lowering.h - Each tc op as linalg ops --------------------*- C++ -*-===//
//
// Each function takes an op whose types have been made signless, builds linalg
// ops in front of it, and returns the values that replace its results. It may
// take the op's region, so the op must then be erased.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_TRANSFORMS_TC_LOWERING_H
#define TENSORC_LIB_TRANSFORMS_TC_LOWERING_H

#include "dialects/Tc/TcOps.h"

namespace tensorc::tc {

/// An einsum's element types, noted while they still tell which are unsigned.
/// No other op converts, so no other needs this.
struct EinsumTypes {
  explicit EinsumTypes(EinsumOp op);

  llvm::SmallVector<mlir::Type, 2> inputs;
  mlir::Type compute, result;
};

llvm::SmallVector<mlir::Value> lowerToLinalg(EinsumOp op,
                                             const EinsumTypes &types);
llvm::SmallVector<mlir::Value> lowerToLinalg(PointwiseOp op);
llvm::SmallVector<mlir::Value> lowerToLinalg(ReduceOp op);
llvm::SmallVector<mlir::Value> lowerToLinalg(TransposeOp op);
llvm::SmallVector<mlir::Value> lowerToLinalg(BroadcastOp op);

} // namespace tensorc::tc

#endif // TENSORC_LIB_TRANSFORMS_TC_LOWERING_H
