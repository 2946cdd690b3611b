//===- Split.cpp - When to cut a reduction into parts ---------------------===//

#include "lib/Schedule/Split.h"

#include "lib/Schedule/ModeGroups.h"

#include <cmath>

using namespace tensorc;
using namespace tensorc::schedule;

static int64_t hostParts(int64_t length) {
  constexpr int64_t kLongSum = 1 << 14;
  return length < kLongSum ? 1 : static_cast<int64_t>(std::sqrt(length));
}

/// Enough parts for two blocks of large tiles on each multiprocessor.
static int64_t matrixParts(const Problem &problem, const ModeGroups &groups,
                           const DeviceInfo &gpu) {
  constexpr int64_t kTile = 128, kShortestPart = 256;
  auto size = [&](Group group) {
    return volume(problem.extents, groups[group]);
  };
  int64_t tiles =
      size(Batch) * ceilDiv(size(M), kTile) * ceilDiv(size(N), kTile);
  if (4 * tiles > 3 * gpu.multiprocessors)
    return 1;
  return std::min(2 * gpu.multiprocessors / tiles, size(K) / kShortestPart);
}

/// Enough parts to fill the GPU with threads that each make several loads.
static int64_t sweepParts(const Problem &problem, int64_t outputs,
                          int64_t length, const DeviceInfo &gpu) {
  const Operand &largest = problem.largest();
  bool byRows = problem.isReduced(memoryOrder(largest, problem.all()).front());
  int64_t width = std::max<int64_t>(kVectorBytes / largest.elementBytes, 1);
  int64_t blocks = byRows ? outputs : ceilDiv(outputs, kWarpSize * width);
  int64_t shortestPart = byRows ? 2048 * width : 128;
  if (blocks >= 4 * gpu.multiprocessors)
    return 1;
  return std::min(8 * gpu.multiprocessors / blocks, length / shortestPart);
}

int64_t schedule::chooseSplit(const Problem &problem, const DeviceInfo *gpu) {
  if (problem.reduced().empty() || problem.rowwise)
    return 1;
  int64_t outputs = volume(problem.extents, problem.parallel());
  int64_t length = volume(problem.extents, problem.reduced());

  int64_t parts = hostParts(length);
  if (gpu) {
    std::optional<ModeGroups> groups = classifyModes(problem);
    parts = groups && hasReuse(problem, *groups)
                ? matrixParts(problem, *groups, *gpu)
                : sweepParts(problem, outputs, length, *gpu);
  }

  // The partial sums are written and read again: keep them small beside the
  // factors.
  double factorBytes = 1 << 20;
  for (const Operand &factor : problem.factors)
    factorBytes += problem.footprint(factor);
  double affordable = factorBytes / (8.0 * outputs * problem.accumulatorBytes);
  return std::max<int64_t>(std::min<double>(parts, affordable), 1);
}
