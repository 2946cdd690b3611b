//===- SimplifyModes.h - A nest with its fewest modes -----------*- C++ -*-===//
//
// "abk,kn->abn" on row-major tensors, with a = 4, b = 8, k = 1 and n = 16, has
// four modes. The unit mode k goes, which leaves nothing to reduce, so the nest
// becomes pointwise. Then a and b merge, since in every access one step along a
// is eight along b. What remains is a pointwise nest of 32 by 16 points.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_TRANSFORMS_PLAN_SIMPLIFYMODES_H
#define TENSORC_LIB_TRANSFORMS_PLAN_SIMPLIFYMODES_H

#include "lib/Transforms/Plan/Nest.h"

namespace tensorc::plan {

/// Builds `nest` in the form that -tc-simplify-modes guarantees; that is,
/// builds nothing if it has no points.
void buildSimplified(mlir::OpBuilder &builder, mlir::Location location,
                     Nest nest);

} // namespace tensorc::plan

#endif // TENSORC_LIB_TRANSFORMS_PLAN_SIMPLIFYMODES_H
