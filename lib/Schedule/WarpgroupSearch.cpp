//===- WarpgroupSearch.cpp - Finding good wgmma tilings -------------------===//
//
// The search narrows in rounds: the tiles of each group alone, whole tiles by
// their main loop, and then consumers and stages on the real layout.
//
//===----------------------------------------------------------------------===//

#include "lib/Schedule/Warpgroup.h"

#include "lib/Schedule/ContractionCost.h"
#include "lib/Schedule/Shortlist.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <numeric>

using namespace tensorc;
using namespace tensorc::schedule;

static constexpr int64_t kMaxRows = 256, kMaxStepBytes = 256, kMaxStages = 8;
/// A box has five dimensions, of which another group takes at least one.
static constexpr size_t kMaxTiledModes = 4;
static constexpr size_t kTilings = 16;

// Measured on an H100, in cycles of its nominal clock.

/// What L2 gives one multiprocessor while all ask.
static constexpr double kL2BytesPerCycle = 46;
static constexpr double kFetchCycles = 900, kStepCycles = 60;

namespace {
/// Searches with one choice of the factor that supplies the M modes.
class WarpgroupSearch {
public:
  WarpgroupSearch(const Problem &problem, const ModeGroups &groups,
                  bool swapped, const DeviceInfo &device)
      : problem(problem), groups(groups), swapped(swapped), device(device),
        elementBytes(problem.factors.front().elementBytes) {}

  void run(size_t count, std::vector<Candidate> &candidates) const;

private:
  /// What one group's part of a tile implies.
  struct Side {
    PerMode tile;
    double size, count;
    /// Of a factor's boxes, if their rows run along this group.
    int64_t rowBytes;
  };

  bool isValid(Group group, const PerMode &tile) const;
  double groupCost(Group group, const PerMode &tile) const;
  void growTiles(Group group, size_t position, PerMode tile,
                 Shortlist<PerMode> &found) const;
  std::vector<Side> sides(Group group) const;
  std::vector<Scored<PerMode>> wholeTiles() const;
  double multiplyCycles(double rows, double columns, double depth) const;
  double microseconds(const WarpgroupSchedule &schedule,
                      const WarpgroupLayout &layout) const;
  void offerPipelines(WarpgroupSchedule schedule,
                      std::vector<Candidate> &candidates) const;

  const Problem &problem;
  const ModeGroups &groups;
  bool swapped;
  const DeviceInfo &device;
  int64_t elementBytes;
  /// For the traffic to DRAM, which no atom changes.
  ContractionModel model{problem, Atom::HalfMma, swapped, device};
};
} // namespace

static bool leads(const Operand &operand, unsigned mode) {
  return operand.strides[mode] == 1;
}

bool WarpgroupSearch::isValid(Group group, const PerMode &tile) const {
  unsigned first = groups[group].front();
  if ((leads(problem.factors[0], first) || leads(problem.factors[1], first)) &&
      tile[first] * elementBytes % kSliceBytes != 0)
    return false;
  int64_t size = volume(tile, groups[group]);
  if (group == M)
    return size % kSlabRows == 0 &&
           cutsEvenly(digitsOf(groups[M], tile), kSlabRows);
  return group == N ? size % 8 == 0 : size * elementBytes % kSliceBytes == 0;
}

/// The padding, with tolls on short rows.
double WarpgroupSearch::groupCost(Group group, const PerMode &tile) const {
  double cost = paddingFactor(problem.extents, tile, groups[group]);
  for (unsigned mode : groups[group]) {
    for (const Operand &factor : problem.factors)
      if (leads(factor, mode))
        cost *=
            1 + 24.0 / std::gcd(tile[mode] * elementBytes, kMaxSwizzleBytes);
    if (const Operand &output = problem.outputs.front(); leads(output, mode))
      cost *= 1 + 2.0 / (tile[mode] * output.elementBytes);
  }
  return cost;
}

void WarpgroupSearch::growTiles(Group group, size_t position, PerMode tile,
                                Shortlist<PerMode> &found) const {
  int64_t size = volume(tile, groups[group]);
  if (position == std::min(groups[group].size(), kMaxTiledModes)) {
    if (isValid(group, tile))
      found.offer(size, tile, groupCost(group, tile));
    return;
  }
  const int64_t limits[] = {1, kMaxRows, kMaxColumns,
                            kMaxStepBytes / elementBytes};
  unsigned mode = groups[group][position];
  int64_t extent = problem.extents[mode];
  int64_t longest =
      std::min(limits[group] / size, roundUp(extent, size == 1 ? 64 : 8));
  for (tile[mode] = 1; tile[mode] <= longest; ++tile[mode])
    if (extent % tile[mode] == 0 || tile[mode] % 8 == 0 || tile[mode] <= 4)
      growTiles(group, position + 1, tile, found);
}

