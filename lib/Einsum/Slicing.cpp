//===- Slicing.cpp - Fitting an einsum into a memory limit ----------------===//
//
// While the steps do not fit, the chunk of one mode is halved: the one that
// frees the most memory for the time that it adds. The tree is then fitted to
// the shorter modes. At the end each chunk grows again as far as the limit
// allows.
//
//===----------------------------------------------------------------------===//

#include "lib/Einsum/Slicing.h"

#include "lib/Einsum/Deadline.h"
#include "lib/Einsum/MutableTree.h"
#include "lib/Einsum/Random.h"
#include "lib/Einsum/Search.h"
#include "lib/Einsum/SlicedSteps.h"
#include "runtime/Errors.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <iomanip>

using namespace tensorc;
using namespace tensorc::notation;

/// Starting a kernel for each would take weeks.
static constexpr double kMaxSlices = 0x1p40;

namespace {
class Slicer {
public:
  Slicer(const ContractionTree &tree, const MemoryBudget &budget, bool hoists,
         bool reorders)
      : network(tree.network()), budget(budget), hoists(hoists),
        reorders(reorders), steps(tree, budget, hoists),
        chunks(network.extents), now(steps.measure(chunks)) {}

  void run();
  bool fits() const { return fits(now); }
  const Footprint &footprint() const { return now; }
  Slicing slicing() const;

private:
  bool fits(const Footprint &footprint) const {
    return footprint.peakBytes <= budget.limit;
  }
  Footprint measureWith(Mode mode, int64_t chunk);
  void setChunk(Mode mode, int64_t chunk);
  double outlook(const Footprint &footprint) const;
  void consider(const MutableTree &tree);
  void refitTree();
  bool halveOneChunk();
  void growChunk(Mode mode);

  const Network &network;
  const MemoryBudget &budget;
  bool hoists, reorders;
  SlicedSteps steps;
  Chunks chunks;
  Footprint now;
  Random random{0};
};
} // namespace

static bool canFinish(const Footprint &footprint) {
  return footprint.slices <= kMaxSlices &&
         footprint.multiplyAdds <= kMaxMultiplyAdds;
}

Footprint Slicer::measureWith(Mode mode, int64_t chunk) {
  std::swap(chunks[mode], chunk);
  Footprint footprint = steps.measure(chunks);
  chunks[mode] = chunk;
  return footprint;
}

void Slicer::setChunk(Mode mode, int64_t chunk) {
  chunks[mode] = chunk;
  now = steps.measure(chunks);
}

/// The time that steps may be expected to take once they have been made to fit.
double Slicer::outlook(const Footprint &footprint) const {
  return footprint.time *
         std::sqrt(std::max(1.0, footprint.peakBytes / (budget.limit + 1.0)));
}

void Slicer::consider(const MutableTree &tree) {
  SlicedSteps other(treeOf(network, tree.pairs()), budget, hoists);
  Footprint footprint = other.measure(chunks);
  if (fits(footprint) < fits() || !(outlook(footprint) < outlook(now)))
    return;
  steps = std::move(other);
  now = std::move(footprint);
}

void Slicer::refitTree() {
  constexpr int64_t kRotations = 200'000, kMaxSweeps = 400;
  Network slice = network;
  slice.extents = chunks;
  MutableTree tree(slice, steps.pairs(), kTrafficCost);
  // The same products, in the order that suits their new sizes.
  consider(tree);
  if (!reorders)
    return;
  Deadline never;
  tree.anneal({std::min(kRotations / std::ssize(network.inputs), kMaxSweeps),
               /*coldness=*/10},
              random, never);
  tree.reorderSubtrees(/*leaves=*/8, /*count=*/32, never);
  consider(tree);
}

bool Slicer::halveOneChunk() {
  // Among cuts that are free, these prefer the greatest gain and no new loop.
  constexpr double kLeastLoss = 1e-3, kLossOfNewLoop = 1e-2;
  std::optional<std::pair<double, Mode>> best;
  for (Mode mode : steps.candidates(chunks)) {
    Footprint next = measureWith(mode, llvm::divideCeil(chunks[mode], 2));
    double gain = now.excess - next.excess;
    double loss = std::max(std::log2(next.time / now.time), kLeastLoss);
    if (chunks[mode] == network.extents[mode])
      loss += kLossOfNewLoop;
    // A first cut can lose memory, to the accumulator and to kept results.
    double merit = gain > 0 ? gain / loss : gain;
    if (!best || merit > best->first)
      best = {merit, mode};
  }
  if (best)
    setChunk(best->second, llvm::divideCeil(chunks[best->second], 2));
  return best.has_value();
}

