//===- CudaDriver.h - The CUDA driver, opened on first use ------*- C++ -*-===//
//
// Nothing links to CUDA. Every call goes through one table:
//
//   TC_TRY_LET(cuda, CudaDriver::open());
//   TC_TRY_LET(scope, ContextScope::enter(*cuda, /*ordinal=*/0));
//   TC_TRY(cuda->check(cuda->cuStreamSynchronize(stream), "waiting"));
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_RUNTIME_CUDADRIVER_H
#define TENSORC_RUNTIME_CUDADRIVER_H

#include "tensorc/Tensor.h"

#include <cuda.h>
#include <string_view>

/// cuda.h renames some of these by macro, as cuMemAlloc to cuMemAlloc_v2. The
/// member, its type and the symbol that is looked up all follow the renaming.
#define TC_CUDA_FUNCTIONS(X)                                                   \
  X(cuInit)                                                                    \
  X(cuGetErrorName)                                                            \
  X(cuGetErrorString)                                                          \
  X(cuDeviceGet)                                                               \
  X(cuDeviceGetAttribute)                                                      \
  X(cuDeviceGetCount)                                                          \
  X(cuDeviceGetName)                                                           \
  X(cuDevicePrimaryCtxGetState)                                                \
  X(cuDevicePrimaryCtxRelease)                                                 \
  X(cuDevicePrimaryCtxRetain)                                                  \
  X(cuDeviceTotalMem)                                                          \
  X(cuCtxGetCurrent)                                                           \
  X(cuCtxGetDevice)                                                            \
  X(cuCtxGetId)                                                                \
  X(cuCtxPopCurrent)                                                           \
  X(cuCtxPushCurrent)                                                          \
  X(cuCtxSynchronize)                                                          \
  X(cuLinkAddData)                                                             \
  X(cuLinkComplete)                                                            \
  X(cuLinkCreate)                                                              \
  X(cuLinkDestroy)                                                             \
  X(cuModuleGetFunction)                                                       \
  X(cuModuleLoadDataEx)                                                        \
  X(cuModuleUnload)                                                            \
  X(cuFuncLoad)                                                                \
  X(cuFuncSetAttribute)                                                        \
  X(cuGraphAddKernelNode)                                                      \
  X(cuGraphCreate)                                                             \
  X(cuGraphDestroy)                                                            \
  X(cuGraphExecDestroy)                                                        \
  X(cuGraphInstantiate)                                                        \
  X(cuGraphLaunch)                                                             \
  X(cuLaunchHostFunc)                                                          \
  X(cuLaunchKernel)                                                            \
  X(cuMemAlloc)                                                                \
  X(cuMemAllocFromPoolAsync)                                                   \
  X(cuMemFree)                                                                 \
  X(cuMemFreeAsync)                                                            \
  X(cuMemGetInfo)                                                              \
  X(cuMemPoolCreate)                                                           \
  X(cuMemPoolDestroy)                                                          \
  X(cuMemPoolSetAttribute)                                                     \
  X(cuMemcpyDtoDAsync)                                                         \
  X(cuMemcpyDtoH)                                                              \
  X(cuMemcpyDtoHAsync)                                                         \
  X(cuMemcpyHtoD)                                                              \
  X(cuMemcpyHtoDAsync)                                                         \
  X(cuMemsetD8)                                                                \
  X(cuMemsetD8Async)                                                           \
  X(cuStreamCreate)                                                            \
  X(cuStreamDestroy)                                                           \
  X(cuStreamIsCapturing)                                                       \
  X(cuStreamSynchronize)                                                       \
  X(cuTensorMapEncodeTiled)                                                    \
  X(cuThreadExchangeStreamCaptureMode)                                         \
  X(cuEventCreate)                                                             \
  X(cuEventDestroy)                                                            \
  X(cuEventElapsedTime)                                                        \
  X(cuEventRecord)

namespace tensorc::runtime {

/// The driver's entry points, initialised and with at least one GPU.
struct CudaDriver {
  /// The process's table, or why there is none, as ErrorCode::Unavailable. A
  /// driver that failed to start is asked again.
  static Result<const CudaDriver *> open();
  /// Whether that has succeeded already. This never initialises CUDA.
  static bool isOpen();

  /// Turns a driver's result into "`action` failed: NAME (text)".
  Status check(CUresult result, std::string_view action) const {
    return result == CUDA_SUCCESS ? Status() : describe(result, action);
  }

  /// The device with this ordinal, or an error that says how many there are.
  Result<CUdevice> device(int ordinal) const;
  /// The device of the calling thread's context; 0 if it has none.
  int currentOrdinal() const;
  /// The host stands for the calling thread's current GPU.
  int ordinalOf(Device where) const {
    return where.kind == Device::Cuda ? where.ordinal : currentOrdinal();
  }
  Result<size_t> totalMemory(int ordinal) const;
  /// Ten times the major version plus the minor: 90 for an H100.
  Result<int> computeCapability(int ordinal) const;

  // NOLINTBEGIN(bugprone-macro-parentheses,readability-identifier-naming)
#define TC_DECLARE_MEMBER(name) decltype(&::name) name = nullptr;
  TC_CUDA_FUNCTIONS(TC_DECLARE_MEMBER)
#undef TC_DECLARE_MEMBER
  // NOLINTEND(bugprone-macro-parentheses,readability-identifier-naming)

  int deviceCount = 0;

private:
  Status describe(CUresult result, std::string_view action) const;
};

/// Keeps a context of one device current for as long as it lives: the caller's
/// own if that is on the device, or else the device's primary context.
class ContextScope {
public:
  static Result<ContextScope> enter(const CudaDriver &cuda, int ordinal);
  /// Keeps just this context current.
  static Result<ContextScope> push(const CudaDriver &cuda, CUcontext context);

  ContextScope(ContextScope &&other) noexcept
      : context(other.context),
        pushedBy(std::exchange(other.pushedBy, nullptr)) {}
  ~ContextScope();

  const CUcontext context;

private:
  ContextScope(CUcontext context, const CudaDriver *pushedBy)
      : context(context), pushedBy(pushedBy) {}

  /// Null if the context was current already.
  const CudaDriver *pushedBy;
};

/// While any stream is being captured into a graph, the driver refuses calls
/// that a graph could not replay. This permits them, for one-time set-up.
class OutsideCapture {
public:
  explicit OutsideCapture(const CudaDriver &cuda)
      : cuda(cuda), isRelaxed(cuda.cuThreadExchangeStreamCaptureMode(&mode) ==
                              CUDA_SUCCESS) {}
  OutsideCapture(const OutsideCapture &) = delete;
  ~OutsideCapture() {
    if (isRelaxed)
      cuda.cuThreadExchangeStreamCaptureMode(&mode);
  }

private:
  const CudaDriver &cuda;
  CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
  const bool isRelaxed;
};

} // namespace tensorc::runtime

#endif // TENSORC_RUNTIME_CUDADRIVER_H
