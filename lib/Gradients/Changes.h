//===- Changes.h - The derivative of each tensor op -------------*- C++ -*-===//

#ifndef TENSORC_LIB_GRADIENTS_CHANGES_H
#define TENSORC_LIB_GRADIENTS_CHANGES_H

#include "dialects/Tc/TcOps.h"
#include "lib/Gradients/Tensors.h"

namespace tensorc::gradients {

/// The tangents or the cotangents of a function's tensors.
class Changes {
public:
  explicit Changes(TensorBuilder &b) : b(b) {}

  /// Null for zero. It has the element type of `tensor`, and its shape.
  mlir::Value of(mlir::Value tensor) const { return sums.lookup(tensor); }
  /// `term` is converted and broadcast.
  void add(mlir::Value tensor, mlir::Value term);

  TensorBuilder &b;

private:
  llvm::DenseMap<mlir::Value, mlir::Value> sums;
};

/// Adds to the tangents of the results of `op`, from those of its operands.
mlir::LogicalResult push(mlir::Operation *op, Changes &tangents);
/// Adds to the cotangent of one operand, from those of its op's results.
mlir::LogicalResult pull(mlir::OpOperand &operand, Changes &cotangents);

/// The same for one kind of op each.
void pushEinsum(tc::EinsumOp op, Changes &tangents);
void pullEinsum(tc::EinsumOp op, unsigned operand, Changes &cotangents);
mlir::LogicalResult pushReduce(tc::ReduceOp op, Changes &tangents);
mlir::LogicalResult pullReduce(tc::ReduceOp op, unsigned operand,
                               Changes &cotangents);
mlir::LogicalResult pullSlice(tc::SliceOp op, Changes &cotangents);

/// Reports that `op` has no derivative.
mlir::LogicalResult refuse(mlir::Operation *op);

/// Whether a tc.reduce or a tc.scan adds, and does nothing else.
bool isSum(mlir::Operation *op);

} // namespace tensorc::gradients

#endif // TENSORC_LIB_GRADIENTS_CHANGES_H
