//===- Lineage.h - What each tensor is computed from ------------*- C++ -*-===//

#ifndef TENSORC_LIB_TRANSFORMS_PLAN_LINEAGE_H
#define TENSORC_LIB_TRANSFORMS_PLAN_LINEAGE_H

#include "mlir/IR/Block.h"

namespace tensorc::plan {

/// The pointwise expression that gives a tensor, counted as a tree. Its leaves
/// are tensors in memory and results of reductions.
struct Lineage {
  /// Whether the tensor is an argument, an iota, a slice or a reshape, or a
  /// view of one. No nest computes those.
  bool isInMemory = false;
  /// The latest reduction of which this is a result or an epilogue: a pointwise
  /// function that takes each result once.
  mlir::Operation *reduction = nullptr;
  /// Whether it needs a scan, or the broadcast result of a tc.combiner. It is
  /// then no epilogue, since it would rather share a rowwise nest with those.
  bool needsRows = false;

  int loads = 1;
  int ops = 0;
  bool hasCostlyOp = false;
  bool hasScalarArgument = false;

  /// Whether computing it in each consumer is better than storing it.
  bool isRecomputable() const;
  /// Whether that holds even where broadcasting repeats the work.
  bool isCheap() const { return isRecomputable() && !hasCostlyOp; }
  /// Whether a contraction can apply it to a factor on the way.
  bool isPrologue() const;
};

class Lineages {
public:
  Lineages() = default;
  explicit Lineages(mlir::Block &body);

  /// The producers of `op` must have been added.
  void add(mlir::Operation &op);
  void remove(mlir::Operation &op) { lineages.erase(&op); }

  /// What holds for all results of `op`, or with null for an argument.
  Lineage of(mlir::Operation *op) const;

private:
  Lineage tracePointwise(mlir::Operation *op) const;

  llvm::DenseMap<mlir::Operation *, Lineage> lineages;
};

/// How many times the body of `op` or its operands name a scalar argument of
/// the function.
int countScalarArguments(mlir::Operation *op);

/// Whether a scalar op takes many instructions.
bool isCostly(mlir::Operation *op);

} // namespace tensorc::plan

#endif // TENSORC_LIB_TRANSFORMS_PLAN_LINEAGE_H
