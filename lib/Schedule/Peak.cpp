//===- Peak.cpp - The best that a product can do --------------------------===//

#include "lib/Schedule/Peak.h"

#include "lib/Schedule/ContractionCost.h"
#include "lib/Schedule/Warpgroup.h"

using namespace tensorc;
using namespace tensorc::schedule;

double schedule::peakMultiplyAddsPerCycle(const Problem &problem,
                                          const DeviceInfo &device) {
  Atom atom = chooseAtom(problem, Kind::Mma, device).value_or(Atom::Scalar);
  if (!device.hasWarpgroupMma)
    return multiplyAddsPerCycle(problem, atom, device);
  std::optional<std::array<DType, 2>> types = findWarpgroupTypes(problem);
  if (!types && atom != Atom::HalfMma && atom != Atom::Tf32Mma)
    return multiplyAddsPerCycle(problem, atom, device);
  DType type = types ? types->front() : problem.product->operandType;
  return kSlabRows * kSliceBytes / kCyclesPerColumn / byteWidth(type);
}

double schedule::dramMicroseconds(const Problem &problem,
                                  const DeviceInfo &device) {
  double bytes = 0;
  for (const Operand *operand : problem.operands())
    bytes += problem.footprint(*operand);
  return bytes / device.dramBytesPerMicrosecond;
}

double schedule::arithmeticMicroseconds(const Problem &problem,
                                        double multiplyAddsPerCycle,
                                        const DeviceInfo &device) {
  return double(volume(problem.extents, problem.all())) / multiplyAddsPerCycle /
         double(device.multiprocessors) / device.cyclesPerMicrosecond;
}

double schedule::leastMicroseconds(const Problem &problem,
                                   const DeviceInfo &device) {
  return kLaunchMicroseconds +
         std::max(
             arithmeticMicroseconds(
                 problem, peakMultiplyAddsPerCycle(problem, device), device),
             dramMicroseconds(problem, device));
}
