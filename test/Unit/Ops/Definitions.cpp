//===- Definitions.cpp - What the named ops should give -------------------===//
//
// Written from the definitions, on long double and 128-bit integers, with
// nothing of the compiler.
//
//===----------------------------------------------------------------------===//

#include "test/Unit/Ops/Definitions.h"

#include <algorithm>
#include <cmath>
#include <numbers>

using namespace tensorc;
using namespace tensorc::reference;
using Real = long double;
using Wide = __int128;

static constexpr Real kPi = std::numbers::pi_v<Real>;
static constexpr Real kLn2 = std::numbers::ln2_v<Real>;

/// The ops that mean the same for every dtype.
static std::optional<Number> onAnything(Op op, Number x, Number y, Number z) {
  auto isNan = [](Number v) {
    return std::isnan(v.real()) || std::isnan(v.imag());
  };
  bool isInfinite = std::isinf(x.real()) || std::isinf(x.imag());
  bool p = x != 0.0L, q = y != 0.0L, condition = z != 0.0L;
  Real distance = std::abs(x - y);
  bool isNear =
      std::isfinite(distance) && distance <= 1e-8L + 1e-5L * std::abs(y);
  // clang-format off
  switch (op) {
  case Op::Eq: return x == y;
  case Op::Ne: return x != y;
  case Op::Isclose: return x == y || isNear;
  case Op::Isnan: return isNan(x);
  case Op::Isinf: return isInfinite;
  case Op::Isfinite: return !isNan(x) && !isInfinite;
  case Op::LogicalAnd: return p && q;
  case Op::LogicalOr: return p || q;
  case Op::LogicalXor: return p != q;
  case Op::LogicalNot: return !p;
  case Op::Where: return condition ? x : y;
  case Op::MaskedFill: return condition ? 1 : x;
  case Op::Real: return x.real();
  case Op::Conj: return std::conj(x);
  default: return std::nullopt;
  }
  // clang-format on
}

static Real lower(Real x, Real y) {
  return std::isnan(x) || x < y || (x == y && std::signbit(x)) ? x : y;
}
static Real upper(Real x, Real y) { return -lower(-x, -y); }

/// The ops that need only an order.
static std::optional<Real> onOrdered(Op op, Real x, Real y, Real z) {
  // clang-format off
  switch (op) {
  case Op::Lt: return x < y;
  case Op::Le: return x <= y;
  case Op::Gt: return x > y;
  case Op::Ge: return x >= y;
  case Op::Isposinf: return x == INFINITY;
  case Op::Isneginf: return x == -INFINITY;
  case Op::Minimum:
  case Op::ClampMax: return lower(x, y);
  case Op::Maximum:
  case Op::ClampMin: return upper(x, y);
  case Op::Clamp: return lower(upper(x, y), z);
  case Op::Fmin: return std::fmin(x, y);
  case Op::Fmax: return std::fmax(x, y);
  case Op::Sign: return (x > 0) - (x < 0);
  case Op::Signbit: return std::signbit(x);
  case Op::Heaviside: return x == 0 ? y : x > 0;
  default: return std::nullopt;
  }
  // clang-format on
}

static std::optional<bool> onBools(Op op, bool x, bool y) {
  // clang-format off
  switch (op) {
  case Op::Add:
  case Op::BitwiseOr: return x || y;
  case Op::Mul:
  case Op::BitwiseAnd: return x && y;
  case Op::BitwiseXor: return x != y;
  case Op::BitwiseNot: return !x;
  case Op::Pow: return x || !y;
  case Op::Square:
  case Op::NanToNum: return x;
  default: return std::nullopt;
  }
  // clang-format on
}

/// Modulo 2^64.
static Wide times(Wide x, Wide y) {
  return static_cast<uint64_t>(x) * static_cast<uint64_t>(y);
}

static Wide power(Wide x, Wide y) {
  if (y < 0)
    return x == 1 || x == -1 ? power(x, -y) : 0;
  if (y == 0)
    return 1;
  Wide root = power(x, y / 2);
  return times(times(root, root), y % 2 ? x : 1);
}