/// A chunk a little under `largest` at most. One that divides the extent needs
/// no second set of kernels, and a multiple of 16 keeps views aligned.
static int64_t roundChunk(int64_t extent, int64_t largest) {
  constexpr int64_t kMaxTries = 1024, kVector = 16;
  int64_t fewest = llvm::divideCeil(extent, largest);
  for (int64_t count = fewest;
       count <= fewest + std::min(fewest / 4, kMaxTries); ++count)
    if (extent % count == 0)
      return extent / count;
  return largest < 4 * kVector ? largest : largest / kVector * kVector;
}

void Slicer::growChunk(Mode mode) {
  int64_t extent = network.extents[mode];
  int64_t largest = fits(measureWith(mode, extent)) ? extent : chunks[mode];
  for (int64_t tooLarge = extent; largest + 1 < tooLarge;) {
    int64_t middle = largest + (tooLarge - largest) / 2;
    (fits(measureWith(mode, middle)) ? largest : tooLarge) = middle;
  }
  setChunk(mode, roundChunk(extent, largest));
}

void Slicer::run() {
  if (fits())
    return;
  refitTree();
  while (!fits() && canFinish(now) && halveOneChunk())
    refitTree();
  if (!fits())
    return;

  // The cut that wastes most time grows first.
  std::vector<std::pair<double, Mode>> cuts;
  for (Mode mode = 0; mode < chunks.size(); ++mode)
    if (int64_t extent = network.extents[mode]; chunks[mode] < extent)
      cuts.emplace_back(
          measureWith(mode, std::min(2 * chunks[mode], extent)).time, mode);
  llvm::sort(cuts);
  for (Mode mode : llvm::make_second_range(cuts))
    growChunk(mode);
}

Slicing Slicer::slicing() const {
  std::vector<Cut> cuts;
  for (Mode mode = 0; mode < chunks.size(); ++mode)
    if (chunks[mode] < network.extents[mode])
      cuts.push_back({mode, chunks[mode]});
  std::ranges::stable_partition(cuts, [&](Cut cut) {
    return llvm::is_contained(network.output, cut.mode);
  });
  return {treeOf(network, steps.pairs()),
          std::move(cuts),
          now.isRepeated,
          now.slices,
          static_cast<size_t>(now.peakBytes),
          now.multiplyAdds};
}

static Status explainFailure(const Footprint &whole, const Footprint &sliced,
                             size_t limit) {
  auto error = [&](const auto &...parts) {
    return makeError(ErrorCode::OutOfMemory, "the memory limit of ", limit,
                     " bytes cannot be met: the intermediates take ",
                     std::setprecision(15), whole.peakBytes, " bytes, and ",
                     sliced.peakBytes, parts...);
  };
  if (canFinish(sliced))
    return error(" bytes even in the smallest slices");
  return error(" bytes in ", std::setprecision(3), sliced.slices, " slices of ",
               sliced.multiplyAdds,
               " multiply-adds in all, which is too costly to finish");
}

Result<Slicing> notation::chooseSlices(const ContractionTree &tree,
                                       const MemoryBudget &budget,
                                       bool mayReorder) {
  if (tree.network().isEmpty())
    return Slicing{tree};
  TC_TRY(checkCost(tree.network(), listSteps(tree)));
  mayReorder &= tree.network().groups.empty();
  std::optional<Slicer> best;
  auto isDone = [](const Slicer &slicer) {
    return slicer.fits() && canFinish(slicer.footprint());
  };
  auto rank = [&](const Slicer &slicer) {
    const Footprint &footprint = slicer.footprint();
    return std::pair(!isDone(slicer),
                     isDone(slicer) ? footprint.time : footprint.peakBytes);
  };
  auto attempt = [&](bool hoists, bool reorders) {
    Slicer slicer(tree, budget, hoists, reorders);
    slicer.run();
    if (!best || rank(slicer) < rank(*best))
      best.emplace(std::move(slicer));
  };
  // Kept results can take most of a small limit, so that repeating them wins.
  for (bool hoists : {true, false}) {
    attempt(hoists, /*reorders=*/false);
    if (mayReorder)
      attempt(hoists, /*reorders=*/true);
  }
  if (isDone(*best))
    return best->slicing();
  return explainFailure(Slicer(tree, budget, true, false).footprint(),
                        best->footprint(), budget.limit);
}
