//===- ContractionSearch.cpp - Finding good tilings of a product ----------===//
//
// The search narrows in rounds, each with a dearer estimate: the tiles of each
// group alone; whole tiles by their traffic; warps and stages on a sketch of
// the layout; and the real layout. The early estimates favour large tiles, so
// those rounds keep the best few of every size.
//
//===----------------------------------------------------------------------===//

#include "lib/Schedule/ContractionCost.h"

#include "lib/Schedule/Shortlist.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>

using namespace tensorc;
using namespace tensorc::schedule;

/// The largest tile along the batch, M, N and K modes.
static constexpr int64_t kGroupLimits[] = {32, 1536, 256, 128};
static constexpr int64_t kMaxWarps = 16, kMaxStages = 4;
static constexpr int64_t kMaxAccumulatorRegisters = 144;
/// Kernels are unrolled over a tile, so these bound their compile time.
static constexpr int64_t kMaxRounds = 36, kMaxAtomsPerStep = 512;
/// How many survive the second round and the third.
static constexpr size_t kTilings = 600, kFinalists = 24;

namespace {
/// Searches with one choice of the factor that supplies the M modes.
class ContractionSearch {
public:
  ContractionSearch(const Problem &problem, Kind kind, bool swapped,
                    const DeviceInfo &device)
      : problem(problem), kind(kind), swapped(swapped), device(device),
        atom(*chooseAtom(problem, kind, device)),
        model(problem, atom, swapped, device) {}

  std::vector<Candidate> run(size_t count);

private:
  int64_t size(const PerMode &tile, Group group) const {
    return volume(tile, model.groups[group]);
  }
  double groupCost(Group group, const PerMode &tile) const;
  std::vector<Scored<PerMode>> groupTiles(Group group) const;
  bool fitsBoxes(const PerMode &tile) const;
  bool isPlausible(const PerMode &tile) const;
  std::vector<Scored<PerMode>> wholeTiles() const;
  std::vector<Scored<PerMode>> warpGrids(const PerMode &tile) const;
  void offerPipelines(ContractionSchedule schedule,
                      Shortlist<ContractionSchedule> &found) const;
  std::optional<Candidate> finalize(ContractionSchedule schedule) const;

  const Problem &problem;
  Kind kind;
  bool swapped;
  const DeviceInfo &device;
  Atom atom;
  ContractionModel model;
};
} // namespace

/// The bytes moved, with tolls on short runs and narrow vectors, if the tiles
/// of the other groups are long.
double ContractionSearch::groupCost(Group group, const PerMode &tile) const {
  constexpr int64_t kLongTile = 128;
  PerMode whole(problem.modes(), kLongTile);
  for (unsigned mode : model.groups[group])
    whole[mode] = tile[mode];
  double bytes = 0;
  for (const Operand *operand : problem.operands()) {
    ModeOrder order = memoryOrder(*operand, problem.all());
    double width = problem.accessWidth(*operand, order[0], whole[order[0]]);
    bytes += problem.footprint(*operand) *
             (1 + 32 / runBytes(problem, *operand, order, whole) +
              2 / (width * operand->elementBytes));
  }
  return bytes *
         std::sqrt(paddingFactor(problem.extents, tile, model.groups[group]));
}

std::vector<Scored<PerMode>> ContractionSearch::groupTiles(Group group) const {
  llvm::SmallVector<ModeOrder> orders;
  for (const Operand *operand : problem.operands())
    if (ModeOrder order = memoryOrder(*operand, model.groups[group]);
        !order.empty() && !llvm::is_contained(orders, order) &&
        (orders.empty() || operand->strides[order.front()] != 0))
      orders.push_back(order);

  Shortlist<PerMode> tiles(group == Batch ? 1 : group == K ? 2 : 3);
  for (const PerMode &tile :
       enumerateTiles(problem.extents, orders, kGroupLimits[group]))
    if (size(tile, group) % granuleOf(atom, group) == 0)
      tiles.offer(sizeClass(size(tile, group), group == Batch ? 1 : 2), tile,
                  groupCost(group, tile));
  return tiles.take();
}

/// Whether the rows of both factors' tiles are whole vectors that a box holds.
bool ContractionSearch::fitsBoxes(const PerMode &tile) const {
  return llvm::all_of(problem.factors, [&](const Operand &factor) {
    int64_t row = tile[llvm::find(factor.strides, 1) - factor.strides.begin()];
    return row * factor.elementBytes % kVectorBytes == 0 && row < kMaxBoxExtent;
  });
}

/// Whether the accumulators and two stages could fit a block.
bool ContractionSearch::isPlausible(const PerMode &tile) const {
  int64_t sums = size(tile, Batch) * size(tile, M) * size(tile, N);
  int64_t stageBytes = size(tile, Batch) * (size(tile, M) + size(tile, N)) *
                       size(tile, K) * byteWidth(problem.product->operandType);
  return sums <= (atom == Atom::HalfMma ? 32768 : 18432) &&
         (kind != Kind::Tma || fitsBoxes(tile)) &&
         2 * stageBytes <= device.sharedBytesPerBlock();
}

