//===- ChainLayout.h - A chain's tiles in shared memory ---------*- C++ -*-===//
//
// Every tensor of a chain has a tile in shared memory. Those of the inputs and
// the result keep their tensors' orders, and move in vectors. An intermediate
// never sees global memory, so it takes whatever order and padding suit the
// steps on its two sides. Tiles whose lives do not overlap share their bytes.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_SCHEDULE_CHAINLAYOUT_H
#define TENSORC_LIB_SCHEDULE_CHAINLAYOUT_H

#include "lib/Schedule/ChainStep.h"

namespace tensorc::schedule {

/// The way of a tile between global and shared memory. Modes that continue each
/// other in both may be folded into one: 32 rows of 35 doubles cannot move in
/// vectors, but 1120 doubles can. Every member is in terms of those modes.
struct Transfer {
  PerMode extents, tile, strides;
  DigitList tiles;
  SharedTile shared;
  TileWalk walk;

  /// Whether cp.async can do it; otherwise it passes through registers.
  bool isAsync() const { return walk.width * shared.elementBytes >= 4; }
};

struct ChainTile {
  /// The modes, the contiguous one first.
  ModeOrder order;
  SharedTile shared;
  /// In bytes.
  int64_t start = 0;
  /// Absent for an intermediate.
  std::optional<Transfer> transfer;
  /// Whether all tiles of the chain have the same tile of this tensor.
  bool isInvariant = false;
  /// For all accesses during one tile of the chain.
  double bankCycles = 0;
};

struct ChainLayout {
  /// Along every mode.
  PerMode tile;
  /// The order of the tiles.
  DigitList tiles;
  std::vector<StepLayout> steps;
  std::vector<ChainTile> tensors;
  bool needsWideOffsets = false;
  LaunchShape launch;

  bool isPersistent() const { return launch.blocks < volume(tiles); }
};

/// Checks `schedule` and derives its layout.
Result<ChainLayout> layOut(const Chain &chain, const ChainSchedule &schedule,
                           const DeviceInfo &device);

/// The same with no padding and no search for bank conflicts, which is far
/// quicker.
Result<ChainLayout> sketch(const Chain &chain, const ChainSchedule &schedule,
                           const DeviceInfo &device);

/// Sets the parts of `layout` that depend on the number of blocks.
void layOutLaunch(ChainLayout &layout, const Chain &chain, int64_t blocks,
                  const DeviceInfo &device);

/// Whether `chain` has a shape at which chains can win, and is large enough to
/// repay the time of a search.
bool isWorthChaining(const Chain &chain);

/// The best `count` schedules, the fastest first; none if no tile fits a block.
std::vector<Candidate> rankSchedules(const Chain &chain,
                                     const DeviceInfo &device, size_t count);

} // namespace tensorc::schedule

#endif // TENSORC_LIB_SCHEDULE_CHAINLAYOUT_H
