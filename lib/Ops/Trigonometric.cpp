//===- Trigonometric.cpp - Circular and hyperbolic functions --------------===//

#include "lib/Ops/Library.h"

#include <numbers>

using std::numbers::pi;

namespace tensorc::ops {

/// i conj(z). Mirroring both operand and result turns an odd hyperbolic
/// function into the circular one, and back, with the right signs of zero.
static Complex mirror(Complex z) { return {z.im, z.re}; }

/// Zero where `bounded` is, even if `growing` has overflowed.
static Real times(Real growing, Real bounded) {
  return select(bounded == 0, copysign(1, growing), growing) * bounded;
}

static Complex sinh(Complex z) {
  return {sinh(z.re) * cos(z.im), times(cosh(z.re), sin(z.im))};
}
static Complex cosh(Complex z) {
  return {cosh(z.re) * cos(z.im), times(sinh(z.re), sin(z.im))};
}

// tanh, asin and acos are in the forms due to Kahan, which do not cancel.
static Complex tanh(Complex z) {
  Real tangent = tan(z.im), secant2 = 1 + tangent * tangent;
  Real s = sinh(z.re), divisor = 1 + secant2 * s * s;
  Complex near(secant2 * sqrt(1 + s * s) * s / divisor, tangent / divisor);
  Complex far(copysign(1, z.re), tangent / (secant2 * s) / s);
  return select(abs(z.re) > 0.4 * z.re.digits(), far, near);
}

namespace {
/// sqrt(1 - z) and sqrt(1 + z), from which asin and acos follow. Their products
/// could overflow, so a huge z is quartered: that leaves the real part of
/// either result alone, and takes log 4 from the size of the imaginary part.
struct Roots {
  explicit Roots(Complex given)
      : isHuge(max(abs(given.re), abs(given.im)) > given.re.largest() / 4),
        z(select(isHuge, 0.25, given.re.like(1)) * given), a(sqrt(1 - z)),
        b(sqrt(1 + z)) {}

  Real imaginaryPart(Real product) const {
    Real part = asinh(product);
    return select(isHuge, part + copysign(2 * std::numbers::ln2, part), part);
  }

  Bool isHuge;
  Complex z, a, b;
};
} // namespace

static Complex asin(Complex z) {
  Roots roots(z);
  Complex a = roots.a, b = roots.b;
  return {atan2(roots.z.re, a.re * b.re - a.im * b.im),
          roots.imaginaryPart(a.re * b.im - a.im * b.re)};
}

static Complex acos(Complex z) {
  Roots roots(z);
  Complex a = roots.a, b = roots.b;
  return {2 * atan2(a.re, b.re),
          roots.imaginaryPart(b.re * a.im - b.im * a.re)};
}

static Complex acosh(Complex z) {
  Complex angle = acos(z);
  return {abs(angle.im), copysign(angle.re, z.im)};
}

static Complex atanh(Complex z) { return 0.5 * (log1p(z) - log1p(-z)); }
static Complex sin(Complex z) { return mirror(sinh(mirror(z))); }
static Complex cos(Complex z) { return cosh(Complex(-z.im, z.re)); }
static Complex tan(Complex z) { return mirror(tanh(mirror(z))); }
static Complex atan(Complex z) { return mirror(atanh(mirror(z))); }
static Complex asinh(Complex z) { return mirror(asin(mirror(z))); }

void defineTrigonometric(Library &library) {
  library.defineFor<Real, Complex>(Op::Sin,
                                   []<typename T>(T x) { return sin(x); });
  library.defineFor<Real, Complex>(Op::Cos,
                                   []<typename T>(T x) { return cos(x); });
  library.defineFor<Real, Complex>(Op::Tan,
                                   []<typename T>(T x) { return tan(x); });
  library.defineFor<Real, Complex>(Op::Asin,
                                   []<typename T>(T x) { return asin(x); });
  library.defineFor<Real, Complex>(Op::Acos,
                                   []<typename T>(T x) { return acos(x); });
  library.defineFor<Real, Complex>(Op::Atan,
                                   []<typename T>(T x) { return atan(x); });
  library.defineFor<Real, Complex>(Op::Sinh,
                                   []<typename T>(T x) { return sinh(x); });
  library.defineFor<Real, Complex>(Op::Cosh,
                                   []<typename T>(T x) { return cosh(x); });
  library.defineFor<Real, Complex>(Op::Tanh,
                                   []<typename T>(T x) { return tanh(x); });
  library.defineFor<Real, Complex>(Op::Asinh,
                                   []<typename T>(T x) { return asinh(x); });
  library.defineFor<Real, Complex>(Op::Acosh,
                                   []<typename T>(T x) { return acosh(x); });
  library.defineFor<Real, Complex>(Op::Atanh,
                                   []<typename T>(T x) { return atanh(x); });
  library.define(Op::Atan2, [](Real y, Real x) { return atan2(y, x); });
  library.define(Op::Sinc, [](Real x) {
    Real angle = pi * x;
    return select(x == 0, 1, sin(angle) / angle);
  });
  library.define(Op::Sinc, [](Complex z) {
    Complex angle = pi * z;
    return select(z == 0, {z.re.like(1), 0}, sin(angle) / angle);
  });
  library.define(Op::Rad2deg, [](Real x) { return x * (180 / pi); });
  library.define(Op::Deg2rad, [](Real x) { return x * (pi / 180); });
}

} // namespace tensorc::ops
