//===- Barriers.cpp - Named barriers and mbarriers ------------------------===//

#include "lib/Target/Simulator/Barriers.h"

#include "lib/Target/Simulator/Block.h"

#include "llvm/Support/FormatVariadic.h"

using namespace tensorc::sim;

static constexpr size_t kMbarrierBytes = 8;
/// An mbarrier counts both arrivals and bytes in 20 bits.
static constexpr uint32_t kMaxCount = (1 << 20) - 1;

void Barriers::arriveAsWarp(Named &barrier, uint32_t expected, bool waits) {
  if (barrier.arrived > 0 && barrier.expected != expected)
    block.fail("arrives at a barrier for ", expected,
               " threads, where others wait for ", barrier.expected);
  Ordering &order = block.sharedMemory().order;
  unsigned first = block.threadIndex() / kWarpSize * kWarpSize;
  for (unsigned thread = first; thread < first + kWarpSize; ++thread) {
    order.release(thread, barrier.released);
    if (waits)
      barrier.waiters.push_back(thread);
  }
  barrier.expected = expected;
  barrier.arrived += kWarpSize;
  if (barrier.arrived < expected)
    return;
  for (unsigned thread : barrier.waiters)
    order.acquire(thread, barrier.released);
  barrier = {.round = barrier.round + 1};
}

void Barriers::arriveAtNamed(Registers &registers, uint32_t site, bool waits) {
  constexpr unsigned kRoundSlot = 2;
  auto number = registers.get<uint32_t>(0);
  auto expected = registers.get<uint32_t>(1);
  if (number >= named.size() || expected == 0 || expected % kWarpSize != 0)
    block.fail("a barrier needs a number below ", named.size(),
               " and whole warps, but has the number ", number, " and ",
               expected, " threads");
  Named &barrier = named[number];
  block.waitForWarp(waits ? "bar.sync" : "bar.arrive", site,
                    block.existingLanes(), registers, [&](const Lanes &lanes) {
                      for (Registers *lane : lanes)
                        if (lane)
                          lane->set(kRoundSlot, barrier.round);
                      arriveAsWarp(barrier, expected, waits);
                    });
  if (!waits)
    return;
  auto round = registers.get<uint32_t>(kRoundSlot);
  block.waitUntil(
      "bar.sync", [&] { return barrier.round != round; },
      [&]() -> std::string {
        return llvm::formatv("barrier {0}, which {1} of {2} threads reached",
                             number, barrier.arrived, expected);
      });
}

std::string Barriers::Mbarrier::describe() const {
  return llvm::formatv("the mbarrier at offset {0}, whose phase {1} has {2} of "
                       "{3} arrivals and {4} of {5} bytes",
                       offset, phase, arrivals, arrivalsPerPhase, issuedBytes,
                       expectedBytes);
}

void Barriers::initialize(const void *mbarrier, uint32_t arrivals) {
  block.checkShared(AccessKind::Write, mbarrier, kMbarrierBytes,
                    kMbarrierBytes);
  if (arrivals < 1 || arrivals > kMaxCount)
    block.fail("an mbarrier takes 1 to ", kMaxCount, " arrivals, not ",
               arrivals);
  Mbarrier &barrier = mbarriers[mbarrier];
  if (!barrier.loads.empty())
    block.fail("initialises an mbarrier that has a TMA load in flight");
  barrier = {.offset = block.sharedOffset(mbarrier),
             .loader = block.sharedMemory().order.loader(mbarriers.size()),
             .arrivalsPerPhase = arrivals};
}

void Barriers::invalidate(const void *mbarrier) {
  if (!find(mbarrier).loads.empty())
    block.fail("invalidates an mbarrier that has a TMA load in flight");
  block.checkShared(AccessKind::Write, mbarrier, kMbarrierBytes,
                    kMbarrierBytes);
  mbarriers.erase(mbarrier);
}

/// Every use counts as a read, so that it races with the initialisation.
Barriers::Mbarrier &Barriers::find(const void *mbarrier) {
  block.checkShared(AccessKind::Read, mbarrier, kMbarrierBytes, kMbarrierBytes);
  auto found = mbarriers.find(mbarrier);
  if (found == mbarriers.end())
    block.fail("no mbarrier has been initialised at offset ",
               block.sharedOffset(mbarrier));
  return found->second;
}

void Barriers::checkCounts(const Mbarrier &barrier) {
  if (barrier.arrivals > barrier.arrivalsPerPhase ||
      barrier.expectedBytes > kMaxCount ||
      (barrier.arrivals == barrier.arrivalsPerPhase &&
       barrier.issuedBytes > barrier.expectedBytes))
    block.failIf("overruns " + barrier.describe());
}

void Barriers::arrive(const void *mbarrier, uint32_t arrivals,
                      uint32_t expectedBytes) {
  Mbarrier &barrier = find(mbarrier);
  block.sharedMemory().order.release(block.threadIndex(), barrier.released);
  barrier.arrivals += arrivals;
  barrier.expectedBytes += expectedBytes;
  checkCounts(barrier);
  if (barrier.loads.empty() && barrier.canComplete())
    completePhase(barrier);
}

void Barriers::addLoad(const void *mbarrier, uint32_t offset, uint32_t bytes) {
  Mbarrier &barrier = find(mbarrier);
  barrier.loads.push_back({offset, bytes});
  barrier.issuedBytes += bytes;
  checkCounts(barrier);
}

void Barriers::completePhase(Mbarrier &barrier) {
  SharedMemory &shared = block.sharedMemory();
  for (Load load : barrier.loads)
    shared.endCopy(barrier.loader, load.offset, load.bytes);
  barrier.loads.clear();
  barrier.released.advance(barrier.loader, shared.order.tick());
  barrier.completed = barrier.released;
  barrier.arrivals = barrier.expectedBytes = barrier.issuedBytes = 0;
  ++barrier.phase;
}

void Barriers::wait(const void *mbarrier, uint32_t parity) {
  if (parity > 1)
    block.fail("a phase's parity must be 0 or 1, but is ", parity);
  Mbarrier &barrier = find(mbarrier);
  auto isOver = [&] { return barrier.phase % 2 != parity; };
  block.waitUntil(
      "mbarrier.try_wait", [&] { return isOver() || barrier.canComplete(); },
      [&] { return barrier.describe(); });
  if (!isOver())
    completePhase(barrier);
  block.sharedMemory().order.acquire(block.threadIndex(), barrier.completed);
}

std::optional<std::string> Barriers::unfinishedWork() const {
  for (const auto &[address, barrier] : mbarriers)
    if (!barrier.loads.empty())
      return "a TMA load in flight, for " + barrier.describe();
  return std::nullopt;
}
