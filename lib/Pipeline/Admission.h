//===- Admission.h - What every pass may assume of a program ----*- C++ -*-===//

#ifndef TENSORC_LIB_PIPELINE_ADMISSION_H
#define TENSORC_LIB_PIPELINE_ADMISSION_H

#include "lib/Pipeline/Pipeline.h"

#include "llvm/Support/LogicalResult.h"

namespace tensorc {

/// Reports the first op of a user's verified program that is past a limit, or
/// whose structure the passes from `stage` on would not survive. Which ops and
/// types compile is for those passes to say. An op that has no location gets
/// that of its parent.
llvm::LogicalResult admitProgram(mlir::ModuleOp program, Stage stage);

} // namespace tensorc

#endif // TENSORC_LIB_PIPELINE_ADMISSION_H
