//===- Targets.h - What "auto" and an unnamed architecture mean -*- C++ -*-===//

#ifndef TENSORC_LIB_JIT_TARGETS_H
#define TENSORC_LIB_JIT_TARGETS_H

#include "tensorc/Compile.h"

namespace tensorc::jit {

/// `options` with a definite target and, unless that is Cpu, architecture.
/// `operands` is where the operands are, if there are any yet. CUDA is touched
/// only if the answer depends on the GPU, as it does for tuning.
Result<CompileOptions> resolveTarget(CompileOptions options,
                                     std::optional<Device> operands);

} // namespace tensorc::jit

#endif // TENSORC_LIB_JIT_TARGETS_H
