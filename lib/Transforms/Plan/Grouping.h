//===- Grouping.h - Which ops share a kernel --------------------*- C++ -*-===//
//
// Ops are visited from last to first, so all readers of an op already have
// their groups. The op is evaluated inside those if it can be. Otherwise it is
// stored, by a group that runs before all that load it: that of its earliest
// reader, a neighbour of the same shape, or a new one. In
//
//   %0 = fill(0)    %1 = negate(%a)    %2 = matmul(%1, %b) into %0
//   %3 = exp(%2)    %4 = add(%3, %3)   %5 = abs(%a)    return %3, %4
//
// %4 starts the only group. %3 joins it as a second output, %2 as its reduction
// and %1 in its term. The fill is seen through as a constant, so like %5 it has
// no reader.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_TRANSFORMS_PLAN_GROUPING_H
#define TENSORC_LIB_TRANSFORMS_PLAN_GROUPING_H

#include "lib/Transforms/Plan/Group.h"

#include <vector>

namespace tensorc::plan {

/// The groups of a legal function, in an order in which they can run.
std::vector<Group> formGroups(mlir::Block &body);

} // namespace tensorc::plan

#endif // TENSORC_LIB_TRANSFORMS_PLAN_GROUPING_H
