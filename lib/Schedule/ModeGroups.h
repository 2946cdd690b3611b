//===- ModeGroups.h - Batch, M, N and K modes of a product ------*- C++ -*-===//

#ifndef TENSORC_LIB_SCHEDULE_MODEGROUPS_H
#define TENSORC_LIB_SCHEDULE_MODEGROUPS_H

#include "lib/Schedule/Problem.h"

#include <array>

namespace tensorc::schedule {

/// C[batch, m, n] is the sum over k of A[batch, m, k] * B[batch, n, k].
enum Group { Batch, M, N, K };
inline constexpr Group kGroups[] = {Batch, M, N, K};

using ModeGroups = std::array<ModeOrder, 4>;

/// The groups with the first factor as A or, if `swapped`, the second. Nothing
/// unless the problem is a real product with M, N and K modes.
std::optional<ModeGroups> classifyModes(const Problem &problem,
                                        bool swapped = false);

/// Whether each element of both factors is used often enough to be worth
/// staging in shared memory.
bool hasReuse(const Problem &problem, const ModeGroups &groups);

} // namespace tensorc::schedule

#endif // TENSORC_LIB_SCHEDULE_MODEGROUPS_H
