//===- CudaKernels.cpp - A plan's kernels in one context ------------------===//

#include "runtime/CudaKernels.h"

#include "runtime/CudaReports.h"
#include "runtime/CudaTensorMap.h"
#include "runtime/Errors.h"
#include "runtime/KernelCall.h"
#include "runtime/Slices.h"

#include <algorithm>

using namespace tensorc;
using namespace tensorc::runtime;

/// A kernel must opt in to more dynamic shared memory than this.
static constexpr int64_t kDefaultSharedBytes = 48 * 1024;
static constexpr int64_t kMaxBlocks = INT32_MAX;
static constexpr size_t kLogBytes = 8192;
static constexpr size_t kLargePtxBytes = 1 << 18;

bool runtime::isCapturing(const CudaDriver &cuda, CUstream stream) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  return cuda.cuStreamIsCapturing(stream, &status) == CUDA_SUCCESS &&
         status != CU_STREAM_CAPTURE_STATUS_NONE;
}

Result<std::unique_ptr<CudaKernels>>
CudaKernels::load(const CudaDriver &cuda, const CompiledModule &module,
                  const LaunchPlan &plan) {
  OutsideCapture outsideCapture(cuda);
  std::unique_ptr<CudaKernels> kernels(new CudaKernels(cuda));
  TC_TRY(kernels->recordContext());
  if (!plan.launches.empty())
    TC_TRY(kernels->loadModule(module));
  for (const Launch &launch : plan.launches)
    TC_TRY(kernels->loadFunction(launch.kernel));
  // The sizes of a dynamic plan would be arguments too.
  kernels->usesGraphs =
      !plan.formulas && plan.launches.size() >= CudaGraphs::kMinLaunches &&
      std::ranges::none_of(plan.launches, [](const Launch &launch) {
        return launch.reports != nullptr;
      });
  return kernels;
}

/// Does not create the primary context where the host program has none.
static Result<bool> isPrimary(const CudaDriver &cuda, CUcontext current) {
  constexpr std::string_view action = "identifying the context";
  CUdevice device = 0;
  unsigned flags = 0;
  int active = 0;
  TC_TRY(cuda.check(cuda.cuCtxGetDevice(&device), action));
  TC_TRY(cuda.check(cuda.cuDevicePrimaryCtxGetState(device, &flags, &active),
                    action));
  if (!active)
    return false;
  CUcontext primary = nullptr;
  TC_TRY(cuda.check(cuda.cuDevicePrimaryCtxRetain(&primary, device), action));
  cuda.cuDevicePrimaryCtxRelease(device);
  return primary == current;
}

Status CudaKernels::recordContext() {
  TC_TRY(cuda.check(cuda.cuCtxGetCurrent(&context), "finding the context"));
  TC_TRY_LET(primary, isPrimary(cuda, context));
  contextIsPrimary = primary;
  return cuda.check(cuda.cuCtxGetId(context, &id), "identifying the context");
}

