//===- FakeDriver.cpp - A CUDA driver that needs no GPU -------------------===//

#include "test/Unit/CudaRuntime/FakeDriver/FakeDriver.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <list>
#include <mutex>
#include <optional>

using namespace tensorc::test;

// NOLINTBEGIN(readability-identifier-naming): cuda.h names these.
struct CUctx_st {
  CUdevice device;
  unsigned long long id;
};
struct CUfunc_st {
  std::string name;
  unsigned long long contextId;
  int maxSharedBytes = 48 * 1024;
  int carveOut = CU_SHAREDMEM_CARVEOUT_DEFAULT;
};
struct CUmod_st {
  unsigned long long contextId;
  std::list<CUfunc_st> functions;
};
struct CUstream_st {};
struct CUgraph_st {
  std::vector<CUDA_KERNEL_NODE_PARAMS> nodes;
};
struct CUgraphExec_st : CUgraph_st {};
struct CUevent_st {
  double microseconds = 0;
};
struct CUlinkState_st {
  std::string cubin;
};
struct CUmemPoolHandle_st {
  CUdevice device;
  cuuint64_t releaseThreshold = 0;
};
// NOLINTEND(readability-identifier-naming)

static CUctx_st primaries[] = {{0, 1}, {1, 2}, {2, 3}};
static std::atomic<unsigned long long> nextContextId = 4;
static std::mutex mutex;
/// The bottom entry stays null.
static thread_local CUcontext contextStack[8];
static thread_local int depth = 0;
static thread_local auto captureMode = CU_STREAM_CAPTURE_MODE_GLOBAL;

static CUcontext current() { return contextStack[depth]; }

FakeDriver &tensorc::test::fakeDriver() {
  static auto *driver = new FakeDriver();
  return *driver;
}

CUcontext tensorc::test::createContext(CUdevice device) {
  static auto *contexts = new std::list<CUctx_st>();
  return &contexts->emplace_back(device, nextContextId++);
}

void tensorc::test::replaceContext(CUcontext context) {
  context->id = nextContextId++;
}

namespace {
enum Capture { kCapturable, kSetUp };
} // namespace

static std::optional<CUresult> takeNextResult(std::string_view name) {
  auto &results = fakeDriver().nextResult;
  if (auto next = results.find(name); next != results.end())
    return results.extract(next).mapped();
  return std::nullopt;
}

/// Counts a call that needs a context, and does its `work` unless it fails.
template <typename Work>
static CUresult call(const char *name, Capture capture, Work work) {
  std::lock_guard lock(mutex);
  FakeDriver &driver = fakeDriver();
  if (driver.recording)
    ++driver.calls[name];
  if (std::optional<CUresult> result = takeNextResult(name))
    return *result;
  if (!current())
    return CUDA_ERROR_INVALID_CONTEXT;
  if (driver.capturing && capture == kSetUp &&
      captureMode != CU_STREAM_CAPTURE_MODE_RELAXED)
    return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
  return work();
}

template <typename To, typename From>
static CUresult give(To *result, From value) {
  *result = std::move(value);
  return CUDA_SUCCESS;
}

static CUresult copy(const char *name, auto to, auto from, size_t bytes) {
  return call(name, kCapturable, [&] {
    std::memcpy(reinterpret_cast<void *>(to),
                reinterpret_cast<const void *>(from), bytes);
    return CUDA_SUCCESS;
  });
}

CUresult cuInit(unsigned) {
  return takeNextResult("cuInit").value_or(
      give(&fakeDriver().initialized, true));
}
CUresult cuGetErrorName(CUresult error, const char **name) {
  return give(name, error == CUDA_ERROR_OUT_OF_MEMORY
                        ? "CUDA_ERROR_OUT_OF_MEMORY"
                        : "CUDA_ERROR_FAKE");
}
CUresult cuGetErrorString(CUresult, const char **text) {
  return give(text, "the driver's text");
}

