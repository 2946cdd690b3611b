//===- Legality.h - The linalg programs that become nests -------*- C++ -*-===//

#ifndef TENSORC_LIB_TRANSFORMS_PLAN_LEGALITY_H
#define TENSORC_LIB_TRANSFORMS_PLAN_LEGALITY_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace tensorc::plan {

/// Reports an error at the first part of `function` that no nest can express.
mlir::LogicalResult checkLegality(mlir::func::FuncOp function);

/// The buffer for a tensor. `attributes` are those of an argument or a result,
/// and may be null.
mlir::MemRefType getBufferType(mlir::Type tensor,
                               mlir::DictionaryAttr attributes = {});

/// How the body of a reduction updates its accumulator.
struct Combiner {
  /// An associative and commutative op on the accumulator and `term`.
  mlir::Operation *op = nullptr;
  mlir::Value term;
  /// The value that `op` leaves others unchanged with: a TypedAttr, or the two
  /// parts of a complex number.
  mlir::Attribute neutral;
};

std::optional<Combiner> matchCombiner(mlir::linalg::LinalgOp reduction);

} // namespace tensorc::plan

#endif // TENSORC_LIB_TRANSFORMS_PLAN_LEGALITY_H
