//===- ChainLayout.cpp - A chain's tiles in shared memory -----------------===//

#include "lib/Schedule/ChainLayout.h"

#include "lib/Schedule/Limits.h"
#include "runtime/Errors.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"

using namespace tensorc;
using namespace tensorc::schedule;

static SharedTile padTile(const ModeOrder &order, const PerMode &tile,
                          int64_t elementBytes,
                          llvm::ArrayRef<WarpAccess> accesses) {
  if (order.empty())
    return {elementBytes, PerMode(tile.size(), 0), kSectorBytes};
  return padSharedTile(order, tile, elementBytes, accesses);
}

/// Makes `outer` count through `inner` too, which it continues.
static void fold(Transfer &transfer, unsigned inner, unsigned outer) {
  int64_t extent = std::exchange(transfer.extents[inner], 1);
  transfer.extents[outer] *= extent;
  transfer.tile[outer] *= std::exchange(transfer.tile[inner], 1);
  for (PerMode *strides : {&transfer.strides, &transfer.shared.strides})
    (*strides)[outer] = std::exchange((*strides)[inner], 0);
  for (Digit &digit : transfer.tiles)
    if (digit.mode == outer)
      digit.unit *= extent;
}

namespace {
/// Lays out the tiles and the steps, each to suit the other.
class TileArranger {
public:
  TileArranger(const Chain &chain, ChainLayout &layout,
               const DeviceInfo &device)
      : chain(chain), layout(layout), device(device) {}

  /// In its tensor's order, with no padding.
  ChainTile denseTile(unsigned tensor) const;
  void avoidConflicts();

private:
  TiledStep stepAt(unsigned number) const {
    return {chain, number, layout.tile, layout.launch.threads, device};
  }
  Transfer transferOf(unsigned tensor, const ChainTile &tile, bool folds) const;
  llvm::SmallVector<WarpAccess, 2> stepAccesses(unsigned tensor,
                                                const ModeOrder &order) const;
  WarpAccess copyAccess(const ChainTile &tile) const;
  ChainTile paddedTile(unsigned tensor, const ModeOrder &order) const;
  ChainTile bestTile(unsigned tensor) const;
  void improveOrder(unsigned step);

  const Chain &chain;
  ChainLayout &layout;
  const DeviceInfo &device;
};
} // namespace

Transfer TileArranger::transferOf(unsigned tensor, const ChainTile &tile,
                                  bool folds) const {
  Operand operand = chain.tensors[tensor].operand;
  Transfer transfer = {chain.extents, PerMode(chain.modes(), 1),
                       operand.strides, layout.tiles, tile.shared};
  for (unsigned mode : tile.order)
    transfer.tile[mode] = layout.tile[mode];

  ModeOrder modes;
  for (unsigned mode : tile.order) {
    if (folds && !modes.empty()) {
      unsigned inner = modes.back();
      if (transfer.tile[inner] == transfer.extents[inner] &&
          transfer.strides[mode] ==
              transfer.strides[inner] * transfer.extents[inner])
        fold(transfer, modes.pop_back_val(), mode);
    }
    modes.push_back(mode);
  }
  // A single element is a walk along any mode.
  if (modes.empty())
    modes.push_back(0);
  operand.strides = transfer.strides;
  transfer.walk = walkTile({.extents = transfer.extents}, operand, modes,
                           transfer.tile, layout.launch.threads);
  return transfer;
}

ChainTile TileArranger::denseTile(unsigned tensor) const {
  const ChainTensor &whole = chain.tensors[tensor];
  ChainTile tile = {chain.modesOf(whole, layout.tile)};
  tile.shared =
      padTile(tile.order, layout.tile, whole.operand.elementBytes, {});
  tile.isInvariant =
      !whole.writer && llvm::none_of(layout.tiles, [&](const Digit &digit) {
        return whole.has(digit.mode);
      });
  if (!whole.isIntermediate())
    tile.transfer = transferOf(tensor, tile, /*folds=*/true);
  return tile;
}

llvm::SmallVector<WarpAccess, 2>
TileArranger::stepAccesses(unsigned tensor, const ModeOrder &order) const {
  llvm::SmallVector<WarpAccess, 2> accesses;
  for (auto step : {chain.tensors[tensor].writer, chain.tensors[tensor].reader})
    if (step)
      accesses.push_back(
          stepAt(*step).access(layout.steps[*step], tensor, order));
  return accesses;
}

