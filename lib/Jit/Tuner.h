//===- Tuner.h - Choosing a plan by timing several --------------*- C++ -*-===//
//
// The tuner compiles and times whole plans, many at a time, in four steps:
//
//   1. Each variant of the pipeline's early decisions, with the schedules that
//      the cost models choose. Variant 0 is thus the untuned plan.
//   2. For the best variants, rounds in which every kernel that matters takes
//      its next candidate. A kernel is timed within its plan, among the same
//      neighbours and caches as when it is used.
//   3. The plan in which each kernel has its fastest candidate.
//   4. The best few plans against the untuned one, at greater length.
//
// With two kernels, rounds that take 50 + 30, 40 + 35 and 45 + 25 us give the
// first kernel candidate 1 and the second candidate 2, for about 65 us.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_JIT_TUNER_H
#define TENSORC_LIB_JIT_TUNER_H

#include "runtime/LaunchPlan.h"
#include "tensorc/Compile.h"

#include <chrono>

namespace mlir {
class ModuleOp;
} // namespace mlir

namespace tensorc::jit {

/// Work under way may overrun this a little, and three seconds are promised.
inline constexpr std::chrono::milliseconds kTuningTime{2600};

/// The fastest plan for `program`, which is left as it is, with its cubin. The
/// error is InvalidArgument if the program is to blame; after any other,
/// another try may succeed.
Result<runtime::CompiledModule>
tune(mlir::ModuleOp program, const CompileOptions &options, Device device,
     std::chrono::milliseconds budget = kTuningTime);

} // namespace tensorc::jit

#endif // TENSORC_LIB_JIT_TUNER_H
