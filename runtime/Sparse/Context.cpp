//===- Context.cpp - The device, stream and memory of one call ------------===//

#include "runtime/Sparse/Context.h"

#include "runtime/CudaKernels.h"
#include "runtime/CudaMemory.h"
#include "runtime/Sparse/Cusparse.h"

#include <cstring>
#include <mutex>

using namespace tensorc;
using namespace tensorc::runtime;
using namespace tensorc::sparse;

static CUdeviceptr onDevice(const void *address) {
  return reinterpret_cast<CUdeviceptr>(address);
}

Result<Context> Context::enter(Device device, const RunOptions &options) {
  if (!options.allocator.allocate != !options.allocator.free)
    return invalidArgument("an allocator needs both of its functions");
  Context context;
  context.device = device;
  context.options = options;
  if (!context.onGpu())
    return context;
  TC_TRY_LET(cuda, CudaDriver::open());
  TC_TRY_LET(scope, ContextScope::enter(*cuda, device.ordinal));
  context.cuda = cuda;
  context.scope.emplace(std::move(scope));
  return context;
}

bool Context::isCapturing() const {
  return onGpu() && runtime::isCapturing(*cuda, stream());
}

Status Context::refuseCapture(std::string_view action) const {
  if (isCapturing())
    return invalidArgument(
        action,
        " waits for the GPU, and so cannot be captured in a CUDA graph");
  return {};
}

Result<Block> Context::allocateOnHost(size_t bytes) const {
  bool isCallers = !onGpu() && options.allocator.allocate;
  TC_TRY_LET(memory,
             allocateScratch(isCallers ? options.allocator : heapAllocator(),
                             bytes, Allocator::kHost, options.stream));
  return Block(std::move(memory));
}

Result<Block> Context::allocate(size_t bytes) const {
  if (!onGpu() || bytes == 0)
    return allocateOnHost(bytes);
  int ordinal = device.ordinal;
  TC_TRY_LET(memory, options.allocator.allocate
                         ? allocateScratch(options.allocator, bytes, ordinal,
                                           options.stream)
                         : allocateCuda(*cuda, ordinal, stream(), bytes));
  // A result may be dropped on any thread, with no context current.
  auto release = [cuda = cuda, free = memory.get_deleter()](std::byte *block) {
    Result<ContextScope> scope = ContextScope::enter(*cuda, free.device);
    free(block);
  };
  return Block(memory.release(), release);
}

Result<Dense> Context::allocate(const DenseLayout &layout) const {
  Dense x{layout};
  TC_TRY_LET(block, allocate(x.bytes()));
  return Dense{layout, block.get(), block};
}

Result<Block> Context::zeros(size_t bytes) const {
  TC_TRY_LET(block, allocate(bytes));
  TC_TRY(clear(block.get(), bytes));
  return block;
}

Status Context::clear(void *memory, size_t bytes) const {
  if (bytes == 0)
    return {};
  if (onGpu())
    return cuda->check(
        cuda->cuMemsetD8Async(onDevice(memory), 0, bytes, stream()),
        "clearing memory");
  std::memset(memory, 0, bytes);
  return {};
}

Status Context::copy(void *to, const void *from, size_t bytes) const {
  if (bytes == 0)
    return {};
  if (onGpu())
    return cuda->check(
        cuda->cuMemcpyDtoDAsync(onDevice(to), onDevice(from), bytes, stream()),
        "copying an array");
  std::memcpy(to, from, bytes);
  return {};
}

Result<Block> Context::duplicate(const void *memory, size_t bytes) const {
  if (!memory)
    return zeros(bytes);
  TC_TRY_LET(block, allocate(bytes));
  TC_TRY(copy(block.get(), memory, bytes));
  return block;
}

Result<Dense> Context::duplicate(const Dense &x) const {
  TC_TRY_LET(block, duplicate(x.data, x.bytes()));
  return Dense{x, block.get(), block};
}

Status Context::duplicate(Stored &a, int array) const {
  TC_TRY_LET(block, duplicate(a.array(array), a.bytes(array)));
  a.hold(array, std::move(block));
  return {};
}

Status Context::upload(void *to, const void *from, size_t bytes) const {
  constexpr std::string_view action = "copying an array to the GPU";
  if (bytes == 0)
    return {};
  TC_TRY(refuseCapture(action));
  TC_TRY(cuda->check(
      cuda->cuMemcpyHtoDAsync(onDevice(to), from, bytes, stream()), action));
  return cuda->check(cuda->cuStreamSynchronize(stream()), action);
}

Status Context::download(void *to, const void *from, size_t bytes) const {
  constexpr std::string_view action = "copying an array to the host";
  if (bytes == 0)
    return {};
  TC_TRY(refuseCapture(action));
  TC_TRY(cuda->check(
      cuda->cuMemcpyDtoHAsync(to, onDevice(from), bytes, stream()), action));
  return cuda->check(cuda->cuStreamSynchronize(stream()), action);
}

Result<Stored> Context::fetch(const Stored &a, int arrays) const {
  if (!onGpu())
    return a;
  Stored local = a;
  local.device = {};
  for (int array = 0; array < arrays; ++array) {
    size_t bytes = a.array(array) ? a.bytes(array) : 0;
    TC_TRY_LET(block, allocateOnHost(bytes));
    TC_TRY(download(block.get(), a.array(array), bytes));
    local.hold(array, std::move(block));
  }
  return local;
}

Result<Stored> Context::place(const Result<Stored> &a) const {
  if (!a.ok() || !onGpu())
    return a;
  Stored placed = *a;
  placed.device = device;
  for (int array = 0; array < Stored::kArrays; ++array) {
    size_t bytes = a->array(array) ? a->bytes(array) : 0;
    TC_TRY_LET(block, allocate(bytes));
    TC_TRY(upload(block.get(), a->array(array), bytes));
    placed.hold(array, std::move(block));
  }
  return placed;
}

/// Handles are lent to one call at a time and never destroyed, since a thread
/// may end after its CUDA context has.
struct sparse::IdleHandles {
  static IdleHandles &get() {
    static auto &idle = *new IdleHandles;
    return idle;
  }

  Context::Lease *take(unsigned long long contextId) {
    std::lock_guard lock(mutex);
    auto found =
        std::ranges::find(leases, contextId, &Context::Lease::contextId);
    if (found == leases.end())
      return nullptr;
    Context::Lease *lease = *found;
    leases.erase(found);
    return lease;
  }

  std::mutex mutex;
  std::vector<Context::Lease *> leases;
};

void Context::GiveBack::operator()(Lease *lease) const {
  IdleHandles &idle = IdleHandles::get();
  std::lock_guard lock(idle.mutex);
  idle.leases.push_back(lease);
}

Result<cusparseHandle_t> Context::handle() {
  if (lease)
    return lease->handle;
  TC_TRY(Cusparse::open());
  unsigned long long id = 0;
  TC_TRY(cuda->check(cuda->cuCtxGetId(scope->context, &id),
                     "identifying the context"));
  // The lease is ours only once its handle has the stream.
  decltype(lease) taken(IdleHandles::get().take(id));
  if (!taken) {
    OutsideCapture outsideCapture(*cuda);
    cusparseHandle_t created = nullptr;
    TC_CUSPARSE(cusparseCreate, &created);
    taken.reset(new Lease{id, created});
  }
  TC_CUSPARSE(cusparseSetStream, taken->handle, stream());
  lease = std::move(taken);
  return lease->handle;
}
