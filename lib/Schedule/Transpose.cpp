//===- Transpose.cpp - Pointwise work across memory orders ----------------===//

#include "lib/Schedule/Transpose.h"

#include "lib/Schedule/Limits.h"
#include "runtime/Errors.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>

using namespace tensorc;
using namespace tensorc::schedule;

llvm::SmallVector<unsigned> schedule::crossingExtras(const Problem &problem) {
  llvm::SmallVector<unsigned> crossing;
  if (!problem.isPointwise() || problem.modes() < 2)
    return crossing;
  unsigned fastest = memoryOrder(problem.outputs[0], problem.parallel())[0];
  for (auto [position, extra] : llvm::enumerate(problem.extras))
    if (!extra.isIota && extra.strides[fastest] != 0 &&
        memoryOrder(extra, problem.parallel())[0] != fastest)
      crossing.push_back(position);
  return crossing;
}

Result<TransposeLayout> schedule::layOut(const Problem &problem,
                                         const TransposeSchedule &schedule,
                                         const DeviceInfo &device) {
  llvm::SmallVector<unsigned> crossing = crossingExtras(problem);
  if (crossing.empty())
    return invalidArgument("it needs pointwise work across two orders");
  TC_TRY(checkTile(problem, schedule.tile));
  TC_TRY(checkLaunch({1, schedule.threads}, device));

  auto walk = [&](const Operand &operand) {
    return walkTile(problem, operand, problem.parallel(), schedule.tile,
                    schedule.threads);
  };
  TransposeLayout layout;
  layout.outputWalk = walk(problem.outputs[0]);
  layout.tiles = orderTiles(problem, schedule.tile);
  layout.launch = {volume(layout.tiles), schedule.threads};
  layout.launch.exactBlocks = exactVolume(layout.tiles);
  for (unsigned position : crossing) {
    const Operand &extra = problem.extras[position];
    ParkedInput input = {position, walk(extra), {}, layout.launch.sharedBytes};
    input.shared =
        padSharedTile(memoryOrder(extra, problem.parallel()), schedule.tile,
                      extra.elementBytes,
                      {accessOf(input.walk, 1, problem.modes()),
                       accessOf(layout.outputWalk, 1, problem.modes())});
    layout.launch.sharedBytes += input.shared.bytes;
    layout.parked.push_back(std::move(input));
  }
  TC_TRY(checkLaunch(layout.launch, device));
  return layout;
}

/// Memory time, with tolls on short runs, narrow accesses and small tiles.
static double estimate(const Problem &problem, const PerMode &tile,
                       const DeviceInfo &device) {
  ModeOrder modes = problem.parallel();
  double bytes = 0, tileBytes = 0;
  for (const Operand *operand : problem.operands()) {
    ModeOrder order = memoryOrder(*operand, modes);
    double width = problem.accessWidth(*operand, order[0], tile[order[0]]);
    bytes += problem.footprint(*operand) *
             (1 + kRunTollBytes / runBytes(problem, *operand, order, tile) +
              1 / (width * operand->elementBytes));
    tileBytes += volume(tile, modes) * operand->elementBytes;
  }
  return bytes / device.dramBytesPerMicrosecond * (1 + 1024 / tileBytes) *
             std::sqrt(paddingFactor(problem.extents, tile, modes)) +
         kLaunchMicroseconds;
}

std::vector<Candidate> schedule::proposeTransposes(const Problem &problem,
                                                   const DeviceInfo &device,
                                                   size_t count) {
  constexpr int64_t kParkedBytes = 16384, kMaxElements = 8192, kThreads = 256;
  llvm::SmallVector<unsigned> crossing = crossingExtras(problem);

  int64_t elementBytes = 0;
  for (unsigned position : crossing)
    elementBytes += problem.extras[position].elementBytes;

  ModeOrder modes = problem.parallel();
  std::vector<Candidate> ranked;
  for (PerMode &tile : enumerateTiles(
           problem.extents,
           {memoryOrder(problem.outputs[0], modes),
            memoryOrder(problem.extras[crossing[0]], modes)},
           std::clamp<int64_t>(kParkedBytes / elementBytes, 1, kMaxElements))) {
    double microseconds = estimate(problem, tile, device);
    int64_t threads =
        std::min(kThreads, roundUp(ceilDiv(volume(tile, modes), 4), kWarpSize));
    ranked.push_back(
        {TransposeSchedule{Kind::Transpose, std::move(tile), threads},
         microseconds});
  }
  sortByTime(ranked);

  std::vector<Candidate> candidates;
  for (Candidate &candidate : ranked) {
    if (candidates.size() == count)
      break;
    if (layOut(problem, std::get<TransposeSchedule>(candidate.schedule), device)
            .ok())
      candidates.push_back(std::move(candidate));
  }
  return candidates;
}