std::vector<WarpgroupSearch::Side> WarpgroupSearch::sides(Group group) const {
  Shortlist<PerMode> found(group == M ? 2 : 1);
  growTiles(group, 0, PerMode(problem.modes(), 1), found);
  std::vector<Side> all;
  for (auto &[tile, cost] : found.take())
    all.push_back(
        {tile, double(volume(tile, groups[group])),
         double(volume(digitsOf(groups[group], problem.extents, tile))),
         std::gcd(tile[groups[group].front()] * elementBytes,
                  kMaxSwizzleBytes)});
  return all;
}

/// A narrow wgmma waits for shared memory, which it reads at a row of banks a
/// cycle.
double WarpgroupSearch::multiplyCycles(double rows, double columns,
                                       double depth) const {
  double instructions = rows / kSlabRows * depth * elementBytes / kSliceBytes;
  return instructions *
         std::max(kCyclesPerColumn * columns, (kSlabRows + columns) / 4);
}

std::vector<Scored<PerMode>> WarpgroupSearch::wholeTiles() const {
  constexpr double kMaxSums = 192 * 256;
  double batches = volume(problem.extents, groups[Batch]);
  std::vector<Side> ms = sides(M), ns = sides(N), ks = sides(K);
  Shortlist<PerMode> tiles(2);
  PerMode tile(problem.modes(), 1);
  for (const Side &m : ms) {
    for (const Side &n : ns) {
      if (m.size * n.size > kMaxSums)
        continue;
      double waves =
          std::ceil(batches * m.count * n.count / device.multiprocessors);
      for (const Side &k : ks) {
        for (auto [mode, size] : llvm::enumerate(tile))
          size = m.tile[mode] * n.tile[mode] * k.tile[mode];
        double fetch = 0;
        for (auto [free, factor] : {std::pair(&m, swapped), {&n, !swapped}}) {
          bool isKMajor = leads(problem.factors[factor], groups[K].front());
          int64_t rowBytes = isKMajor ? k.rowBytes : free->rowBytes;
          double bytes = free->size * k.size * elementBytes;
          fetch += std::max(copyEngineCycles(1, bytes / rowBytes, rowBytes),
                            bytes / kL2BytesPerCycle);
        }
        double step = overlappedTime(
            {multiplyCycles(m.size, n.size, k.size), fetch, 3 * kStepCycles});
        tiles.offer((int64_t(m.size) * 64 + sizeClass(n.size, 2)) * 64 +
                        sizeClass(k.size, 1),
                    tile, waves * k.count * step);
      }
    }
  }
  return tiles.take();
}

namespace {
/// Cycles of a multiprocessor between a tile's last step and the next tile.
struct FinishCost {
  /// What the memory system takes, even if nobody waits for it.
  double memory;
  /// How long the consumers wait for the stores, and compute the outputs.
  double stores, arithmetic;
};
} // namespace

static FinishCost finishCost(const Problem &problem,
                             const WarpgroupLayout &layout) {
  const PieceLayout &c = layout.c;
  double pieces = volume(c.pieces), own = layout.piecesPerConsumer();
  double sums = pieces * kSlabRows * c.columns;
  double bytes = sums * problem.outputs.front().elementBytes;
  double staging =
      3 * pieces *
          bankCycles(c.shared,
                     accessOf(c.fragment, kWarpgroupThreads, problem.modes())) +
      130 * own;

  bool splitsSectors = int64_t(c.runBytes) % kSectorBytes != 0;
  FinishCost cost = {bytes / 18 *
                     (1 + (splitsSectors ? 120 : 34) / c.runBytes)};
  cost.stores =
      c.box ? std::max(staging, 0.6 * cost.memory * (1 - c.buffers / own))
            : staging + cost.memory + 0.12 * sums / c.walk.width * own / pieces;
  cost.arithmetic = sums * problem.finishInstructions / kWarpgroupThreads;
  return cost;
}

