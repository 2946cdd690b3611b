//===- Peak.h - The best that a product can do ------------------*- C++ -*-===//

#ifndef TENSORC_LIB_SCHEDULE_PEAK_H
#define TENSORC_LIB_SCHEDULE_PEAK_H

#include "lib/Schedule/DeviceInfo.h"
#include "lib/Schedule/Problem.h"

namespace tensorc::schedule {

/// Of one multiprocessor, with the best instruction for the product's types.
double peakMultiplyAddsPerCycle(const Problem &problem,
                                const DeviceInfo &device);

/// The time of the product's arithmetic if each multiprocessor keeps up that
/// rate.
double arithmeticMicroseconds(const Problem &problem,
                              double multiplyAddsPerCycle,
                              const DeviceInfo &device);

/// The time to move each operand once.
double dramMicroseconds(const Problem &problem, const DeviceInfo &device);

/// No schedule of the product, in any layout, is expected to be faster.
double leastMicroseconds(const Problem &problem, const DeviceInfo &device);

} // namespace tensorc::schedule

#endif // TENSORC_LIB_SCHEDULE_PEAK_H
