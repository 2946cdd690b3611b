//===- Variety.h - Picking candidates that differ ---------------*- C++ -*-===//

#ifndef TENSORC_LIB_SCHEDULE_VARIETY_H
#define TENSORC_LIB_SCHEDULE_VARIETY_H

#include "lib/Schedule/Schedule.h"

namespace tensorc::schedule {

/// Up to `count` of `candidates`, starting with the first. Near-copies share
/// their model's errors, so each pick makes those that resemble it look slower.
/// Duplicates go, and so do those that are far slower than the first.
std::vector<Candidate> pickVaried(llvm::ArrayRef<Candidate> candidates,
                                  size_t count);

} // namespace tensorc::schedule

#endif // TENSORC_LIB_SCHEDULE_VARIETY_H
