//===- CudaDriver.cpp - The CUDA driver, opened on first use --------------===//

#include "runtime/CudaDriver.h"

#include "runtime/Errors.h"

#include <atomic>
#include <dlfcn.h>
#include <mutex>

using namespace tensorc;
using namespace tensorc::runtime;

template <typename Function>
static Status lookUp(void *library, const char *symbol, Function &function) {
  function = reinterpret_cast<Function>(dlsym(library, symbol));
  if (function)
    return {};
  return makeError(ErrorCode::Unavailable, "the NVIDIA driver lacks ", symbol,
                   "; it must support CUDA 12.8 or later");
}

static std::atomic<bool> isStarted = false;

bool CudaDriver::isOpen() { return isStarted; }

static Result<CudaDriver> loadDriver() {
  void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!library)
    return makeError(ErrorCode::Unavailable,
                     "no GPU: the NVIDIA driver could not be opened (",
                     dlerror(), ")");

  CudaDriver cuda;
  // The second macro lets cuda.h rename the function before it is quoted.
#define TC_QUOTE(name) #name
#define TC_LOOK_UP(name) TC_TRY(lookUp(library, TC_QUOTE(name), cuda.name));
  TC_CUDA_FUNCTIONS(TC_LOOK_UP)
#undef TC_LOOK_UP
#undef TC_QUOTE
  return cuda;
}

static Status start(CudaDriver &cuda) {
  static std::mutex starting;
  std::lock_guard lock(starting);
  if (isStarted)
    return {};
  // Nothing gives a process a GPU later, so the driver need not be asked twice.
  static CUresult result = CUDA_SUCCESS;
  if (result != CUDA_ERROR_NO_DEVICE)
    result = cuda.cuInit(0);
  if (result == CUDA_SUCCESS)
    result = cuda.cuDeviceGetCount(&cuda.deviceCount);
  if (result == CUDA_SUCCESS && cuda.deviceCount == 0)
    result = CUDA_ERROR_NO_DEVICE;
  if (Status status = cuda.check(result, "initialising CUDA"); !status.ok())
    return makeError(ErrorCode::Unavailable, "no GPU: ", status.message());
  isStarted = true;
  return {};
}

Result<const CudaDriver *> CudaDriver::open() {
  // Never destroyed: plans with static lifetime may outlive any destructor.
  static auto &driver = *new Result<CudaDriver>(loadDriver());
  if (!driver.ok())
    return driver.status();
  if (!isStarted)
    TC_TRY(start(*driver));
  return &*driver;
}

static ErrorCode classify(CUresult result) {
  switch (result) {
  case CUDA_ERROR_OUT_OF_MEMORY:
    return ErrorCode::OutOfMemory;
  case CUDA_ERROR_NO_BINARY_FOR_GPU:
  case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
  case CUDA_ERROR_JIT_COMPILER_NOT_FOUND:
  case CUDA_ERROR_NOT_SUPPORTED:
    return ErrorCode::Unavailable;
  default:
    return ErrorCode::DeviceFault;
  }
}

Status CudaDriver::describe(CUresult result, std::string_view action) const {
  const char *name = nullptr;
  const char *text = nullptr;
  if (cuGetErrorName(result, &name) != CUDA_SUCCESS ||
      cuGetErrorString(result, &text) != CUDA_SUCCESS)
    return makeError(classify(result), action, " failed: CUDA error ", result);
  return makeError(classify(result), action, " failed: ", name, " (", text,
                   ")");
}

Result<CUdevice> CudaDriver::device(int ordinal) const {
  if (ordinal < 0 || ordinal >= deviceCount)
    return invalidArgument("there is no device cuda:", ordinal,
                           "; the last is cuda:", deviceCount - 1);
  CUdevice device = 0;
  TC_TRY(check(cuDeviceGet(&device, ordinal), "finding the GPU"));
  return device;
}

int CudaDriver::currentOrdinal() const {
  // Asking with no context is an error, which compute-sanitizer would report.
  CUcontext context = nullptr;
  if (cuCtxGetCurrent(&context) != CUDA_SUCCESS || !context)
    return 0;
  // A CUdevice is its ordinal, as the CUDA runtime also takes it to be.
  CUdevice device = 0;
  return cuCtxGetDevice(&device) == CUDA_SUCCESS ? device : 0;
}

Result<size_t> CudaDriver::totalMemory(int ordinal) const {
  TC_TRY_LET(gpu, device(ordinal));
  size_t bytes = 0;
  TC_TRY(check(cuDeviceTotalMem(&bytes, gpu), "measuring the GPU's memory"));
  return bytes;
}

Result<int> CudaDriver::computeCapability(int ordinal) const {
  TC_TRY_LET(gpu, device(ordinal));
  int major = 0;
  int minor = 0;
  TC_TRY(check(cuDeviceGetAttribute(
                   &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, gpu),
               "reading the compute capability"));
  TC_TRY(check(cuDeviceGetAttribute(
                   &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, gpu),
               "reading the compute capability"));
  return 10 * major + minor;
}

/// Never released, so that loaded code outlives each call. Threads that race
/// here retain the same context twice, which does no harm.
static Result<CUcontext> primaryContext(const CudaDriver &cuda, int ordinal) {
  static auto *retained = new std::atomic<CUcontext>[cuda.deviceCount]();
  TC_TRY_LET(device, cuda.device(ordinal));
  CUcontext context = retained[ordinal];
  unsigned long long id = 0;
  // A reset of the device leaves the handle dead until it is retained again.
  if (context && cuda.cuCtxGetId(context, &id) == CUDA_SUCCESS)
    return context;

  OutsideCapture outsideCapture(cuda);
  TC_TRY(cuda.check(cuda.cuDevicePrimaryCtxRetain(&context, device),
                    "creating the GPU's context"));
  retained[ordinal] = context;
  return context;
}

Result<ContextScope> ContextScope::enter(const CudaDriver &cuda, int ordinal) {
  CUcontext current = nullptr;
  CUdevice device = 0;
  if (cuda.cuCtxGetCurrent(&current) == CUDA_SUCCESS && current &&
      cuda.cuCtxGetDevice(&device) == CUDA_SUCCESS && device == ordinal)
    return ContextScope(current, nullptr);

  TC_TRY_LET(primary, primaryContext(cuda, ordinal));
  return push(cuda, primary);
}

Result<ContextScope> ContextScope::push(const CudaDriver &cuda,
                                        CUcontext context) {
  TC_TRY(
      cuda.check(cuda.cuCtxPushCurrent(context), "entering the GPU's context"));
  return ContextScope(context, &cuda);
}

ContextScope::~ContextScope() {
  CUcontext popped = nullptr;
  if (pushedBy)
    pushedBy->cuCtxPopCurrent(&popped);
}