WarpAccess TileArranger::copyAccess(const ChainTile &tile) const {
  // A copy has global memory on its other side, and that takes cycles too.
  constexpr double kWeight = 2;
  const TileWalk &walk = tile.transfer->walk;
  WarpAccess access = accessOf(walk, walk.width, chain.modes());
  access.count *= tile.isInvariant && layout.isPersistent() ? 0 : kWeight;
  return access;
}

ChainTile TileArranger::paddedTile(unsigned tensor,
                                   const ModeOrder &order) const {
  ChainTile tile = layout.tensors[tensor];
  tile.order = order;
  llvm::SmallVector<WarpAccess, 2> accesses = stepAccesses(tensor, order);
  if (tile.transfer) {
    tile.transfer = transferOf(tensor, tile, /*folds=*/false);
    accesses.push_back(copyAccess(tile));
  }
  tile.shared = padTile(order, layout.tile, tile.shared.elementBytes, accesses);
  if (tile.transfer)
    tile.transfer->shared = tile.shared;
  tile.bankCycles = 0;
  for (const WarpAccess &access : accesses)
    tile.bankCycles += bankCycles(tile.shared, access);
  return tile;
}

/// Padding costs occupancy, and narrow copies cost instructions.
static double costOf(const ChainTile &tile) {
  constexpr double kBankRowBytes = 128, kCopyCycles = 4;
  double cycles = tile.bankCycles + tile.shared.bytes / kBankRowBytes;
  if (tile.transfer && !tile.isInvariant)
    cycles += kCopyCycles * tile.transfer->walk.vectors() / kWarpSize;
  return cycles;
}

ChainTile TileArranger::bestTile(unsigned tensor) const {
  const ChainTensor &whole = chain.tensors[tensor];
  llvm::SmallVector<ChainTile, 2> tiles;
  if (whole.isIntermediate()) {
    for (unsigned step : {*whole.writer, *whole.reader})
      tiles.push_back(paddedTile(
          tensor, stepAt(step).preferredOrder(layout.steps[step], tensor)));
  } else {
    ChainTile dense = denseTile(tensor);
    dense.bankCycles =
        bankCycles(dense.shared, stepAccesses(tensor, dense.order).front()) +
        bankCycles(dense.transfer->shared, copyAccess(dense));
    tiles = {dense, paddedTile(tensor, dense.order)};
  }
  return std::move(*std::ranges::min_element(tiles, {}, costOf));
}

/// Lets each other mode lead the step's lanes, and keeps what helps.
void TileArranger::improveOrder(unsigned step) {
  ModeOrder &order = layout.steps[step].order;
  const auto &tensors = chain.steps[step].tensors;
  for (unsigned lead : stepAt(step).otherLeads(layout.steps[step])) {
    ModeOrder before = order;
    llvm::erase(order, lead);
    order.insert(order.begin(), lead);

    std::vector<ChainTile> tiles;
    tiles.reserve(tensors.size());
    double gain = 0;
    for (unsigned tensor : tensors)
      gain += costOf(layout.tensors[tensor]) -
              costOf(tiles.emplace_back(bestTile(tensor)));
    if (gain <= 0) {
      order = before;
      continue;
    }
    for (auto [tensor, tile] : llvm::zip_equal(tensors, tiles))
      layout.tensors[tensor] = std::move(tile);
  }
}

void TileArranger::avoidConflicts() {
  for (auto [tensor, tile] : llvm::enumerate(layout.tensors))
    tile = bestTile(tensor);
  for (unsigned step : llvm::seq(chain.steps.size()))
    improveOrder(step);
}

/// Puts each tile, the largest first, in the lowest gap that is free for all
/// its life. Returns the bytes that they take together.
static int64_t placeTiles(ChainLayout &layout, const Chain &chain) {
  // A persistent block refills an input's tile as soon as it has been read.
  auto lifeOf = [&](const ChainTile *tile) {
    const ChainTensor &tensor = chain.tensors[tile - layout.tensors.data()];
    bool endless = !tensor.reader || (!tensor.writer && layout.isPersistent());
    return std::pair(tensor.writer.value_or(0), endless ? ~0u : *tensor.reader);
  };
  auto waiting = llvm::to_vector(llvm::make_pointer_range(layout.tensors));
  std::ranges::stable_sort(waiting, std::greater(),
                           [](ChainTile *tile) { return tile->shared.bytes; });

  llvm::SmallVector<ChainTile *> placed;
  int64_t total = 0;
  for (ChainTile *tile : waiting) {
    auto [first, last] = lifeOf(tile);
    tile->start = 0;
    for (const ChainTile *other : placed) {
      auto [otherFirst, otherLast] = lifeOf(other);
      if (first <= otherLast && otherFirst <= last &&
          other->start < tile->start + tile->shared.bytes)
        tile->start = std::max(tile->start, other->start + other->shared.bytes);
    }
    placed.insert(
        std::ranges::upper_bound(placed, tile->start, {}, &ChainTile::start),
        tile);
    total = std::max(total, tile->start + tile->shared.bytes);
  }
  return total;
}

