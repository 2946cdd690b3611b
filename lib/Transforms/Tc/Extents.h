//===- Extents.h - What each `?` of a function is ---------------*- C++ -*-===//
//
// Ops make axes equal, which sorts them into classes. In
//
//   %h = tc.einsum "ik,kj->ij" (%a, %b) : (?x?, ?x64) -> ?x64
//   %f = tc.reshape %h : ?x64 -> ?
//
// there are three dynamic ones. A class takes its size from the first of these
// that it has: a static axis; an input, which gives a symbol; a reshape or a
// slice that computes it; a result, which gives a symbol too. So %a is s0 by
// s1, %b is s1 by 64, and %f has 64*s0 elements.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_TRANSFORMS_TC_EXTENTS_H
#define TENSORC_LIB_TRANSFORMS_TC_EXTENTS_H

#include "dialects/Tc/Formulas.h"
#include "dialects/Tc/TcOps.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace tensorc::tc {

class Extents {
public:
  /// Reports extents that cannot agree, and those that nothing decides. The
  /// function has one block.
  static mlir::FailureOr<Extents> infer(mlir::func::FuncOp function);

  /// The tensors of the function, in order.
  llvm::ArrayRef<mlir::Value> getTensors() const { return tensors; }
  SizeList getShape(mlir::Value tensor) const;
  /// The first position that `slice` takes along each axis.
  SizeList getStarts(SliceOp slice) const;

  unsigned symbols = 0;
  std::vector<runtime::Requirement> requirements;

private:
  struct Axis {
    mlir::Value tensor;
    unsigned position = 0;
  };

  struct Class {
    unsigned parent = 0;
    std::optional<Size> size;
    llvm::SmallVector<Axis, 1> members;
    bool isResolving = false;
  };

  void addTensor(mlir::Value value);
  unsigned findClass(Axis axis) const;
  std::optional<Size> &sizeOf(Axis axis) {
    return classes[findClass(axis)].size;
  }

  void equate(Axis first, Axis second);
  void equateShapes(mlir::Value first, mlir::Value second);
  void equateBroadcast(mlir::Value from, mlir::Value to);
  void equateEinsum(EinsumOp op);
  void equatePointwise(PointwiseOp op);
  void equateReduce(ReduceOp op);
  void equateReshape(ReshapeOp op);
  void equateSlice(SliceOp op);
  void equateLoops(mlir::Operation *op);
  bool equateEmpty(mlir::Operation *op);
  mlir::LogicalResult equateAxes(mlir::Operation *op);

  std::optional<Size> resolve(Axis axis);
  std::optional<Size> computeReshaped(ReshapeOp op, unsigned axis);
  std::optional<Size> computeSliced(SliceOp op, unsigned axis);

  mlir::LogicalResult require(mlir::Operation *op,
                              runtime::Requirement requirement);
  mlir::LogicalResult requireForReshape(ReshapeOp op);
  mlir::LogicalResult requireForSlice(SliceOp op, unsigned axis);
  mlir::LogicalResult requireForConstantIndices(mlir::linalg::LinalgOp op);
  std::string describe(Axis axis) const;

  llvm::SmallVector<mlir::Value> tensors;
  /// The class that each tensor's first axis starts in; the others follow.
  llvm::DenseMap<mlir::Value, unsigned> firstClasses;
  std::vector<Class> classes;
  /// The first two static extents that were found to be in one class.
  std::optional<std::pair<int64_t, int64_t>> conflict;
  /// The first axis whose formula is past the limit.
  std::optional<Axis> overgrown;
};

/// The result whose old contents `argument` is, if any.
std::optional<unsigned> getOldResult(mlir::func::FuncOp function,
                                     unsigned argument);

} // namespace tensorc::tc

#endif // TENSORC_LIB_TRANSFORMS_TC_EXTENTS_H
