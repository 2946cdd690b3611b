//===- SharedMemory.h - Shared memory that notices races --------*- C++ -*-===//

#ifndef TENSORC_LIB_TARGET_SIMULATOR_SHAREDMEMORY_H
#define TENSORC_LIB_TARGET_SIMULATOR_SHAREDMEMORY_H

#include "lib/Target/Simulator/Ordering.h"

#include <array>
#include <optional>
#include <span>
#include <string>

namespace tensorc::sim {

/// TMA and wgmma move shared memory in pieces of this size.
inline constexpr unsigned kChunkBytes = 16;

/// Where a swizzle of 0, 32, 64 or 128 bytes puts the byte at `offset`: within
/// rows of that size, chunks change places by the number of the 128-byte line.
inline unsigned swizzle(unsigned offset, unsigned swizzleBytes) {
  if (swizzleBytes == 0)
    return offset;
  return offset ^ (offset / 128 * kChunkBytes & (swizzleBytes - 1));
}

/// A block's shared memory, and for each byte who touched it last. Two accesses
/// race if they touch one byte, one of them writes, they are not both atomic
/// updates, and they are not ordered.
class SharedMemory {
public:
  /// What is wrong with an access, if anything.
  using Hazard = std::optional<std::string>;

  SharedMemory(size_t bytes, unsigned warps);

  std::byte *data() { return storage.front().bytes; }
  size_t size() const { return history.size(); }

  /// Readies it for a new block. Every byte is 0xff: NaN, in any float type.
  void poison();

  Hazard read(unsigned thread, size_t offset, size_t bytes);
  Hazard write(unsigned thread, size_t offset, size_t bytes);
  Hazard update(unsigned thread, size_t offset, size_t bytes);

  /// Until an async copy ends, nobody may touch its bytes. It then counts as a
  /// write by `agent`.
  Hazard beginCopy(unsigned thread, size_t offset, size_t bytes);
  void endCopy(unsigned agent, size_t offset, size_t bytes);

  /// Until a read of whole chunks by wgmma or TMA ends, nobody may write them.
  /// It sees a thread's write only once that is ordered before all `issuers`,
  /// and the writer or an issuer has run a proxy fence since.
  Hazard beginAsyncRead(std::span<const unsigned> issuers, size_t offset,
                        size_t bytes);
  void endAsyncRead(unsigned warpgroup, unsigned agent, size_t offset,
                    size_t bytes);
  void fenceProxy(unsigned thread) { proxyFences[thread] = order.tick(); }

  Ordering order;

private:
  /// Two accesses stand for all of their kind: they differ in warp if any do,
  /// else in thread.
  using Latest = std::array<Access, 2>;
  struct History {
    Access write;
    Latest reads;
  };
  struct AsyncReads {
    uint32_t unfinished = 0;
    /// The last that each warpgroup has waited for.
    std::array<Access, kMaxWarpgroups> finished;
  };
  struct alignas(1024) Page {
    std::byte bytes[1024];
  };
  static constexpr uint32_t kInFlight = UINT32_MAX;

  bool races(Access earlier, unsigned thread) const {
    return earlier.time == kInFlight || !order.isBefore(earlier, thread);
  }
  std::string describeWrite(Access write) const;
  std::string describeRead(Access read) const;
  void record(Latest &latest, unsigned thread) const;
  Hazard checkHistory(const History &byte, unsigned thread) const;
  Hazard checkUpdates(unsigned thread, size_t offset, size_t bytes) const;
  void stampWrites(Access access, size_t offset, size_t bytes);
  std::span<AsyncReads> chunksOf(size_t offset, size_t bytes);
  Hazard checkAsyncReads(unsigned thread, size_t offset, size_t bytes);
  Hazard checkVisible(Access write, std::span<const unsigned> issuers) const;

  std::vector<Page> storage;
  std::vector<History> history;
  /// One for each byte, once a kernel has had any.
  std::vector<Latest> updates;
  /// One for each chunk, once a kernel has had any.
  std::vector<AsyncReads> asyncReads;
  std::vector<uint32_t> proxyFences;
  uint32_t blockStart = 0;
};

} // namespace tensorc::sim

#endif // TENSORC_LIB_TARGET_SIMULATOR_SHAREDMEMORY_H
