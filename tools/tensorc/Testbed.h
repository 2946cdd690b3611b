//===- Testbed.h - Where bench runs and times a plan ------------*- C++ -*-===//

#ifndef TENSORC_TOOLS_TENSORC_TESTBED_H
#define TENSORC_TOOLS_TENSORC_TESTBED_H

#include "tools/tensorc/Workload.h"

namespace tensorc::cli {

class Testbed {
public:
  virtual ~Testbed() = default;

  /// Fills the result and the workspace with NaN, runs the plan many times and
  /// returns the microseconds that one run takes.
  virtual Result<double> measure(const Plan &plan,
                                 const Workload &workload) = 0;

  /// The same for a plan that reads what the last one left in the workspace.
  virtual Result<double> measureAgain(const Plan &plan,
                                      const Workload &workload) = 0;

  /// Whether measuring leaves the host's processors and `workload` alone.
  virtual bool isApartFromHost() const = 0;

  /// Puts the last result in `workload`.
  virtual Status fetchResult(const Workload &workload) = 0;
};

Result<std::unique_ptr<Testbed>> createTestbed(Target target);

} // namespace tensorc::cli

#endif // TENSORC_TOOLS_TENSORC_TESTBED_H
