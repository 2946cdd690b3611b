//===- ModuleVerifier.h - Whether plan data makes sense ---------*- C++ -*-===//

#ifndef TENSORC_RUNTIME_MODULEVERIFIER_H
#define TENSORC_RUNTIME_MODULEVERIFIER_H

#include "runtime/LaunchPlan.h"

namespace tensorc::runtime {

/// Checks what the runtime takes for granted of the compiler's output: valid
/// types, indices in range, and intermediates inside the workspace.
Status verifyModule(const CompiledModule &module);

/// Whether each map views a buffer of `launch`, and can be encoded.
Status verifyTensorMaps(const Launch &launch);

} // namespace tensorc::runtime

#endif // TENSORC_RUNTIME_MODULEVERIFIER_H
