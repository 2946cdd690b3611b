//===- Sweep.h - Kernels that read global memory directly -------*- C++ -*-===//

#ifndef TENSORC_LIB_SCHEDULE_SWEEP_H
#define TENSORC_LIB_SCHEDULE_SWEEP_H

#include "lib/Schedule/Digits.h"
#include "lib/Schedule/Schedule.h"

namespace tensorc::schedule {

struct SweepLayout {
  /// What one team computes at a time: an output, or a vector of them.
  DigitList items;
  /// What one thread adds at a time: a term, or a vector of them.
  DigitList terms;
  /// The mode that vectors run along, unless the problem has none.
  std::optional<unsigned> vectorMode;
  /// The distance in threads between members of a team.
  int64_t memberStride = 1;
  LaunchShape launch;
};

/// Checks `schedule` and derives its layout.
Result<SweepLayout> layOut(const Problem &problem,
                           const SweepSchedule &schedule,
                           const DeviceInfo &device);

/// The schedules of kind Flat, Row or Column, in no order.
std::vector<Candidate> proposeSweeps(const Problem &problem, Kind kind,
                                     const DeviceInfo &device);

} // namespace tensorc::schedule

#endif // TENSORC_LIB_SCHEDULE_SWEEP_H
