//===- Entries.h - What a lowered module offers its callers -----*- C++ -*-===//

#ifndef TENSORC_LIB_PIPELINE_ENTRIES_H
#define TENSORC_LIB_PIPELINE_ENTRIES_H

#include "runtime/LaunchPlan.h"

#include "mlir/IR/BuiltinOps.h"

namespace tensorc {

/// The launch plans of the public functions and tile kernels of a module that
/// has been through the pipeline. Reports an error at whatever has not.
mlir::FailureOr<std::vector<runtime::LaunchPlan>>
extractEntries(mlir::ModuleOp module);

} // namespace tensorc

#endif // TENSORC_LIB_PIPELINE_ENTRIES_H
