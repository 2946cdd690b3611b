//===- Scratch.h - Memory that lasts for one run ----------------*- C++ -*-===//

#ifndef TENSORC_RUNTIME_SCRATCH_H
#define TENSORC_RUNTIME_SCRATCH_H

#include "tensorc/Plan.h"

namespace tensorc::runtime {

/// Frees in stream order: after the work that has been queued so far.
struct FreeScratch {
  void operator()(std::byte *memory) const {
    allocator.free(allocator.context, memory, bytes, device, stream);
  }

  Allocator allocator;
  size_t bytes = 0;
  int device = Allocator::kHost;
  void *stream = nullptr;
};

/// Aligned to kWorkspaceAlignment; null for zero bytes.
using Scratch = std::unique_ptr<std::byte, FreeScratch>;

Result<Scratch> allocateScratch(const Allocator &allocator, size_t bytes,
                                int device, void *stream);

/// The C library's heap.
Allocator heapAllocator();

} // namespace tensorc::runtime

#endif // TENSORC_RUNTIME_SCRATCH_H
