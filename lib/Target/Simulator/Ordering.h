//===- Ordering.h - Which accesses happen before which ----------*- C++ -*-===//
//
// Time ticks whenever threads synchronise. An access is ordered before what a
// thread does now if a barrier that both took lies between, or a chain of
// releases and acquires:
//
//   time 4   thread 0 writes byte 8
//   time 5   thread 0 arrives at an mbarrier, whose clock gains {thread 0: 5}
//   time 5   thread 40 waits for that phase and acquires the clock
//   time 5   thread 40 reads byte 8: sound, as 4 < 5
//   time 5   thread 41 reads byte 8: a race
//
// So the order in which the simulator happens to run threads does not matter.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_TARGET_SIMULATOR_ORDERING_H
#define TENSORC_LIB_TARGET_SIMULATOR_ORDERING_H

#include <cstddef>
#include <cstdint>
#include <vector>

namespace tensorc::sim {

inline constexpr unsigned kWarpSize = 32;
inline constexpr unsigned kWarpgroupSize = 4 * kWarpSize;
inline constexpr unsigned kMaxWarpgroups = 8;

/// An agent is a thread, or a unit that works asynchronously. The units are
/// numbered after the threads.
struct Access {
  uint32_t time = 0;
  uint32_t agent = 0;
};

/// For each agent, the time before which its accesses are known of.
class Clock {
public:
  bool covers(Access access) const {
    return access.agent < times.size() && access.time < times[access.agent];
  }
  void advance(unsigned agent, uint32_t time);
  void join(const Clock &other);
  void clear() { times.clear(); }

private:
  std::vector<uint32_t> times;
};

class Ordering {
public:
  explicit Ordering(unsigned warps)
      : warpBarriers(warps), acquired(size_t{warps} * kWarpSize) {}

  bool isThread(unsigned agent) const { return agent < acquired.size(); }
  /// The agent that runs a warpgroup's wgmma.
  unsigned tensorCore(unsigned warpgroup) const {
    return acquired.size() + warpgroup;
  }
  /// The agent that runs the TMA loads of a block's `index`th mbarrier.
  unsigned loader(unsigned index) const {
    return tensorCore(kMaxWarpgroups) + index;
  }

  Access stamp(unsigned agent) const { return {now, agent}; }
  /// A time that is later than every access so far.
  uint32_t tick() { return ++now; }

  /// Whether `access` is ordered before what any thread does now.
  bool isSettled(Access access) const { return access.time < blockBarrier; }
  bool isBefore(Access access, unsigned thread) const {
    if (isSettled(access) || access.agent == thread)
      return true;
    unsigned warp = thread / kWarpSize;
    return (access.agent / kWarpSize == warp &&
            access.time < warpBarriers[warp]) ||
           acquired[thread].covers(access);
  }

  void synchronizeBlock() { blockBarrier = tick(); }
  void synchronizeWarp(unsigned warp);
  /// Adds to `clock` all that is ordered before `thread`.
  void release(unsigned thread, Clock &clock);
  void acquire(unsigned thread, const Clock &clock) {
    acquired[thread].join(clock);
  }

private:
  std::vector<uint32_t> warpBarriers;
  std::vector<Clock> acquired;
  uint32_t blockBarrier = 0;
  uint32_t now = 0;
};

} // namespace tensorc::sim

#endif // TENSORC_LIB_TARGET_SIMULATOR_ORDERING_H
