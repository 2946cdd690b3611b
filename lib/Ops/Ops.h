//===- Ops.h - The named ops as scalar IR -----------------------*- C++ -*-===//
//
// A front end applies an op in these steps:
//
//   1. promote the operands for which isPromoted holds, by the op's Promotion;
//   2. refine the two types that this gives, and ask whether the op supports
//      the one that it computes in;
//   3. cast each operand to its operandType, and emit the op;
//   4. cast the value from its emittedType to the result's type.
//
// Values are signless, as arith requires.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_OPS_OPS_H
#define TENSORC_LIB_OPS_OPS_H

#include "tensorc/Ops.h"
#include "tensorc/Tensor.h"

#include "mlir/IR/Builders.h"

namespace tensorc::ops {

/// False for parameters, and for the conditions of where and masked_fill.
bool isPromoted(Op op, unsigned operand);

struct Types {
  DType compute;
  DType result;
};

/// Applies what no promotion kind expresses: angle is real, polar is complex,
/// frexp_exponent is i32 and float_power has double precision.
Types refine(Op op, Types promoted);

bool supports(Op op, DType compute);

/// `compute`, but for conditions, which are bool, and a few parameters.
DType operandType(Op op, unsigned operand, DType compute);

/// `compute`, but for the ops whose value is bool, real, complex or an integer
/// whatever their operands are.
DType emittedType(Op op, DType compute);

/// The op must support `compute`. Trailing parameters that have a default may
/// be left out, which gives better code than passing that value at run time.
mlir::Value emit(Op op, mlir::ImplicitLocOpBuilder &b, DType compute,
                 mlir::ValueRange operands);

/// Emits pow or float_power of an exponent that is a run-time scalar, with
/// branches to the cases that a literal exponent gets.
mlir::Value emitPowerOfScalar(Op op, mlir::ImplicitLocOpBuilder &b,
                              DType compute, mlir::Value x, mlir::Value y);

/// Converts between any two dtypes, as tc::createCast does. From complex to a
/// real type other than bool, the imaginary part is dropped.
mlir::Value emitCast(mlir::ImplicitLocOpBuilder &b, mlir::Value value,
                     DType from, DType to);

} // namespace tensorc::ops

#endif // TENSORC_LIB_OPS_OPS_H
