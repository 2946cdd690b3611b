//===- ModuleExecutable.h - One entry, for several GPUs ---------*- C++ -*-===//

#ifndef TENSORC_RUNTIME_MODULEEXECUTABLE_H
#define TENSORC_RUNTIME_MODULEEXECUTABLE_H

#include "runtime/LaunchPlan.h"

namespace tensorc::runtime {

using SharedImages = std::shared_ptr<const std::vector<CompiledModule>>;

/// A Cuda plan that runs, on each GPU, the image that suits it. It describes
/// itself as the first GPU image does, but with the largest workspace.
Result<Plan> planForGpus(SharedImages images, size_t entry);

/// Whether the calling thread's GPU can run any of the images. This
/// initialises CUDA.
bool currentGpuRuns(std::span<const CompiledModule> images);

} // namespace tensorc::runtime

#endif // TENSORC_RUNTIME_MODULEEXECUTABLE_H
