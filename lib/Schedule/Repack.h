//===- Repack.h - When to copy a product's operands first -------*- C++ -*-===//
//
// The fast kernels need aligned rows, a mode of unit stride that is no batch
// mode, and extents along K that fill their tiles. A product with much reuse
// can afford to copy its operands into such a form. In "fbea,cedf->dcba" with
// all extents 72, a tile of 64 along f would be nearly half empty; once both
// factors are packed, e and f merge into one mode of 5184.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_SCHEDULE_REPACK_H
#define TENSORC_LIB_SCHEDULE_REPACK_H

#include "lib/Schedule/DeviceInfo.h"
#include "lib/Schedule/Problem.h"

#include <array>

namespace tensorc::schedule {

/// A new buffer that stands in for a factor or the output.
struct PackedOperand {
  PerMode strides;
  int64_t elements = 0;
  /// Whether it holds what the product multiplies or sums, and not what the
  /// operand holds.
  bool isConverted = false;
};

struct Repacking {
  std::array<std::optional<PackedOperand>, 2> factors;
  std::optional<PackedOperand> output;
  /// Of the new buffers.
  double bytes = 0;
  double copyMicroseconds = 0;
  /// The copies and the product take at least this long.
  double leastMicroseconds = 0;
};

/// Whether a product uses each element often enough to afford a copy.
bool isWorthRepacking(const Problem &problem);

/// The ways to repack a product for the tensor cores, the cheapest first.
std::vector<Repacking> proposeRepackings(const Problem &problem,
                                         const DeviceInfo &device);

} // namespace tensorc::schedule

#endif // TENSORC_LIB_SCHEDULE_REPACK_H
