//===- ModuleChoice.h - Which of a module's images to run -------*- C++ -*-===//
//
// An image is the program compiled for one architecture. With images for sm_80,
// sm_86 and sm_90a, a GPU of capability
//
//    8.6  runs the cubin for sm_86;
//    8.9  runs it too, as the newest of its own major version;
//   10.0  assembles the PTX for sm_86, since that for sm_90a is for 9.0 alone;
//    7.5  runs nothing.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_RUNTIME_MODULECHOICE_H
#define TENSORC_RUNTIME_MODULECHOICE_H

#include "runtime/LaunchPlan.h"

namespace tensorc::runtime {

struct GpuImage {
  const CompiledModule *image = nullptr;
  /// If not, the driver must assemble the PTX.
  bool cubinFits = false;
};

/// The best image for a GPU whose capability is, say, 86.
std::optional<GpuImage> chooseGpuImage(std::span<const CompiledModule> images,
                                       int capability);

/// The image that makes the most of this processor.
Result<const CompiledModule *>
chooseHostImage(std::span<const CompiledModule> images);

/// "sm_80, sm_90a, cpu x86-64", for messages.
std::string describeImages(std::span<const CompiledModule> images);

} // namespace tensorc::runtime

#endif // TENSORC_RUNTIME_MODULECHOICE_H
