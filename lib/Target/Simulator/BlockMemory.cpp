//===- BlockMemory.cpp - Checked accesses and async copies ----------------===//

#include "lib/Target/Simulator/Block.h"

#include "llvm/ADT/STLExtras.h"

using namespace tensorc;
using namespace tensorc::sim;
using runtime::MemoryRange;

/// Negative, or beyond the size, for an address outside the buffer.
static int64_t offsetIn(const void *buffer, const void *address) {
  return reinterpret_cast<uintptr_t>(address) -
         reinterpret_cast<uintptr_t>(buffer);
}

static bool fits(int64_t offset, size_t bytes, size_t size) {
  return offset >= 0 && offset + bytes <= size;
}

static bool isAligned(const void *address, size_t alignment) {
  return (reinterpret_cast<uintptr_t>(address) & (alignment - 1)) == 0;
}

/// As in "out-of-bounds global read of 4 bytes at offset 512 of 512".
template <typename... Details>
static std::string describe(const char *fault, const char *space,
                            AccessKind kind, size_t bytes, int64_t offset,
                            size_t size, const Details &...details) {
  std::ostringstream text;
  text << fault << ' ' << space
       << (kind == AccessKind::Write || kind == AccessKind::AsyncWrite
               ? " write"
           : kind == AccessKind::Update ? " update"
                                        : " read")
       << " of " << bytes << " bytes at offset " << offset << " of a buffer of "
       << size << " bytes";
  ((text << details), ...);
  return text.str();
}

static std::string describeGlobalFault(std::span<const MemoryRange> memory,
                                       AccessKind kind, const void *address,
                                       size_t bytes, size_t alignment) {
  if (memory.empty())
    return "out-of-bounds global access by a launch that has no buffers";
  auto distance = [&](const MemoryRange &range) {
    int64_t offset = offsetIn(range.begin, address);
    return std::max<int64_t>(
        {0, -offset, int64_t(offset + bytes - range.bytes)});
  };
  const MemoryRange &nearest = *std::ranges::min_element(memory, {}, distance);
  int64_t offset = offsetIn(nearest.begin, address);
  if (!fits(offset, bytes, nearest.bytes))
    return describe("out-of-bounds", "global", kind, bytes, offset,
                    nearest.bytes);
  if (!isAligned(address, alignment))
    return describe("misaligned", "global", kind, bytes, offset, nearest.bytes,
                    ": it needs an alignment of ", alignment);
  return describe("forbidden", "global", kind, bytes, offset, nearest.bytes,
                  ": the buffer is read-only");
}

void Block::checkGlobal(AccessKind kind, const void *address, size_t bytes,
                        size_t alignment) {
  auto allows = [&](const MemoryRange &range) {
    return fits(offsetIn(range.begin, address), bytes, range.bytes) &&
           (kind == AccessKind::Read || range.writable);
  };
  if (!isAligned(address, alignment) || llvm::none_of(memory, allows))
    failIf(describeGlobalFault(memory, kind, address, bytes, alignment));
  location = {};
}

static SharedMemory::Hazard findHazard(SharedMemory &shared, unsigned thread,
                                       AccessKind kind, size_t offset,
                                       size_t bytes) {
  switch (kind) {
  case AccessKind::Read:
    return shared.read(thread, offset, bytes);
  case AccessKind::Write:
    return shared.write(thread, offset, bytes);
  case AccessKind::Update:
    return shared.update(thread, offset, bytes);
  case AccessKind::AsyncWrite:
    return shared.beginCopy(thread, offset, bytes);
  case AccessKind::AsyncRead:
    return shared.beginAsyncRead({&thread, 1}, offset, bytes);
  case AccessKind::WarpgroupRead:
    break;
  }
  // Each warp's first lane stands for the warp.
  unsigned first = thread / kWarpgroupSize * kWarpgroupSize;
  std::array warps = {first, first + kWarpSize, first + 2 * kWarpSize,
                      first + 3 * kWarpSize};
  return shared.beginAsyncRead(warps, offset, bytes);
}

static std::optional<std::string> recordShared(SharedMemory &shared,
                                               unsigned thread, AccessKind kind,
                                               const void *address,
                                               size_t bytes, size_t alignment) {
  int64_t offset = offsetIn(shared.data(), address);
  auto fault = [&](const char *name, const auto &...details) {
    return describe(name, "shared", kind, bytes, offset, shared.size(),
                    details...);
  };
  if (!fits(offset, bytes, shared.size()))
    return fault("out-of-bounds");
  if (!isAligned(address, alignment))
    return fault("misaligned", ": it needs an alignment of ", alignment);

  if (SharedMemory::Hazard hazard =
          findHazard(shared, thread, kind, offset, bytes))
    return fault("race on a", ": ", *hazard);
  return std::nullopt;
}

void Block::checkShared(AccessKind kind, const void *address, size_t bytes,
                        size_t alignment) {
  failIf(recordShared(shared, active, kind, address, bytes, alignment));
}

void Block::startCopy(std::byte *target, const std::byte *source,
                      uint32_t bytes, uint32_t sourceBytes) {
  if (sourceBytes > bytes)
    failIf(invalidArgument("cp.async of ", bytes,
                           " bytes has a source size of ", sourceBytes)
               .message());
  if (sourceBytes > 0)
    checkGlobal(AccessKind::Read, source, sourceBytes, bytes);
  checkShared(AccessKind::AsyncWrite, target, bytes, bytes);
  Thread &thread = threads[active];
  thread.copies.push_back({target, source, bytes, sourceBytes, thread.groups});
}

void Block::waitForCopies(uint32_t pending) {
  Thread &thread = threads[active];
  auto copy = thread.copies.begin();
  for (; copy != thread.copies.end() && thread.groups - copy->group > pending;
       ++copy) {
    std::fill_n(copy->target, copy->bytes, std::byte{0});
    std::copy_n(copy->source, copy->sourceBytes, copy->target);
    shared.endCopy(active, copy->target - shared.data(), copy->bytes);
  }
  thread.copies.erase(thread.copies.begin(), copy);
}
