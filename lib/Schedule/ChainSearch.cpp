//===- ChainSearch.cpp - Proposing schedules for chains -------------------===//

#include "lib/Schedule/ChainLayout.h"

#include "llvm/ADT/STLExtras.h"

#include <set>

using namespace tensorc;
using namespace tensorc::schedule;

namespace {
/// In microseconds.
struct Traffic {
  double dram = 0;
  double l2 = 0;
};

/// A layout, and the time that it is expected to take.
struct Trial {
  ChainSchedule schedule;
  double microseconds = 0;
};
} // namespace

static double tileCount(const Chain &chain, const PerMode &tile) {
  double count = 1;
  for (auto [extent, size] : llvm::zip_equal(chain.extents, tile))
    count *= ceilDiv(extent, size);
  return count;
}

static double tileBytes(const Chain &chain, const ChainTensor &tensor,
                        const PerMode &tile) {
  return double(volume(tile, chain.modesOf(tensor, tile))) *
         tensor.operand.elementBytes;
}

static Traffic trafficOf(const Chain &chain, const PerMode &tile, double blocks,
                         const DeviceInfo &device) {
  Traffic traffic;
  for (const ChainTensor &tensor : chain.tensors) {
    if (tensor.isIntermediate())
      continue;
    double run = runBytes({.extents = chain.extents}, tensor.operand,
                          chain.modesOf(tensor, chain.extents), tile);
    // Writes that end within a line are dear.
    double tollBytes = kRunTollBytes * (tensor.writer ? 3 : 1);
    double toll = 1 + (tollBytes + std::max(kSectorBytes - run, 0.0)) / run;
    double whole = tileBytes(chain, tensor, chain.extents);
    double part = tileBytes(chain, tensor, tile);
    double moves = part == whole ? blocks : tileCount(chain, tile);
    traffic.dram += whole * toll / device.dramBytesPerMicrosecond;
    traffic.l2 += moves * part * toll / device.l2BytesPerMicrosecond;
  }
  return traffic;
}

static BlockWork workOf(const ChainLayout &layout, bool isSketch) {
  constexpr double kBarrierCycles = 60, kCopyCycles = 4, kCopyIssue = 2,
                   kRoundCycles = 20, kFetchCycles = 1300,
                   kPrefetchedCycles = 500, kFetchBytesPerCycle = 48;
  // Warps that run in turn hide some of each other's waits.
  constexpr double kExposed = 0.6;
  BlockWork work;
  work.latency = layout.isPersistent() ? kPrefetchedCycles : kFetchCycles;
  for (const StepLayout &step : layout.steps) {
    work.banks += isSketch ? step.work.banks : 0;
    work.arithmetic += step.work.arithmetic;
    work.issue += step.work.issue;
    work.latency += kExposed * step.work.latency + kBarrierCycles;
  }
  for (const ChainTile &tile : layout.tensors) {
    work.banks += tile.bankCycles;
    if (!tile.transfer || (tile.isInvariant && layout.isPersistent()))
      continue;
    const TileWalk &walk = tile.transfer->walk;
    double copies = ceilDiv(walk.vectors(), kWarpSize);
    work.banks += isSketch ? 2 * kCopyCycles * copies : 0;
    work.issue += kCopyIssue * copies;
    if (!layout.isPersistent())
      work.latency += tile.shared.bytes / kFetchBytesPerCycle;
    work.latency += kRoundCycles * walk.rounds() +
                    (tile.transfer->isAsync() ? 0 : kPrefetchedCycles);
  }
  return work;
}

static double estimate(const Chain &chain, const ChainLayout &layout,
                       bool isSketch, const DeviceInfo &device) {
  const LaunchShape &launch = layout.launch;
  Traffic traffic = trafficOf(chain, layout.tile, launch.blocks, device);
  BlockWork work = workOf(layout, isSketch);
  double tiles = ceilDiv(volume(layout.tiles), device.multiprocessors);
  double slots = std::min(launch.residentBlocks,
                          ceilDiv(launch.blocks, device.multiprocessors));
  double scale = tiles / device.cyclesPerMicrosecond;
  // A block that is alone in its multiprocessor waits for each unit in turn.
  double alone = work.latency + 0.4 * (work.banks + work.arithmetic);
  // Lanes that read one address take fewer cycles than we count.
  double banks = 0.75 * work.banks;
  // Tiles dealt out in advance cannot even out slow multiprocessors.
  double dram = traffic.dram * (layout.isPersistent() ? 1.06 : 1);
  return overlappedTime({dram, traffic.l2, scale * banks,
                         scale * work.arithmetic, scale * work.issue,
                         scale * alone / slots}) +
         kLaunchMicroseconds;
}

/// Whether each step alone leaves room for the others in shared memory.
static bool mayFit(const Chain &chain, const PerMode &tile,
                   const DeviceInfo &device) {
  return llvm::all_of(chain.steps, [&](const ChainStep &step) {
    double bytes = 0;
    for (unsigned tensor : step.tensors)
      bytes += tileBytes(chain, chain.tensors[tensor], tile);
    return bytes <= device.sharedBytesPerBlock();
  });
}

