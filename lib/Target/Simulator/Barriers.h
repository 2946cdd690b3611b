//===- Barriers.h - Named barriers and mbarriers ----------------*- C++ -*-===//

#ifndef TENSORC_LIB_TARGET_SIMULATOR_BARRIERS_H
#define TENSORC_LIB_TARGET_SIMULATOR_BARRIERS_H

#include "lib/Target/Simulator/Hooks.h"
#include "lib/Target/Simulator/Ordering.h"

#include <array>
#include <map>
#include <optional>
#include <string>

namespace tensorc::sim {

class Block;

/// The barriers by which some of a block's threads wait for others. All but
/// unfinishedWork() is for the thread that is running.
///
/// A phase of an mbarrier completes when it has had its arrivals, and TMA loads
/// have brought the bytes that those announced. The loads land only when a
/// thread waits for the phase.
class Barriers {
public:
  explicit Barriers(Block &block) : block(block) {}

  /// bar.sync or bar.arrive, with a number and a count of threads.
  void arriveAtNamed(Registers &registers, uint32_t site, bool waits);

  void initialize(const void *mbarrier, uint32_t arrivals);
  void invalidate(const void *mbarrier);
  void arrive(const void *mbarrier, uint32_t arrivals, uint32_t expectedBytes);
  /// Counts a load into shared memory towards the current phase.
  void addLoad(const void *mbarrier, uint32_t offset, uint32_t bytes);
  /// Waits until the current phase is not of this parity.
  void wait(const void *mbarrier, uint32_t parity);

  std::optional<std::string> unfinishedWork() const;

private:
  struct Named {
    uint32_t round = 0;
    uint32_t arrived = 0;
    uint32_t expected = 0;
    Clock released;
    std::vector<unsigned> waiters;
  };
  struct Load {
    uint32_t offset, bytes;
  };
  struct Mbarrier {
    size_t offset = 0;
    unsigned loader = 0;
    uint32_t arrivalsPerPhase = 0;
    uint32_t phase = 0;
    uint32_t arrivals = 0;
    uint32_t expectedBytes = 0;
    uint32_t issuedBytes = 0;
    std::vector<Load> loads;
    /// What all arrivals so far released, and those of the completed phases.
    Clock released, completed;

    bool canComplete() const {
      return arrivals == arrivalsPerPhase && issuedBytes == expectedBytes;
    }
    std::string describe() const;
  };

  void arriveAsWarp(Named &barrier, uint32_t expected, bool waits);
  Mbarrier &find(const void *mbarrier);
  void checkCounts(const Mbarrier &barrier);
  void completePhase(Mbarrier &barrier);

  Block &block;
  std::array<Named, 16> named;
  std::map<const void *, Mbarrier> mbarriers;
};

} // namespace tensorc::sim

#endif // TENSORC_LIB_TARGET_SIMULATOR_BARRIERS_H