/// The registers that a thread needs so as not to spill.
static int64_t estimateRegisters(const ChainLayout &layout) {
  // Under a bound of fewer than 64, ptxas 13.0 refuses the f64 mma.
  int64_t registers = 40;
  for (const StepLayout &step : layout.steps)
    registers = std::max(registers, step.registers);
  // Addresses that the loop over tiles does not change stay in registers.
  return registers + 24 +
         (layout.isPersistent() ? 4 * layout.tensors.size() : 0);
}

void schedule::layOutLaunch(ChainLayout &layout, const Chain &chain,
                            int64_t blocks, const DeviceInfo &device) {
  LaunchShape &launch = layout.launch;
  launch.blocks = blocks;
  launch.sharedBytes = placeTiles(layout, chain);
  launch.residentBlocks = device.residentBlocks(
      launch.threads, estimateRegisters(layout), launch.sharedBytes);
}

static Status checkShape(const Chain &chain, const ChainSchedule &schedule) {
  constexpr int64_t kMaxThreads = 512;
  ModeOrder shared = chain.sharedModes();
  if (schedule.tile.size() != shared.size())
    return invalidArgument("its tile has ", schedule.tile.size(), " sizes for ",
                           shared.size(), " shared modes");
  for (auto [mode, size] : llvm::zip_equal(shared, schedule.tile))
    if (size < 1 || size > chain.extents[mode])
      return invalidArgument("its tile takes ", size,
                             " indices of a mode with ", chain.extents[mode]);
  if (!llvm::isPowerOf2_64(schedule.threads) || schedule.threads < kWarpSize ||
      schedule.threads > kMaxThreads)
    return invalidArgument("it has ", schedule.threads,
                           " threads, and takes a power of two from ",
                           kWarpSize, " to ", kMaxThreads);
  return {};
}

static bool needsWideOffsets(const Chain &chain, const ChainLayout &layout) {
  // Leaves room for the tile that a persistent block finds past the last.
  constexpr double kLimit = INT32_MAX / 2;
  return llvm::any_of(chain.tensors, [&](const ChainTensor &tensor) {
    double span = 0;
    for (auto [stride, extent, size] :
         llvm::zip_equal(tensor.operand.strides, chain.extents, layout.tile))
      span += std::abs(stride) * double(roundUp(extent, size) - 1);
    return !tensor.isIntermediate() && span >= kLimit;
  });
}

Result<ChainLayout> schedule::sketch(const Chain &chain,
                                     const ChainSchedule &schedule,
                                     const DeviceInfo &device) {
  TC_TRY(checkShape(chain, schedule));
  ChainLayout layout = {.tile = chain.extents};
  ModeOrder shared = chain.sharedModes();
  for (auto [mode, size] : llvm::zip_equal(shared, schedule.tile))
    layout.tile[mode] = size;
  layout.tiles = digitsOf(shared, chain.extents, layout.tile);
  layout.needsWideOffsets = needsWideOffsets(chain, layout);
  layout.launch = {schedule.blocks, schedule.threads};
  if (schedule.blocks > volume(layout.tiles))
    return invalidArgument("it has more blocks than its ", volume(layout.tiles),
                           " tiles");

  TileArranger arranger(chain, layout, device);
  for (unsigned tensor : llvm::seq(chain.tensors.size()))
    layout.tensors.push_back(arranger.denseTile(tensor));
  layOutLaunch(layout, chain, schedule.blocks, device);
  TC_TRY(checkLaunch(layout.launch, device));
  for (unsigned step : llvm::seq(chain.steps.size()))
    layout.steps.push_back(
        TiledStep(chain, step, layout.tile, schedule.threads, device).choose());
  layOutLaunch(layout, chain, schedule.blocks, device);
  return std::move(layout);
}

Result<ChainLayout> schedule::layOut(const Chain &chain,
                                     const ChainSchedule &schedule,
                                     const DeviceInfo &device) {
  TC_TRY_LET(layout, sketch(chain, schedule, device));
  TileArranger(chain, layout, device).avoidConflicts();
  layOutLaunch(layout, chain, schedule.blocks, device);
  TC_TRY(checkLaunch(layout.launch, device));
  layout.launch.residentBlocks =
      std::max<int64_t>(layout.launch.residentBlocks, 1);
  return std::move(layout);
}
