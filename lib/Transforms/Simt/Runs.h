//===- Runs.h - How integers and pointers run along a tile ------*- C++ -*-===//
//
// A load may take a vector where its pointers count up from an aligned address
// and its mask does not change. Along one axis,
//
//   8 9 10 11 40 41 42 43   counts in runs of 4, from multiples of 8
//   6 6 6 6 2 2 2 2         is equal in runs of 4, and all are multiples of 2
//
// All three numbers are powers of two, and runs start at multiples of their own
// length. Pointers count in elements.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_TRANSFORMS_SIMT_RUNS_H
#define TENSORC_LIB_TRANSFORMS_SIMT_RUNS_H

#include "dialects/Simt/SimtOps.h"

namespace tensorc::simt {

struct AxisRuns {
  /// What the first value of each run of `length` is a multiple of.
  int64_t multipleAt(int64_t length) const {
    return length < counting ? std::min(multiple, length) : multiple;
  }
  /// The same, but with no counting run longer than `length`.
  AxisRuns cutTo(int64_t length) const;
  bool operator==(const AxisRuns &) const = default;

  int64_t counting = 1;
  /// Of the first value of each counting run.
  int64_t multiple = 1;
  int64_t equal = 1;
};

struct Runs {
  bool operator==(const Runs &) const = default;

  /// A scalar has one.
  llvm::SmallVector<AxisRuns, 3> axes;
  /// Signed division keeps no runs of such values. Overflow is ruled out, and
  /// so is a negative divisor.
  bool mayBeNegative = false;
};

class RunAnalysis {
public:
  explicit RunAnalysis(tile::KernelOp kernel);

  const Runs &of(mlir::Value value) const { return known.at(value); }

private:
  void visit(mlir::Region &region);
  void visitControlFlow(mlir::Operation *op);
  Runs infer(mlir::Operation *op) const;
  Runs inferElementwise(mlir::Operation *op) const;

  llvm::DenseMap<mlir::Value, Runs> known;
};

} // namespace tensorc::simt

#endif // TENSORC_LIB_TRANSFORMS_SIMT_RUNS_H
