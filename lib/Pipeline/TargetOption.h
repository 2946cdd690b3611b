//===- TargetOption.h - CompileOptions on a command line --------*- C++ -*-===//

#ifndef TENSORC_LIB_PIPELINE_TARGETOPTION_H
#define TENSORC_LIB_PIPELINE_TARGETOPTION_H

#include "tensorc/Plan.h"

#include "llvm/Support/CommandLine.h"

// tensorc-opt's flags and the options of -tc-pipeline read alike.

namespace tensorc {

inline constexpr const char *kDefaultArch = "sm_90a";
inline constexpr const char *kTargetHelp = "What to compile for";
inline constexpr const char *kArchHelp = "The GPU architecture, sm_80 or later";
inline constexpr const char *kScheduleHelp =
    "A kind of schedule to use wherever it applies, as in 'mma' or 'mma:3'";
inline constexpr const char *kPrecisionHelp =
    "How a GPU multiplies f32: ieee (the default), tf32 or tf32x3";
inline constexpr const char *kMemoryLimitHelp =
    "The most workspace that a plan may need, as in 64MiB";

inline llvm::cl::ValuesClass targetNames() {
  return llvm::cl::values(
      clEnumValN(Target::Cuda, "cuda", "An NVIDIA GPU (the default)"),
      clEnumValN(Target::Cpu, "cpu", "This processor"),
      clEnumValN(Target::Sim, "sim", "The GPU simulator"));
}

} // namespace tensorc

#endif // TENSORC_LIB_PIPELINE_TARGETOPTION_H
