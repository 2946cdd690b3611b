//===- DeviceInfo.h - What the cost models know of a GPU --------*- C++ -*-===//

#ifndef TENSORC_LIB_SCHEDULE_DEVICEINFO_H
#define TENSORC_LIB_SCHEDULE_DEVICEINFO_H

#include "tensorc/Status.h"

#include <cstdint>
#include <string_view>

namespace tensorc::schedule {

/// The leading card of one architecture. Limits hold for all of its cards; the
/// rates only rank schedules.
struct DeviceInfo {
  /// 90 for sm_90 and sm_90a.
  int capability = 0;
  int64_t multiprocessors = 0;
  int64_t threadsPerMultiprocessor = 0;
  int64_t sharedBytesPerMultiprocessor = 0;
  double cyclesPerMicrosecond = 0;
  double dramBytesPerMicrosecond = 0;
  double l2BytesPerMicrosecond = 0;
  /// Multiply-adds that our mma.sync kernels reach in one cycle of one
  /// multiprocessor.
  double halfMmaRate = 0;
  double doubleMmaRate = 0;
  /// Only sm_90a has wgmma.
  bool hasWarpgroupMma = false;

  /// The driver keeps this much of each block's shared memory for itself.
  static constexpr int64_t kReservedSharedBytes = 1024;

  int64_t sharedBytesPerBlock() const {
    return sharedBytesPerMultiprocessor - kReservedSharedBytes;
  }
  /// Whether f64 tensor cores match f32 multiply-adds in speed.
  bool hasFastDoubles() const { return doubleMmaRate >= 64; }
  bool hasStoreMatrix() const { return capability >= 90; }
  bool hasTma() const { return capability >= 90; }
  int64_t doubleMmaRows() const { return capability >= 90 ? 16 : 8; }

  /// How many such blocks one multiprocessor holds at once.
  int64_t residentBlocks(int64_t threads, int64_t registersPerThread,
                         int64_t sharedBytes) const;
};

/// Describes "sm_80", "sm_90a" and the like.
Result<DeviceInfo> describeArch(std::string_view arch);

} // namespace tensorc::schedule

#endif // TENSORC_LIB_SCHEDULE_DEVICEINFO_H
