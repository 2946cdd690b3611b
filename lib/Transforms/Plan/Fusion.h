//===- Fusion.h - A group of ops as one nest --------------------*- C++ -*-===//

#ifndef TENSORC_LIB_TRANSFORMS_PLAN_FUSION_H
#define TENSORC_LIB_TRANSFORMS_PLAN_FUSION_H

#include "lib/Transforms/Plan/Group.h"
#include "lib/Transforms/Plan/Nest.h"

namespace tensorc::plan {

/// Gives the access that walks all of a tensor, a mode for each axis.
using BufferLookup = llvm::function_ref<Access(mlir::Value tensor)>;

/// Builds the nest that computes the outputs of `group`.
void fuseGroup(mlir::OpBuilder &builder, const Group &group,
               BufferLookup lookUp);

} // namespace tensorc::plan

#endif // TENSORC_LIB_TRANSFORMS_PLAN_FUSION_H
