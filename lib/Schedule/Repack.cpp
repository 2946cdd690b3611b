//===- Repack.cpp - When to copy a product's operands first ---------------===//

#include "lib/Schedule/Repack.h"

#include "lib/Schedule/Peak.h"
#include "lib/Schedule/Warpgroup.h"

#include "llvm/ADT/STLExtras.h"

using namespace tensorc;
using namespace tensorc::schedule;

bool schedule::isWorthRepacking(const Problem &problem) {
  constexpr int64_t kLeastReuse = 32;
  std::optional<ModeGroups> groups = classifyModes(problem);
  return groups && llvm::all_of(std::array{M, N, K}, [&](Group group) {
           return volume(problem.extents, (*groups)[group]) >= kLeastReuse;
         });
}

/// Lays out `rows`, then pads, and then lays out the `others`.
static PackedOperand pack(const Problem &problem, const ModeOrder &rows,
                          std::initializer_list<ModeOrder> others,
                          int64_t elementBytes) {
  constexpr int64_t kLineBytes = 128, kLongRowBytes = 8 * kLineBytes;
  PackedOperand packed{PerMode(problem.modes(), 0), 1};
  auto append = [&](const ModeOrder &modes) {
    for (unsigned mode : modes)
      packed.strides[mode] = std::exchange(
          packed.elements, packed.elements * problem.extents[mode]);
  };
  append(rows);
  int64_t alignment = packed.elements * elementBytes < kLongRowBytes
                          ? kSectorBytes
                          : kLineBytes;
  packed.elements = roundUp(packed.elements, alignment / elementBytes);
  llvm::for_each(others, append);
  return packed;
}

/// `operand` is the end of the copy that is not packed.
static double copyMicroseconds(const Problem &problem, const Operand &operand,
                               double packedBytes, const DeviceInfo &device) {
  unsigned lead = memoryOrder(operand, problem.all()).front();
  double vectorBytes =
      problem.accessWidth(operand, lead, kVectorBytes) * operand.elementBytes;
  return kLaunchMicroseconds + (problem.footprint(operand) + packedBytes) *
                                   (1.05 + 1.2 / vectorBytes) /
                                   device.dramBytesPerMicrosecond;
}

static Repacking repack(const Problem &problem, const ModeGroups &groups,
                        std::array<bool, 2> packsFactor, bool packsOutput,
                        const DeviceInfo &device) {
  Repacking repacking;
  auto count = [&](const Operand &operand, const PackedOperand &packed,
                   int64_t elementBytes) {
    double bytes = double(packed.elements) * elementBytes;
    repacking.bytes += bytes;
    repacking.copyMicroseconds +=
        copyMicroseconds(problem, operand, bytes, device);
  };

  // Modes merge if they are in the order of whatever stays as it is.
  const Operand &output = problem.outputs.front();
  ModeGroups order = {memoryOrder(output, groups[Batch])};
  for (auto [factor, free] : {std::pair(0, M), std::pair(1, N)})
    order[free] = memoryOrder(packsOutput ? problem.factors[factor] : output,
                              groups[free]);
  order[K] = memoryOrder(packsFactor[0] == packsFactor[1]
                             ? problem.largestFactor()
                             : problem.factors[packsFactor[0]],
                         groups[K]);

  bool takesStoredTypes = device.hasWarpgroupMma && findWarpgroupTypes(problem);
  for (auto [factor, free] : {std::pair(0, M), std::pair(1, N)}) {
    if (!packsFactor[factor])
      continue;
    const Operand &operand = problem.factors[factor];
    bool converts = problem.product->converts[factor] && !takesStoredTypes;
    int64_t elementBytes = converts ? byteWidth(problem.product->operandType)
                                    : operand.elementBytes;
    PackedOperand &packed = repacking.factors[factor].emplace(
        pack(problem, order[K], {order[free], order[Batch]}, elementBytes));
    packed.isConverted = converts;
    count(operand, packed, elementBytes);
  }
  if (packsOutput) {
    bool holdsSums = !problem.extras.empty() || problem.outputs.size() > 1;
    int64_t elementBytes =
        holdsSums ? problem.accumulatorBytes : output.elementBytes;
    repacking.output =
        pack(problem, order[N], {order[M], order[Batch]}, elementBytes);
    repacking.output->isConverted = holdsSums;
    count(output, *repacking.output, elementBytes);
  }
  return repacking;
}

std::vector<Repacking> schedule::proposeRepackings(const Problem &problem,
                                                   const DeviceInfo &device) {
  std::optional<ModeGroups> groups = classifyModes(problem);
  if (!groups ||
      !(chooseAtom(problem, Kind::Mma, device) || findWarpgroupTypes(problem)))
    return {};

  // The kernels store well enough along any M or N mode.
  bool mayPackOutput = llvm::is_contained(
      (*groups)[Batch],
      memoryOrder(problem.outputs.front(), problem.parallel()).front());
  double least = leastMicroseconds(problem, device);
  std::vector<Repacking> repackings;
  for (unsigned choice = 1; choice < (mayPackOutput ? 8 : 4); ++choice) {
    Repacking &each = repackings.emplace_back(
        repack(problem, *groups, {(choice & 1) != 0, (choice & 2) != 0},
               choice & 4, device));
    each.leastMicroseconds = each.copyMicroseconds + least;
  }
  std::ranges::stable_sort(repackings, {}, &Repacking::leastMicroseconds);
  return repackings;
}
