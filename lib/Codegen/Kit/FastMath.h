//===- FastMath.h - A GPU's approximate instructions ------------*- C++ -*-===//

#ifndef TENSORC_LIB_CODEGEN_KIT_FASTMATH_H
#define TENSORC_LIB_CODEGEN_KIT_FASTMATH_H

#include "lib/Codegen/Kit/KernelBuilder.h"

namespace tensorc::codegen {

/// What `op` gives for `operands`, to about two units in the last place, if it
/// is an exp, exp2, sqrt, rsqrt or division of f32; else null. All but exp and
/// division take subnormal numbers for zeros.
mlir::Value approximate(KernelBuilder &b, mlir::Operation *op,
                        mlir::ValueRange operands);

} // namespace tensorc::codegen

#endif // TENSORC_LIB_CODEGEN_KIT_FASTMATH_H
