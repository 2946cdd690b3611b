//===- CudaExecutable.cpp - Replaying a plan on a stream ------------------===//

#include "runtime/CudaKernels.h"
#include "runtime/CudaMemory.h"
#include "runtime/Executable.h"
#include "runtime/HostMemory.h"
#include "runtime/KernelCall.h"

#include <mutex>

using namespace tensorc;
using namespace tensorc::runtime;

namespace {
class CudaExecutable final : public Executable {
public:
  CudaExecutable(CompiledModule module, size_t entry, Signature signature)
      : Executable(std::move(module), entry, std::move(signature)) {}
  ~CudaExecutable() override { delete newest.load(); }

  Status load(Device device) override;
  Status launch(const KernelCall &call, const RunOptions &options) override;

private:
  /// One for each context. The list only grows, so runs read it with no lock.
  struct Loaded {
    std::unique_ptr<CudaKernels> kernels;
    std::unique_ptr<Loaded> older;
  };

  Status replay(const LaunchPlan &sized, const Signature &checked,
                const Operands &operands, Device device,
                const RunOptions &options) override;
  CudaKernels *find(unsigned long long contextId) const;
  Result<CudaKernels *> kernelsIn(const CudaDriver &cuda, CUcontext current);

  std::mutex loading;
  std::atomic<Loaded *> newest = nullptr;
};
} // namespace

CudaKernels *CudaExecutable::find(unsigned long long contextId) const {
  for (Loaded *loaded = newest; loaded; loaded = loaded->older.get())
    if (loaded->kernels->contextId() == contextId)
      return loaded->kernels.get();
  return nullptr;
}

Result<CudaKernels *> CudaExecutable::kernelsIn(const CudaDriver &cuda,
                                                CUcontext current) {
  unsigned long long id = 0;
  TC_TRY(cuda.check(cuda.cuCtxGetId(current, &id), "identifying the context"));
  if (CudaKernels *found = find(id))
    return found;

  std::lock_guard lock(loading);
  if (CudaKernels *found = find(id))
    return found;
  TC_TRY_LET(kernels, CudaKernels::load(cuda, module, plan));
  newest = new Loaded{std::move(kernels), std::unique_ptr<Loaded>(newest)};
  return find(id);
}

Status CudaExecutable::load(Device device) {
  TC_TRY_LET(cuda, CudaDriver::open());
  TC_TRY_LET(scope, ContextScope::enter(*cuda, cuda->ordinalOf(device)));
  return kernelsIn(*cuda, scope.context).status();
}

Status CudaExecutable::launch(const KernelCall &call,
                              const RunOptions &options) {
  TC_TRY_LET(cuda, CudaDriver::open());
  TC_TRY_LET(scope, ContextScope::enter(*cuda, cuda->ordinalOf(call.device)));
  TC_TRY_LET(kernels, kernelsIn(*cuda, scope.context));
  return kernels->launch(plan.launches.front(), call,
                         static_cast<CUstream>(options.stream));
}

static CUdeviceptr onDevice(const std::byte *address) {
  return reinterpret_cast<CUdeviceptr>(address);
}

static Status runInPlace(const CudaDriver &cuda, CudaKernels &kernels,
                         Frame &frame, CUstream stream) {
  for (const Frame::StandIn &standIn : frame.standIns()) {
    Frame::Copy copy = frame.copyFor(standIn);
    TC_TRY(cuda.check(cuda.cuMemcpyDtoDAsync(onDevice(copy.standIn),
                                             onDevice(copy.original),
                                             copy.bytes, stream),
                      "copying an input that overlaps an output"));
  }
  return kernels.run(frame, stream);
}

static Status upload(const CudaDriver &cuda, const Frame &frame,
                     CUstream stream) {
  for (const Frame::StandIn &standIn : frame.standIns()) {
    if (standIn.isOutput)
      continue;
    Frame::Copy copy = frame.copyFor(standIn);
    TC_TRY(cuda.check(cuda.cuMemcpyHtoDAsync(onDevice(copy.standIn),
                                             copy.original, copy.bytes, stream),
                      "copying an input to the GPU"));
  }
  return {};
}

/// The bytes between an output's elements may be another output's or another
/// thread's, so an output with gaps comes back by way of `bounce`.
static Status download(const CudaDriver &cuda, const Frame &frame,
                       std::byte *bounce, CUstream stream) {
  for (const Frame::StandIn &standIn : frame.standIns()) {
    if (!standIn.isOutput)
      continue;
    const Parameter &output = frame.parameter(standIn.operand);
    Frame::Copy copy = frame.copyFor(standIn);
    constexpr std::string_view action = "copying an output from the GPU";
    TC_TRY(cuda.check(
        cuda.cuMemcpyDtoHAsync(output.dense ? copy.original : bounce,
                               onDevice(copy.standIn), copy.bytes, stream),
        action));
    TC_TRY(cuda.check(cuda.cuStreamSynchronize(stream), action));
    if (!output.dense)
      copyElements(output.type, bounce - output.range.begin,
                   copy.original - output.range.begin);
  }
  return {};
}

static size_t bounceBytes(const Frame &frame) {
  int64_t bytes = 0;
  for (const Frame::StandIn &standIn : frame.standIns()) {
    const Parameter &parameter = frame.parameter(standIn.operand);
    if (standIn.isOutput && !parameter.dense)
      bytes = std::max(bytes, parameter.range.size());
  }
  return bytes;
}

static Status runStaged(const CudaDriver &cuda, CudaKernels &kernels,
                        Frame &frame, CUstream stream) {
  TC_TRY_LET(bounce, allocateHost(bounceBytes(frame)));
  Status queued = upload(cuda, frame, stream);
  if (queued.ok())
    queued = kernels.run(frame, stream);
  // Even after a failure, an upload may still be reading the caller's memory.
  CUresult finished = cuda.cuStreamSynchronize(stream);
  TC_TRY(queued);
  TC_TRY(cuda.check(finished, "running the kernels"));
  return download(cuda, frame, bounce.get(), stream);
}

Status CudaExecutable::replay(const LaunchPlan &sized, const Signature &checked,
                              const Operands &operands, Device device,
                              const RunOptions &options) {
  TC_TRY_LET(cuda, CudaDriver::open());
  int ordinal = cuda->ordinalOf(device);
  TC_TRY_LET(scope, ContextScope::enter(*cuda, ordinal));
  TC_TRY_LET(kernels, kernelsIn(*cuda, scope.context));

  auto *stream = static_cast<CUstream>(options.stream);
  bool staged = device.kind == Device::Host;
  if (staged && isCapturing(*cuda, stream))
    return invalidArgument("a run on operands in host memory cannot be "
                           "captured in a CUDA graph");

  if (plan.formulas)
    for (const Launch &launch : sized.launches)
      TC_TRY(checkGrid(launch.kernel));
  Frame frame(sized, checked, operands, options.workspace, staged);
  size_t bytes = frame.scratchBytes();
  TC_TRY_LET(scratch,
             options.allocator.allocate
                 ? allocateScratch(options.allocator, bytes, ordinal, stream)
                 : allocateCuda(*cuda, ordinal, stream, bytes));
  frame.bind(scratch.get());
  return staged ? runStaged(*cuda, *kernels, frame, stream)
                : runInPlace(*cuda, *kernels, frame, stream);
}

std::shared_ptr<Executable> runtime::makeCudaExecutable(CompiledModule module,
                                                        size_t entry,
                                                        Signature signature) {
  return std::make_shared<CudaExecutable>(std::move(module), entry,
                                          std::move(signature));
}
