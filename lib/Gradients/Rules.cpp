//===- Rules.cpp - The derivative of each scalar op -----------------------===//
//
// Where an op has no derivative, the rule makes PyTorch's choice. A rule that
// blocks a change selects zero and does not multiply by it, so that the
// gradient of sqrt(relu(x)) is 0 for a negative x, and not 0 * infinity.
//
//===----------------------------------------------------------------------===//

#include "lib/Gradients/Rules.h"

#include "llvm/ADT/StringSwitch.h"

#include <numbers>

namespace tensorc::gradients {

using enum Op;
using std::numbers::inv_sqrtpi;
using std::numbers::ln10;
using std::numbers::ln2;
using std::numbers::pi;
using std::numbers::sqrt2;
using Change = std::optional<Number>;

static Number only(Bool condition, Number t) { return select(condition, t, 0); }
static Number unless(Bool condition, Number t) {
  return select(condition, 0, t);
}

static Change ofArithmetic(Op op, const Site &site) {
  auto [x, y, z, r, t, operand] = site;
  switch (op) {
  // z is alpha.
  case Add:
    return operand == 0 ? t : t * (operand == 1 ? z : y);
  case Sub:
    return operand == 0 ? t : -t * (operand == 1 ? z : y);
  case Mul:
    return t * (operand == 0 ? y : x);
  case Div:
    return operand == 0 ? t / y : -t * (r / y);
  case Neg:
    return -t;
  case Reciprocal:
    return -t * (r * r);
  case Square:
    return t * (2 * x);
  case Sqrt:
    return t / (2 * r);
  case Rsqrt:
    return t * (-0.5 * r * r * r);
  case Pow:
  case FloatPower:
    if (operand == 0)
      return unless(y == 0, t * (y * call(Pow, {x, y - 1})));
    return unless((x == 0) & (0 <= y), t * (r * call(Log, x)));
  case Abs:
    if (x.isComplex())
      return unless(r == 0, real(x) / r * real(t) + imag(x) / r * imag(t));
    return t * call(Sign, x);
  case Hypot:
    return t * ((operand == 0 ? x : y) / r);
  case Fmod:
    return operand == 0 ? t : -t * call(Trunc, x / y);
  case Real:
    return real(t);
  case Imag:
    return imag(t);
  case Conj:
    return conj(t);
  case Angle:
    return x.isComplex() ? unless(x == 0, imag(t / x)) : 0;
  default:
    return std::nullopt;
  }
}

static Change ofPiecewise(Op op, const Site &site) {
  auto [x, y, z, r, t, operand] = site;
  auto [own, other] = operand == 0 ? std::pair(x, y) : std::pair(y, x);
  switch (op) {
  case Where:
    return operand == 1 ? only(Bool(x), t) : unless(Bool(x), t);
  case Maximum:
    return unless(own < other, select(x == y, 0.5 * t, t));
  case Minimum:
    return unless(other < own, select(x == y, 0.5 * t, t));
  case Fmax:
  case Fmin: {
    Bool takesX = (op == Fmax ? y <= x : x <= y) | isnan(y);
    return operand == 0 ? only(takesX, t) : unless(takesX, t);
  }
  case ClampMin:
    return only(operand == 0 ? y <= x : x < y, t);
  case ClampMax:
    return only(operand == 0 ? x <= y : y < x, t);
  case Clamp:
    if (operand == 0)
      return only((y <= x) & (x <= z), t);
    return only(operand == 1 ? (x < y) & (y < z) : (z < x) | (z < y), t);
  case Relu:
    return unless(x <= 0, t);
  case Ceil:
  case Floor:
  case Round:
  case Trunc:
    return 0;
  case Copysign:
    return operand == 0 ? t * (call(Sign, x) * call(Sign, r)) : 0;
  case Nextafter:
    return operand == 0 ? unless(x == y, t) : 0;
  case FrexpMantissa:
    return select(x == 0, t, t * (r / x));
  default:
    return std::nullopt;
  }
}

static Change ofExponential(Op op, const Site &site) {
  auto [x, y, z, r, t, operand] = site;
  switch (op) {
  case Exp:
    return t * r;
  case Exp2:
    return t * (ln2 * r);
  case Expm1:
    return t * call(Exp, x);
  case Log:
    return t / x;
  case Log2:
    return t / (ln2 * x);
  case Log10:
    return t / (ln10 * x);
  case Log1p:
    return t / (1 + x);
  case Logaddexp:
    return t * call(Sigmoid, operand == 0 ? x - y : y - x);
  case Logaddexp2:
    return t * call(Sigmoid, ln2 * (operand == 0 ? x - y : y - x));
  case Xlogy:
    return operand == 0 ? unless((x == 0) & (y <= 0), t * call(Log, y))
                        : t * (x / y);
  case Xlog1py:
    return operand == 0 ? unless((x == 0) & (y <= -1), t * call(Log1p, y))
                        : t * (x / (1 + y));
  default:
    return std::nullopt;
  }
}

static Change ofTrigonometric(Op op, const Site &site) {
  auto [x, y, z, r, t, operand] = site;
  switch (op) {
  case Sin:
    return t * call(Cos, x);
  case Cos:
    return -t * call(Sin, x);
  case Tan:
    return t * (1 + r * r);
  case Asin:
    return t / call(Sqrt, 1 - x * x);
  case Acos:
    return -t / call(Sqrt, 1 - x * x);
  case Atan:
    return t / (1 + x * x);
  case Sinh:
    return t * call(Cosh, x);
  case Cosh:
    return t * call(Sinh, x);
  case Tanh:
    return t * (1 - r * r);
  case Asinh:
    return t / call(Sqrt, 1 + x * x);
  case Acosh:
    // The root of the product would have another branch cut.
    if (x.isComplex())
      return t / (call(Sqrt, x - 1) * call(Sqrt, x + 1));
    return t / call(Sqrt, x * x - 1);
  case Atanh:
    return t / (1 - x * x);
  case Atan2: {
    Number norm = x * x + y * y;
    return unless(norm == 0, t * ((operand == 0 ? y : -x) / norm));
  }
  case Sinc:
    return t * select(x == 0, -pi * pi / 3 * x, (call(Cos, pi * x) - r) / x);
  default:
    return std::nullopt;
  }
}

/// The slope of x sigmoid(gate), given x times the slope of the gate.
static Number gatedSlope(Number gate, Number stretch) {
  Number s = call(Sigmoid, gate);
  return s + s * (1 - s) * stretch;
}

static Number geluSlope(Number x) {
  return 0.5 * call(Erfc, x * (-sqrt2 / 2)) +
         x * (inv_sqrtpi / sqrt2) * call(Exp, -0.5 * x * x);
}

static Change ofActivation(Op op, const Site &site) {
  auto [x, y, z, r, t, operand] = site;
  switch (op) {
  case Sigmoid:
    return t * (r * (1 - r));
  case LogSigmoid:
    return t * call(Sigmoid, -x);
  case Silu:
    return t * gatedSlope(x, x);
  case SiluAndMul:
    return t * (operand == 0 ? y * gatedSlope(x, x) : call(Silu, x));
  case Gelu:
    return t * geluSlope(x);
  case GeluAndMul:
    return t * (operand == 0 ? y * geluSlope(x) : call(Gelu, x));
  case GeluTanh: {
    Number linear = 2 * sqrt2 * inv_sqrtpi * x;
    Number cubic = 0.044715 * linear * x * x;
    return t * gatedSlope(linear + cubic, linear + 3 * cubic);
  }
  default:
    return std::nullopt;
  }
}

static Change ofSpecial(Op op, const Site &site) {
  auto [x, y, z, r, t, operand] = site;
  switch (op) {
  case Erf:
    return t * (2 * inv_sqrtpi * call(Exp, -x * x));
  case Erfc:
    return t * (-2 * inv_sqrtpi * call(Exp, -x * x));
  case Erfcx:
    return t * (2 * x * r - 2 * inv_sqrtpi);
  case Erfinv:
    return t * (0.5 / inv_sqrtpi * call(Exp, r * r));
  case Lgamma:
    return t * call(Digamma, x);
  case Digamma:
    return t * call(Polygamma, {1, x});
  case Polygamma:
    return operand == 0 ? 0 : t * call(Polygamma, {x + 1, y});
  case Igamma:
  case Igammac:
    if (operand == 0)
      return std::nullopt;
    return (op == Igamma ? t : -t) *
           call(Exp, call(Xlogy, {x - 1, y}) - y - call(Lgamma, x));
  default:
    return std::nullopt;
  }
}

static Change ofBessel(Op op, const Site &site) {
  auto [x, y, z, r, t, operand] = site;
  // J1(x) / x and I1(x) / x tend to one half.
  auto ratio = [&] { return select(site.x == 0, 0.5, site.r / site.x); };
  switch (op) {
  case BesselJ0:
    return -t * call(BesselJ1, x);
  case BesselJ1:
    return t * (call(BesselJ0, x) - ratio());
  case BesselY0:
    return -t * call(BesselY1, x);
  case BesselY1:
    return t * (call(BesselY0, x) - r / x);
  case I0:
  case ModifiedBesselI0:
    return t * call(I1, x);
  case I1:
  case ModifiedBesselI1:
    return t * (call(I0, x) - ratio());
  case I0e:
    return t * (call(I1e, x) - call(Sign, x) * r);
  case I1e:
    return t * (call(I0e, x) - call(Sign, x) * r - ratio());
  case ModifiedBesselK0:
    return -t * call(ModifiedBesselK1, x);
  case ModifiedBesselK1:
    return -t * (call(ModifiedBesselK0, x) + r / x);
  case ScaledModifiedBesselK0:
    return t * (r - call(ScaledModifiedBesselK1, x));
  case ScaledModifiedBesselK1:
    return t * (r - call(ScaledModifiedBesselK0, x) - r / x);
  default:
    return std::nullopt;
  }
}

Change applyRule(Op op, const Site &site) {
  for (auto family : {ofArithmetic, ofPiecewise, ofExponential, ofTrigonometric,
                      ofActivation, ofSpecial, ofBessel})
    if (Change change = family(op, site))
      return change;
  return std::nullopt;
}

/// The named op that has the same derivative.
static std::optional<Op> findNamedOp(llvm::StringRef name) {
  auto [dialect, mnemonic] = name.split('.');
  if (!llvm::is_contained({"arith", "math", "complex"}, dialect))
    return std::nullopt;
  for (const OpInfo &info : allOps())
    if (mnemonic == llvm::StringRef(info.name))
      return info.op;
  return llvm::StringSwitch<std::optional<Op>>(mnemonic)
      .Case("addf", Add)
      .Case("subf", Sub)
      .Case("mulf", Mul)
      .Case("divf", Div)
      .Case("remf", Fmod)
      .Case("negf", Neg)
      .Case("absf", Abs)
      .Cases({"powf", "fpowi", "powi"}, Pow)
      .Case("maximumf", Maximum)
      .Case("minimumf", Minimum)
      .Case("maxnumf", Fmax)
      .Case("minnumf", Fmin)
      .Case("clampf", Clamp)
      .Case("select", Where)
      .Case("roundeven", Round)
      .Cases({"re", "extf", "truncf"}, Real)
      .Case("im", Imag)
      .Default(std::nullopt);
}

Change applyRule(llvm::StringRef name, const Site &site) {
  auto [x, y, z, r, t, operand] = site;
  if (name == "complex.create")
    return operand == 0 ? t : imaginary(t);
  if (name == "math.fma")
    return operand == 2 ? t : applyRule(Mul, site);
  if (name == "math.cbrt")
    return t / (3 * r * r);
  std::optional<Op> op = findNamedOp(name);
  return op ? applyRule(*op, site) : std::nullopt;
}

} // namespace tensorc::gradients
