//===- Contraction.h - Products tiled along every mode ----------*- C++ -*-===//
//
// Nothing is transposed in global memory. Each tensor's tile sits in shared
// memory in that tensor's own order, so all global accesses are vectors in long
// runs, and only the fragments are gathered and scattered with strides.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_SCHEDULE_CONTRACTION_H
#define TENSORC_LIB_SCHEDULE_CONTRACTION_H

#include "lib/Schedule/Fragments.h"
#include "lib/Schedule/ModeGroups.h"
#include "lib/Schedule/Schedule.h"
#include "lib/Schedule/TensorBox.h"

namespace tensorc::schedule {

/// The multiply-add that a warp repeats.
enum class Atom {
  /// mma.sync on f16 or bf16, summing in f32.
  HalfMma,
  /// mma.sync on f64. f32 is widened for it, which loses no precision.
  DoubleMma,
  /// mma.sync on f32 rounded to tf32.
  Tf32Mma,
  /// Three of those, on the high and the low bits of f32.
  SplitTf32Mma,
  /// The nest's own scalar arithmetic, for any type.
  Scalar,
};

/// The atom for `kind`, if the problem's types and the device have one.
std::optional<Atom> chooseAtom(const Problem &problem, Kind kind,
                               const DeviceInfo &device);

/// Whether TMA can fetch both factors as they are.
bool suitsTma(const Problem &problem, const DeviceInfo &device);

/// A tile's extent along `group` is a multiple of this, times the warps.
int64_t granuleOf(Atom atom, Group group);

/// One tensor's way between global memory and registers.
struct StagedTensor {
  const Operand *operand = nullptr;
  /// The tile's modes, in the tensor's memory order.
  ModeOrder order;
  TileWalk walk;
  SharedTile shared;
  FragmentLayout fragment;
  /// Whether cp.async or TMA can fetch it; otherwise it passes through
  /// registers.
  bool isAsync = false;
  /// For a factor of kind Tma.
  std::optional<TensorBox> box;
  /// Whether some 32-byte sector of the tensor lands across two in shared
  /// memory. A copy that bypasses L1 then fetches that sector from L2 twice.
  bool splitsSectors = false;

  /// How many a tile has, along the mode of the walk.
  int64_t rows = 0;
  /// For the copy of one tile and the fragment accesses to it.
  double bankCycles = 0;
};

struct ContractionLayout {
  Atom atom = Atom::Scalar;
  bool usesTma = false;
  /// The rows that one f64 mma.sync takes on this device.
  int64_t doubleMmaRows = 0;
  ModeGroups groups;
  StagedTensor a, b, c;
  /// Whether the nest's `finish` runs before C's tile is staged, so that shared
  /// memory holds outputs and not accumulators.
  bool finishesEarly = false;
  /// The order of the tiles, and of one tile's steps along K.
  DigitList tiles, steps;
  /// Whether some extent is dynamic. Each tile then has a block of its own.
  bool isDynamic = false;
  /// How many steps ahead of the arithmetic the fetches run.
  int64_t prefetch = 0;
  /// Where C's tile starts. It reuses the stages unless a block takes several
  /// tiles.
  int64_t outputAt = 0;
  /// Where the mbarriers of kind Tma start.
  int64_t barriersAt = 0;
  int64_t accumulatorRegisters = 0;
  LaunchShape launch;

  int64_t stageBytes() const { return a.shared.bytes + b.shared.bytes; }
  bool isPersistent() const { return launch.blocks < volume(tiles); }
};

/// Checks `schedule` and derives its layout.
Result<ContractionLayout> layOut(const Problem &problem,
                                 const ContractionSchedule &schedule,
                                 const DeviceInfo &device);

/// The layout of a valid schedule with the size of each shared tile guessed,
/// and its strides and the order of the tiles left out, which is far quicker.
ContractionLayout sketch(const Problem &problem,
                         const ContractionSchedule &schedule,
                         const DeviceInfo &device);

/// Sets the parts of `layout` that depend on the schedule's stages and blocks.
void layOutPipeline(ContractionLayout &layout,
                    const ContractionSchedule &schedule);

/// The best `count` or more schedules of kind Mma, Tma or Fma, the fastest
/// first.
std::vector<Candidate> proposeContractions(const Problem &problem, Kind kind,
                                           const DeviceInfo &device,
                                           size_t count);

} // namespace tensorc::schedule

#endif // TENSORC_LIB_SCHEDULE_CONTRACTION_H
