//===- Packing.cpp - Products on the host, from packed tiles --------------===//

#include "lib/Schedule/Packing.h"

#include "lib/Schedule/Tiles.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>

using namespace tensorc;
using namespace tensorc::schedule;

/// B is read again for each few rows of A, so it must stay in L2.
static constexpr int64_t kMostBytesOfB = 288 << 10;
static constexpr int64_t kMostScratchBytes = 2 << 20;
/// What L2 holds on most processors.
static constexpr int64_t kCacheBytes = 512 << 10;
/// Those few rows of A should stay in L1.
static constexpr int64_t kMostDepth = 384;

/// N follows the output, so that stores are contiguous; M and K follow the
/// factors, so that packing is.
static ModeGroups orderGroups(const Problem &problem, bool swapped) {
  ModeGroups groups = *classifyModes(problem, swapped);
  const Operand &a = problem.factors[swapped], &b = problem.factors[!swapped];
  bool aLeads = problem.isReduced(memoryOrder(a, problem.all()).front());
  groups[M] = memoryOrder(a, groups[M]);
  groups[N] = memoryOrder(problem.outputs.front(), groups[N]);
  groups[K] = memoryOrder(aLeads ? a : b, groups[K]);
  return groups;
}

PackedLayout schedule::layOutPacking(const Problem &problem,
                                     const CpuSchedule &schedule) {
  PackedLayout layout{orderGroups(problem, schedule.swapped)};
  const PerMode &tile = schedule.tile;
  int64_t units[] = {1, schedule.rows, schedule.vectors * schedule.lanes, 1};
  int64_t line = kCacheLineBytes / problem.accumulatorBytes;

  auto place = [&](Group rows, Group columns, Group inner) {
    auto size = [&](Group group) {
      return roundUp(volume(tile, layout.groups[group]), units[group]);
    };
    int64_t pitch = (ceilDiv(size(inner), line) | 1) * line;
    PackedMatrix matrix{layout.elements,
                        size(rows),
                        size(columns),
                        inner == rows ? 1 : pitch,
                        inner == rows ? pitch : 1,
                        PerMode(problem.modes(), 0),
                        layout.groups[inner]};
    for (Group group : {rows, columns}) {
      int64_t stride = group == inner ? 1 : pitch;
      for (unsigned mode : layout.groups[group])
        matrix.strides[mode] = std::exchange(stride, stride * tile[mode]);
    }
    layout.elements += pitch * size(inner == rows ? columns : rows);
    return matrix;
  };
  // A is read one number at a time, so it may keep its factor's orientation.
  unsigned fastest =
      memoryOrder(problem.factors[schedule.swapped], problem.all()).front();
  layout.a = place(M, K, problem.isReduced(fastest) ? K : M);
  layout.b = place(K, N, N);
  layout.c = place(M, N, N);
  return layout;
}

namespace {
/// Looks for the best tile with one choice of which factor is A.
class Search {
public:
  Search(const Problem &problem, const CpuInfo &cpu, bool swapped,
         int64_t tileLimit);

  PackedChoice run();

private:
  bool fits(const PerMode &tile) const;
  double chooseRegisters(CpuSchedule &schedule) const;
  double copyCycles(unsigned operand, const PerMode &tile) const;
  PackedChoice estimate(const PerMode &tile) const;
  void consider(PerMode tile, unsigned mode, int64_t size);
  void improveBy(unsigned mode);

  const Problem &problem;
  const CpuInfo &cpu;
  bool swapped;
  ModeGroups groups;
  int64_t lanes;
  /// A, B and the output, with their memory orders.
  std::array<const Operand *, 3> operands;
  std::array<ModeOrder, 3> orders;
  /// The sizes to try along each mode, the smallest first.
  llvm::SmallVector<PerMode, 8> sizes;
  PackedChoice best;
};
} // namespace

/// Sizes that cut `extent` with little overlap, or into whole vectors.
static PerMode listSizes(int64_t extent, int64_t lanes, int64_t limit) {
  PerMode sizes;
  for (int64_t power = 1; power <= 4096; power *= 2) {
    for (int64_t most : {power, power + power / 2}) {
      int64_t even = ceilDiv(extent, ceilDiv(extent, most));
      sizes.append({most, even, roundUp(even, lanes)});
    }
  }
  llvm::erase_if(sizes, [&](int64_t n) { return n > std::min(extent, limit); });
  llvm::sort(sizes);
  sizes.erase(llvm::unique(sizes), sizes.end());
  return sizes;
}

Search::Search(const Problem &problem, const CpuInfo &cpu, bool swapped,
               int64_t tileLimit)
    : problem(problem), cpu(cpu), swapped(swapped),
      groups(orderGroups(problem, swapped)),
      lanes(cpu.vectorBytes / problem.accumulatorBytes),
      operands{&problem.factors[swapped], &problem.factors[!swapped],
               &problem.outputs.front()} {
  for (auto [operand, order] : llvm::zip_equal(operands, orders))
    order = memoryOrder(*operand, problem.all());
  for (auto [mode, extent] : llvm::enumerate(problem.extents))
    sizes.push_back(
        listSizes(extent, lanes,
                  llvm::is_contained(groups[Batch], mode) ? 1 : tileLimit));
}

bool Search::fits(const PerMode &tile) const {
  // What a last tile skips of K must be a prefix of the flat axis.
  bool overlaps = false;
  for (unsigned mode : groups[K]) {
    if (overlaps && tile[mode] > 1)
      return false;
    overlaps |= !problem.extents.exact(mode).isMultipleOf(tile[mode]);
  }
  int64_t m = volume(tile, groups[M]), k = volume(tile, groups[K]);
  int64_t n = roundUp(volume(tile, groups[N]), lanes);
  return k <= kMostDepth && k * n * problem.accumulatorBytes <= kMostBytesOfB &&
         (m * k + k * n + m * n) * problem.accumulatorBytes <=
             kMostScratchBytes;
}

