//===- DeviceInfo.cpp - What the cost models know of a GPU ----------------===//

#include "lib/Schedule/DeviceInfo.h"

#include "lib/Schedule/Problem.h"
#include "runtime/Errors.h"

#include "llvm/ADT/StringRef.h"

using namespace tensorc;
using namespace tensorc::schedule;

static constexpr int64_t kKiB = 1024;

static constexpr DeviceInfo kDevices[] = {
    {80, 108, 2048, 164 * kKiB, 1410, 1.7e6, 4.0e6, 768, 64},    // A100
    {86, 84, 1536, 100 * kKiB, 1740, 0.7e6, 2.0e6, 512, 2},      // A40
    {89, 142, 1536, 100 * kKiB, 2500, 0.8e6, 4.5e6, 512, 2},     // L40S
    {90, 132, 2048, 228 * kKiB, 1755, 3.0e6, 7.8e6, 1050, 128},  // H100
    {100, 148, 2048, 228 * kKiB, 1900, 7.0e6, 10.0e6, 1050, 64}, // B200
    {120, 188, 1536, 100 * kKiB, 2500, 1.6e6, 6.0e6, 512, 2},    // RTX 6000
};

int64_t DeviceInfo::residentBlocks(int64_t threads, int64_t registersPerThread,
                                   int64_t sharedBytes) const {
  constexpr int64_t kMaxBlocks = 32, kQuadrants = 4, kQuadrantRegisters = 16384;
  int64_t warpRegisters = roundUp(registersPerThread, 8) * kWarpSize;
  int64_t warps = kQuadrants * (kQuadrantRegisters / warpRegisters);
  return std::min({kMaxBlocks, threadsPerMultiprocessor / threads,
                   warps * kWarpSize / threads,
                   sharedBytesPerMultiprocessor /
                       (roundUp(sharedBytes, 128) + kReservedSharedBytes)});
}

Result<DeviceInfo> schedule::describeArch(std::string_view arch) {
  llvm::StringRef rest = arch;
  int capability = 0;
  if (!rest.consume_front("sm_") || rest.consumeInteger(10, capability) ||
      !(rest.empty() || rest == "a" || rest == "f"))
    return invalidArgument("unknown architecture '", arch,
                           "': expected a name such as sm_80 or sm_90a");
  if (capability < 80)
    return makeError(ErrorCode::Unavailable, "architecture ", arch,
                     " is too old: tensorc needs sm_80 or later");

  // An unlisted part is assumed to have the modest limits of sm_86.
  DeviceInfo device = kDevices[1];
  for (const DeviceInfo &known : kDevices)
    if (known.capability == capability)
      device = known;
  device.capability = capability;
  device.hasWarpgroupMma = arch == "sm_90a";
  return device;
}
