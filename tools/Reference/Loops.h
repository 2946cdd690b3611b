//===- Loops.h - Loops over index spaces, on all cores ----------*- C++ -*-===//

#ifndef TENSORC_TOOLS_REFERENCE_LOOPS_H
#define TENSORC_TOOLS_REFERENCE_LOOPS_H

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace tensorc::reference {

/// Calls `body(begin, end)` on all cores, for pieces of [0, count) that are at
/// most `grain` long.
void parallelFor(int64_t count, int64_t grain,
                 const std::function<void(int64_t, int64_t)> &body);

/// One loop, which moves through two arrays.
struct Loop {
  int64_t extent = 0;
  std::array<int64_t, 2> strides = {};
  /// The indices to visit, `extent` of them; null means all.
  const int64_t *picks = nullptr;

  int64_t index(int64_t step) const { return picks ? picks[step] : step; }
};

inline int64_t countPoints(std::span<const Loop> loops) {
  int64_t points = 1;
  for (const Loop &loop : loops)
    points *= loop.extent;
  return points;
}

/// Calls `visit(n, first, second)` for each point of a loop nest, with its
/// row-major position and its two offsets, `grain` points to a task.
template <typename Visit>
void forEachPoint(std::span<const Loop> loops, Visit visit,
                  int64_t grain = 1 << 16) {
  parallelFor(countPoints(loops), grain, [&](int64_t begin, int64_t end) {
    std::vector<int64_t> steps(loops.size());
    int64_t first = 0, second = 0;
    auto advance = [&](const Loop &loop, int64_t distance) {
      first += distance * loop.strides[0];
      second += distance * loop.strides[1];
    };
    for (int64_t rest = begin, i = loops.size(); i--; rest /= loops[i].extent) {
      steps[i] = rest % loops[i].extent;
      advance(loops[i], loops[i].index(steps[i]));
    }
    for (int64_t n = begin; n < end; ++n) {
      visit(n, first, second);
      for (size_t i = loops.size(); i--;) {
        int64_t from = loops[i].index(steps[i]);
        if (++steps[i] == loops[i].extent)
          steps[i] = 0;
        advance(loops[i], loops[i].index(steps[i]) - from);
        if (steps[i] != 0)
          break;
      }
    }
  });
}

} // namespace tensorc::reference

#endif // TENSORC_TOOLS_REFERENCE_LOOPS_H
