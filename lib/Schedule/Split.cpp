//===- Split.cpp - When to cut a reduction into parts ---------------------===//

#include "lib/Schedule/Split.h"

#include "lib/Schedule/Choose.h"
#include "lib/Schedule/ModeGroups.h"
#include "lib/Schedule/Peak.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>

using namespace tensorc;
using namespace tensorc::schedule;

static int64_t hostParts(int64_t length) {
  constexpr int64_t kLongSum = 1 << 14;
  return length < kLongSum ? 1 : static_cast<int64_t>(std::sqrt(length));
}

/// Whether the sum falls into `parts` with no remainder, and in whole sectors.
static bool dividesEvenly(const Problem &problem, int64_t parts) {

  unsigned mode = problem.parallelModes;
  while (mode + 1 < problem.modes() && parts % problem.extents[mode] == 0)
    parts /= problem.extents[mode++];
  int64_t length = problem.extents[mode] / parts;
  return parts == 1 ||
         (problem.extents[mode] % parts == 0 && length > 1 &&
          llvm::none_of(problem.factors, [&](const Operand &factor) {
            return factor.strides[mode] == 1 &&
                   length * factor.elementBytes % kSectorBytes != 0;
          }));
}

/// The time to write so many partial sums, and to add them up.
static double gatherMicroseconds(const Problem &problem, int64_t parts,
                                 const DeviceInfo &gpu) {
  double bytes = double(parts) * volume(problem.extents, problem.parallel()) *
                 problem.accumulatorBytes;
  return parts == 1
             ? 0
             : kLaunchMicroseconds * (dividesEvenly(problem, parts) ? 1 : 3) +
                   1.5 * bytes / gpu.dramBytesPerMicrosecond;
}

/// A rough time for a product in so many parts, with tiles of up to `side` by
/// `side`: enough to see how well their waves fill the GPU.
static double roughMicroseconds(const Problem &problem,
                                const ModeGroups &groups, int64_t parts,
                                int64_t side, const DeviceInfo &gpu) {
  constexpr double kTileCycles = 2500, kBytesPerCycle = 64;
  auto size = [&](Group group) {
    return volume(problem.extents, groups[group]);
  };
  double tiles = double(parts) * size(Batch), sums = 1, edges = 0;
  for (Group group : {M, N}) {
    int64_t count = ceilDiv(size(group), side);
    int64_t length = roundUp(ceilDiv(size(group), count), 16);
    tiles *= count;
    sums *= length;
    edges += length;
  }
  double perIndex =
      sums / peakMultiplyAddsPerCycle(problem, gpu) +
      edges * problem.largestFactor().elementBytes / kBytesPerCycle;
  double cycles = std::ceil(tiles / gpu.multiprocessors) *
                  (perIndex * size(K) / parts + kTileCycles);
  return overlappedTime({cycles / gpu.cyclesPerMicrosecond,
                         dramMicroseconds(problem, gpu)}) +
         gatherMicroseconds(problem, parts, gpu);
}

static int64_t matrixParts(const Problem &problem, const ModeGroups &groups,
                           int64_t affordable, const DeviceInfo &gpu) {
  constexpr int64_t kShortestPart = 256;
  // Partial sums cost memory, so more of them must clearly pay.
  constexpr double kMargin = 1.04;
  // The pass takes a count nearby for one that does not divide the sum.
  constexpr double kUnevenToll = 1.25;
  int64_t most = std::min({affordable, 2 * gpu.multiprocessors,
                           volume(problem.extents, groups[K]) / kShortestPart});
  int64_t largestSide =
      peakMultiplyAddsPerCycle(problem, gpu) > gpu.halfMmaRate ? 192 : 128;
  int64_t best = 1;
  double least = INFINITY;
  for (int64_t parts = 1; parts <= most; ++parts) {
    for (int64_t side = largestSide; side >= 64; side -= 64) {
      double time = roughMicroseconds(problem, groups, parts, side, gpu) *
                    (dividesEvenly(problem, parts) ? 1 : kUnevenToll);
      if (time * (parts == best ? 1 : kMargin) < least) {
        least = time;
        best = parts;
      }
    }
  }
  return best;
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

  // The partial sums are written and read again: keep them small beside the
  // factors.
  double factorBytes = 1 << 20;
  for (const Operand &factor : problem.factors)
    factorBytes += problem.footprint(factor);
  auto affordable = static_cast<int64_t>(
      factorBytes / (4.0 * outputs * problem.accumulatorBytes));

  std::optional<ModeGroups> groups = classifyModes(problem);
  if (gpu && groups && hasReuse(problem, *groups))
    return matrixParts(problem, *groups, affordable, *gpu);
  int64_t parts =
      gpu ? sweepParts(problem, outputs, length, *gpu) : hostParts(length);
  return std::max<int64_t>(std::min(parts, affordable / 2), 1);
}

/// About what -tc-split-reductions makes of `problem`, less its last nest.
static Problem inParts(Problem problem, int64_t parts) {
  for (unsigned mode = problem.parallelModes;
       mode < problem.modes() && parts > 1; mode += 2) {
    int64_t pieces = std::min(parts, problem.extents[mode]);
    parts /= pieces;
    problem.extents[mode] = ceilDiv(problem.extents[mode], pieces);
    problem.extents.insert(problem.extents.begin(), pieces);
    for (Operand &factor : problem.factors)
      factor.strides.insert(
          factor.strides.begin(),
          factor.strides[mode] *
              roundUp(problem.extents[mode + 1], kVectorBytes));
    Operand &sums = problem.outputs.front();
    sums.strides.insert(
        sums.strides.begin(),
        roundUp(volume(problem.extents, problem.parallel()), kVectorBytes));
    ++problem.parallelModes;
  }
  return problem;
}

double schedule::estimateProduct(Problem problem, const DeviceInfo &gpu) {
  int64_t parts = chooseSplit(problem, &gpu);
  double gather = gatherMicroseconds(problem, parts, gpu);
  if (parts > 1) {
    problem.extras.clear();
    problem.outputs.truncate(1);
    problem.outputs.front().elementBytes = problem.accumulatorBytes;
    problem = inParts(std::move(problem), parts);
  }
  std::vector<Candidate> best = rankSchedules(problem, gpu, 1);
  return best.empty() ? INFINITY : best.front().microseconds + gather;
}
