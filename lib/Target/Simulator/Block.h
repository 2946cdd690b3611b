//===- Block.h - The threads of one simulated block -------------*- C++ -*-===//

#ifndef TENSORC_LIB_TARGET_SIMULATOR_BLOCK_H
#define TENSORC_LIB_TARGET_SIMULATOR_BLOCK_H

#include "lib/Target/Simulator/Barriers.h"
#include "lib/Target/Simulator/Fiber.h"
#include "lib/Target/Simulator/Hooks.h"
#include "lib/Target/Simulator/SharedMemory.h"
#include "lib/Target/Simulator/TensorCopies.h"
#include "lib/Target/Simulator/Warpgroup.h"
#include "runtime/Errors.h"
#include "runtime/HostCode.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <array>
#include <memory>

namespace tensorc::sim {

inline constexpr uint32_t kAllLanes = UINT32_MAX;

/// Each lane's registers in a warp-wide instruction; null if it takes no part.
using Lanes = std::array<Registers *, kWarpSize>;

/// An update is atomic. The last three begin an access that ends when it has
/// been waited for.
enum class AccessKind {
  Read,
  Write,
  Update,
  AsyncWrite,
  AsyncRead,
  WarpgroupRead
};

/// Runs the blocks of a launch, one after another. A thread runs until it has
/// to wait for others. All but run() is for the thread that is running.
class Block {
public:
  Block(const KernelSummary &kernel, llvm::function_ref<void()> body,
        std::span<const runtime::MemoryRange> memory, std::span<Fiber> fibers);

  Status run(int64_t blockIndex);

  /// The block that is running on this host thread.
  static Block &current() { return *running; }

  const KernelSummary &kernel() const { return launch; }
  uint32_t blockIndex() const { return index; }
  uint32_t threadIndex() const { return active; }
  std::byte *sharedBase() { return shared.data(); }
  size_t sharedOffset(const void *address) {
    return static_cast<const std::byte *>(address) - shared.data();
  }
  SharedMemory &sharedMemory() { return shared; }
  Barriers &barriers() { return units->barriers; }
  TensorCopies &tensorCopies() { return units->tensorCopies; }
  Warpgroup &warpgroup();

  /// Ends the launch if `problem` is set, and then does not return.
  void failIf(std::optional<std::string> problem);
  template <typename... Parts>
  void fail(const Parts &...parts) {
    fault = faultIn(active, invalidArgument(parts...).message());
    fibers[active].suspend();
  }
  /// For a fault in the next global access.
  void locate(const char *place) { location = place; }
  void checkGlobal(AccessKind kind, const void *address, size_t bytes,
                   size_t alignment);
  void checkShared(AccessKind kind, const void *address, size_t bytes,
                   size_t alignment);

  void waitForBlock(uint32_t site);
  /// Waits until the lanes of `mask` have reached `site`; the last to arrive
  /// calls `execute` for them all.
  void waitForWarp(const char *instruction, uint32_t site, uint32_t mask,
                   Registers &registers,
                   llvm::function_ref<void(const Lanes &)> execute);
  /// Gives way to other threads until `isReady`. For the report of a deadlock,
  /// `awaited` describes what it waits for.
  void waitUntil(const char *instruction, llvm::function_ref<bool()> isReady,
                 llvm::function_ref<std::string()> awaited);
  /// The lanes of the current warp that the block has threads for.
  uint32_t existingLanes() const;
  void orderWarpAccesses() { shared.order.synchronizeWarp(active / kWarpSize); }

  /// Copies `sourceBytes` and zeroes the rest of `bytes`, once waited for.
  void startCopy(std::byte *target, const std::byte *source, uint32_t bytes,
                 uint32_t sourceBytes);
  void commitCopies() { ++threads[active].groups; }
  /// Completes all committed groups but the `pending` latest.
  void waitForCopies(uint32_t pending);

private:
  struct Copy {
    std::byte *target;
    const std::byte *source;
    uint32_t bytes, sourceBytes, group;
  };
  struct Thread {
    enum State { Ready, Waiting, Polling, Exited } state = Ready;
    /// Where it waits, and at a warp-wide instruction for which lanes.
    const char *instruction = nullptr;
    uint32_t site = 0;
    uint32_t mask = 0;
    Registers *registers = nullptr;
    llvm::function_ref<bool()> isReady;
    llvm::function_ref<std::string()> awaited;
    std::vector<Copy> copies;
    uint32_t groups = 0;
  };
  /// These start afresh with each block.
  struct Units {
    explicit Units(Block &block) : barriers(block), tensorCopies(block) {}

    Barriers barriers;
    TensorCopies tensorCopies;
    std::map<unsigned, Warpgroup> warpgroups;
  };

  static void runThread();
  bool runWarp(unsigned warp);
  void arrive(const char *instruction, uint32_t site, uint32_t mask);
  bool waitsAt(unsigned thread, uint32_t site) const;
  Status faultIn(unsigned thread, const std::string &problem) const;
  std::string describeWait(unsigned waiter) const;
  Status checkForDeadlock() const;
  Status checkForUnfinishedWork() const;

  static thread_local Block *running;

  const KernelSummary &launch;
  llvm::function_ref<void()> body;
  std::span<const runtime::MemoryRange> memory;
  std::span<Fiber> fibers;
  std::vector<Thread> threads;
  /// For each warp, the lanes that wait at a warp-wide instruction.
  std::vector<uint32_t> waitingLanes;
  SharedMemory shared;
  std::unique_ptr<Units> units;
  Status fault;
  std::string_view location;
  int64_t index = 0;
  unsigned active = 0;
  unsigned atBarrier = 0;
};

} // namespace tensorc::sim

#endif // TENSORC_LIB_TARGET_SIMULATOR_BLOCK_H
