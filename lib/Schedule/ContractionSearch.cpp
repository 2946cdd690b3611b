//===- ContractionSearch.cpp - Finding good tilings of a product ----------===//
//
// The search narrows in three rounds, each with a dearer estimate: the tiles of
// each group alone, then whole tiles by their traffic, then warps and stages.
//
//===----------------------------------------------------------------------===//

#include "lib/Schedule/ContractionCost.h"

#include "llvm/ADT/STLExtras.h"

#include <map>

using namespace tensorc;
using namespace tensorc::schedule;

/// The largest tile along the batch, M, N and K modes.
static constexpr int64_t kGroupLimits[] = {32, 512, 256, 128};
static constexpr int64_t kMaxWarps = 16;
static constexpr int64_t kMaxAccumulatorRegisters = 128;
/// Kernels are unrolled over a tile, so these bound their compile time.
static constexpr int64_t kMaxRounds = 32, kMaxScalarMultiplyAdds = 1024;

namespace {
template <typename T>
struct Scored {
  T value;
  double cost;
};

struct Tiling {
  bool swapped;
  PerMode tile;
  ContractionCost traffic;
};

class ContractionSearch {
public:
  ContractionSearch(const Problem &problem, Kind kind, Atom atom,
                    const DeviceInfo &device)
      : problem(problem), kind(kind), atom(atom), device(device) {}

  std::vector<Candidate> run(size_t count);

private:
  std::vector<PerMode> groupTiles(const ModeOrder &modes, Group group) const;
  double groupCost(const ModeOrder &modes, const PerMode &tile) const;
  void addTilings(bool swapped, std::vector<Scored<Tiling>> &tilings) const;
  bool isPlausible(const ModeGroups &groups, const PerMode &tile) const;
  std::vector<PerMode> warpGrids(const Tiling &tiling) const;
  void addPipelines(const Tiling &tiling, const PerMode &warps,
                    std::vector<Scored<ContractionSchedule>> &found) const;

  const Problem &problem;
  Kind kind;
  Atom atom;
  const DeviceInfo &device;
};
} // namespace

template <typename T>
static void keepCheapest(std::vector<Scored<T>> &scored, size_t count) {
  llvm::stable_sort(scored, [](auto &a, auto &b) { return a.cost < b.cost; });
  scored.resize(std::min(scored.size(), count));
}

/// The bytes moved, with a toll on each run, if other groups' tiles are long.
double ContractionSearch::groupCost(const ModeOrder &modes,
                                    const PerMode &tile) const {
  constexpr int64_t kLongTile = 128;
  PerMode whole(problem.modes(), kLongTile);
  for (unsigned mode : modes)
    whole[mode] = tile[mode];
  ModeOrder all = problem.parallel();
  all.append(problem.reduced());
  double bytes = 0;
  for (const Operand *operand : problem.operands()) {
    ModeOrder order = memoryOrder(*operand, all);
    double width = problem.accessWidth(*operand, order[0], whole[order[0]]);
    bytes += problem.footprint(*operand) *
             (1 + 48 / runBytes(problem, *operand, order, whole) +
              2 / (width * operand->elementBytes));
  }
  return bytes * paddingFactor(problem.extents, tile, modes);
}

/// The best two tiles of each volume.
std::vector<PerMode> ContractionSearch::groupTiles(const ModeOrder &modes,
                                                   Group group) const {
  llvm::SmallVector<ModeOrder> orders;
  for (const Operand *operand : problem.operands())
    if (ModeOrder order = memoryOrder(*operand, modes);
        !order.empty() && !llvm::is_contained(orders, order) &&
        (orders.empty() || operand->strides[order.front()] != 0))
      orders.push_back(order);

  std::map<int64_t, std::vector<Scored<PerMode>>> byVolume;
  for (PerMode &tile :
       enumerateTiles(problem.extents, orders, kGroupLimits[group]))
    if (int64_t size = volume(tile, modes); size % granuleOf(atom, group) == 0)
      byVolume[size].push_back({tile, groupCost(modes, tile)});

  std::vector<PerMode> tiles;
  for (auto &[size, scored] : byVolume) {
    keepCheapest(scored, 2);
    for (Scored<PerMode> &each : scored)
      if (each.cost < 1.1 * scored.front().cost)
        tiles.push_back(std::move(each.value));
  }
  return tiles;
}

/// Whether the accumulators and two stages could fit a block.
bool ContractionSearch::isPlausible(const ModeGroups &groups,
                                    const PerMode &tile) const {
  auto size = [&](Group group) { return volume(tile, groups[group]); };
  int64_t sums = size(Batch) * size(M) * size(N);
  int64_t stageBytes = size(Batch) * (size(M) + size(N)) * size(K) *
                       byteWidth(problem.product->operandType);
  return sums <= (atom == Atom::HalfMma ? 32768 : 16384) &&
         2 * stageBytes <= device.sharedBytesPerBlock();
}

