//===- ChainAnalysis.h - What the cost model sees of a chain ----*- C++ -*-===//

#ifndef TENSORC_LIB_TRANSFORMS_PLAN_CHAINANALYSIS_H
#define TENSORC_LIB_TRANSFORMS_PLAN_CHAINANALYSIS_H

#include "dialects/Plan/PlanOps.h"
#include "lib/Schedule/Chain.h"

namespace tensorc::plan {

/// The chain whose steps are `nests`. Each but the last must write a buffer
/// whose only other use is as an input of a later one.
Result<schedule::Chain> describeChain(llvm::ArrayRef<NestOp> nests);

/// What the kernel of a nest or a chain computes: "9x4 sum 3, then 9 sum 4".
std::string summarizeWork(mlir::Operation *work);

} // namespace tensorc::plan

#endif // TENSORC_LIB_TRANSFORMS_PLAN_CHAINANALYSIS_H
