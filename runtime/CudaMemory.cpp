//===- CudaMemory.cpp - Stream-ordered scratch memory ---------------------===//

#include "runtime/CudaMemory.h"

#include "runtime/Errors.h"

#include <atomic>
#include <mutex>

using namespace tensorc;
using namespace tensorc::runtime;

/// An idle pool keeps up to this fraction of the device's memory, so that
/// repeated runs reuse it, and returns the rest to the host program.
static constexpr size_t kKeptFraction = 8;

static Result<CUmemoryPool> createPool(const CudaDriver &cuda, int ordinal) {
  OutsideCapture outsideCapture(cuda);
  TC_TRY_LET(totalBytes, cuda.totalMemory(ordinal));

  CUmemPoolProps properties = {};
  properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  properties.location.id = ordinal;
  CUmemoryPool pool = nullptr;
  TC_TRY(cuda.check(cuda.cuMemPoolCreate(&pool, &properties),
                    "creating a memory pool"));
  cuuint64_t threshold = totalBytes / kKeptFraction;
  if (CUresult result = cuda.cuMemPoolSetAttribute(
          pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &threshold)) {
    cuda.cuMemPoolDestroy(pool);
    return cuda.check(result, "configuring the memory pool");
  }
  return pool;
}

/// The device's default pool is the host program's to configure, so tensorc
/// has one of its own, for the life of the process.
static Result<CUmemoryPool> poolOf(const CudaDriver &cuda, int ordinal) {
  static auto *pools = new std::atomic<CUmemoryPool>[cuda.deviceCount]();
  if (CUmemoryPool pool = pools[ordinal])
    return pool;

  static std::mutex creating;
  std::lock_guard lock(creating);
  if (CUmemoryPool pool = pools[ordinal])
    return pool;
  TC_TRY_LET(created, createPool(cuda, ordinal));
  pools[ordinal] = created;
  return created;
}

static void freeToPool(void *cuda, void *memory, size_t, int, void *stream) {
  static_cast<const CudaDriver *>(cuda)->cuMemFreeAsync(
      reinterpret_cast<CUdeviceptr>(memory), static_cast<CUstream>(stream));
}

Result<Scratch> runtime::allocateCuda(const CudaDriver &cuda, int ordinal,
                                      CUstream stream, size_t bytes) {
  if (bytes == 0)
    return Scratch();
  TC_TRY_LET(pool, poolOf(cuda, ordinal));
  CUdeviceptr address = 0;
  if (CUresult result =
          cuda.cuMemAllocFromPoolAsync(&address, bytes, pool, stream))
    return cuda.check(result, "allocating " + std::to_string(bytes) +
                                  " bytes on cuda:" + std::to_string(ordinal));
  Allocator owner{.free = freeToPool,
                  .context = const_cast<CudaDriver *>(&cuda)};
  return Scratch(reinterpret_cast<std::byte *>(address),
                 {owner, bytes, ordinal, stream});
}
