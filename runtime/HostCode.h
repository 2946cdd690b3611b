//===- HostCode.h - Loaded kernels that run on the host ---------*- C++ -*-===//

#ifndef TENSORC_RUNTIME_HOSTCODE_H
#define TENSORC_RUNTIME_HOSTCODE_H

#include "runtime/LaunchPlan.h"

namespace tensorc::runtime {

/// How the host calls any kernel. `arguments` points at each parameter's value.
/// A simulated kernel ignores `block`, and reads its special registers. A Cpu
/// kernel has its `sharedBytes` of `scratch` to itself while it runs a block.
using HostEntry = void (*)(void **arguments, int64_t block, void *scratch);

/// An entry's symbol is this, followed by its kernel's name.
inline constexpr std::string_view kHostEntryPrefix = "tensorc.entry.";

/// Memory that a launch is entitled to touch.
struct MemoryRange {
  const std::byte *begin = nullptr;
  size_t bytes = 0;
  bool writable = false;
};

/// The code of a Cpu or Sim module, once loaded. Safe to share among threads.
class HostCode {
public:
  virtual ~HostCode() = default;

  /// Runs every block of `kernel`. `arguments` points at each parameter's
  /// value, as for cuLaunchKernel.
  virtual Status launch(const KernelSummary &kernel, void **arguments,
                        std::span<const MemoryRange> memory) const = 0;
};

} // namespace tensorc::runtime

#endif // TENSORC_RUNTIME_HOSTCODE_H