CUresult cuDeviceGetCount(int *count) {
  return takeNextResult("cuDeviceGetCount").value_or(give(count, 3));
}
CUresult cuDeviceGet(CUdevice *device, int ordinal) {
  return give(device, ordinal);
}
CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute,
                              CUdevice device) {
  int capability = FakeDriver::kCapabilities[device];
  bool major = attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR;
  return give(value, major ? capability / 10 : capability % 10);
}
CUresult cuDevicePrimaryCtxGetState(CUdevice, unsigned *, int *active) {
  return give(active, 1);
}
CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
  return give(context, &primaries[device]);
}
CUresult cuDevicePrimaryCtxRelease(CUdevice) { return CUDA_SUCCESS; }

CUresult cuCtxGetCurrent(CUcontext *context) {
  return give(context, current());
}
CUresult cuCtxGetDevice(CUdevice *device) {
  return current() ? give(device, current()->device)
                   : CUDA_ERROR_INVALID_CONTEXT;
}
CUresult cuCtxGetId(CUcontext context, unsigned long long *id) {
  return give(id, context->id);
}
CUresult cuCtxPushCurrent(CUcontext context) {
  return give(&contextStack[++depth], context);
}
CUresult cuCtxPopCurrent(CUcontext *context) {
  return give(context, contextStack[depth--]);
}

CUresult cuLinkCreate(unsigned, CUjit_option *, void **, CUlinkState *linker) {
  return call("cuLinkCreate", kSetUp,
              [&] { return give(linker, new CUlinkState_st); });
}
/// A cubin is its PTX behind a mark.
CUresult cuLinkAddData(CUlinkState linker, CUjitInputType, void *ptx, size_t,
                       const char *, unsigned, CUjit_option *, void **) {
  return call("cuLinkAddData", kSetUp, [&] {
    return give(&linker->cubin,
                std::string("cubin of ") + static_cast<char *>(ptx));
  });
}
CUresult cuLinkComplete(CUlinkState linker, void **cubin, size_t *bytes) {
  *bytes = linker->cubin.size();
  return give(cubin, linker->cubin.data());
}
CUresult cuLinkDestroy(CUlinkState linker) {
  delete linker;
  return CUDA_SUCCESS;
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count,
                            CUjit_option *options, void **values) {
  CUresult result = call("cuModuleLoadDataEx", kSetUp, [&] {
    fakeDriver().lastImage = static_cast<const char *>(image);
    return give(module, new CUmod_st{current()->id});
  });
  constexpr char log[] = "ptxas fatal: the assembler's log";
  for (unsigned i = 0; i < count && result != CUDA_SUCCESS; ++i)
    if (options[i] == CU_JIT_ERROR_LOG_BUFFER)
      std::memcpy(values[i], log, sizeof(log));
  return result;
}
CUresult cuModuleUnload(CUmodule module) {
  return call("cuModuleUnload", kSetUp, [&] {
    if (module->contextId != current()->id)
      std::abort();
    delete module;
    return CUDA_SUCCESS;
  });
}
CUresult cuModuleGetFunction(CUfunction *function, CUmodule module,
                             const char *name) {
  return call("cuModuleGetFunction", kSetUp, [&] {
    return give(function,
                &module->functions.emplace_back(name, module->contextId));
  });
}
CUresult cuFuncLoad(CUfunction) {
  return call("cuFuncLoad", kSetUp, [] { return CUDA_SUCCESS; });
}
CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute,
                            int value) {
  bool size = attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
  return give(size ? &function->maxSharedBytes : &function->carveOut, value);
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned,
                        unsigned, unsigned threads, unsigned, unsigned,
                        unsigned sharedBytes, CUstream stream, void **arguments,
                        void **) {
  return call("cuLaunchKernel", kCapturable, [&] {
    FakeDriver &driver = fakeDriver();
    if (function->contextId != current()->id)
      return CUDA_ERROR_INVALID_HANDLE;
    if (blocks == 0 || static_cast<int>(sharedBytes) > function->maxSharedBytes)
      return CUDA_ERROR_INVALID_VALUE;
    FakeLaunch launch{current(), stream,      blocks,
                      threads,   sharedBytes, function->carveOut};
    if (driver.recording)
      driver.launches.push_back(launch);
    if (driver.microsecondsOf)
      driver.microseconds += driver.microsecondsOf(function->name, launch);
    if (driver.runKernel)
      driver.runKernel(function->name, arguments);
    return CUDA_SUCCESS;
  });
}