namespace {
/// The options that make the driver's assembler explain a failure.
struct AssemblerLog {
  std::array<char, kLogBytes + 1> text = {};
  std::array<CUjit_option, 2> options = {CU_JIT_ERROR_LOG_BUFFER,
                                         CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  std::array<void *, 2> values = {text.data(),
                                  reinterpret_cast<void *>(kLogBytes)};
};
} // namespace

static size_t countIn(std::string_view text, std::string_view word) {
  size_t count = 0;
  for (size_t at = text.find(word); at != text.npos;
       at = text.find(word, at + 1))
    ++count;
  return count;
}

/// The linker of CUDA 13.0 ignores setmaxnreg, so that such kernels spill. And
/// unless a kernel states its resident blocks, it gives it the registers of
/// one.
static bool linksWell(std::string_view ptx) {
  return countIn(ptx, "setmaxnreg") == 0 &&
         countIn(ptx, ".entry ") == countIn(ptx, ".minnctapersm ");
}

std::string runtime::assemble(const CudaDriver &cuda, std::string ptx) {
  if (!linksWell(ptx))
    return {};
  CUlinkState linker = nullptr;
  if (cuda.cuLinkCreate(0, nullptr, nullptr, &linker) != CUDA_SUCCESS)
    return {};
  std::string cubin;
  void *image = nullptr;
  size_t bytes = 0;
  // A value of zero lets the assembler use every core.
  CUjit_option option = CU_JIT_SPLIT_COMPILE;
  void *value = nullptr;
  bool isLarge = ptx.size() > kLargePtxBytes;
  if (cuda.cuLinkAddData(linker, CU_JIT_INPUT_PTX, ptx.data(), ptx.size() + 1,
                         "kernels", isLarge ? 1 : 0, &option,
                         &value) == CUDA_SUCCESS &&
      cuda.cuLinkComplete(linker, &image, &bytes) == CUDA_SUCCESS)
    cubin.assign(static_cast<const char *>(image), bytes);
  cuda.cuLinkDestroy(linker);
  return cubin;
}

Status CudaKernels::loadImage(const std::string &image,
                              const std::string &arch) {
  AssemblerLog log;
  CUmodule loaded = nullptr;
  Status status = cuda.check(
      cuda.cuModuleLoadDataEx(&loaded, image.c_str(), log.options.size(),
                              log.options.data(), log.values.data()),
      "loading code for " + arch);
  if (status.ok())
    module = loaded;
  else if (log.text.front() != '\0')
    return makeError(status.code(), status.message(), "\n", log.text.data());
  return status;
}

/// A cubin that does not load is no error: the PTX has the last word.
Status CudaKernels::loadModule(const CompiledModule &compiled) {
  auto loads = [&](const std::string &cubin) {
    return !cubin.empty() && loadImage(cubin, compiled.arch).ok();
  };
  if (loads(compiled.cubin))
    return {};
  if (compiled.keepCubin) {
    if (std::string cubin = assemble(cuda, compiled.code); loads(cubin)) {
      compiled.keepCubin(cubin);
      return {};
    }
  }
  return loadImage(compiled.code, compiled.arch);
}

Status runtime::checkGrid(const KernelSummary &kernel) {
  if (kernel.blocks <= kMaxBlocks)
    return {};
  return invalidArgument("kernel ", kernel.name, " has ", kernel.blocks,
                         " blocks, but a grid holds at most ", kMaxBlocks);
}

Status CudaKernels::loadFunction(const KernelSummary &kernel) {
  TC_TRY(checkGrid(kernel));
  std::string action = "loading kernel " + kernel.name;
  CUfunction &function = functions.emplace_back();
  TC_TRY(cuda.check(
      cuda.cuModuleGetFunction(&function, module, kernel.name.c_str()),
      action));
  TC_TRY(cuda.check(cuda.cuFuncLoad(function), action));
  if (kernel.sharedBytes <= kDefaultSharedBytes)
    return {};

  action = "reserving " + std::to_string(kernel.sharedBytes) +
           " bytes of shared memory for kernel " + kernel.name;
  TC_TRY(cuda.check(
      cuda.cuFuncSetAttribute(function,
                              CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                              static_cast<int>(kernel.sharedBytes)),
      action));
  return cuda.check(cuda.cuFuncSetAttribute(
                        function,
                        CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
                        CU_SHAREDMEM_CARVEOUT_MAX_SHARED),
                    action);
}

Status CudaKernels::run(Frame &frame, CUstream stream) {
  const LaunchPlan &plan = frame.launchPlan();
  if (plan.slices) {
    auto wait = [&] {
      if (isCapturing(cuda, stream))
        return Status();
      return cuda.check(cuda.cuStreamSynchronize(stream), "running a slice");
    };
    return runSlices(
        frame,
        {[&](size_t index) { return launch(frame, stream, index, 1); }, wait});
  }
  if (usesGraphs && !isCapturing(cuda, stream)) {
    TC_TRY_LET(isQueued, graphs.replay(frame, functions, stream));
    if (isQueued)
      return {};
  }
  return launch(frame, stream);
}

void CudaKernels::noteCapture(CUstream stream) {
  if (!captured && isCapturing(cuda, stream))
    captured = true;
}

Status CudaKernels::queue(CUfunction function, const Launch &launch,
                          int64_t blocks, void **arguments,
                          CUstream stream) const {
  const KernelSummary &kernel = launch.kernel;
  auto start = [&] {
    CUresult result =
        cuda.cuLaunchKernel(function, blocks, 1, 1, kernel.threads, 1, 1,
                            kernel.sharedBytes, stream, arguments, nullptr);
    return result ? cuda.check(result, "launching kernel " + kernel.name)
                  : Status();
  };
  return launch.reports
             ? runReporting(cuda, *launch.reports, arguments, stream, start)
             : start();
}

Status CudaKernels::launch(const Launch &only, const KernelCall &call,
                           CUstream stream) {
  noteCapture(stream);
  for (BoundTensorMap &map : call.tensorMaps)
    TC_TRY(encodeInPlace(cuda, map));
  return queue(functions.front(), only, call.blocks, call.arguments, stream);
}

Status CudaKernels::launch(Frame &frame, CUstream stream, size_t first,
                           size_t count) {
  noteCapture(stream);
  size_t end = first + std::min(count, functions.size() - first);
  for (size_t index = first; index < end; ++index) {
    const Launch &launch = frame.launches()[index];
    const KernelSummary &kernel = launch.kernel;
    if (kernel.blocks == 0)
      continue;
    void **arguments = frame.argumentsOf(launch);
    for (BoundTensorMap &map : frame.tensorMaps())
      TC_TRY(encodeInPlace(cuda, map));
    TC_TRY(queue(functions[index], launch, kernel.blocks, arguments, stream));
  }
  return {};
}

/// The host program may have destroyed a context of its own, so only the
/// current and the primary one are safe to ask about; code in any other goes
/// when its context does. At exit the driver may have shut down, and says so.
bool CudaKernels::contextIsAlive() const {
  CUcontext current = nullptr;
  unsigned long long liveId = 0;
  return cuda.cuCtxGetCurrent(&current) == CUDA_SUCCESS &&
         (contextIsPrimary || current == context) &&
         cuda.cuCtxGetId(context, &liveId) == CUDA_SUCCESS && liveId == id;
}

CudaKernels::~CudaKernels() {
  if (!module || !contextIsAlive() ||
      cuda.cuCtxPushCurrent(context) != CUDA_SUCCESS)
    return;
  OutsideCapture outsideCapture(cuda);
  graphs.clear();
  if (!captured)
    cuda.cuModuleUnload(module);
  cuda.cuCtxPopCurrent(&context);
}
