//===- Complex.cpp - Formulas of complex numbers --------------------------===//

#include "lib/Ops/Complex.h"

#include "lib/Ops/Library.h"

#include "mlir/Dialect/Complex/IR/Complex.h"

#include <cmath>
#include <numbers>

using std::numbers::ln2;
using std::numbers::pi;

namespace tensorc::ops {

template <typename PartOp>
static Real takePart(const Term &z) {
  return Real(Term{z.builder, z.builder->createOrFold<PartOp>(z.value)});
}

Complex::Complex(const Term &term)
    : re(takePart<mlir::complex::ReOp>(term)),
      im(takePart<mlir::complex::ImOp>(term)) {}

mlir::Value valueOf(const Complex &z) {
  auto type = mlir::ComplexType::get(z.re.value.getType());
  return mlir::complex::CreateOp::create(*z.re.builder, type, z.re.value,
                                         z.im.value);
}

static Real largerPart(Complex z) { return fmax(abs(z.re), abs(z.im)); }
static Real norm(Complex z) { return z.re * z.re + z.im * z.im; }

namespace {
/// Chooses an even k for which the larger part of z * 2^k can be squared with
/// room to spare. In f32, k is -88 above 2^48, 88 below 2^-48, and otherwise 0.
class Scaling {
public:
  explicit Scaling(Complex z)
      : size(largerPart(z)), limit(std::ldexp(1.0, size.maxExponent() * 3 / 8)),
        shift(size.maxExponent() * 11 / 16), isHuge(size > limit),
        isTiny(size < 1 / limit) {}

  /// 2^(k * power)
  Real factor(double power = 1) const {
    return choose(std::exp2(-shift * power), std::exp2(shift * power), 1);
  }
  /// log 2^k
  Real logarithm() const { return choose(-shift * ln2, shift * ln2, 0); }

private:
  Real choose(double ifHuge, double ifTiny, double otherwise) const {
    return select(isHuge, ifHuge, select(isTiny, ifTiny, size.like(otherwise)));
  }

  Real size;
  double limit;
  int shift;
  Bool isHuge, isTiny;
};
} // namespace

/// Smith's method: dividing through by the divisor's larger part avoids
/// squares.
Complex operator/(Complex z, Complex w) {
  Bool byZero = w == 0;
  Complex infinite(z.re / abs(w.re), z.im / abs(w.re));

  // Each sum below may be twice its larger term.
  Real size = fmax(largerPart(z), largerPart(w));
  Real scale = select(size > size.largest() / 2, 0.5, size.like(1));
  // Multiplying both by -i makes the real part the larger.
  Bool turn = abs(w.re) < abs(w.im);
  z = scale * select(turn, {z.im, -z.re}, z);
  w = scale * select(turn, {w.im, -w.re}, w);

  Real ratio = w.im / w.re;
  Real divisor = w.re + w.im * ratio;
  return select(
      byZero, infinite,
      {(z.re + z.im * ratio) / divisor, (z.im - z.re * ratio) / divisor});
}

Real abs(Complex z) {
  Scaling scaling(z);
  Real length = sqrt(norm(scaling.factor() * z)) * scaling.factor(-1);
  return select(isinf(z), kInfinity, length);
}

Complex sqrt(Complex z) {
  Scaling scaling(z);
  Complex scaled = scaling.factor() * z;
  Real larger =
      sqrt(0.5 * (abs(scaled.re) + sqrt(norm(scaled)))) * scaling.factor(-0.5);
  Real smaller = select(z == 0, 0, abs(z.im) / (2 * larger));
  Bool isLeft = z.re < 0;
  Complex root(select(isLeft, smaller, larger),
               copysign(select(isLeft, larger, smaller), z.im));
  return select(isinf(z.im), {kInfinity, z.im}, root);
}

Complex exp(Complex z) {
  // e^x may overflow where e^x cos y does not, so it comes in two factors.
  Bool isLarge = z.re > (z.re.maxExponent() - 1) * ln2;
  Real first = exp(select(isLarge, 0.5 * z.re, z.re));
  Complex power =
      select(isLarge, first, 1) * (first * Complex(cos(z.im), sin(z.im)));
  return {power.re, select(z.im == 0, z.im, power.im)};
}

static Real logAbs(Complex z) {
  Scaling scaling(z);
  Real far = 0.5 * log(norm(scaling.factor() * z)) - scaling.logarithm();
  return select(isinf(z), kInfinity, far);
}

/// log z, given |z|^2 - 1 in a form that is accurate where `isNearOne`.
static Complex logGiven(Complex z, Bool isNearOne, Real excess) {
  return {select(isNearOne, 0.5 * log1p(excess), logAbs(z)), atan2(z.im, z.re)};
}

Complex log(Complex z) {
  Real larger = max(abs(z.re), abs(z.im)), smaller = min(abs(z.re), abs(z.im));
  return logGiven(z, (larger > 0.5) & (larger < 2),
                  (larger - 1) * (larger + 1) + smaller * smaller);
}

Complex log1p(Complex z) {
  return logGiven(1 + z, largerPart(z) < 0.5, z.re * (2 + z.re) + z.im * z.im);
}

void defineComplex(Library &library) {
  auto identity = []<typename T>(T x) { return x; };
  library.defineFor<Bool, Int, Real>(Op::Real, identity);
  library.define(Op::Real, [](Complex z) { return z.re; });
  library.define(Op::Imag, [](Complex z) { return z.im; });
  library.defineFor<Bool, Int, Real>(Op::Conj, identity);
  library.define(Op::Conj, [](Complex z) { return Complex(z.re, -z.im); });
  library.define(Op::Angle, [](Real x) {
    return select(x < 0, pi, select(isnan(x), x, 0));
  });
  library.define(Op::Angle, [](Complex z) { return atan2(z.im, z.re); });
  library.define(Op::Polar, [](Real length, Real angle) {
    return length * Complex(cos(angle), sin(angle));
  });
}

} // namespace tensorc::ops
