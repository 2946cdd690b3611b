//===- Group.cpp - The ops of one nest, and its index space ---------------===//

#include "lib/Transforms/Plan/Group.h"

#include "dialects/Tc/CallOp.h"

using namespace mlir;
using linalg::LinalgOp;

namespace tensorc::plan {

/// A row cannot be split among blocks, so a few long ones idle most of a GPU.
static constexpr int64_t kFewRows = 64;
static constexpr int64_t kLongRow = 65536;

Group::Group(Operation *root) : root(root) {
  if (isa<tc::CallOp>(root))
    return;
  SmallVector<unsigned> reducedLoops = getReducedLoops(root);
  for (auto [loop, extent] : llvm::enumerate(getLoopExtents(root))) {
    bool isParallel = !llvm::is_contained(reducedLoops, loop);
    rootLoops.push_back(
        isParallel && extent != 1 ? static_cast<int>(extents.size()) : kNoMode);
    if (isParallel)
      extents.push_back(extent);
  }
}

/// The modes, other than units, that no loop follows; nothing if two loops
/// follow the same one.
std::optional<Group::ModeList> Group::findOtherModes(const Modes &loops) const {
  ModeList others;
  for (auto [mode, extent] : llvm::enumerate(extents)) {
    auto followers = llvm::count(loops, static_cast<int>(mode));
    if (followers > 1)
      return std::nullopt;
    if (followers == 0 && extent != 1)
      others.push_back(mode);
  }
  return others;
}

/// The reduced modes other than units.
Group::ModeList Group::getRowModes() const {
  return llvm::filter_to_vector<4>(
      reduced, [&](unsigned mode) { return extents[mode] != 1; });
}

bool Group::visitsOnce(const Placement &placement) const {
  std::optional<ModeList> others = findOtherModes(placement.loops);
  return others && (others->empty() || canStore(placement));
}

bool Group::canStore(const Placement &placement) const {
  std::optional<ModeList> others = findOtherModes(placement.loops);
  if (!rowwise)
    return others == getRowModes() && !placement.isInTerm;
  // An empty row has no point at which to store a value for the whole row.
  return others && (others->empty() ||
                    (others == getRowModes() && extents[others->front()] != 0));
}

/// Whether the reduced loops of `op` have the extents of `row`, units aside.
bool Group::fitsRow(Operation *op, const ModeList &row) const {
  SmallVector<int64_t> loopExtents = getLoopExtents(op), wanted;
  for (unsigned loop : getReducedLoops(op))
    if (loopExtents[loop] != 1)
      wanted.push_back(loopExtents[loop]);
  return llvm::equal(wanted, llvm::map_range(row, [&](unsigned mode) {
                       return extents[mode];
                     }));
}

bool Group::suitsRowwise(const ModeList &row) const {
  int64_t rows = 1, length = 1;
  for (auto [mode, extent] : llvm::enumerate(extents))
    (llvm::is_contained(row, mode) ? length : rows) *= extent;
  return length > 1 && (rows >= kFewRows || length <= kLongRow);
}

void Group::addReducedMode(int64_t extent) {
  reduced.push_back(extents.size());
  extents.push_back(extent);
}

/// Summing rows and columns side by side would read one of them badly.
static bool reduceSameAxes(Operation *first, Operation *second) {
  auto a = cast<LinalgOp>(first), b = cast<LinalgOp>(second);
  return a.getIndexingMapsArray().front() == b.getIndexingMapsArray().front() &&
         a.getIteratorTypesArray() == b.getIteratorTypesArray();
}

bool Group::admitReduction(Operation *op, const Placement &placement) {
  std::optional<ModeList> row = findOtherModes(placement.loops);
  if (!row || (op != root && hasBackground(op)))
    return false;
  if (reduced.empty() && row->empty()) {
    SmallVector<int64_t> loopExtents = getLoopExtents(op);
    for (unsigned loop : getReducedLoops(op))
      addReducedMode(loopExtents[loop]);
    reduction = op;
    return true;
  }

  if (!fitsRow(op, *row) || (!reduced.empty() && *row != getRowModes()))
    return false;
  if (op == reduction && !placement.isInTerm)
    return true;
  if (!isCombiner(op) || (reduction && !isCombiner(reduction)))
    return false;
  if (reduction && !rowwise && !placement.isInTerm)
    return reduceSameAxes(op, reduction);
  if (!suitsRowwise(*row))
    return false;
  if (reduced.empty())
    reduced = *row;
  rowwise = true;
  return true;
}

bool Group::admitScan(unsigned axis, const Placement &placement) {
  std::optional<ModeList> others = findOtherModes(placement.loops);
  if (!others || !others->empty() || placement.isInTerm)
    return false;
  int mode = placement.loops[axis];
  if (!reduced.empty())
    return rowwise && mode != kNoMode && reduced == ModeList(1, mode);
  if (mode == kNoMode)
    addReducedMode(1);
  else
    reduced.push_back(mode);
  rowwise = true;
  return true;
}

Modes Group::addReducedLoops(Operation *op, Modes loops) const {
  SmallVector<int64_t> loopExtents = getLoopExtents(op);
  ModeList row = getRowModes();
  SmallVector<unsigned> reducedLoops = getReducedLoops(op);
  for (unsigned loop : llvm::reverse(reducedLoops))
    if (loopExtents[loop] != 1)
      loops[loop] = row.pop_back_val();
  return loops;
}

} // namespace tensorc::plan
