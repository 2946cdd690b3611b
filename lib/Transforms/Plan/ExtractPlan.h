//===- ExtractPlan.h - From plan.launch to the runtime's data ---*- C++ -*-===//

#ifndef TENSORC_LIB_TRANSFORMS_PLAN_EXTRACTPLAN_H
#define TENSORC_LIB_TRANSFORMS_PLAN_EXTRACTPLAN_H

#include "runtime/LaunchPlan.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace tensorc::plan {

class TensorMapAttr;

runtime::TensorMap describeMap(TensorMapAttr map);

/// The launch plan of a function whose buffers are planned and whose nests are
/// all emitted. Reports an error at whatever op is not.
mlir::FailureOr<runtime::LaunchPlan>
extractLaunchPlan(mlir::func::FuncOp function);

} // namespace tensorc::plan

#endif // TENSORC_LIB_TRANSFORMS_PLAN_EXTRACTPLAN_H