CUresult
cuTensorMapEncodeTiled(CUtensorMap *encoded, CUtensorMapDataType type,
                       cuuint32_t rank, void *address,
                       const cuuint64_t *extents, const cuuint64_t *strides,
                       const cuuint32_t *box, const cuuint32_t *,
                       CUtensorMapInterleave, CUtensorMapSwizzle swizzle,
                       CUtensorMapL2promotion, CUtensorMapFloatOOBfill) {
  static_assert(sizeof(FakeTensorMap) <= sizeof(CUtensorMap));
  return call("cuTensorMapEncodeTiled", kCapturable, [&] {
    if (reinterpret_cast<uintptr_t>(encoded) % 64 != 0 ||
        reinterpret_cast<uintptr_t>(address) % 16 != 0)
      return CUDA_ERROR_INVALID_VALUE;
    auto *map = new (encoded)
        FakeTensorMap{.address = address, .type = type, .swizzle = swizzle};
    std::copy_n(extents, rank, map->extents.begin());
    std::copy_n(strides, rank - 1, map->outerStrides.begin());
    std::copy_n(box, rank, map->box.begin());
    return CUDA_SUCCESS;
  });
}

CUresult cuGraphCreate(CUgraph *graph, unsigned) {
  return call("cuGraphCreate", kSetUp,
              [&] { return give(graph, new CUgraph_st); });
}
/// Only a node that follows the one before it is taken.
CUresult cuGraphAddKernelNode(CUgraphNode *node, CUgraph graph,
                              const CUgraphNode *earlier, size_t count,
                              const CUDA_KERNEL_NODE_PARAMS *parameters) {
  if (count != !graph->nodes.empty() ||
      (count &&
       *earlier != reinterpret_cast<CUgraphNode>(&graph->nodes.back())))
    return CUDA_ERROR_INVALID_VALUE;
  return give(node, reinterpret_cast<CUgraphNode>(
                        &graph->nodes.emplace_back(*parameters)));
}
CUresult cuGraphInstantiate(CUgraphExec *ready, CUgraph graph,
                            unsigned long long) {
  return give(ready, new CUgraphExec_st{*graph});
}
CUresult cuGraphDestroy(CUgraph graph) {
  delete graph;
  return CUDA_SUCCESS;
}
CUresult cuGraphExecDestroy(CUgraphExec ready) {
  return call("cuGraphExecDestroy", kSetUp, [&] {
    delete ready;
    return CUDA_SUCCESS;
  });
}
/// Records the launches, but runs no kernel.
CUresult cuGraphLaunch(CUgraphExec ready, CUstream stream) {
  return call("cuGraphLaunch", kSetUp, [&] {
    for (const CUDA_KERNEL_NODE_PARAMS &node : ready->nodes)
      fakeDriver().launches.push_back({current(), stream, node.gridDimX,
                                       node.blockDimX, node.sharedMemBytes});
    return CUDA_SUCCESS;
  });
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice) {
  return give(bytes, FakeDriver::kMemoryBytes);
}
CUresult cuMemGetInfo(size_t *free, size_t *total) {
  return call("cuMemGetInfo", kSetUp, [&] {
    *free = fakeDriver().freeBytes;
    return give(total, FakeDriver::kMemoryBytes);
  });
}
CUresult cuMemPoolCreate(CUmemoryPool *pool, const CUmemPoolProps *properties) {
  return call("cuMemPoolCreate", kSetUp, [&] {
    return give(pool, new CUmemPoolHandle_st{properties->location.id});
  });
}
CUresult cuMemPoolDestroy(CUmemoryPool pool) {
  delete pool;
  return CUDA_SUCCESS;
}
CUresult cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute,
                               void *value) {
  if (attribute != CU_MEMPOOL_ATTR_RELEASE_THRESHOLD)
    return CUDA_ERROR_INVALID_VALUE;
  return give(&pool->releaseThreshold, *static_cast<cuuint64_t *>(value));
}
CUresult cuMemAllocFromPoolAsync(CUdeviceptr *address, size_t bytes,
                                 CUmemoryPool pool, CUstream stream) {
  return call("cuMemAllocFromPoolAsync", kCapturable, [&] {
    if (pool->device != current()->device || pool->releaseThreshold == 0)
      return CUDA_ERROR_INVALID_VALUE;
    void *memory = nullptr;
    if (bytes > FakeDriver::kMemoryBytes || posix_memalign(&memory, 256, bytes))
      return CUDA_ERROR_OUT_OF_MEMORY;
    *address = reinterpret_cast<CUdeviceptr>(std::memset(memory, 0x55, bytes));
    fakeDriver().allocations[*address] = stream;
    return CUDA_SUCCESS;
  });
}
CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream) {
  return call("cuMemFreeAsync", kCapturable, [&] {
    if (fakeDriver().allocations.at(address) != stream)
      return CUDA_ERROR_INVALID_VALUE;
    fakeDriver().allocations.erase(address);
    std::free(reinterpret_cast<void *>(address));
    return CUDA_SUCCESS;
  });
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes,
                           CUstream) {
  return copy("cuMemcpyDtoDAsync", to, from, bytes);
}
CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t bytes, CUstream) {
  return copy("cuMemcpyDtoHAsync", to, from, bytes);
}
CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t bytes,
                           CUstream) {
  return copy("cuMemcpyHtoDAsync", to, reinterpret_cast<CUdeviceptr>(from),
              bytes);
}
CUresult cuMemcpyDtoH(void *to, CUdeviceptr from, size_t bytes) {
  return copy("cuMemcpyDtoH", to, from, bytes);
}
CUresult cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t bytes) {
  return copy("cuMemcpyHtoD", to, from, bytes);
}
CUresult cuMemsetD8(CUdeviceptr to, unsigned char value, size_t bytes) {
  return copy("cuMemsetD8", to, std::string(bytes, value).data(), bytes);
}
CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t bytes,
                         CUstream) {
  return cuMemsetD8(to, value, bytes);
}

