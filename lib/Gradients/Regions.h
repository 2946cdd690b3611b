//===- Regions.h - Derivatives of scalar regions ----------------*- C++ -*-===//
//
// A region is only ever differentiated forwards. That needs no tape for loops,
// and a NaN in the arm that a select does not take stays there.
//
// The reverse comes from the same code, since a map from one real number to
// another is its own transpose: where y = f(x), pushing the cotangent of y into
// x gives the cotangent of x at y. A holomorphic map is its transpose up to
// conjugation, and any other is taken one real part at a time.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_GRADIENTS_REGIONS_H
#define TENSORC_LIB_GRADIENTS_REGIONS_H

#include "lib/Gradients/Number.h"

namespace tensorc::gradients {

/// The changes of what `body` yields at `arguments`, when those change by
/// `tangents`. Null stands for zero in both lists.
mlir::FailureOr<llvm::SmallVector<mlir::Value>>
pushThroughRegion(mlir::ImplicitLocOpBuilder &b, mlir::Block &body,
                  mlir::ValueRange arguments,
                  llvm::ArrayRef<mlir::Value> tangents);

/// The cotangent of one argument, from those of the yielded values. Null stands
/// for zero.
mlir::FailureOr<mlir::Value>
pullThroughRegion(mlir::ImplicitLocOpBuilder &b, mlir::Block &body,
                  mlir::ValueRange arguments, unsigned argument,
                  llvm::ArrayRef<mlir::Value> cotangents);

} // namespace tensorc::gradients

#endif // TENSORC_LIB_GRADIENTS_REGIONS_H