static double fetchCycles(const WarpgroupLayout &layout) {
  double engine = 0, bytes = 0;
  for (const TensorBox *box : {&layout.a.box, &layout.b.box}) {
    bool straddlesLines = llvm::any_of(
        llvm::drop_begin(box->map.strideBytes),
        [&](int64_t stride) { return stride % box->rowBytes() != 0; });
    engine += box->cycles() * (straddlesLines ? 1.4 : 1);
    bytes += box->tileBytes();
  }
  return std::max(engine, bytes / kL2BytesPerCycle);
}

double WarpgroupSearch::microseconds(const WarpgroupSchedule &schedule,
                                     const WarpgroupLayout &layout) const {
  double waves = ceilDiv(volume(layout.tiles), device.multiprocessors);
  double together = std::min<double>(schedule.resident, waves);

  double multiply =
      kStepCycles +
      multiplyCycles(schedule.consumers * layout.slabs * kSlabRows,
                     layout.columns, volume(schedule.tile, groups[K]));
  // With nobody to take turns with, the additions leave the tensor cores idle.
  if (layout.addsEachStep && schedule.consumers * together == 1)
    multiply += layout.slabs * (150.0 + layout.columns);
  double fetch = fetchCycles(layout);
  double wait = (kFetchCycles + fetch) / ((schedule.stages - 1) * together);
  double loop =
      volume(layout.steps) * (std::max({multiply, fetch, wait}) +
                              0.04 * std::min(multiply, fetch) + 0.06 * wait);

  auto [memory, stores, arithmetic] = finishCost(problem, layout);
  double tile = loop + stores + arithmetic;
  if (together > 1)
    tile = std::max(loop + 0.6 * stores + 0.6 * arithmetic,
                    loop / 2 + stores + 0.8 * arithmetic);
  double onChip = (waves * std::max(tile, memory) + kFetchCycles) /
                  device.cyclesPerMicrosecond;
  // As in ContractionModel, tiles dealt out in advance cost some bandwidth.
  return overlappedTime({onChip, 1.04 * model.traffic(schedule.tile).dram}) +
         kLaunchMicroseconds;
}

/// Tries the deepest ring that fits, and the next, which leaves more room for
/// the pieces.
void WarpgroupSearch::offerPipelines(WarpgroupSchedule schedule,
                                     std::vector<Candidate> &candidates) const {
  auto size = [&](Group group) { return volume(schedule.tile, groups[group]); };
  int64_t stageBytes = (size(M) + size(N)) * size(K) * elementBytes;
  int64_t deepest = std::min(kMaxStages, device.sharedBytesPerBlock() /
                                             schedule.resident / stageBytes);
  int offered = 0;
  for (schedule.stages = deepest;
       schedule.stages >= std::max<int64_t>(deepest - 2, 2) && offered < 2;
       --schedule.stages) {
    Result<WarpgroupLayout> layout = layOut(problem, schedule, device);
    if (!layout.ok())
      continue;
    candidates.push_back({schedule, microseconds(schedule, *layout)});
    offered +=
        layout->c.box && layout->c.buffers < layout->piecesPerSlab() ? 1 : 2;
  }
}

void WarpgroupSearch::run(size_t count,
                          std::vector<Candidate> &candidates) const {
  size_t feasible = 0;
  for (auto &[tile, bound] : wholeTiles()) {
    size_t before = candidates.size();
    int64_t slabs = volume(tile, groups[M]) / kSlabRows;
    int64_t columns = volume(tile, groups[N]);
    for (int64_t consumers : {1, 2, 3})
      for (int64_t resident : {1, 2})
        if (slabs % consumers == 0 && consumers * resident <= 4 &&
            slabs / consumers * columns < 2 * kMaxColumns)
          offerPipelines({.tile = tile,
                          .consumers = consumers,
                          .resident = resident,
                          .swapped = swapped},
                         candidates);
    feasible += candidates.size() > before;
    if (feasible >= std::max(count, kTilings))
      return;
  }
}

std::vector<Candidate> schedule::proposeWarpgroups(const Problem &problem,
                                                   const DeviceInfo &device,
                                                   size_t count) {
  std::vector<Candidate> candidates;
  for (bool swapped : {false, true})
    if (std::optional<ModeGroups> groups =
            orderWarpgroupModes(problem, swapped))
      WarpgroupSearch(problem, *groups, swapped, device).run(count, candidates);
  sortByTime(candidates);
  return candidates;
}
