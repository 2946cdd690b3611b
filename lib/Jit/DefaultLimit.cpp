//===- DefaultLimit.cpp - The memory limit when the caller gives none -----===//
//
// It follows from the total memory, not from what is free, so that a program
// gives the same bits whatever else is running.
//
//===----------------------------------------------------------------------===//

#include "lib/Jit/DefaultLimit.h"

#include "lib/Slicing/Passes.h"
#include "runtime/CudaDriver.h"

#include <unistd.h>

using namespace tensorc;

/// Any device has this much to spare.
static constexpr double kNegligibleBytes = 1 << 27;

/// Nothing if no GPU is in use yet: compiling for a named one must not start
/// CUDA.
static std::optional<size_t> totalMemory(Target target, Device device) {
  if (target != Target::Cuda)
    return sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  if (!runtime::CudaDriver::isOpen())
    return std::nullopt;
  const runtime::CudaDriver &cuda = **runtime::CudaDriver::open();
  Result<size_t> bytes = cuda.totalMemory(cuda.ordinalOf(device));
  return bytes.ok() ? std::optional(*bytes) : std::nullopt;
}

bool jit::isAffordable(double bytes, const CompileOptions &resolved,
                       Device device) {
  if (resolved.memoryLimit || bytes <= kNegligibleBytes)
    return true;
  std::optional<size_t> total = totalMemory(resolved.target, device);
  return !total || 2 * bytes <= *total;
}

CompileOptions jit::withDefaultLimit(CompileOptions resolved,
                                     mlir::ModuleOp program, Device device) {
  if (!resolved.memoryLimit &&
      !isAffordable(measureEinsums(program, kNegligibleBytes), resolved,
                    device))
    if (std::optional<size_t> total = totalMemory(resolved.target, device))
      resolved.memoryLimit = *total / 2;
  return resolved;
}
