//===- Instrument.h - Rewriting GPU code for the host -----------*- C++ -*-===//

#ifndef TENSORC_LIB_TARGET_SIMULATOR_INSTRUMENT_H
#define TENSORC_LIB_TARGET_SIMULATOR_INSTRUMENT_H

#include "tensorc/Status.h"

namespace llvm {
class Module;
} // namespace llvm

namespace tensorc::sim {

/// Rewrites NVVM IR so that the host can run it: a check precedes each load and
/// store, NVVM intrinsics and inline PTX call their models, and libdevice
/// becomes libm. Fails, naming it, on anything that the simulator does not
/// model.
Status instrument(llvm::Module &module);

} // namespace tensorc::sim

#endif // TENSORC_LIB_TARGET_SIMULATOR_INSTRUMENT_H
