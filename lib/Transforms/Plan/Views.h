//===- Views.h - Ops that only re-address a tensor --------------*- C++ -*-===//
//
// A *whole* access walks all of a tensor, with a mode for each axis. A 4x6
// tensor with the strides [12, 2] reshapes to 24 elements with the stride 2,
// since its rows continue each other. With the strides [1, 4] it cannot, but it
// still reshapes to 2x2x6, with the strides [2, 1, 4].
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_TRANSFORMS_PLAN_VIEWS_H
#define TENSORC_LIB_TRANSFORMS_PLAN_VIEWS_H

#include "lib/Transforms/Plan/Loops.h"
#include "lib/Transforms/Plan/Nest.h"

namespace tensorc::plan {

/// Whether the result of `op` holds elements of its first operand, unchanged:
/// a slice, a reshape, or a linalg op that copies.
bool isView(mlir::Operation *op);

/// Replaces each tc.reshape that only adds or removes unit axes with a linalg
/// op, which fusion can see through.
void expandUnitReshapes(mlir::Block &body);

/// `whole` with the axes moving along the given ones of `modes` modes.
Access followModes(Access whole, const Modes &axes, unsigned modes);

/// The elements of `whole`, of shape `from`, in the shape `to`, unless strides
/// cannot express that.
std::optional<Access> reshape(Access whole, const SizeList &from,
                              const SizeList &to);

/// The result of `view`, given its operand. Only a reshape can fail.
std::optional<Access> applyView(mlir::Operation *view, Access whole);

inline llvm::ArrayRef<int64_t> getShape(mlir::Value tensor) {
  return llvm::cast<mlir::ShapedType>(tensor.getType()).getShape();
}

/// What the extents of `tensor` stand for.
inline SizeList getSizes(mlir::Value tensor) {
  return tc::resolveExtents(getShape(tensor),
                            tensor.getParentBlock()->getParentOp());
}

/// Whether `outer` is `extent` steps of `inner`, so that the two strides walk
/// one evenly spaced run.
bool continues(const Size &outer, const Size &inner, const Size &extent);

} // namespace tensorc::plan

#endif // TENSORC_LIB_TRANSFORMS_PLAN_VIEWS_H
