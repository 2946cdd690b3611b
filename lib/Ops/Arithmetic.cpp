//===- Arithmetic.cpp - Sums, products, quotients and powers --------------===//

#include "lib/Ops/Library.h"

using namespace tensorc;
using namespace tensorc::ops;

/// Multiplying a complex infinity by one would make a NaN.
template <typename T>
static T scaled(T factor, T x) {
  return factor.is(1) ? x : factor * x;
}

static void defineSums(Library &library) {
  library.defineFor<Int, Real, Complex>(
      Op::Add,
      []<typename T>(T x, T y, T alpha) { return x + scaled(alpha, y); });
  library.define(Op::Add,
                 [](Bool x, Bool y, Bool alpha) { return x | (alpha & y); });
  library.defineFor<Int, Real, Complex>(
      Op::Sub,
      []<typename T>(T x, T y, T alpha) { return x - scaled(alpha, y); });
  library.defineFor<Int, Real, Complex>(
      Op::Rsub,
      []<typename T>(T x, T y, T alpha) { return y - scaled(alpha, x); });
  library.defineFor<Int, Real, Complex>(
      Op::Mul, []<typename T>(T x, T y) { return x * y; });
  library.define(Op::Mul, [](Bool x, Bool y) { return x & y; });
  library.defineFor<Int, Real, Complex>(Op::Addcmul,
                                        []<typename T>(T x, T y, T z, T value) {
                                          return x + scaled(value, y) * z;
                                        });
  library.defineFor<Real, Complex>(Op::Addcdiv,
                                   []<typename T>(T x, T y, T z, T value) {
                                     return x + scaled(value, y) / z;
                                   });
  // Starting from the nearer end makes both ends exact.
  library.defineFor<Real, Complex>(
      Op::Lerp, []<typename T>(T from, T to, T weight) {
        T span = to - from;
        return select(abs(weight) < 0.5, from + weight * span,
                      to - span * (1 - weight));
      });
}

static void defineSigns(Library &library) {
  library.defineFor<Int, Real, Complex>(Op::Neg,
                                        []<typename T>(T x) { return -x; });
  library.define(Op::Abs, [](Int x) { return select(x < 0, -x, x); });
  library.defineFor<Real, Complex>(Op::Abs,
                                   []<typename T>(T x) { return abs(x); });
  library.define(Op::Hypot, [](Real x, Real y) { return abs(Complex(x, y)); });
  library.defineFor<Int, Real>(Op::Sign, []<typename T>(T x) {
    return select(x > 0, 1, select(x < 0, -1, x.like(0)));
  });
  library.extendToBool({Op::Sign});
}

/// `y`, but one where the processor would trap.
static Int safeDivisor(Int x, Int y) {
  if (!x.isSigned)
    return max(y, 1);
  Int least = x.like(INT64_MIN >> (64 - x.width()));
  return select((y == 0) | ((x == least) & (y == -1)), 1, y);
}

static Int truncDivide(Int x, Int y) {
  return select(y == 0, 0, x / safeDivisor(x, y));
}
static Int fmod(Int x, Int y) { return x % safeDivisor(x, y); }

/// Whether the truncating division that left `rest` rounded up.
template <typename T>
static Bool roundedUp(T rest, T divisor) {
  return (rest != 0) & ((rest < 0) ^ (divisor < 0));
}

/// Python's: floor(x / y) is one too large where the quotient rounds up to an
/// integer, as 1 / 0.1 does.
static Real floorDivide(Real x, Real y) {
  Real rest = fmod(x, y);
  Real nearly = (x - rest) / y;
  nearly = select(roundedUp(rest, y), nearly - 1, nearly);
  Real whole = floor(nearly);
  whole = select(nearly - whole > 0.5, whole + 1, whole);
  Real quotient = x / y;
  return select(y == 0, quotient,
                select(nearly == 0, copysign(0, quotient), whole));
}

static void defineQuotients(Library &library) {
  library.defineFor<Real, Complex>(Op::Div,
                                   []<typename T>(T x, T y) { return x / y; });
  library.defineFor<Real, Complex>(Op::Reciprocal,
                                   []<typename T>(T x) { return 1 / x; });
  library.define(Op::TruncDivide, truncDivide);
  library.define(Op::TruncDivide, [](Real x, Real y) { return trunc(x / y); });
  library.define(Op::FloorDivide, [](Int x, Int y) {
    Int quotient = truncDivide(x, y);
    return select(roundedUp(fmod(x, y), y), quotient - 1, quotient);
  });
  library.define(Op::FloorDivide, floorDivide);
  library.defineFor<Int, Real>(Op::Fmod,
                               []<typename T>(T x, T y) { return fmod(x, y); });
  library.defineFor<Int, Real>(Op::Remainder, []<typename T>(T x, T y) {
    T rest = fmod(x, y);
    return select(roundedUp(rest, y), rest + y, rest);
  });
}

static Int integerPower(Int x, Int y) {
  if (y.is(2))
    return x * x;
  if (y.isSigned)
    return signedPow(x, y);
  // From 2^(width - 2) on, the powers of every base repeat with that period.
  int64_t period = int64_t{1} << (y.width() - 2);
  return signedPow(x, select(y < period, y, (y & (period - 1)) | period));
}

static Complex pow(Complex z, Complex w) {
  Real zero = z.re.like(0);
  Complex power = select((z == 0) & (w.re > 0), {zero, zero}, exp(w * log(z)));
  return select(w == 0, {1, zero}, power);
}

/// Has a case for each of kSpecialExponents.
template <typename T>
static T power(T x, T y) {
  if (y.is(1))
    return x;
  if (y.is(2))
    return x * x;
  if (y.is(3))
    return x * x * x;
  if (y.is(0.5))
    return sqrt(x);
  if (y.is(-0.5))
    return 1 / sqrt(x);
  if (y.is(-1))
    return 1 / x;
  if (y.is(-2))
    return 1 / (x * x);
  return pow(x, y);
}

static void definePowers(Library &library) {
  library.define(Op::Pow, integerPower);
  for (Op op : {Op::Pow, Op::FloatPower}) {
    library.define(op, power<Real>);
    library.define(op, power<Complex>);
  }
  library.defineFor<Int, Real, Complex>(Op::Square,
                                        []<typename T>(T x) { return x * x; });
  library.defineFor<Real, Complex>(Op::Sqrt,
                                   []<typename T>(T x) { return sqrt(x); });
  library.defineFor<Real, Complex>(Op::Rsqrt,
                                   []<typename T>(T x) { return 1 / sqrt(x); });
}

void ops::defineArithmetic(Library &library) {
  defineSums(library);
  defineSigns(library);
  defineQuotients(library);
  definePowers(library);
}
