//===- Choose.h - Picking a problem's schedule ------------------*- C++ -*-===//

#ifndef TENSORC_LIB_SCHEDULE_CHOOSE_H
#define TENSORC_LIB_SCHEDULE_CHOOSE_H

#include "lib/Schedule/Schedule.h"

namespace tensorc::schedule {

/// The schedule that the cost models expect to be fastest.
///
/// `force` overrides them: a kind ("mma"), a kind and a rank among its
/// candidates ("mma:3"), or a schedule in full. It is ignored for a problem
/// that its kind does not apply to.
Result<Schedule> chooseSchedule(const Problem &problem,
                                const DeviceInfo &device,
                                std::string_view force = {});

} // namespace tensorc::schedule

#endif // TENSORC_LIB_SCHEDULE_CHOOSE_H