static std::optional<Wide> onIntegers(Op op, Wide x, Wide y, Wide z,
                                      int width) {
  Wide modulus = y == 0 ? 0 : (x % y + y) % y;
  int shift = y < 0 || y > width ? width : static_cast<int>(y);
  // clang-format off
  switch (op) {
  case Op::Add: return x + y;
  case Op::Sub: return x - y;
  case Op::Rsub: return y - x;
  case Op::Mul: return times(x, y);
  case Op::Addcmul: return x + times(y, z);
  case Op::FloorDivide: return y == 0 ? 0 : (x - modulus) / y;
  case Op::TruncDivide: return y == 0 ? 0 : x / y;
  case Op::Remainder: return modulus;
  case Op::Fmod: return y == 0 ? 0 : x % y;
  case Op::Pow: return power(x, y);
  case Op::Square: return times(x, x);
  case Op::Neg: return -x;
  case Op::Abs: return x < 0 ? -x : x;
  case Op::BitwiseAnd: return x & y;
  case Op::BitwiseOr: return x | y;
  case Op::BitwiseXor: return x ^ y;
  case Op::BitwiseNot: return ~x;
  case Op::BitwiseLeftShift: return x << shift;
  case Op::BitwiseRightShift: return x >> shift;
  case Op::Ceil:
  case Op::Floor:
  case Op::Trunc:
  case Op::Round:
  case Op::NanToNum: return x;
  case Op::Relu: return x > 0 ? x : 0;
  case Op::Threshold: return x <= 1 ? 1 : x;
  default: return std::nullopt;
  }
  // clang-format on
}

/// PyTorch measures from the nearer end, which decides the sign of a zero.
template <typename T>
static T interpolate(T from, T to, T weight) {
  return std::abs(weight) < 0.5 ? from + weight * (to - from)
                                : to - (1.0L - weight) * (to - from);
}

/// The ops whose formula serves real and complex numbers alike.
template <typename T>
static std::optional<T> onField(Op op, T x, T y, T z) {
  constexpr Real kOne = 1;
  // clang-format off
  switch (op) {
  case Op::Add: return x + y;
  case Op::Sub: return x - y;
  case Op::Rsub: return y - x;
  case Op::Mul: return x * y;
  case Op::Div: return x / y;
  case Op::Neg: return -x;
  case Op::Abs: return std::abs(x);
  case Op::Reciprocal: return kOne / x;
  case Op::Square: return x * x;
  case Op::Rsqrt: return kOne / std::sqrt(x);
  case Op::Addcmul: return x + y * z;
  case Op::Addcdiv: return x + y / z;
  case Op::Lerp: return interpolate(x, y, z);
  case Op::Pow:
  case Op::FloatPower: return y == T() ? kOne : std::pow(x, y);
  case Op::Exp2: return std::exp(x * kLn2);
  case Op::Log2: return std::log(x) / kLn2;
  case Op::Sinc: return x == T() ? kOne : std::sin(kPi * x) / (kPi * x);
  case Op::Sigmoid: return kOne / (kOne + std::exp(-x));
  case Op::Silu: return x / (kOne + std::exp(-x));
  case Op::SiluAndMul: return x / (kOne + std::exp(-x)) * y;
  case Op::Sqrt: return std::sqrt(x);
  case Op::Exp: return std::exp(x);
  case Op::Log: return std::log(x);
  case Op::Log10: return std::log10(x);
  case Op::Sin: return std::sin(x);
  case Op::Cos: return std::cos(x);
  case Op::Tan: return std::tan(x);
  case Op::Asin: return std::asin(x);
  case Op::Acos: return std::acos(x);
  case Op::Atan: return std::atan(x);
  case Op::Sinh: return std::sinh(x);
  case Op::Cosh: return std::cosh(x);
  case Op::Tanh: return std::tanh(x);
  case Op::Asinh: return std::asinh(x);
  case Op::Acosh: return std::acosh(x);
  case Op::Atanh: return std::atanh(x);
  default: return std::nullopt;
  }
  // clang-format on
}

