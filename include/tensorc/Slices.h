//===- Slices.h - Sharing out the work of a sliced plan ---------*- C++ -*-===//
//
// An einsum whose intermediates exceed the memory limit runs in slices. Several
// processes that prepare the same plan may each run some of them:
//
//   int64_t count = countSlices(plan);
//   Result<Plan> mine = selectSlices(
//       plan, {.first = count * rank / ranks, .end = count * (rank + 1) /
//       ranks});
//
// The sum of their outputs is the result.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_INCLUDE_TENSORC_SLICES_H
#define TENSORC_INCLUDE_TENSORC_SLICES_H

#include "tensorc/Plan.h"

#include <functional>

namespace tensorc {

struct SliceOptions {
  /// The slices from `first` up to, but without, `end`; by default all.
  int64_t first = 0;
  std::optional<int64_t> end;
  /// Called between slices on the running thread, which then waits for the GPU
  /// now and again. If it returns true, the run fails with
  /// ErrorCode::Cancelled, and its outputs are unfinished.
  std::function<bool()> cancelled;
};

/// How many slices can be shared out. This is 1 unless the plan is sliced and
/// its program is one einsum and nothing else.
TENSORC_API int64_t countSlices(const Plan &plan);

/// A plan that shares the code of `plan`, and writes to its whole output what
/// some of the slices, at least one, add to the result.
TENSORC_API Result<Plan> selectSlices(const Plan &plan,
                                      const SliceOptions &options);

} // namespace tensorc

#endif // TENSORC_INCLUDE_TENSORC_SLICES_H
