//===- Number.h - Formulas for real and complex numbers alike ---*- C++ -*-===//
//
// As in Ops/Formula.h, each operator emits the op that it stands for, and a
// literal takes the type of the other operand. But whether a Number is real or
// complex is known only from its type, so one rule serves both.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_GRADIENTS_NUMBER_H
#define TENSORC_LIB_GRADIENTS_NUMBER_H

#include "lib/Ops/Formula.h"
#include "tensorc/Ops.h"

namespace tensorc::gradients {

using ops::Bool;

struct Number : ops::Term {
  Number(mlir::ImplicitLocOpBuilder &b, mlir::Value value) : Term{&b, value} {}
  Number(double literal) : literal(literal) {}

  /// `value`, in f32 if it is a narrower float.
  static Number widened(mlir::ImplicitLocOpBuilder &b, mlir::Value value);
  static Number zero(mlir::ImplicitLocOpBuilder &b, mlir::Type type);

  bool isComplex() const {
    return value && llvm::isa<mlir::ComplexType>(value.getType());
  }
  /// A real `type` drops the imaginary part. Not for literals.
  Number to(mlir::Type type) const;

  double literal = 0;
};

/// Whether the elements of `value` are real or complex.
bool isInexact(mlir::Value value);
/// f32 for a narrower float, and otherwise `type`.
mlir::Type widen(mlir::Type type);

Number operator+(Number x, Number y);
Number operator-(Number x, Number y);
Number operator*(Number x, Number y);
Number operator/(Number x, Number y);
Number operator-(Number x);
Bool operator==(Number x, Number y);
/// Of complex numbers, these compare the real parts.
Bool operator<(Number x, Number y);
Bool operator<=(Number x, Number y);
Bool isnan(Number x);
Number select(Bool condition, Number x, Number y);
Number real(Number x), imag(Number x), conj(Number x);
/// i x, for a real `x`.
Number imaginary(Number x);

/// A named op whose operands have one type. It is marked, for the derivatives
/// of higher order.
Number call(Op op, llvm::ArrayRef<Number> operands);

} // namespace tensorc::gradients

#endif // TENSORC_LIB_GRADIENTS_NUMBER_H
