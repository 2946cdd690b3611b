//===- Testbed.h - Where bench runs and times a plan ------------*- C++ -*-===//

#ifndef TENSORC_TOOLS_TENSORC_TESTBED_H
#define TENSORC_TOOLS_TENSORC_TESTBED_H

#include "tensorc/Plan.h"

namespace tensorc::cli {

/// One case's operands, in host memory. All of them and the result lie in one
/// block, so that a device holds a copy of it at the same offsets.
struct Workload {
  std::vector<TensorView> operands;
  TensorView result;
  /// The operands come first, and end where the result starts.
  std::span<std::byte> block;
};

class Testbed {
public:
  virtual ~Testbed() = default;

  /// Fills the result with NaN, runs the plan many times and returns the
  /// microseconds that one run takes. The result ends up in `workload`.
  virtual Result<double> measure(const Plan &plan,
                                 const Workload &workload) = 0;
};

Result<std::unique_ptr<Testbed>> createTestbed(Target target);

} // namespace tensorc::cli

#endif // TENSORC_TOOLS_TENSORC_TESTBED_H
