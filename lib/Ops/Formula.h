//===- Formula.h - Scalar IR written as formulas ----------------*- C++ -*-===//
//
// Each operator and function here emits the op that it stands for, so that
//
//   Real softsign(Real x) { return x / (1 + abs(x)); }
//
// builds math.absf, arith.constant, arith.addf and arith.divf. A literal takes
// the type of the other operand, which must therefore not be a literal too.
// Both arms of a select are computed; Control.h has branches and loops.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_OPS_FORMULA_H
#define TENSORC_LIB_OPS_FORMULA_H

#include "mlir/IR/Builders.h"

namespace tensorc::ops {

/// A value, and the builder with which formulas of it are emitted.
struct Term {
  mlir::ImplicitLocOpBuilder *builder = nullptr;
  mlir::Value value;
  bool isSigned = true;
};

struct Bool : Term {
  explicit Bool(const Term &term) : Term(term) {}
};

/// Arithmetic wraps.
struct Int : Term {
  explicit Int(const Term &term) : Term(term) {}
  Int(int64_t literal) : literal(literal) {}

  /// `other`, as a constant of this one's type if it is a literal.
  Int like(Int other) const;
  int64_t width() const { return value.getType().getIntOrFloatBitWidth(); }
  /// Whether this is known, while compiling, to be `number`.
  bool is(int64_t number) const;

  int64_t literal = 0;
};

struct Real : Term {
  explicit Real(const Term &term) : Term(term) {}
  Real(double literal) : literal(literal) {}

  Real like(Real other) const;
  bool is(double number) const;
  bool isDouble() const { return value.getType().isF64(); }
  /// The bits of the significand, with the leading one.
  int digits() const;
  /// 2 to this power is the first to overflow.
  int maxExponent() const;
  double largest() const;

  double literal = 0;
};

/// An f64, whatever type the op computes in.
struct Double : Real {
  explicit Double(const Term &term) : Real(term) {}
};

Bool operator&(Bool x, Bool y);
Bool operator|(Bool x, Bool y);
Bool operator^(Bool x, Bool y);
Bool operator!(Bool x);
/// `truth`, for the formula in which `other` stands.
Bool constant(const Term &other, bool truth);

Int operator+(Int x, Int y);
Int operator-(Int x, Int y);
Int operator*(Int x, Int y);
Int operator&(Int x, Int y);
Int operator|(Int x, Int y);
Int operator^(Int x, Int y);
Bool operator==(Int x, Int y);
Bool operator!=(Int x, Int y);
Bool operator<(Int x, Int y);
Bool operator<=(Int x, Int y);
Int select(Bool condition, Int x, Int y);
Int min(Int x, Int y);
Int max(Int x, Int y);
/// These four are undefined where C's are, so a formula guards their operands.
Int operator/(Int x, Int y);
Int operator%(Int x, Int y);
Int operator<<(Int x, Int y);
Int operator>>(Int x, Int y);
/// Takes `y` as signed.
Int signedPow(Int x, Int y);
/// Extends `x` by its sign, or truncates it.
Int toI32(Int x);
Real toF32(Int x);
inline Bool operator>(Int x, Int y) { return y < x; }
inline Bool operator>=(Int x, Int y) { return y <= x; }
inline Int operator-(Int x) { return 0 - x; }

Real operator+(Real x, Real y);
Real operator-(Real x, Real y);
Real operator*(Real x, Real y);
Real operator/(Real x, Real y);
Real operator-(Real x);
/// With NaN, only `!=` holds.
Bool operator==(Real x, Real y);
Bool operator!=(Real x, Real y);
Bool operator<(Real x, Real y);
Bool operator<=(Real x, Real y);
inline Bool operator>(Real x, Real y) { return y < x; }
inline Bool operator>=(Real x, Real y) { return y <= x; }
Real select(Bool condition, Real x, Real y);
/// NaN if either is.
Real min(Real x, Real y);
Real max(Real x, Real y);
/// In f32 a GPU may be 2 ulp off, and may take 1 / y for zero past 2^126. That
/// costs a third of the instructions, and no branch.
Real roughDivide(Real x, Real y);
Real toF64(Real x);
/// `x` in the type of `other`.
Real convertLike(Real x, Real other);
Int bitsOf(Real x);
Real fromBits(Int bits, Real like);
/// `coefficients` start with the constant term.
Real polynomial(Real x, llvm::ArrayRef<double> coefficients);

/// As in C's <math.h>.
Real abs(Real x), ceil(Real x), floor(Real x), trunc(Real x), roundeven(Real x);
Real sqrt(Real x), exp(Real x), exp2(Real x), expm1(Real x);
Real log(Real x), log2(Real x), log10(Real x), log1p(Real x);
Real sin(Real x), cos(Real x), tan(Real x);
Real asin(Real x), acos(Real x), atan(Real x);
Real sinh(Real x), cosh(Real x), tanh(Real x);
Real asinh(Real x), acosh(Real x), atanh(Real x);
Real erf(Real x), erfc(Real x);
Real atan2(Real y, Real x), pow(Real x, Real y), copysign(Real x, Real y);
Real fmod(Real x, Real y), fmin(Real x, Real y), fmax(Real x, Real y);
Bool isnan(Real x), isinf(Real x), isfinite(Real x);

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

} // namespace tensorc::ops

#endif // TENSORC_LIB_OPS_FORMULA_H
