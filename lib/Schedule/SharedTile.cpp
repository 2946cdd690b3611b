//===- SharedTile.cpp - Padded tiles in shared memory ---------------------===//

#include "lib/Schedule/SharedTile.h"

#include "lib/Schedule/TensorBox.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include <array>
#include <numeric>

using namespace tensorc;
using namespace tensorc::schedule;

static constexpr int64_t kBanks = 32, kBankBytes = 4;

WarpAccess schedule::accessOf(const TileWalk &walk, int64_t width,
                              unsigned modes) {
  WarpAccess access;
  access.width = width;
  access.count = ceilDiv(walk.vectors() * walk.width / width, kWarpSize);
  access.lanes.assign(std::min(kWarpSize, walk.threads), PerMode(modes));
  for (unsigned mode : llvm::seq(modes)) {
    PerMode strides = coordinateStrides(mode, modes);
    for (auto [lane, coordinates] : llvm::enumerate(access.lanes))
      coordinates[mode] = offsetOf<int64_t>(walk.digits, lane, strides);
  }
  return access;
}

double schedule::bankCycles(const SharedTile &tile, const WarpAccess &access) {
  // Wide accesses are served half or a quarter of a warp at a time. They are
  // aligned, so the first word of each decides whether two collide.
  int64_t laneBytes = std::max(access.width * tile.elementBytes, kBankBytes);
  size_t phaseLanes = kBanks * kBankBytes / laneBytes;
  int64_t cycles = 0;
  for (size_t first = 0; first < access.lanes.size(); first += phaseLanes) {
    llvm::SmallVector<int64_t, kWarpSize> words;
    std::array<int64_t, kBanks> queue = {};
    for (const PerMode &lane :
         llvm::ArrayRef(access.lanes).slice(first).take_front(phaseLanes)) {
      int64_t offset = std::inner_product(lane.begin(), lane.end(),
                                          tile.strides.begin(), int64_t(0));
      int64_t word = tile.swizzled(offset * tile.elementBytes) / kBankBytes;
      if (llvm::is_contained(words, word))
        continue;
      words.push_back(word);
      ++queue[word % kBanks];
    }
    cycles += *llvm::max_element(queue);
  }
  return cycles * access.count;
}

SharedTile schedule::denseSharedTile(const ModeOrder &order,
                                     const PerMode &tile, int64_t elementBytes,
                                     int64_t padding) {
  SharedTile shared{elementBytes, PerMode(tile.size(), 0)};
  int64_t size = 1;
  for (unsigned mode : order) {
    shared.strides[mode] = size;
    size *= tile[mode] + std::exchange(padding, 0);
  }
  shared.bytes = roundUp(size * elementBytes, kBoxAlignment);
  return shared;
}

namespace {
/// Searches the padding of each mode, in units that keep every access aligned.
class PaddingSearch {
public:
  PaddingSearch(const ModeOrder &order, const PerMode &tile,
                int64_t elementBytes, llvm::ArrayRef<WarpAccess> accesses)
      : order(order), tile(tile), elementBytes(elementBytes),
        accesses(accesses), pads(tile.size(), 0) {
    unit = std::max<int64_t>(kBankBytes / elementBytes, 1);
    for (const WarpAccess &access : accesses)
      unit = std::max(unit, access.width);
  }

  /// Lanes spread over two strided modes at most, as a rule, and their pads
  /// work only together: so try each pair of modes in turn.
  SharedTile run() {
    ModeOrder spread;
    for (unsigned mode : llvm::drop_begin(order))
      if (lanesDifferIn(mode))
        spread.push_back(mode);
    bestCost = cost(pads);
    for (size_t i = 0; i < spread.size(); ++i)
      improve(spread[i], spread[(i + 1) % spread.size()]);
    return layOut(pads);
  }

private:
  bool lanesDifferIn(unsigned mode) const {
    return llvm::any_of(accesses, [&](const WarpAccess &access) {
      return llvm::any_of(access.lanes,
                          [&](const PerMode &lane) { return lane[mode] != 0; });
    });
  }

  void improve(unsigned first, unsigned second) {
    constexpr int64_t kChoices = 8;
    PerMode trial = pads;
    for (int64_t i = 0; i < kChoices; ++i) {
      for (int64_t j = 0; j < (first == second ? 1 : kChoices); ++j) {
        trial[second] = j;
        trial[first] = i;
        if (double trialCost = cost(trial); trialCost < bestCost) {
          bestCost = trialCost;
          pads = trial;
        }
      }
    }
  }

  /// Padding costs occupancy: a row of banks counts as much as a cycle.
  double cost(const PerMode &trial) const {
    SharedTile shared = layOut(trial);
    double cycles = double(shared.bytes) / (kBanks * kBankBytes);
    for (const WarpAccess &access : accesses)
      cycles += bankCycles(shared, access);
    return cycles;
  }

  SharedTile layOut(const PerMode &trial) const {
    SharedTile shared{elementBytes, PerMode(tile.size(), 0)};
    int64_t size = 1;
    for (unsigned mode : order) {
      shared.strides[mode] = size + trial[mode] * unit;
      size = shared.strides[mode] * tile[mode];
    }
    shared.bytes = roundUp(size * elementBytes, kSectorBytes);
    return shared;
  }

  const ModeOrder &order;
  const PerMode &tile;
  int64_t elementBytes;
  llvm::ArrayRef<WarpAccess> accesses;
  int64_t unit;
  PerMode pads;
  double bestCost = 0;
};
} // namespace

SharedTile schedule::padSharedTile(const ModeOrder &order, const PerMode &tile,
                                   int64_t elementBytes,
                                   llvm::ArrayRef<WarpAccess> accesses) {
  return PaddingSearch(order, tile, elementBytes, accesses).run();
}
