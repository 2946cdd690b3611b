//===- Activation.cpp - Activation functions ------------------------------===//

#include "lib/Ops/Library.h"

#include <numbers>

using namespace tensorc;
using namespace tensorc::ops;

/// x * sigmoid(gate)
static Real gated(Real x, Real gate) { return roughDivide(x, 1 + exp(-gate)); }

static Complex complexSilu(Complex z) { return z / (1 + exp(-z)); }

/// The normal distribution function. In f32 it is 2^p(|x|), or one minus that,
/// which takes half the instructions of erf and does not cancel in the tail.
static Real normalCdf(Real x) {
  if (x.isDouble())
    return 0.5 * erfc(x * (-std::numbers::sqrt2 / 2));
  // A minimax fit to log2 of the tail, weighted towards zero, on [0, kEnd].
  constexpr double kEnd = 14.5;
  constexpr double kLogTail[] = {-1,
                                 -1.15110564,
                                 -0.459206343,
                                 -0.052490931,
                                 0.00702731917,
                                 -7.09590822e-05,
                                 -0.000243381452,
                                 6.56383345e-05,
                                 -9.20768525e-06,
                                 7.4163728e-07,
                                 -3.1983415e-08,
                                 5.68697034e-10};
  Real distance = abs(x);
  Real tail =
      exp2(polynomial(select(distance < kEnd, distance, kEnd), kLogTail));
  return select(x < 0, tail, 1 - tail);
}

static Real gelu(Real x) { return x * normalCdf(x); }

/// (1 + tanh u) / 2 = sigmoid(2u)
static Real geluTanh(Real x) {
  constexpr double kSlope = 2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  return gated(x, x * polynomial(x * x, {kSlope, 0.044715 * kSlope}));
}

/// tanh(log(1 + e)) = n / (n + 2) with n = e (e + 2), and is one past e^20.
static Real mish(Real x) {
  Real e = exp(min(x, 20));
  Real n = e * (e + 2);
  return x * roughDivide(n, n + 2);
}

static Real leakyRelu(Real x, Real slope) {
  return select(x > 0, x, x * slope);
}

void ops::defineActivation(Library &library) {
  library.defineFor<Int, Real>(Op::Relu,
                               []<typename T>(T x) { return max(x, 0); });
  library.defineFor<Int, Real>(Op::Threshold,
                               []<typename T>(T x, T threshold, T value) {
                                 return select(x <= threshold, value, x);
                               });
  library.define(Op::LeakyRelu, leakyRelu);
  library.define(Op::Prelu, leakyRelu);
  library.define(Op::Rrelu, [](Real x, Real lower, Real upper) {
    return leakyRelu(x, (lower + upper) * 0.5);
  });
  library.define(Op::Elu, [](Real x, Real alpha) {
    return select(x > 0, x, alpha * expm1(x));
  });
  library.define(Op::Celu, [](Real x, Real alpha) {
    return select(x > 0, x, alpha * expm1(x / alpha));
  });

  library.define(Op::Sigmoid, [](Real x) { return gated(1, x); });
  library.define(Op::Sigmoid, [](Complex z) { return 1 / (1 + exp(-z)); });
  library.define(Op::LogSigmoid,
                 [](Real x) { return min(x, 0) - log1p(exp(-abs(x))); });
  library.define(Op::Softplus, [](Real x, Real beta, Real threshold) {
    Real scaled = x * beta;
    return select(scaled > threshold, x, log1p(exp(scaled)) / beta);
  });
  library.define(Op::Mish, mish);
  library.define(Op::Silu, [](Real x) { return gated(x, x); });
  library.define(Op::SiluAndMul,
                 [](Real x, Real y) { return gated(x, x) * y; });
  library.define(Op::Silu, complexSilu);
  library.define(Op::SiluAndMul,
                 [](Complex z, Complex w) { return complexSilu(z) * w; });
  library.define(Op::Gelu, gelu);
  library.define(Op::GeluAndMul, [](Real x, Real y) { return gelu(x) * y; });
  library.define(Op::GeluTanh, geluTanh);
}
