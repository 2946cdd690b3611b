//===- Warpgroup.h - Products on Hopper's tensor cores ----------*- C++ -*-===//
//
// A block stays on its multiprocessor and takes one tile after another. One
// thread of its last warpgroup keeps a ring of stages filled by TMA. The other
// warpgroups, the consumers, share a tile's rows out in slabs of 64, and
// multiply with wgmma, which reads both factors straight from shared memory.
//
// There a factor is a row of panels, each one swizzle wide along the factor's
// mode of unit stride. A tile of 256 by 64 halves is one panel of 256 rows if
// that mode is in K, and four panels of 64 rows if it is not.
//
// The sums leave through shared memory in pieces of 64 rows and a few columns,
// so that the ring need not drain between tiles.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_SCHEDULE_WARPGROUP_H
#define TENSORC_LIB_SCHEDULE_WARPGROUP_H

#include "lib/Schedule/Contraction.h"

namespace tensorc::schedule {

inline constexpr int64_t kWarpgroupThreads = 4 * kWarpSize;
/// One wgmma takes so many rows, so many bytes along K, and up to so many
/// columns.
inline constexpr int64_t kSlabRows = 64, kSliceBytes = 32, kMaxColumns = 256;
/// On an H100 it takes half a cycle for each column, but draws so much power
/// that the clock falls.
inline constexpr double kCyclesPerColumn = 0.51;
/// What the producer's threads keep; the rest go to the consumers.
inline constexpr int64_t kProducerRegisters = 32;

/// The types in which wgmma would read the two factors as they are stored. F32
/// stands for tf32.
std::optional<std::array<DType, 2>> findWarpgroupTypes(const Problem &problem);

/// The modes of each group in the order of its flat index, the fastest first.
/// Nothing if wgmma cannot take the product as it lies in memory.
std::optional<ModeGroups> orderWarpgroupModes(const Problem &problem,
                                              bool swapped);

struct PanelledFactor {
  DType type = DType::F16;
  /// Whether the mode of unit stride is in K.
  bool isKMajor = false;
  TensorBox box;
  int64_t panelBytes = 0;
  /// The tile's place in a stage.
  int64_t start = 0;

  int64_t swizzleBytes() const { return box.map.swizzleBytes; }
  /// How far apart two slabs of rows lie.
  int64_t slabBytes() const;
  /// Where the `slice`-th kSliceBytes along K start.
  int64_t sliceStart(int64_t slice) const;
};

/// The way of a consumer's sums to the outputs.
struct PieceLayout {
  int64_t columns = 0;
  /// Count a tile's pieces: along N, then along M.
  DigitList pieces;
  FragmentLayout fragment;
  SharedTile shared;
  /// If there is a box, shared memory holds outputs, and TMA stores them.
  /// Otherwise threads walk the piece.
  std::optional<TensorBox> box;
  TileWalk walk;
  /// Whether `finish` runs in registers, so that shared memory holds outputs.
  bool finishesEarly = false;
  /// Of contiguous memory in the first output.
  double runBytes = 0;
  /// How many pieces of each consumer shared memory holds at once.
  int64_t buffers = 0;
};

/// What a warpgroup multiplies into one slab of sums in one step.
struct SlabProduct {
  PanelledFactor a, b;
  int64_t columns = 0;
  int64_t slices = 0;
};

struct WarpgroupLayout : SlabProduct {
  ModeGroups groups;
  PieceLayout c;
  /// Of each consumer.
  int64_t slabs = 0;
  /// Whether each step starts from zero and is then added to the sums: tensor
  /// cores keep only about 14 bits of a sum of fp8 products.
  bool addsEachStep = false;
  DigitList tiles, steps;
  int64_t stageBytes = 0;
  int64_t piecesAt = 0, barriersAt = 0;
  /// What a consumer's threads ask for, or zero if they start with enough.
  int64_t consumerRegisters = 0;
  LaunchShape launch;

  int64_t piecesPerSlab() const { return columns / c.columns; }
  int64_t piecesPerConsumer() const { return slabs * piecesPerSlab(); }
};

/// Checks `schedule` and derives its layout.
Result<WarpgroupLayout> layOut(const Problem &problem,
                               const WarpgroupSchedule &schedule,
                               const DeviceInfo &device);

/// The best `count` or more schedules of kind Wgmma, the fastest first.
std::vector<Candidate> proposeWarpgroups(const Problem &problem,
                                         const DeviceInfo &device,
                                         size_t count);

} // namespace tensorc::schedule

#endif // TENSORC_LIB_SCHEDULE_WARPGROUP_H
