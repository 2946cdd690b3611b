//===- Grouping.h - Which linalg ops share a kernel -------------*- C++ -*-===//
//
// In
//
//   %0 = fill(0)    %1 = matmul(%a, %b) into %0    %2 = add(%1, %bias)
//   %3 = exp(%2)    %4 = negate(%a)                return %3
//
// the one group is {%1, %2, %3}. The fill is seen through as a constant, so
// nothing reads it from memory, and like %4 it is dead.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_TRANSFORMS_PLAN_GROUPING_H
#define TENSORC_LIB_TRANSFORMS_PLAN_GROUPING_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace tensorc::plan {

/// Any op and then a chain of elementwise ops, each the only reader of the one
/// before it.
using Group = llvm::SmallVector<mlir::linalg::LinalgOp, 2>;

/// The groups of a legal function, and the flow of tensors through memory.
class Grouping {
public:
  explicit Grouping(mlir::Block &body);

  /// In an order in which they can run.
  llvm::ArrayRef<Group> getGroups() const { return groups; }

  /// The uses by live ops that need the elements of `tensor` to be computed.
  llvm::ArrayRef<mlir::OpOperand *> getReaders(mlir::Value tensor) const;

private:
  void findReaders(mlir::Block &body);
  bool isLive(mlir::Operation *op) const;
  mlir::linalg::LinalgOp findConsumer(mlir::linalg::LinalgOp producer) const;

  llvm::DenseMap<mlir::Value, llvm::SmallVector<mlir::OpOperand *, 1>> readers;
  llvm::SmallVector<Group> groups;
};

/// The scalar that `value` is, or that fills it; null for any other tensor.
mlir::Value getUniformValue(mlir::Value value);

/// Whether the body of the linalg op that owns `operand` takes its elements
/// from a tensor rather than from a scalar.
bool isLoaded(mlir::OpOperand &operand);

/// Whether `operand` is an init of which the op overwrites just a part, such as
/// the diagonal. The rest shows through in the result.
bool isBackground(mlir::OpOperand &operand);

} // namespace tensorc::plan

#endif // TENSORC_LIB_TRANSFORMS_PLAN_GROUPING_H
