//===- ThreadOffsets.cpp - Offsets shared by unrolled accesses ------------===//

#include "lib/Codegen/Kit/ThreadOffsets.h"

using namespace tensorc::codegen;
using tensorc::schedule::offsetOf;

Index ThreadOffsets::at(int64_t distance) {
  int64_t first = offsetOf(digits, starts.front() + distance, strides);
  std::vector<int64_t> differences;
  differences.reserve(starts.size());
  for (int64_t start : starts)
    differences.push_back(offsetOf(digits, start + distance, strides) - first);

  if (llvm::all_equal(differences))
    return firstIndex * 0 + first;
  auto found = known.find(differences);
  if (found == known.end()) {
    Index offset = builder.hoistTo(
        home, [&] { return offsetOf(digits, firstIndex + distance, strides); });
    found = known.emplace(std::move(differences), offset + -first).first;
  }
  return found->second + first;
}