static int leastExponent(DType dtype) {
  return dtype == DType::F16 ? -14 : dtype == DType::F64 ? -1022 : -126;
}

static Real largestOf(DType dtype) {
  return std::ldexp(2 - std::ldexp(1.0L, 1 - digitsOf(dtype)),
                    1 - leastExponent(dtype));
}

static Real nanToNum(Real x, DType dtype) {
  return std::isnan(x) ? 0 : std::clamp(x, -largestOf(dtype), largestOf(dtype));
}

static Real nextAfter(Real x, Real y, DType dtype) {
  if (std::isunordered(x, y) || x == y)
    return std::isnan(x) ? x : y;
  if (std::isinf(x))
    return nanToNum(x, dtype);
  // The spacing is that of the side towards `y`.
  int exponent =
      std::max(std::ilogb(std::nextafter(x, y)), leastExponent(dtype));
  Real next =
      x + std::ldexp(x < y ? 1.0L : -1.0L, exponent + 1 - digitsOf(dtype));
  return next == 0 ? std::copysign(0.0L, x) : next;
}

static Real modulo(Real x, Real y) {
  Real rest = std::fmod(x, y);
  return rest * y < 0 ? rest + y : rest;
}

static Real floorDivide(Real x, Real y) {
  if (y == 0 || std::isnan(y))
    return x / y;
  Real rest = std::fmod(x, y);
  Real quotient = std::round((x - rest) / y) - (rest * y < 0);
  return quotient == 0 ? std::copysign(0.0L, x / y) : quotient;
}

/// By bisection, of the exponent as well.
static Real erfinv(Real x) {
  Real size = std::abs(x), low = 1e-400L, high = 10;
  if (!(size > 0 && size < 1))
    return size == 0 ? x : size == 1 ? x * INFINITY : NAN;
  for (int step = 0; step < 80; ++step) {
    Real middle = std::sqrt(low * high);
    bool isBelow =
        size < 0.5 ? std::erf(middle) < size : std::erfc(middle) > 1 - size;
    (isBelow ? low : high) = middle;
  }
  return std::copysign(low, x);
}

static Real logSum(Real x, Real y, Real base) {
  Real top = upper(x, y);
  if (std::isinf(top))
    return top;
  return top + std::log(std::pow(base, x - top) + std::pow(base, y - top)) /
                   std::log(base);
}

static Real gelu(Real x) { return x * std::erfc(-x / std::sqrt(2.0L)) / 2; }
static Real softplus(Real x) { return logSum(x, 0, std::numbers::e_v<Real>); }

static Real geluTanh(Real x) {
  return x * (1 + std::tanh(std::sqrt(2 / kPi) * (x + 0.044715L * x * x * x))) /
         2;
}

