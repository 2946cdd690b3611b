//===- DefaultLimit.h - The memory limit when the caller gives --*- C++ -*-===//

#ifndef TENSORC_LIB_JIT_DEFAULTLIMIT_H
#define TENSORC_LIB_JIT_DEFAULTLIMIT_H

#include "tensorc/Compile.h"

namespace mlir {
class ModuleOp;
} // namespace mlir

namespace tensorc::jit {

/// Whether `bytes` of workspace are within half of the device's memory, or else
/// within a limit that the options give.
bool isAffordable(double bytes, const CompileOptions &resolved, Device device);

/// The options, with half of the device's memory as their limit if they have
/// none and an einsum of the program would take more.
CompileOptions withDefaultLimit(CompileOptions resolved, mlir::ModuleOp program,
                                Device device);

} // namespace tensorc::jit

#endif // TENSORC_LIB_JIT_DEFAULTLIMIT_H
