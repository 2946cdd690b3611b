//===- Plan.cpp - The public face of an executable ------------------------===//

#include "tensorc/Plan.h"

#include "runtime/CudaDriver.h"
#include "runtime/Executable.h"

#include <array>

using namespace tensorc;

/// Indexed by Target.
static constexpr auto kTargetNames =
    std::to_array<std::string_view>({"auto", "cuda", "cpu", "sim"});

std::string_view tensorc::toString(Target target) {
  auto index = static_cast<size_t>(target);
  return index < kTargetNames.size() ? kTargetNames[index] : "unknown";
}

std::optional<Target> tensorc::parseTarget(std::string_view name) {
  for (size_t i = 0; i < kTargetNames.size(); ++i)
    if (kTargetNames[i] == name)
      return static_cast<Target>(i);
  return std::nullopt;
}

Plan::Plan(std::shared_ptr<runtime::Executable> executable)
    : executable(std::move(executable)) {}

Target Plan::target() const { return executable->module.target; }

const std::vector<TensorType> &Plan::inputs() const {
  return executable->plan.inputs;
}

const std::vector<DType> &Plan::scalars() const {
  return executable->plan.scalars;
}

const std::vector<TensorType> &Plan::outputs() const {
  return executable->plan.outputs;
}

size_t Plan::workspaceBytes() const {
  return std::max<int64_t>(executable->plan.workspaceBytes, 0);
}

bool Plan::isDynamic() const { return executable->isDynamic(); }

Result<Plan> Plan::specialize(std::span<const TensorType> inputs,
                              std::span<const TensorType> outputs) const {
  return executable->specialize(inputs, outputs);
}

std::vector<KernelSummary> Plan::kernels() const {
  std::vector<KernelSummary> kernels;
  kernels.reserve(executable->plan.launches.size());
  for (const runtime::Launch &launch : executable->plan.launches)
    kernels.push_back(launch.kernel);
  return kernels;
}

Status Plan::load(Device device) const { return executable->load(device); }

Status Plan::run(std::span<const TensorView> inputs,
                 std::span<const TensorView> outputs,
                 const RunOptions &options) const {
  return executable->run({inputs, outputs}, options);
}

Status Plan::run(std::span<const TensorView> inputs,
                 std::span<const Scalar> scalars,
                 std::span<const TensorView> outputs,
                 const RunOptions &options) const {
  return executable->run({inputs, outputs, scalars}, options);
}

bool tensorc::hasGpu() { return runtime::CudaDriver::open().ok(); }
