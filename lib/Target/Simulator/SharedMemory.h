//===- SharedMemory.h - Shared memory that notices races --------*- C++ -*-===//

#ifndef TENSORC_LIB_TARGET_SIMULATOR_SHAREDMEMORY_H
#define TENSORC_LIB_TARGET_SIMULATOR_SHAREDMEMORY_H

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tensorc::sim {

inline constexpr unsigned kWarpSize = 32;

/// A block's shared memory, and for each byte who touched it last.
///
/// A clock ticks at every barrier. Two threads race if they touch one byte, one
/// of them writes, and no barrier that both took lies between. So the order in
/// which the simulator happens to run them does not matter:
///
///     time 4   thread 0 writes byte 8
///     time 4   thread 1 reads byte 8     a race
///     time 5   after a barrier, thread 1 reads byte 8: sound
class SharedMemory {
public:
  /// What is wrong with an access, if anything.
  using Hazard = std::optional<std::string>;

  SharedMemory(size_t bytes, unsigned warps);

  std::byte *data() { return storage.front().bytes; }
  size_t size() const { return history.size(); }

  /// Readies it for a new block. Every byte is 0xff: NaN, in any float type.
  void poison();
  void synchronizeBlock() { blockBarrier = ++now; }
  void synchronizeWarp(unsigned warp) { warpBarriers[warp] = ++now; }

  Hazard read(unsigned thread, size_t offset, size_t bytes);
  Hazard write(unsigned thread, size_t offset, size_t bytes);

  /// Until an async copy ends, nobody may touch its bytes. It then counts as a
  /// write by the thread that waited.
  Hazard beginCopy(unsigned thread, size_t offset, size_t bytes);
  void endCopy(unsigned thread, size_t offset, size_t bytes);

private:
  struct Access {
    uint32_t time = 0;
    uint32_t thread = 0;
  };
  /// Two readers stand for all: they differ in warp if any do, else in thread.
  struct History {
    Access write, read, otherRead;
  };
  struct alignas(1024) Page {
    std::byte bytes[1024];
  };
  static constexpr uint32_t kInFlight = UINT32_MAX;

  bool races(Access earlier, unsigned thread) const;
  static std::string describe(Access earlier, const char *verb);
  void stampWrites(Access access, size_t offset, size_t bytes);

  std::vector<Page> storage;
  std::vector<History> history;
  std::vector<uint32_t> warpBarriers;
  uint32_t blockBarrier = 0;
  uint32_t now = 0;
};

} // namespace tensorc::sim

#endif // TENSORC_LIB_TARGET_SIMULATOR_SHAREDMEMORY_H
