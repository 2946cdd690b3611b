//===- CudaTensorMap.h - Encoding tensor maps for a GPU ---------*- C++ -*-===//

#ifndef TENSORC_RUNTIME_CUDATENSORMAP_H
#define TENSORC_RUNTIME_CUDATENSORMAP_H

#include "runtime/CudaDriver.h"
#include "runtime/TensorMap.h"

namespace tensorc::runtime {

/// Replaces `bound` by the driver's encoding of it. Its map has been checked.
Status encodeInPlace(const CudaDriver &cuda, BoundTensorMap &bound);

} // namespace tensorc::runtime

#endif // TENSORC_RUNTIME_CUDATENSORMAP_H
