//===- ModeGroups.cpp - Batch, M, N and K modes of a product --------------===//

#include "lib/Schedule/ModeGroups.h"

using namespace tensorc;
using namespace tensorc::schedule;

std::optional<ModeGroups> schedule::classifyModes(const Problem &problem,
                                                  bool swapped) {
  if (!problem.product || problem.product->operandType == DType::C64 ||
      problem.product->operandType == DType::C128)
    return std::nullopt;

  if (problem.factors[0].isIota || problem.factors[1].isIota)
    return std::nullopt;

  ModeGroups groups;
  groups[K] = problem.reduced();
  for (unsigned mode : problem.parallel()) {
    bool inA = problem.factors[swapped].strides[mode] != 0;
    bool inB = problem.factors[!swapped].strides[mode] != 0;
    groups[inA == inB ? Batch : inA ? M : N].push_back(mode);
  }
  if (groups[M].empty() || groups[N].empty() || groups[K].empty())
    return std::nullopt;
  return groups;
}

bool schedule::hasReuse(const Problem &problem, const ModeGroups &groups) {
  int64_t m = volume(problem.extents, groups[M]);
  int64_t n = volume(problem.extents, groups[N]);
  return std::min(m, n) >= 3 && std::max(m, n) >= 8 &&
         volume(problem.extents, groups[K]) >= 3;
}
