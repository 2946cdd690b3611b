//===- Ordering.cpp - Which accesses happen before which ------------------===//

#include "lib/Target/Simulator/Ordering.h"

#include <algorithm>
#include <span>

using namespace tensorc::sim;

void Clock::advance(unsigned agent, uint32_t time) {
  if (times.size() <= agent)
    times.resize(agent + 1);
  times[agent] = std::max(times[agent], time);
}

void Clock::join(const Clock &other) {
  if (times.size() < other.times.size())
    times.resize(other.times.size());
  std::ranges::transform(other.times, times, times.begin(), std::ranges::max);
}

void Ordering::synchronizeWarp(unsigned warp) {
  warpBarriers[warp] = tick();
  auto lanes = std::span(acquired).subspan(size_t{warp} * kWarpSize, kWarpSize);
  for (const Clock &lane : lanes.subspan(1))
    lanes.front().join(lane);
  std::ranges::fill(lanes.subspan(1), lanes.front());
}

void Ordering::release(unsigned thread, Clock &clock) {
  unsigned warp = thread / kWarpSize;
  clock.join(acquired[thread]);
  for (unsigned lane = 0; lane < kWarpSize; ++lane)
    clock.advance(warp * kWarpSize + lane, warpBarriers[warp]);
  clock.advance(thread, tick());
}