/// Ever larger tiles from one index of each of `modes`, each grown along the
/// mode that saves the most traffic. They are whole along all other modes.
static std::vector<PerMode> growTiles(const Chain &chain, ModeOrder modes,
                                      const DeviceInfo &device) {
  PerMode tile = chain.extents;
  for (unsigned mode : modes)
    tile[mode] = 1;
  auto doubled = [&](unsigned mode) {
    PerMode larger = tile;
    larger[mode] = std::min(2 * tile[mode], chain.extents[mode]);
    return larger;
  };

  std::vector<PerMode> tiles;
  while (mayFit(chain, tile, device)) {
    tiles.push_back(tile);
    llvm::erase_if(modes, [&](unsigned mode) { return doubled(mode) == tile; });
    if (modes.empty())
      break;
    unsigned mode = *std::ranges::min_element(modes, {}, [&](unsigned each) {
      PerMode larger = doubled(each);
      Traffic traffic =
          trafficOf(chain, larger, tileCount(chain, larger), device);
      return traffic.dram + traffic.l2;
    });
    PerMode between = tile;
    between[mode] += tile[mode] / 2;
    tile = doubled(mode);
    if (between[mode] % 3 == 0 && between[mode] < tile[mode])
      tiles.push_back(between);
  }
  return tiles;
}

/// The largest slabs along the longest shared mode, and the largest tiles along
/// all of them.
static std::set<PerMode> listTiles(const Chain &chain,
                                   const DeviceInfo &device) {
  constexpr size_t kLargest = 10;
  ModeOrder shared = chain.sharedModes();
  if (shared.empty())
    return {};
  ModeOrder longest = {*std::ranges::max_element(
      shared, {}, [&](unsigned mode) { return chain.extents[mode]; })};
  std::set<PerMode> tiles;
  for (const ModeOrder &modes : {longest, shared}) {
    std::vector<PerMode> grown = growTiles(chain, modes, device);
    tiles.insert(grown.end() - std::min(grown.size(), kLargest), grown.end());
  }
  return tiles;
}

/// The blocks that fill the GPU once, if each is to take several tiles.
static int64_t persistentBlocks(ChainLayout layout, const Chain &chain,
                                const DeviceInfo &device) {
  layOutLaunch(layout, chain, 1, device);
  return layout.launch.residentBlocks * device.multiprocessors;
}

static void addTrials(const Chain &chain, const PerMode &tile, int64_t threads,
                      const DeviceInfo &device, std::vector<Trial> &trials) {
  // Copies are unrolled.
  constexpr int64_t kMaxRounds = 48;
  ChainSchedule schedule = {.threads = threads,
                            .blocks = int64_t(tileCount(chain, tile))};
  for (unsigned mode : chain.sharedModes())
    schedule.tile.push_back(tile[mode]);
  Result<ChainLayout> layout = sketch(chain, schedule, device);
  if (!layout.ok() || llvm::any_of(layout->tensors, [](const ChainTile &each) {
        return each.transfer && each.transfer->walk.rounds() > kMaxRounds;
      }))
    return;
  if (layout->launch.residentBlocks > 0)
    trials.push_back({schedule, estimate(chain, *layout, true, device)});

  int64_t blocks = persistentBlocks(*layout, chain, device);
  if (blocks == 0 || blocks >= schedule.blocks)
    return;
  layOutLaunch(*layout, chain, schedule.blocks = blocks, device);
  trials.push_back({schedule, estimate(chain, *layout, true, device)});
}

bool schedule::isWorthChaining(const Chain &chain) {
  constexpr double kLeastBytes = 1 << 20;
  constexpr int64_t kLongBatch = 1024, kSmallStep = 2048, kMaxModes = 16;
  ModeOrder shared = chain.sharedModes();
  double bytes = 0;
  for (const ChainTensor &tensor : chain.tensors)
    bytes += tileBytes(chain, tensor, chain.extents);
  if (chain.modes() > kMaxModes || bytes < kLeastBytes ||
      volume(chain.extents, shared) < kLongBatch)
    return false;
  if (chain.steps.size() > 1)
    return true;
  // A step alone saves no traffic. It gains only where its modes but one are
  // too short for the vectors and tiles of other kernels.
  int64_t longest = *llvm::max_element(chain.extents);
  return chain.modes() > 1 && longest >= kLongBatch &&
         llvm::product_of(chain.extents) / longest <= kSmallStep;
}

std::vector<Candidate> schedule::rankSchedules(const Chain &chain,
                                               const DeviceInfo &device,
                                               size_t count) {
  constexpr size_t kFinalists = 3;
  std::vector<Trial> trials;
  for (const PerMode &tile : listTiles(chain, device))
    for (int64_t threads : {64, 128, 256, 512})
      addTrials(chain, tile, threads, device, trials);
  std::ranges::stable_sort(trials, {}, &Trial::microseconds);

  std::vector<Candidate> candidates;
  for (Trial &trial : trials) {
    if (candidates.size() == std::max(count, kFinalists))
      break;
    Result<ChainLayout> layout = layOut(chain, trial.schedule, device);
    if (!layout.ok())
      continue;
    // Padding may have left room for fewer blocks.
    if (layout->isPersistent())
      layout->launch.blocks = trial.schedule.blocks =
          std::min(trial.schedule.blocks,
                   layout->launch.residentBlocks * device.multiprocessors);
    candidates.push_back(
        {trial.schedule, estimate(chain, *layout, false, device)});
  }
  sortByTime(candidates);
  candidates.resize(std::min(count, candidates.size()));
  return candidates;
}