CUresult cuStreamIsCapturing(CUstream, CUstreamCaptureStatus *status) {
  return give(status, fakeDriver().capturing ? CU_STREAM_CAPTURE_STATUS_ACTIVE
                                             : CU_STREAM_CAPTURE_STATUS_NONE);
}
CUresult cuStreamSynchronize(CUstream) {
  return call("cuStreamSynchronize", kSetUp, [] { return CUDA_SUCCESS; });
}
CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) {
  std::swap(*mode, captureMode);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int length, CUdevice device) {
  std::snprintf(name, length, "Fake %d", device);
  return CUDA_SUCCESS;
}
CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes) {
  return call("cuMemAlloc", kSetUp, [&] {
    *address = reinterpret_cast<CUdeviceptr>(std::malloc(bytes));
    return give(&fakeDriver().allocations[*address], nullptr);
  });
}
CUresult cuMemFree(CUdeviceptr address) {
  return call("cuMemFree", kSetUp, [&] {
    fakeDriver().allocations.erase(address);
    std::free(reinterpret_cast<void *>(address));
    return CUDA_SUCCESS;
  });
}
CUresult cuStreamCreate(CUstream *stream, unsigned) {
  return call("cuStreamCreate", kSetUp,
              [&] { return give(stream, new CUstream_st); });
}
CUresult cuStreamDestroy(CUstream stream) {
  delete stream;
  return CUDA_SUCCESS;
}
/// No work is ever waiting, so there is nothing for the function to hold up.
CUresult cuLaunchHostFunc(CUstream, CUhostFn, void *) { return CUDA_SUCCESS; }
CUresult cuEventCreate(CUevent *event, unsigned) {
  return give(event, new CUevent_st);
}
CUresult cuEventDestroy(CUevent event) {
  delete event;
  return CUDA_SUCCESS;
}
CUresult cuEventRecord(CUevent event, CUstream) {
  return call("cuEventRecord", kCapturable, [&] {
    return give(&event->microseconds, fakeDriver().microseconds);
  });
}
CUresult cuEventElapsedTime(float *milliseconds, CUevent from, CUevent to) {
  return give(milliseconds, (to->microseconds - from->microseconds) / 1e3);
}

CUresult cuCtxSynchronize() {
  return call("cuCtxSynchronize", kSetUp, [] { return CUDA_SUCCESS; });
}
