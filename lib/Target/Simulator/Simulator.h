//===- Simulator.h - Running GPU kernels on the host ------------*- C++ -*-===//

#ifndef TENSORC_LIB_TARGET_SIMULATOR_SIMULATOR_H
#define TENSORC_LIB_TARGET_SIMULATOR_SIMULATOR_H

#include "runtime/HostCode.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace tensorc::sim {

/// Runs `thread`, which calls an instrumented kernel, once for every thread of
/// every block. The first fault ends the launch with ErrorCode::DeviceFault.
Status simulate(const KernelSummary &kernel, llvm::function_ref<void()> thread,
                std::span<const runtime::MemoryRange> memory);

/// The function that instrumented code calls as `symbol`, or null.
void *findHook(std::string_view symbol);

} // namespace tensorc::sim

#endif // TENSORC_LIB_TARGET_SIMULATOR_SIMULATOR_H
