//===- Calibration.h - The cost models' ranking, for timing -----*- C++ -*-===//
//
// `tensorc bench --candidates` calls this. It is exported for that command's
// sake, and is no part of the API.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_JIT_CALIBRATION_H
#define TENSORC_LIB_JIT_CALIBRATION_H

#include "tensorc/Einsum.h"

#include <functional>

namespace tensorc {

/// One schedule for the kernel that the cost models expect to take longest.
struct RankedSchedule {
  struct Plans {
    Plan whole;
    /// Takes the same operands and workspace, but launches only that kernel.
    Plan kernelAlone;
  };

  double estimatedMicroseconds = 0;
  /// Several may run at once.
  std::function<Result<Plans>()> compile;
};

/// Up to `count` of them, in the order in which tuning would try them.
TENSORC_API Result<std::vector<RankedSchedule>>
rankHeaviestKernel(const Expression &expression,
                   std::span<const TensorType> operands,
                   const EinsumOptions &options, size_t count);

} // namespace tensorc

#endif // TENSORC_LIB_JIT_CALIBRATION_H