/// Adds, for each tile of the output, its best few tiles along K.
void ContractionSearch::addTilings(bool swapped,
                                   std::vector<Scored<Tiling>> &tilings) const {
  ModeGroups groups = *classifyModes(problem, swapped);
  std::array<std::vector<PerMode>, 4> choices;
  for (Group group : kGroups)
    choices[group] = groupTiles(groups[group], group);

  PerMode tile(problem.modes(), 1);
  auto forEachChoice = [&](Group group, auto body) {
    for (const PerMode &choice : choices[group]) {
      for (unsigned mode : groups[group])
        tile[mode] = choice[mode];
      body();
    }
  };
  forEachChoice(Batch, [&] {
    forEachChoice(M, [&] {
      forEachChoice(N, [&] {
        forEachChoice(K, [&] {
          if (!isPlausible(groups, tile))
            return;
          ContractionCost traffic =
              estimateTraffic(problem, atom, groups, swapped, tile, device);
          tilings.push_back({{swapped, tile, traffic}, traffic.microseconds()});
        });
      });
    });
  });
}

/// For each count of warps, the grid whose fragments are smallest.
std::vector<PerMode> ContractionSearch::warpGrids(const Tiling &tiling) const {
  ModeGroups groups = *classifyModes(problem, tiling.swapped);
  auto size = [&](Group group) { return volume(tiling.tile, groups[group]); };
  auto divides = [&](int64_t warps, Group group) {
    return size(group) % (warps * granuleOf(atom, group)) == 0;
  };
  std::map<int64_t, Scored<PerMode>> best;
  for (int64_t b = 1; b <= kMaxWarps; ++b) {
    for (int64_t m = 1; b * m <= kMaxWarps; ++m) {
      for (int64_t n = 1; b * m * n <= kMaxWarps; ++n) {
        if (!divides(b, Batch) || !divides(m, M) || !divides(n, N))
          continue;
        Scored<PerMode> grid = {{b, m, n}, double(size(M) * n + size(N) * m)};
        auto [entry, isNew] = best.try_emplace(b * m * n, grid);
        if (grid.cost < entry->second.cost)
          entry->second = grid;
      }
    }
  }
  std::vector<PerMode> grids;
  for (auto &[warps, grid] : best)
    grids.push_back(std::move(grid.value));
  return grids;
}

static bool isCompact(const ContractionLayout &layout) {
  int64_t multiplyAdds = layout.c.fragment.elementsPerThread() *
                         layout.a.fragment.axes[2].elements();
  return layout.accumulatorRegisters <= kMaxAccumulatorRegisters &&
         std::max({layout.a.walk.rounds(), layout.b.walk.rounds(),
                   layout.c.walk.rounds()}) <= kMaxRounds &&
         multiplyAdds <= kMaxScalarMultiplyAdds;
}

void ContractionSearch::addPipelines(
    const Tiling &tiling, const PerMode &warps,
    std::vector<Scored<ContractionSchedule>> &found) const {
  ContractionSchedule schedule = {kind, tiling.tile, warps};
  schedule.swapped = tiling.swapped;
  ContractionLayout layout = sketch(problem, schedule, device);
  if (!isCompact(layout))
    return;
  int64_t tiles = volume(layout.tiles), steps = volume(layout.steps);
  auto add = [&](int64_t stages, int64_t blocks) {
    schedule.stages = stages;
    schedule.blocks = blocks;
    layOutPipeline(layout, schedule);
    if (layout.prefetch > 0 && residentBlocks(layout, device) > 0)
      found.push_back(
          {schedule, estimate(tiling.traffic, layout, device).microseconds()});
  };
  for (int64_t stages = 1; stages <= 4; ++stages) {
    if (stages <= steps)
      add(stages, tiles);
    schedule.stages = stages;
    schedule.blocks = 1;
    layOutPipeline(layout, schedule);
    int64_t slots = residentBlocks(layout, device) * device.multiprocessors;
    if (slots > 0 && 2 * slots <= tiles)
      add(stages, slots);
  }
}

std::vector<Candidate> ContractionSearch::run(size_t count) {
  std::vector<Scored<Tiling>> tilings;
  addTilings(false, tilings);
  addTilings(true, tilings);
  keepCheapest(tilings, 100000);

  std::vector<Scored<ContractionSchedule>> found;
  for (const Scored<Tiling> &tiling : tilings)
    for (const PerMode &warps : warpGrids(tiling.value))
      addPipelines(tiling.value, warps, found);
  keepCheapest(found, found.size());

  // Only the real padding tells whether a schedule fits.
  std::vector<Candidate> candidates;
  for (auto &[schedule, microseconds] : found) {
    if (candidates.size() == count)
      break;
    if (layOut(problem, schedule, device).ok())
      candidates.push_back({schedule, microseconds});
  }
  return candidates;
}

std::vector<Candidate> schedule::proposeContractions(const Problem &problem,
                                                     Kind kind,
                                                     const DeviceInfo &device,
                                                     size_t count) {
  if (!classifyModes(problem))
    return {};
  std::optional<Atom> atom = chooseAtom(problem, kind, device);
  if (!atom)
    return {};
  return ContractionSearch(problem, kind, *atom, device).run(count);
}
