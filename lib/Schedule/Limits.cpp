//===- Limits.cpp - What any schedule must respect ------------------------===//

#include "lib/Schedule/Limits.h"

#include "runtime/Errors.h"

using namespace tensorc;
using namespace tensorc::schedule;

Status schedule::checkTile(const Problem &problem, const PerMode &tile) {
  constexpr double kMaxVolume = 1 << 24;
  if (tile.size() != problem.modes())
    return invalidArgument("its tile has ", tile.size(), " sizes for ",
                           problem.modes(), " modes");
  double size = 1;
  for (int64_t extent : tile)
    size *= extent;
  if (size < 1 || size > kMaxVolume)
    return invalidArgument("its tile is empty or too large");
  return {};
}

Status schedule::checkLaunch(const LaunchShape &launch,
                             const DeviceInfo &device) {
  constexpr int64_t kMaxThreads = 1024;
  if (launch.threads < 1 || launch.threads > kMaxThreads)
    return invalidArgument("it has ", launch.threads,
                           " threads, and a block takes 1 to ", kMaxThreads);
  if (launch.blocks < 1 || launch.blocks > INT32_MAX)
    return invalidArgument("it has ", launch.blocks,
                           " blocks, and a grid takes 1 to ", INT32_MAX);
  if (launch.sharedBytes > device.sharedBytesPerBlock())
    return invalidArgument("it needs ", launch.sharedBytes,
                           " bytes of shared memory, and a block has ",
                           device.sharedBytesPerBlock());
  return {};
}
