//===- Split.h - When to cut a reduction into parts -------------*- C++ -*-===//

#ifndef TENSORC_LIB_SCHEDULE_SPLIT_H
#define TENSORC_LIB_SCHEDULE_SPLIT_H

#include "lib/Schedule/DeviceInfo.h"
#include "lib/Schedule/Problem.h"

namespace tensorc::schedule {

/// How many partial sums each output should have; one means no split. A GPU
/// splits to fill its multiprocessors. The host, a null `gpu`, splits so that
/// rounding errors do not pile up along a very long sum.
int64_t chooseSplit(const Problem &problem, const DeviceInfo *gpu);

/// The time of a product under its best split and schedule.
double estimateProduct(Problem problem, const DeviceInfo &gpu);

} // namespace tensorc::schedule

#endif // TENSORC_LIB_SCHEDULE_SPLIT_H