/// Sets the rows and vectors of sums that stay in registers, and returns the
/// cycles that multiplying one pair of tiles then takes.
double Search::chooseRegisters(CpuSchedule &schedule) const {
  constexpr int64_t kMostRows = 14, kMostVectors = 5;
  // With fewer independent sums, each waits for its own last addition.
  constexpr double kLatency = 8, kLoopCycles = 30;
  int64_t m = volume(schedule.tile, groups[M]);
  int64_t n = ceilDiv(volume(schedule.tile, groups[N]), lanes);
  int64_t k = volume(schedule.tile, groups[K]);
  double least = INFINITY;
  for (int64_t vectors = 1; vectors <= std::min(n, kMostVectors); ++vectors) {
    int64_t room = (cpu.vectorRegisters - 2 - vectors) / vectors;
    for (int64_t rows = std::min({m, room, kMostRows}); rows >= 1; --rows) {
      double sums = rows * vectors;
      double step = std::max(sums, kLatency) + 0.1 * rows + 0.4 * vectors;
      double cycles = ceilDiv(m, rows) * ceilDiv(n, vectors) *
                      (k * step + 2 * sums + kLoopCycles);
      if (cycles < least) {
        least = cycles;
        schedule.rows = rows;
        schedule.vectors = vectors;
      }
    }
  }
  return least;
}

/// For one element, between `operands[operand]` and its packed matrix.
double Search::copyCycles(unsigned operand, const PerMode &tile) const {
  const Operand &tensor = *operands[operand];
  unsigned fastest = orders[operand].front();
  unsigned packed = operand == 0 ? fastest : groups[N].front();
  // Each run of memory starts with a miss that nothing has foreseen.
  double toll = problem.footprint(tensor) > kCacheBytes ? 80 : 8;
  double run = runBytes(problem, tensor, orders[operand], tile);
  double cycles = tensor.elementBytes * (0.08 + toll / run);
  if (fastest == packed)
    return cycles + 4.0 / tile[fastest];
  // Factors are transposed in squares; the output is not.
  int64_t side = std::min({tile[fastest], tile[packed], int64_t(8)});
  return cycles + (operand == 2 ? 2.0 : 4.0 / side);
}

PackedChoice Search::estimate(const PerMode &tile) const {
  CpuSchedule schedule{.kind = CpuSchedule::Packed,
                       .tile = tile,
                       .lanes = lanes,
                       .swapped = swapped};
  auto count = [&](Group group) {
    double tiles = 1;
    for (unsigned mode : groups[group])
      tiles *= ceilDiv(problem.extents[mode], tile[mode]);
    return tiles;
  };
  double m = volume(tile, groups[M]), n = volume(tile, groups[N]);
  double k = volume(tile, groups[K]);
  double step = chooseRegisters(schedule) + m * k * copyCycles(0, tile) +
                k * n * copyCycles(1, tile);
  double bytes = (m * k + k * n + m * n) * problem.accumulatorBytes;
  step += 0.08 * std::max(bytes - kCacheBytes, 0.0);
  double block = count(K) * step + m * n * copyCycles(2, tile) + 100;
  // Threads wait for the last block, so part of one counts again.
  return {schedule, block * (count(Batch) * count(M) * count(N) + 0.4)};
}

void Search::consider(PerMode tile, unsigned mode, int64_t size) {
  tile[mode] = size;
  if (!fits(tile))
    return;
  if (PackedChoice choice = estimate(tile); choice.cycles < best.cycles)
    best = std::move(choice);
}

/// Tries every size along `mode`, also at the price of half of another mode.
void Search::improveBy(unsigned mode) {
  PerMode tile = best.schedule.tile;
  for (int64_t size : sizes[mode])
    consider(tile, mode, size);
  for (auto [other, choices] : llvm::enumerate(sizes)) {
    if (other == mode || tile[other] == 1)
      continue;
    PerMode smaller = tile;
    smaller[other] = *llvm::lower_bound(choices, tile[other] / 2);
    for (int64_t size : sizes[mode])
      if (size > tile[mode] && size <= 3 * tile[mode])
        consider(smaller, mode, size);
  }
}

/// Doubles the mode that gains most while any does, and then adjusts each.
PackedChoice Search::run() {
  best = estimate(PerMode(problem.modes(), 1));
  for (PerMode tile; tile != best.schedule.tile;) {
    tile = best.schedule.tile;
    for (auto [mode, choices] : llvm::enumerate(sizes))
      for (int64_t size : choices)
        if (size > tile[mode] && size <= 2 * tile[mode])
          consider(tile, mode, size);
  }
  for (int round = 0; round < 2; ++round)
    for (unsigned mode : problem.all())
      improveBy(mode);
  return best;
}

std::optional<PackedChoice> schedule::choosePacking(const Problem &problem,
                                                    const CpuInfo &cpu,
                                                    int64_t tileLimit) {
  std::optional<ModeGroups> groups = classifyModes(problem);
  if (!groups || !hasReuse(problem, *groups) || problem.accumulatorBytes < 4 ||
      problem.product->operandType == DType::Bool)
    return std::nullopt;
  PackedChoice straight = Search(problem, cpu, false, tileLimit).run();
  PackedChoice swapped = Search(problem, cpu, true, tileLimit).run();
  return swapped.cycles < straight.cycles ? swapped : straight;
}
