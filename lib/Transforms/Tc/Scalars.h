//===- Scalars.h - Arithmetic on any element type ---------------*- C++ -*-===//
//
// Values are signless, as arith requires. Where signedness matters it comes
// from the tc element types that are passed beside them.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_TRANSFORMS_TC_SCALARS_H
#define TENSORC_LIB_TRANSFORMS_TC_SCALARS_H

#include "dialects/Tc/ElementTypes.h"

#include "mlir/IR/Builders.h"

namespace tensorc::tc {

mlir::Value createZero(mlir::ImplicitLocOpBuilder &b, mlir::Type type);

/// For bool these are `or` and `and`.
mlir::Value createAdd(mlir::ImplicitLocOpBuilder &b, mlir::Value x,
                      mlir::Value y);
mlir::Value createMultiply(mlir::ImplicitLocOpBuilder &b, mlir::Value x,
                           mlir::Value y);

/// Whether `value` is anything but zero, as NaN is.
mlir::Value createIsNonzero(mlir::ImplicitLocOpBuilder &b, mlir::Value value);

/// Converts between any two element types, except from complex to real. To bool
/// is `!= 0`. Integers wrap. Floats go to integers towards zero and saturate,
/// and NaN gives zero.
mlir::Value createCast(mlir::ImplicitLocOpBuilder &b, mlir::Value value,
                       mlir::Type from, mlir::Type to);

} // namespace tensorc::tc

#endif // TENSORC_LIB_TRANSFORMS_TC_SCALARS_H
