//===- CudaMemory.h - Stream-ordered scratch memory -------------*- C++ -*-===//

#ifndef TENSORC_RUNTIME_CUDAMEMORY_H
#define TENSORC_RUNTIME_CUDAMEMORY_H

#include "runtime/CudaDriver.h"

#include <memory>

namespace tensorc::runtime {

/// Frees in stream order: after the work that has been queued so far.
struct FreeCudaMemory {
  void operator()(std::byte *memory) const {
    cuda->cuMemFreeAsync(reinterpret_cast<CUdeviceptr>(memory), stream);
  }

  const CudaDriver *cuda = nullptr;
  CUstream stream = nullptr;
};
using CudaMemory = std::unique_ptr<std::byte, FreeCudaMemory>;

/// Memory for work on `stream`, from tensorc's own pool on the device, whose
/// context is current. Null for zero bytes. Neither this nor freeing waits for
/// the GPU, and both can be captured in a graph.
Result<CudaMemory> allocateCuda(const CudaDriver &cuda, int ordinal,
                                CUstream stream, size_t bytes);

} // namespace tensorc::runtime

#endif // TENSORC_RUNTIME_CUDAMEMORY_H
