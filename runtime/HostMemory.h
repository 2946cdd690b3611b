//===- HostMemory.h - Host allocations that may fail ------------*- C++ -*-===//

#ifndef TENSORC_RUNTIME_HOSTMEMORY_H
#define TENSORC_RUNTIME_HOSTMEMORY_H

#include "runtime/Errors.h"
#include "runtime/LaunchPlan.h"

#include <cstdlib>

namespace tensorc::runtime {

struct FreeHostMemory {
  void operator()(std::byte *memory) const { std::free(memory); }
};
using HostMemory = std::unique_ptr<std::byte, FreeHostMemory>;

/// Uninitialised and aligned to kWorkspaceAlignment; null for zero bytes.
inline Result<HostMemory> allocateHost(size_t bytes) {
  void *memory = nullptr;
  if (bytes > 0 && posix_memalign(&memory, kWorkspaceAlignment, bytes) != 0)
    return makeError(ErrorCode::OutOfMemory, "out of memory: allocating ",
                     bytes, " bytes on the host failed");
  return HostMemory(static_cast<std::byte *>(memory));
}

} // namespace tensorc::runtime

#endif // TENSORC_RUNTIME_HOSTMEMORY_H
