//===- ProductOrder.cpp - The order of a product's tiles ------------------===//

#include "lib/Schedule/ProductOrder.h"

#include "lib/Schedule/Tiles.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>

using namespace tensorc;
using namespace tensorc::schedule;

/// A factor of this size stays in any card's L2 while the other streams by.
static constexpr double kCachedBytes = 12 << 20;

static DigitList digitsAlong(const DigitList &digits, const ModeOrder &modes) {
  return DigitList(llvm::make_filter_range(digits, [&](const Digit &digit) {
    return llvm::is_contained(modes, digit.mode);
  }));
}

/// The low digits, up to a volume of `limit`, and the rest.
static std::pair<DigitList, DigitList> cutBand(const DigitList &digits,
                                               int64_t limit) {
  int64_t width = std::min(limit, volume(digits));
  while (!cutsEvenly(digits, width))
    --width;
  return splitDigits(digits, width);
}

DigitList schedule::orderProductTiles(const Problem &problem,
                                      const ModeGroups &groups,
                                      const PerMode &tile,
                                      const DeviceInfo &device) {
  DigitList plain = orderTiles(problem, tile);
  double batches = volume(problem.extents, groups[Batch]);
  // A band must cut its digit evenly.
  if (!problem.extents.isStatic(problem.parallel()) ||
      llvm::any_of(problem.factors, [&](const Operand &factor) {
        return problem.footprint(factor) <= kCachedBytes * batches;
      }))
    return plain;

  DigitList best;
  double fewestRows = INFINITY, running = device.multiprocessors;
  for (auto [across, along] : {std::pair(N, M), std::pair(M, N)}) {
    double width = volume(tile, groups[across]);
    double height = volume(tile, groups[along]);
    auto [order, rest] =
        cutBand(digitsAlong(plain, groups[across]),
                std::ceil(std::sqrt(2 * running * height / width)));
    double rows = volume(order) * width + running / volume(order) * height;
    if (rows >= fewestRows)
      continue;
    order.append(digitsAlong(plain, groups[along]));
    order.append(rest);
    order.append(digitsAlong(plain, groups[Batch]));
    best = order;
    fewestRows = rows;
  }
  return best;
}
