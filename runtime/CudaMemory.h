//===- CudaMemory.h - Stream-ordered scratch memory -------------*- C++ -*-===//

#ifndef TENSORC_RUNTIME_CUDAMEMORY_H
#define TENSORC_RUNTIME_CUDAMEMORY_H

#include "runtime/CudaDriver.h"
#include "runtime/Scratch.h"

namespace tensorc::runtime {

/// Memory for work on `stream`, from tensorc's own pool on the device, whose
/// context is current. Null for zero bytes. Neither this nor freeing waits for
/// the GPU, and both can be captured in a graph.
Result<Scratch> allocateCuda(const CudaDriver &cuda, int ordinal,
                             CUstream stream, size_t bytes);

} // namespace tensorc::runtime

#endif // TENSORC_RUNTIME_CUDAMEMORY_H
