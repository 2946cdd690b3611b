//===- ModuleExecutable.cpp - One entry, for several GPUs -----------------===//

#include "runtime/ModuleExecutable.h"

#include "runtime/Binding.h"
#include "runtime/CudaDriver.h"
#include "runtime/Errors.h"
#include "runtime/Executable.h"
#include "runtime/KernelCall.h"
#include "runtime/ModuleChoice.h"

#include <atomic>
#include <mutex>

using namespace tensorc;
using namespace tensorc::runtime;

static Result<GpuImage> imageFor(std::span<const CompiledModule> images,
                                 const CudaDriver &cuda, int ordinal) {
  TC_TRY_LET(capability, cuda.computeCapability(ordinal));
  if (std::optional<GpuImage> chosen = chooseGpuImage(images, capability))
    return *chosen;
  return makeError(ErrorCode::Unavailable,
                   "the module has no code for cuda:", ordinal,
                   ", whose architecture is sm_", capability, ": it holds ",
                   describeImages(images));
}

bool runtime::currentGpuRuns(std::span<const CompiledModule> images) {
  Result<const CudaDriver *> cuda = CudaDriver::open();
  return cuda.ok() && imageFor(images, **cuda, (*cuda)->currentOrdinal()).ok();
}

namespace {
class ModuleExecutable final : public Executable {
public:
  ModuleExecutable(CompiledModule outline, Signature signature,
                   SharedImages images, size_t entry)
      : Executable(std::move(outline), 0, std::move(signature)),
        images(std::move(images)), entry(entry) {}

  Status load(Device device) override {
    TC_TRY_LET(chosen, executableFor(device));
    return chosen->load(device);
  }

  Status launch(const KernelCall &call, const RunOptions &options) override {
    TC_TRY_LET(chosen, executableFor(call.device));
    return chosen->launch(call, options);
  }

private:
  Result<LaunchPlan> bind(std::span<const TensorType> inputs,
                          std::span<const TensorType> outputs) const override;

  Status replay(const LaunchPlan &, const Signature &, const Operands &operands,
                Device device, const RunOptions &options) override {
    TC_TRY_LET(chosen, executableFor(device));
    return chosen->run(operands, options);
  }

  Result<Executable *> executableFor(Device device);
  Result<Executable *> choose(const CudaDriver &cuda, int ordinal);

  const SharedImages images;
  const size_t entry;

  std::once_flag counted;
  /// By ordinal. Runs read these with no lock.
  std::vector<std::atomic<Executable *>> byDevice;
  std::mutex choosing;
  std::vector<std::shared_ptr<Executable>> owned;
};
} // namespace

Result<LaunchPlan>
ModuleExecutable::bind(std::span<const TensorType> inputs,
                       std::span<const TensorType> outputs) const {
  TC_TRY_LET(outline, bindOperands(plan, inputs, outputs));
  for (const CompiledModule &image : *images) {
    if (image.target != Target::Cuda)
      continue;
    TC_TRY_LET(bound, bindOperands(image.entries[entry], inputs, outputs));
    outline.workspaceBytes =
        std::max(outline.workspaceBytes, bound.workspaceBytes);
  }
  return std::move(outline);
}

Result<Executable *> ModuleExecutable::executableFor(Device device) {
  TC_TRY_LET(cuda, CudaDriver::open());
  std::call_once(counted,
                 [&] { byDevice = decltype(byDevice)(cuda->deviceCount); });
  int ordinal = cuda->ordinalOf(device);
  if (ordinal >= 0 && ordinal < cuda->deviceCount)
    if (Executable *chosen = byDevice[ordinal])
      return chosen;
  return choose(*cuda, ordinal);
}

Result<Executable *> ModuleExecutable::choose(const CudaDriver &cuda,
                                              int ordinal) {
  TC_TRY_LET(chosen, imageFor(*images, cuda, ordinal));
  std::lock_guard lock(choosing);
  if (Executable *found = byDevice[ordinal])
    return found;

  const CompiledModule &image = *chosen.image;
  TC_TRY_LET(own, Signature::of(image.entries[entry]));
  owned.push_back(
      makeCudaExecutable({.target = Target::Cuda,
                          .arch = image.arch,
                          .code = image.code,
                          .entries = {image.entries[entry]},
                          .cubin = chosen.cubinFits ? image.cubin : ""},
                         0, std::move(own)));
  return byDevice[ordinal] = owned.back().get();
}

Result<Plan> runtime::planForGpus(SharedImages images, size_t entry) {
  CompiledModule outline{Target::Cuda};
  for (const CompiledModule &image : *images) {
    if (image.target != Target::Cuda)
      continue;
    const LaunchPlan &plan = image.entries[entry];
    if (outline.entries.empty())
      outline = {.target = Target::Cuda, .arch = image.arch, .entries = {plan}};
    int64_t &workspaceBytes = outline.entries.front().workspaceBytes;
    if (!plan.formulas)
      workspaceBytes = std::max(workspaceBytes, plan.workspaceBytes);
  }
  if (outline.entries.empty())
    return makeError(ErrorCode::Unavailable,
                     "the module has no code for a GPU: it holds ",
                     describeImages(*images));
  TC_TRY_LET(signature, Signature::of(outline.entries.front()));
  return Plan(std::make_shared<ModuleExecutable>(
      std::move(outline), std::move(signature), std::move(images), entry));
}
