//===- Choose.h - Picking a problem's schedule ------------------*- C++ -*-===//

#ifndef TENSORC_LIB_SCHEDULE_CHOOSE_H
#define TENSORC_LIB_SCHEDULE_CHOOSE_H

#include "lib/Schedule/Schedule.h"

namespace tensorc::schedule {

/// A user's word against the cost models: a kind ("mma"), a kind and a rank
/// among its candidates ("mma:3"), or a schedule in full.
struct Override {
  Kind kind;
  uint16_t rank = 0;
  std::optional<Schedule> schedule;
};

Result<Override> parseOverride(std::string_view text);

/// Whether `kind` can take the problem as its operands lie in memory.
bool applies(const Problem &problem, Kind kind, const DeviceInfo &device);

/// The schedule that the cost models expect to be fastest, unless `force` is an
/// Override whose kind applies to the problem.
Result<Schedule> chooseSchedule(const Problem &problem,
                                const DeviceInfo &device,
                                std::string_view force = {});

/// Up to `count` schedules worth timing, of any kind that applies and unlike
/// each other. The first is the one that chooseSchedule gives.
std::vector<Candidate> rankSchedules(const Problem &problem,
                                     const DeviceInfo &device, size_t count);

} // namespace tensorc::schedule

#endif // TENSORC_LIB_SCHEDULE_CHOOSE_H
