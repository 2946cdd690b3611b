//===- ExpandMath.h - Math that no target has -------------------*- C++ -*-===//

#ifndef TENSORC_LIB_TARGET_EXPANDMATH_H
#define TENSORC_LIB_TARGET_EXPANDMATH_H

#include "llvm/Support/LogicalResult.h"

namespace mlir {
class Operation;
class Type;
} // namespace mlir

namespace tensorc::target {

/// Leaves in `kernels` only math that an instruction, or else both libm and
/// libdevice, can do: f16 and bf16 are computed in f32, and ops such as
/// math.ipowi become simpler ones. Reports math on any other narrow or wide
/// float type, on which LLVM would abort.
llvm::LogicalResult expandMathOps(mlir::Operation *kernels);

/// Leaves no arith.truncf that names to_nearest_even or toward_zero.
void expandRoundingModes(mlir::Operation *kernels);

/// Makes `op` compute in f32, between conversions from and to `narrow`.
void computeInF32(mlir::Operation *op, mlir::Type narrow);

} // namespace tensorc::target

#endif // TENSORC_LIB_TARGET_EXPANDMATH_H
