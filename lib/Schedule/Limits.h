//===- Limits.h - What any schedule must respect ----------------*- C++ -*-===//

#ifndef TENSORC_LIB_SCHEDULE_LIMITS_H
#define TENSORC_LIB_SCHEDULE_LIMITS_H

#include "lib/Schedule/Schedule.h"

namespace tensorc::schedule {

/// Checks that `tile` has a size for each mode and could fit a block.
Status checkTile(const Problem &problem, const PerMode &tile);

/// Checks a launch against the hardware's limits.
Status checkLaunch(const LaunchShape &launch, const DeviceInfo &device);

} // namespace tensorc::schedule

#endif // TENSORC_LIB_SCHEDULE_LIMITS_H
