//===- Tiles.cpp - Tiles that have an extent in every mode ----------------===//

#include "lib/Schedule/Tiles.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <numeric>
#include <set>

using namespace tensorc;
using namespace tensorc::schedule;

/// Whether `tile` suits a mode: it divides the extent, is a round number that
/// wastes little, or is the first round number to cover the extent.
static bool isWorthTrying(int64_t tile, int64_t extent) {
  if (tile > extent)
    return tile == roundUp(extent, 4) || tile == roundUp(extent, 8) ||
           tile == roundUp(extent, 16);
  if (extent % tile == 0 || llvm::isPowerOf2_64(tile))
    return true;
  return tile % (tile < 64 ? 8 : 16) == 0 &&
         roundUp(extent, tile) - extent <= extent / 8;
}

/// Adds each tile that grows from `tile` along a prefix of `order`.
static void growAlong(llvm::ArrayRef<unsigned> order, PerMode tile,
                      const PerMode &extents, int64_t limit,
                      std::set<PerMode> &found) {
  if (order.empty())
    return;
  unsigned mode = order.front();
  int64_t others = llvm::product_of(tile) / tile[mode];
  int64_t longest = std::min(limit / others, roundUp(extents[mode], 16));
  for (int64_t size = tile[mode]; size <= longest; ++size) {
    if (!isWorthTrying(size, extents[mode]))
      continue;
    tile[mode] = size;
    found.insert(tile);
    bool endsWell = extents[mode] % size == 0 && size >= 16;
    if (size >= extents[mode] || endsWell)
      growAlong(order.drop_front(), tile, extents, limit, found);
  }
}

std::vector<PerMode> schedule::enumerateTiles(const PerMode &extents,
                                              llvm::ArrayRef<ModeOrder> orders,
                                              int64_t limit) {
  std::vector<PerMode> tiles = {PerMode(extents.size(), 1)};
  for (const ModeOrder &order : orders) {
    std::set<PerMode> found(tiles.begin(), tiles.end());
    for (const PerMode &tile : tiles)
      growAlong(order, tile, extents, limit, found);
    tiles.assign(found.begin(), found.end());
  }
  return tiles;
}

double schedule::paddingFactor(const PerMode &extents, const PerMode &tile,
                               const ModeOrder &modes) {
  double factor = 1;
  for (unsigned mode : modes)
    factor *= double(roundUp(extents[mode], tile[mode])) / extents[mode];
  return factor;
}

double schedule::runBytes(const Problem &problem, const Operand &operand,
                          const ModeOrder &order, const PerMode &tile) {
  int64_t run = 1;
  for (unsigned mode : order) {
    if (std::abs(operand.strides[mode]) != run)
      break;
    run *= std::min(tile[mode], problem.extents[mode]);
  }
  return run * operand.elementBytes;
}

DigitList schedule::orderTiles(const Problem &problem, const PerMode &tile) {
  llvm::SmallVector<const Operand *> operands = problem.operands();
  llvm::SmallVector<double> footprints;
  for (const Operand *operand : operands)
    footprints.push_back(problem.footprint(*operand));
  const Operand &largest = problem.largest();

  // A mode is urgent if a step along it goes a short way in a large tensor.
  llvm::SmallVector<double, 8> urgency(problem.parallelModes, 0);
  for (auto [mode, most] : llvm::enumerate(urgency)) {
    for (auto [operand, bytes] : llvm::zip_equal(operands, footprints))
      if (double step = std::abs(operand->strides[mode]) * tile[mode])
        most = std::max(most, bytes / (step * operand->elementBytes));
    if (largest.strides[mode] == 0)
      most += problem.footprint(largest);
  }
  ModeOrder order = problem.parallel();
  llvm::sort(order, [&](unsigned a, unsigned b) {
    return std::pair(urgency[a], a) > std::pair(urgency[b], b);
  });
  return digitsOf(order, problem.extents, tile);
}

/// The most of `threads` that walk `digits` regularly.
static int64_t regularThreads(const DigitList &digits, int64_t threads) {
  int64_t whole = 1;
  for (const Digit &digit : digits) {
    int64_t part = std::min(threads / whole, digit.extent);
    while (&digit != &digits.back() && digit.extent % part != 0)
      --part;
    whole *= part;
    if (part < digit.extent)
      break;
  }
  return whole;
}

TileWalk schedule::walkTile(const Problem &problem, const Operand &operand,
                            const ModeOrder &modes, const PerMode &tile,
                            int64_t threads, int64_t maxWidth) {
  ModeOrder order = memoryOrder(operand, modes);
  TileWalk walk;
  walk.mode = order.front();
  walk.width = problem.accessWidth(operand, walk.mode,
                                   std::gcd(tile[walk.mode], maxWidth));
  walk.digits = digitsOf(order, tile, walk.width);
  int64_t regular = regularThreads(walk.digits, threads);
  walk.isRegular = 2 * regular > threads || regular == walk.vectors();
  walk.threads = walk.isRegular ? regular : threads;
  return walk;
}