static std::optional<Real> onReals(Op op, Real x, Real y, DType dtype) {
  int exponent = 0;
  Real mantissa = std::isfinite(x) ? std::frexp(x, &exponent) : x;
  DType compute = dtype == DType::F64 ? dtype : DType::F32;
  bool vanishes = x == 0 && !std::isnan(y);
  // clang-format off
  switch (op) {
  case Op::FloorDivide: return floorDivide(x, y);
  case Op::TruncDivide: return std::trunc(convert(compute, x / y).real());
  case Op::Remainder: return modulo(x, y);
  case Op::Fmod: return std::fmod(x, y);
  case Op::Hypot: return std::hypot(x, y);
  case Op::Round: return std::nearbyint(x);
  case Op::Frac: return x - std::trunc(x);
  case Op::FrexpMantissa: return mantissa;
  case Op::FrexpExponent: return exponent;
  case Op::Copysign: return std::copysign(x, y);
  case Op::Nextafter: return nextAfter(x, y, dtype);
  case Op::NanToNum: return nanToNum(x, dtype);
  case Op::Logaddexp: return logSum(x, y, std::numbers::e_v<Real>);
  case Op::Logaddexp2: return logSum(x, y, 2);
  case Op::Xlogy: return vanishes ? 0 : x * std::log(y);
  case Op::Xlog1py: return vanishes ? 0 : x * std::log1p(y);
  case Op::Atan2: return std::atan2(x, y);
  case Op::Rad2deg: return x * 180 / kPi;
  case Op::Deg2rad: return x * kPi / 180;
  case Op::Angle: return std::isnan(x) ? x : x < 0 ? kPi : 0;
  case Op::Relu: return upper(x, 0);
  case Op::LeakyRelu: return x > 0 ? x : x / 100;
  case Op::Rrelu: return x > 0 ? x : x * 11 / 48;
  case Op::Prelu: return x > 0 ? x : x * y;
  case Op::Elu:
  case Op::Celu: return x > 0 ? x : std::expm1(x);
  case Op::Gelu: return gelu(x);
  case Op::GeluTanh: return geluTanh(x);
  case Op::GeluAndMul: return gelu(x) * y;
  case Op::Mish: return x * std::tanh(softplus(x));
  case Op::LogSigmoid: return -softplus(-x);
  case Op::Softplus: return x > 20 ? x : softplus(x);
  case Op::Threshold: return x <= 1 ? 1 : x;
  case Op::Erfinv: return erfinv(x);
  case Op::Ceil: return std::ceil(x);
  case Op::Floor: return std::floor(x);
  case Op::Trunc: return std::trunc(x);
  case Op::Expm1: return std::expm1(x);
  case Op::Log1p: return std::log1p(x);
  case Op::Erf: return std::erf(x);
  case Op::Erfc: return std::erfc(x);
  case Op::Lgamma: return std::lgamma(x);
  default: return std::nullopt;
  }
  // clang-format on
}

static std::optional<Number> onComplex(Op op, Number x, Number y, DType part) {
  bool isTiny = std::abs(x) < 1e-6L;
  Number square = x * x, cube = square * x;
  // clang-format off
  switch (op) {
  case Op::Imag: return x.imag();
  case Op::Angle: return std::arg(x);
  case Op::Logaddexp: return x.real() < y.real() ?
      y + std::log(1.0L + std::exp(x - y)) : x + std::log(1.0L + std::exp(y - x));
  case Op::NanToNum:
    return Number(nanToNum(x.real(), part), nanToNum(x.imag(), part));
  case Op::Expm1: return std::abs(x) < 1 ?
      2.0L * std::exp(x / 2.0L) * std::sinh(x / 2.0L) : std::exp(x) - 1.0L;
  case Op::Log1p:
    return isTiny ? x - square / 2.0L + cube / 3.0L : std::log(1.0L + x);
  default: return std::nullopt;
  }
  // clang-format on
}

std::optional<Number> test::define(Op op, DType dtype, Number x, Number y,
                                   Number z) {
  if (auto value = onAnything(op, x, y, z))
    return value;
  if (kindOf(dtype) == Kind::Complex) {
    auto value = onField(op, x, y, z);
    return value ? value : onComplex(op, x, y, partOf(dtype));
  }

  Real a = x.real(), b = y.real(), c = z.real();
  if (auto value = onOrdered(op, a, b, c))
    return value;
  if (!isFloating(dtype) && describe(op).promotion == Promotion::IntToFloat) {
    DType compute = op == Op::FloatPower ? DType::F64 : DType::F32;
    return define(op, compute, convert(compute, x), convert(compute, y), z);
  }
  if (dtype == DType::Bool)
    return onBools(op, a != 0, b != 0);
  if (!isFloating(dtype)) {
    auto value = onIntegers(op, static_cast<Wide>(a), static_cast<Wide>(b),
                            static_cast<Wide>(c),
                            8 * static_cast<int>(byteWidth(dtype)));
    return value ? std::optional<Number>(static_cast<uint64_t>(*value))
                 : std::nullopt;
  }
  if (op == Op::Polar)
    return Number(a * std::cos(b), a * std::sin(b));
  auto value = onField(op, a, b, c);
  return value ? value : onReals(op, a, b, dtype);
}
