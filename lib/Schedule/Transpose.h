//===- Transpose.h - Pointwise work across memory orders --------*- C++ -*-===//

#ifndef TENSORC_LIB_SCHEDULE_TRANSPOSE_H
#define TENSORC_LIB_SCHEDULE_TRANSPOSE_H

#include "lib/Schedule/Schedule.h"
#include "lib/Schedule/SharedTile.h"

namespace tensorc::schedule {

/// An input that is read in its own order and parked in shared memory, from
/// where single elements are gathered in the output's order.
struct ParkedInput {
  /// Its position among the extras.
  unsigned extra = 0;
  TileWalk walk;
  SharedTile shared;
  /// In bytes from the start of shared memory.
  int64_t start = 0;
};

struct TransposeLayout {
  llvm::SmallVector<ParkedInput, 1> parked;
  TileWalk outputWalk;
  DigitList tiles;
  LaunchShape launch;
};

/// The extras of pointwise work that the output's order would read with a
/// stride.
llvm::SmallVector<unsigned> crossingExtras(const Problem &problem);

/// Checks `schedule` and derives its layout.
Result<TransposeLayout> layOut(const Problem &problem,
                               const TransposeSchedule &schedule,
                               const DeviceInfo &device);

/// The best `count` schedules, the fastest first, if some extra is crossing.
std::vector<Candidate> proposeTransposes(const Problem &problem,
                                         const DeviceInfo &device,
                                         size_t count);

} // namespace tensorc::schedule

#endif // TENSORC_LIB_SCHEDULE_TRANSPOSE_H
