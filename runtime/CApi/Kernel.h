//===- Kernel.h - Making a kernel's handle ----------------------*- C++ -*-===//

#ifndef TENSORC_RUNTIME_CAPI_KERNEL_H
#define TENSORC_RUNTIME_CAPI_KERNEL_H

#include "tensorc/Kernel.h"
#include "tensorc/tensorc_kernel.h"

namespace tensorc::capi {

/// Sets `*handle`, unless `kernel` is an error.
Status giveKernel(const Result<Kernel> &kernel, tensorc_kernel **handle);

} // namespace tensorc::capi

#endif // TENSORC_RUNTIME_CAPI_KERNEL_H
