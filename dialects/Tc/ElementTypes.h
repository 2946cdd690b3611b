//===- ElementTypes.h - DTypes as MLIR types --------------------*- C++ -*-===//

#ifndef TENSORC_DIALECTS_TC_ELEMENTTYPES_H
#define TENSORC_DIALECTS_TC_ELEMENTTYPES_H

#include "tensorc/Tensor.h"

#include "mlir/IR/Types.h"

namespace tensorc::tc {

/// Bool is i1, signed integers are signless, and unsigned ones are ui8 to ui64.
mlir::Type toMlirType(DType dtype, mlir::MLIRContext *context);
std::optional<DType> toDType(mlir::Type type);

/// `type`, with unsigned integers made signless; anything else is unchanged.
mlir::Type toSignless(mlir::Type type);

/// The type in which products of `compute` are formed and summed: f32 for f16
/// and bf16, 32 bits for narrower integers, and otherwise `compute` itself.
mlir::Type accumulatorType(mlir::Type compute);

} // namespace tensorc::tc

#endif // TENSORC_DIALECTS_TC_ELEMENTTYPES_H
