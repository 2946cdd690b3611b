//===- Targets.cpp - What "auto" and an unnamed architecture mean ---------===//

#include "lib/Jit/Targets.h"

#include "lib/Schedule/DeviceInfo.h"
#include "runtime/CudaDriver.h"
#include "runtime/Errors.h"

#include <cstdlib>

using namespace tensorc;

static constexpr std::string_view kSimulatedArch = "sm_90a";

static Result<Target> targetFromEnvironment() {
  const char *name = std::getenv("TENSORC_TARGET");
  if (!name || *name == '\0')
    return Target::Auto;
  if (std::optional<Target> target = parseTarget(name))
    return *target;
  return invalidArgument("TENSORC_TARGET is '", name,
                         "', but it must be auto, cuda, cpu or sim");
}

static Result<Target> chooseTarget(const CompileOptions &options,
                                   std::optional<Device> operands) {
  if (options.target != Target::Auto)
    return options.target;
  if (operands && operands->kind == Device::Cuda)
    return Target::Cuda;
  TC_TRY_LET(named, targetFromEnvironment());
  if (named != Target::Auto)
    return named;
  if (operands)
    return Target::Cpu;
  return !options.arch.empty() || hasGpu() ? Target::Cuda : Target::Cpu;
}

/// That of the operands' GPU, or else the calling thread's.
static Result<std::string> archOfGpu(std::optional<Device> operands) {
  TC_TRY_LET(cuda, runtime::CudaDriver::open());
  TC_TRY_LET(capability, cuda->computeCapability(
                             cuda->ordinalOf(operands.value_or(Device()))));
  // Hopper's own instructions exist only under the name with the suffix.
  return "sm_" + std::to_string(capability) + (capability == 90 ? "a" : "");
}

Result<CompileOptions> jit::resolveTarget(CompileOptions options,
                                          std::optional<Device> operands) {
  TC_TRY_LET(target, chooseTarget(options, operands));
  if (target != Target::Cuda && target != Target::Cpu && target != Target::Sim)
    return invalidArgument("there is no target with the number ",
                           static_cast<int>(target));
  options.target = target;
  if (options.precision < Precision::Ieee ||
      options.precision > Precision::Tf32x3)
    return invalidArgument("there is no precision with the number ",
                           static_cast<int>(options.precision));
  // Options that have no effect must not set plans apart in the caches.
  if (target == Target::Cpu)
    options.precision = Precision::Ieee;
  options.tune = options.tune && target == Target::Cuda && hasGpu();

  if (options.arch.empty() && target == Target::Sim)
    options.arch = kSimulatedArch;
  if (options.arch.empty() && target == Target::Cuda) {
    TC_TRY_LET(arch, archOfGpu(operands));
    options.arch = std::move(arch);
  }
  if (!options.arch.empty())
    TC_TRY(schedule::describeArch(options.arch).status());
  if (target == Target::Cpu)
    options.arch.clear();
  return options;
}
