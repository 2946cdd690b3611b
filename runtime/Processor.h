//===- Processor.h - What the host's processor can do -----------*- C++ -*-===//

#ifndef TENSORC_RUNTIME_PROCESSOR_H
#define TENSORC_RUNTIME_PROCESSOR_H

#include <string_view>
#include <vector>

namespace tensorc::runtime {

/// An extension of the architecture's baseline, by LLVM's name for it.
struct CpuFeature {
  std::string_view name;
  /// Whether the processor has it, and the system has turned it on.
  bool usable = false;
};

/// Every feature that can be checked for. A module's host code uses no other.
const std::vector<CpuFeature> &cpuFeatures();

bool hasCpuFeature(std::string_view name);

} // namespace tensorc::runtime

#endif // TENSORC_RUNTIME_PROCESSOR_H
