//===- Scratch.cpp - Memory that lasts for one run ------------------------===//

#include "runtime/Scratch.h"

#include "runtime/HostMemory.h"

using namespace tensorc;
using namespace tensorc::runtime;

Result<Scratch> runtime::allocateScratch(const Allocator &allocator,
                                         size_t bytes, int device,
                                         void *stream) {
  if (bytes == 0)
    return Scratch();
  // An allocator that rounds a larger size up might wrap around.
  void *memory =
      bytes <= PTRDIFF_MAX
          ? allocator.allocate(allocator.context, bytes, device, stream)
          : nullptr;
  if (!memory)
    return makeError(ErrorCode::OutOfMemory, "out of memory: allocating ",
                     bytes, " bytes on ",
                     device == Allocator::kHost
                         ? "the host"
                         : "cuda:" + std::to_string(device),
                     " failed");

  Scratch scratch(static_cast<std::byte *>(memory),
                  {allocator, bytes, device, stream});
  if (auto address = reinterpret_cast<intptr_t>(memory);
      address % kWorkspaceAlignment != 0)
    return invalidArgument("the allocator's memory is aligned to ",
                           address & -address, " bytes, but the plan needs ",
                           kWorkspaceAlignment);
  return scratch;
}

Allocator runtime::heapAllocator() {
  return {.allocate = [](void *, size_t bytes, int, void *) -> void * {
            Result<HostMemory> memory = allocateHost(bytes);
            return memory.ok() ? memory->release() : nullptr;
          },
          .free = [](void *, void *memory, size_t, int,
                     void *) { std::free(memory); }};
}
