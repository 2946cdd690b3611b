//===- HoistViews.h - Views above pointwise ops -----------------*- C++ -*-===//
//
// A slice or a reshape needs its operand in memory. So where that is computed
// by pointwise ops, the view is applied to their inputs instead:
//
//   (x * b)[::2]          becomes  x[::2] * b       for a 4x6 x and a b of 6
//   reshape(x * b, 8x3)   stays, since no stride walks b along the 8 rows
//   reshape(x * b, 4x2x3) becomes  reshape(x, 4x2x3) * reshape(b, 2x3)
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_TRANSFORMS_PLAN_HOISTVIEWS_H
#define TENSORC_LIB_TRANSFORMS_PLAN_HOISTVIEWS_H

#include "lib/Transforms/Plan/Nest.h"

namespace tensorc::plan {

/// Moves the slices and reshapes of a legal function above the pointwise ops
/// that give their operands, unless that would take a copy, repeat much work,
/// or part those ops from a reduction or a scan.
void hoistViews(mlir::Block &body,
                const llvm::DenseMap<mlir::Value, Access> &arguments);

} // namespace tensorc::plan

#endif // TENSORC_LIB_TRANSFORMS_PLAN_HOISTVIEWS_H
