//===- SplitReductions.cpp - Long reductions in parts ---------------------===//
//
// A sum over [3, 4099] points that wants 12 parts makes the mode of extent 3
// parallel, and cuts 4099 into 4 pieces of 1024 and a remainder of 3. One nest
// sums the pieces into a buffer of 3 by 5 partial sums, a second puts the
// remainders in its last column, and a third adds up all 15.
//
//===----------------------------------------------------------------------===//

#include "lib/Schedule/Split.h"
#include "lib/Transforms/Plan/NestAnalysis.h"
#include "lib/Transforms/Plan/Passes.h"
#include "lib/Transforms/Plan/SimplifyModes.h"
#include "lib/Transforms/Plan/SmallSteps.h"
#include "lib/Transforms/Plan/SplitScans.h"
#include "lib/Transforms/Plan/Workspace.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::plan;

namespace tensorc {
#define GEN_PASS_DEF_SPLITREDUCTIONS
#include "lib/Transforms/Plan/Passes.h.inc"
} // namespace tensorc

namespace {
/// `pieces` equal stretches of a mode, which may leave a remainder.
struct Cut {
  Size pieces = 1;
  Size length = 0;

  Size covered() const { return pieces * length; }
};
} // namespace

/// Lengths that are multiples of these keep vectors aligned and tiles full.
static constexpr std::array<int64_t, 3> kGranules = {64, 16, 8};
/// Bounds the search, so that compile time does not grow with the extents.
static constexpr int64_t kMaxDistance = 2048;

/// The most parts that still pass for `wanted`.
static int64_t withSlack(int64_t wanted) { return wanted + wanted / 8; }

/// The counts from half of `wanted` to a little over it, the nearest first.
static SmallVector<int64_t> listCountsNear(int64_t wanted) {
  SmallVector<int64_t> counts = {wanted};
  for (int64_t step = 1; step <= std::min(wanted / 2, kMaxDistance); ++step) {
    if (wanted - step >= 2)
      counts.push_back(wanted - step);
    if (wanted + step <= withSlack(wanted))
      counts.push_back(wanted + step);
  }
  return counts;
}

/// Cuts `extent` into about `wanted` pieces, where 2 <= wanted < extent.
static Cut chooseCut(int64_t extent, int64_t wanted, bool isContiguous) {
  if (extent % wanted == 0 &&
      (!isContiguous || extent / wanted % kGranules.back() == 0))
    return {wanted, extent / wanted};
  SmallVector<int64_t> counts = listCountsNear(wanted);
  auto findExactCut = [&](int64_t granule) -> std::optional<Cut> {
    for (int64_t pieces : counts)
      if (extent % pieces == 0 && extent / pieces % granule == 0)
        return Cut{pieces, extent / pieces};
    return std::nullopt;
  };
  for (int64_t granule : kGranules)
    if (auto cut = findExactCut(granule))
      return *cut;

  // Rounding a piece down to its granule must not shorten it by much.
  const auto *fitting = llvm::find_if(kGranules, [&](int64_t granule) {
    return 4 * granule <= extent / wanted;
  });
  int64_t granule = fitting == kGranules.end() ? 1 : *fitting;
  if (auto cut = findExactCut(1); cut && (!isContiguous || granule == 1))
    return *cut;

  // The remainder runs unsplit, so make it small.
  Cut best;
  for (int64_t pieces : counts) {
    Cut cut{pieces, extent / pieces / granule * granule};
    if (pieces >= wanted - wanted / 4 &&
        cut.covered().typical() > best.covered().typical())
      best = cut;
  }
  return best;
}

/// Pieces of a static length keep their vectors and tiles, however many there
/// turn out to be.
static Cut cutDynamic(const Size &extent, int64_t wanted) {
  int64_t length = llvm::PowerOf2Ceil(extent.typical() / wanted);
  return {extent.over(length), length};
}

/// Builds `nest` with its first `splitModes` reduced modes made parallel,
/// writing the unfinished sums to `partials`.
static void buildPartialSums(OpBuilder &builder, Location location, Nest nest,
                             unsigned splitModes, ArrayRef<Access> partials) {
  nest.parallelModes += splitModes;
  nest.extras.clear();
  nest.outputs.assign(partials.begin(), partials.end());
  nest.finish = passThrough;
  buildSimplified(builder, location, std::move(nest));
}

