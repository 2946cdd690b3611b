//===- Group.h - The ops of one nest, and its index space -------*- C++ -*-===//
//
// A group starts out pointwise, with the modes of its last op, and gains
// reduced modes in one of two ways. Take a sum over j whose result is wanted at
// (i):
//
//   - If the modes are (i), as for sqrt(sum), j is added. The sum's producers
//     will form `term`, and the group so far `finish`.
//   - If they are (i, j), as for x / sum, j becomes reduced and the group
//   rowwise.
//
// The first kind also becomes rowwise once a term needs another sum, as in a
// variance.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_TRANSFORMS_PLAN_GROUP_H
#define TENSORC_LIB_TRANSFORMS_PLAN_GROUP_H

#include "lib/Transforms/Plan/Loops.h"

namespace tensorc::plan {

/// Where in a group an op is evaluated.
struct Placement {
  /// As getLoopModes gives them.
  Modes loops;
  /// Whether a reduction or a scan of the group takes its results.
  bool isInTerm = false;
};

class Group {
public:
  /// Starts with a mode for each parallel loop of `root`. A tc.call has none,
  /// and stays alone in its group.
  explicit Group(mlir::Operation *root);

  mlir::Operation *getRoot() const { return root; }
  const Modes &getRootLoops() const { return rootLoops; }
  llvm::ArrayRef<int64_t> getExtents() const { return extents; }
  llvm::ArrayRef<unsigned> getReducedModes() const { return reduced; }
  bool isRowwise() const { return rowwise; }
  /// The first reduction that was admitted, if any.
  mlir::Operation *getReduction() const { return reduction; }

  /// Whether an op so placed is evaluated just once for each element.
  bool visitsOnce(const Placement &placement) const;
  /// Whether its results can also be outputs.
  bool canStore(const Placement &placement) const;

  /// Makes room, if it can, for the reduction `op`, given where its results or
  /// those of an epilogue are wanted.
  bool admitReduction(mlir::Operation *op, const Placement &placement);
  bool admitScan(unsigned axis, const Placement &placement);

  /// `loops`, with modes for the reduced loops of an admitted reduction too.
  Modes addReducedLoops(mlir::Operation *op, Modes loops) const;

  /// The ops that the nest evaluates, last first. It loads any other tensor.
  llvm::SetVector<mlir::Operation *> ops;
  /// The tensors that it stores, and the modes of their axes.
  llvm::SmallVector<std::pair<mlir::OpResult, Modes>, 1> outputs;
  /// For a tc.call: the destinations that no other group loads after it.
  llvm::SmallVector<mlir::Value, 1> dying;

private:
  using ModeList = llvm::SmallVector<unsigned, 4>;

  std::optional<ModeList> findOtherModes(const Modes &loops) const;
  ModeList getRowModes() const;
  bool fitsRow(mlir::Operation *op, const ModeList &row) const;
  bool suitsRowwise(const ModeList &row) const;
  void addReducedMode(int64_t extent);

  mlir::Operation *root;
  Modes rootLoops;
  llvm::SmallVector<int64_t> extents;
  ModeList reduced;
  mlir::Operation *reduction = nullptr;
  bool rowwise = false;
};

} // namespace tensorc::plan

#endif // TENSORC_LIB_TRANSFORMS_PLAN_GROUP_H
