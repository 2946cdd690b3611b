//===- Complex.h - Formulas of complex numbers ------------------*- C++ -*-===//

#ifndef TENSORC_LIB_OPS_COMPLEX_H
#define TENSORC_LIB_OPS_COMPLEX_H

#include "lib/Ops/Formula.h"

namespace tensorc::ops {

struct Complex {
  Complex(Real re, Real im)
      : re(re.value ? re : im.like(re)), im(this->re.like(im)) {}
  /// Takes a value of a complex type apart.
  explicit Complex(const Term &term);

  bool is(double number) const { return re.is(number) && im.is(0); }

  Real re, im;
};

/// The value that a formula's result stands for.
mlir::Value valueOf(const Complex &z);
inline mlir::Value valueOf(const Term &x) { return x.value; }

inline Complex operator-(Complex z) { return {-z.re, -z.im}; }
inline Complex operator+(Complex z, Complex w) {
  return {z.re + w.re, z.im + w.im};
}
inline Complex operator-(Complex z, Complex w) {
  return {z.re - w.re, z.im - w.im};
}
inline Complex operator*(Complex z, Complex w) {
  return {z.re * w.re - z.im * w.im, z.re * w.im + z.im * w.re};
}
Complex operator/(Complex z, Complex w);

// A real operand leaves the sign of a zero imaginary part, and so the side of a
// branch cut, as it should be.
inline Complex operator+(Real x, Complex z) { return {x + z.re, z.im}; }
inline Complex operator-(Real x, Complex z) { return {x - z.re, -z.im}; }
inline Complex operator*(Real x, Complex z) { return {x * z.re, x * z.im}; }
inline Complex operator/(Real x, Complex z) {
  return Complex(z.re.like(x), 0) / z;
}

inline Bool operator==(Complex z, Complex w) {
  return (z.re == w.re) & (z.im == w.im);
}
inline Bool operator!=(Complex z, Complex w) {
  return (z.re != w.re) | (z.im != w.im);
}
inline Bool operator==(Complex z, Real x) { return (z.re == x) & (z.im == 0); }
inline Bool operator!=(Complex z, Real x) { return (z.re != x) | (z.im != 0); }
inline Bool isnan(Complex z) { return isnan(z.re) | isnan(z.im); }
inline Bool isinf(Complex z) { return isinf(z.re) | isinf(z.im); }
inline Bool isfinite(Complex z) { return isfinite(z.re) & isfinite(z.im); }
inline Complex select(Bool condition, Complex z, Complex w) {
  return {select(condition, z.re, w.re), select(condition, z.im, w.im)};
}

/// No intermediate result of these overflows or underflows before theirs does.
Real abs(Complex z);
Complex sqrt(Complex z), exp(Complex z), log(Complex z), log1p(Complex z);

} // namespace tensorc::ops

#endif // TENSORC_LIB_OPS_COMPLEX_H