/// Builds the nests that would replace `op` ahead of it, if it has parts at
/// all.
static bool buildSplit(NestOp op, int64_t wanted) {
  OpBuilder builder(op);
  Location location = op.getLoc();
  Nest nest = Nest::read(op);

  unsigned mode = nest.parallelModes;
  int64_t parts = 1;
  while (mode + 1 < nest.modes() &&
         parts * nest.extents[mode].typical() <= withSlack(wanted))
    parts *= std::max<int64_t>(nest.extents[mode++].typical(), 1);
  Size extent = nest.extents[mode];
  bool isContiguous = llvm::any_of(nest.factors, [&](const Access &factor) {
    return std::abs(factor.strides[mode].typical()) == 1 &&
           !factor.buffer.getDefiningOp<IotaOp>();
  });
  int64_t pieces = std::min(wanted / parts, extent.typical() / 2);
  Cut cut = {1, extent};
  if (pieces >= 2)
    cut = extent.isStatic() ? chooseCut(extent.typical(), pieces, isContiguous)
                            : cutDynamic(extent, pieces);
  if (parts * cut.pieces == 1)
    return false;
  Size remainder = extent - cut.covered();

  // From here on, `mode` counts the pieces and the next one runs along them.
  nest.insertMode(mode, cut.pieces + (remainder != 0), /*isParallel=*/false);
  for (Access &factor : nest.factors)
    if (cut.pieces != 1)
      factor.strides[mode] = factor.strides[mode + 1] * cut.length;
  SmallVector<unsigned> axes = modeRange(nest.parallelModes, mode + 1);
  unsigned splitModes = axes.size();
  axes.append(modeRange(0, nest.parallelModes));
  SmallVector<Access, 2> partials;
  for (Value identity : nest.identities)
    partials.push_back(
        nest.allocate(builder, location, identity.getType(), axes));

  Nest whole = nest;
  whole.extents[mode] = cut.pieces;
  whole.extents[mode + 1] = cut.length;
  buildPartialSums(builder, location, whole, splitModes, partials);

  if (remainder != 0) {
    Nest rest = nest;
    rest.extents[mode] = 1;
    rest.extents[mode + 1] = remainder;
    for (Access &factor : rest.factors)
      factor.advance(cut.pieces * factor.strides[mode]);
    SmallVector<Access, 2> lastPartials = partials;
    for (Access &last : lastPartials)
      last.advance(cut.pieces * last.strides[mode]);
    buildPartialSums(builder, location, rest, splitModes, lastPartials);
  }

  nest.factors = partials;
  nest.term = passThrough;
  nest.selectModes(modeRange(0, mode + 1), nest.parallelModes);
  buildSimplified(builder, location, std::move(nest));
  return true;
}

/// Settles for fewer parts if their sums do not fit.
static void split(NestOp op, int64_t wanted, int64_t memoryLimit) {
  Operation *before = op->getPrevNode();
  for (; wanted > 1 && buildSplit(op, wanted); wanted /= 2) {
    if (fitsWorkspace(op, memoryLimit))
      return op.erase();
    eraseBetween(before, op);
  }
}

static int64_t vary(int64_t parts, unsigned variant) {
  std::array<int64_t, 4> alternatives = {parts, parts / 2, 2 * parts, 1};
  return variant < alternatives.size() ? alternatives[variant] : parts;
}

namespace {
struct SplitReductions : tensorc::impl::SplitReductionsBase<SplitReductions> {
  using Base::Base;

  void runOnOperation() override {
    std::optional<schedule::DeviceInfo> gpu;
    if (!arch.empty()) {
      Result<schedule::DeviceInfo> device = schedule::describeArch(arch);
      if (!device.ok()) {
        emitError(getOperation().getLoc(), device.status().message());
        return signalPassFailure();
      }
      gpu = *device;
    }

    getOperation().walk([&](NestOp op) {
      if (op.hasScan())
        return splitLongScans(op, gpu ? &*gpu : nullptr, memoryLimit);
      if (!op.isReduction() || op.getReduced().empty() ||
          (gpu && isSmallStep(op)))
        return;
      int64_t wanted =
          parts != 0
              ? parts
              : schedule::chooseSplit(describe(op), gpu ? &*gpu : nullptr);
      if (wanted > 1)
        split(op, vary(wanted, variant), memoryLimit);
    });
  }
};
} // namespace