std::vector<Scored<PerMode>> ContractionSearch::wholeTiles() const {
  std::array<std::vector<Scored<PerMode>>, 4> choices;
  for (Group group : kGroups)
    choices[group] = groupTiles(group);

  PerMode tile(problem.modes(), 1);
  auto forEachChoice = [&](Group group, auto body) {
    for (const Scored<PerMode> &choice : choices[group]) {
      for (unsigned mode : model.groups[group])
        tile[mode] = choice.value[mode];
      body();
    }
  };
  Shortlist<PerMode> tiles(4);
  auto offer = [&] {
    if (!isPlausible(tile))
      return;
    int64_t shape = sizeClass(size(tile, Batch) * size(tile, M), 1);
    for (Group group : {N, K})
      shape = shape * 32 + sizeClass(size(tile, group), 1);
    tiles.offer(shape, tile, model.traffic(tile).microseconds());
  };
  forEachChoice(Batch, [&] {
    forEachChoice(M,
                  [&] { forEachChoice(N, [&] { forEachChoice(K, offer); }); });
  });
  return tiles.take();
}

/// For each count of warps, the grid whose fragments are smallest.
std::vector<Scored<PerMode>>
ContractionSearch::warpGrids(const PerMode &tile) const {
  auto divides = [&](int64_t warps, Group group) {
    return size(tile, group) % (warps * granuleOf(atom, group)) == 0;
  };
  Shortlist<PerMode> grids(1);
  for (int64_t b = 1; b <= kMaxWarps; ++b)
    for (int64_t m = 1; divides(b, Batch) && b * m <= kMaxWarps; ++m)
      for (int64_t n = 1; divides(m, M) && b * m * n <= kMaxWarps; ++n)
        if (divides(n, N))
          grids.offer(b * m * n, {b, m, n},
                      size(tile, M) * n + size(tile, N) * m);
  return grids.take();
}

static bool isCompact(const ContractionLayout &layout) {
  int64_t atoms = layout.c.fragment.elementsPerThread() *
                  layout.a.fragment.axes[2].elements() /
                  (layout.atom == Atom::Scalar         ? 1
                   : layout.atom == Atom::SplitTf32Mma ? 2
                                                       : 4);
  return layout.accumulatorRegisters <= kMaxAccumulatorRegisters &&
         atoms <= kMaxAtomsPerStep && layout.c.walk.rounds() <= kMaxRounds &&
         (layout.usesTma || std::max(layout.a.walk.rounds(),
                                     layout.b.walk.rounds()) <= kMaxRounds);
}

/// Tries each depth of pipeline, with a block for each tile and with just
/// enough blocks to fill the GPU.
void ContractionSearch::offerPipelines(
    ContractionSchedule schedule, Shortlist<ContractionSchedule> &found) const {
  ContractionLayout layout = sketch(problem, schedule, device);
  if (!isCompact(layout))
    return;
  ContractionCost bound = model.traffic(schedule.tile);
  auto slotsWith = [&](int64_t blocks) {
    schedule.blocks = blocks;
    layOutPipeline(layout, schedule);
    return layout.prefetch > 0
               ? residentBlocks(layout, device) * device.multiprocessors
               : 0;
  };
  auto offerWith = [&](int64_t blocks) {
    if (slotsWith(blocks) > 0)
      found.offer(0, schedule, model.microseconds(bound, layout));
  };
  int64_t tiles = volume(layout.tiles);
  for (schedule.stages = 1; schedule.stages <= kMaxStages; ++schedule.stages) {
    if (schedule.stages <= volume(layout.steps))
      offerWith(tiles);
    if (int64_t slots = slotsWith(1); slots > 0 && 2 * slots <= tiles)
      offerWith(slots);
  }
}

/// Only the real padding tells whether a schedule fits, and how many times.
std::optional<Candidate>
ContractionSearch::finalize(ContractionSchedule schedule) const {
  Result<ContractionLayout> layout = layOut(problem, schedule, device);
  if (!layout.ok())
    return std::nullopt;
  if (layout->isPersistent()) {
    schedule.blocks =
        std::min(layout->launch.residentBlocks * device.multiprocessors,
                 volume(layout->tiles) - 1);
    layOutPipeline(*layout, schedule);
  }
  return Candidate{schedule,
                   model.microseconds(model.traffic(schedule.tile), *layout)};
}

std::vector<Candidate> ContractionSearch::run(size_t count) {
  std::vector<Scored<PerMode>> tiles = wholeTiles();
  Shortlist<ContractionSchedule> found(std::max(count, kFinalists));
  for (auto &[tile, bound] : llvm::ArrayRef(tiles).take_front(kTilings))
    for (auto &[warps, fragments] : warpGrids(tile))
      offerPipelines(
          {.kind = kind, .tile = tile, .warps = warps, .swapped = swapped},
          found);

  std::vector<Candidate> candidates;
  for (auto &[schedule, estimate] : found.take())
    if (std::optional<Candidate> candidate = finalize(schedule))
      candidates.push_back(std::move(*candidate));
  return candidates;
}

std::vector<Candidate> schedule::proposeContractions(const Problem &problem,
                                                     Kind kind,
                                                     const DeviceInfo &device,
                                                     size_t count) {
  std::vector<Candidate> candidates;
  for (bool swapped : {false, true})
    llvm::append_range(
        candidates,
        ContractionSearch(problem, kind, swapped, device).run(count));
  sortByTime(candidates);
  return candidates;
}
