//===- SmallSteps.h - Nests that are not worth a kernel of thei -*- C++ -*-===//

#ifndef TENSORC_LIB_TRANSFORMS_PLAN_SMALLSTEPS_H
#define TENSORC_LIB_TRANSFORMS_PLAN_SMALLSTEPS_H

#include "dialects/Plan/PlanOps.h"

namespace tensorc::plan {

/// The most points along the parallel, and along the reduced modes, of a small
/// step.
inline constexpr int64_t kMaxSmallOutputs = 1 << 20, kMaxSmallTerms = 1 << 12;

/// Whether `nest` is one of many in its function, and would take a GPU little
/// longer than its launch with any schedule. Such a nest is neither repacked
/// nor split, and a generic kernel runs it.
bool isSmallStep(NestOp nest);

} // namespace tensorc::plan

#endif // TENSORC_LIB_TRANSFORMS_PLAN_SMALLSTEPS_H
