//===- OpsTest.cpp - Every named op, on every dtype and target ------------===//

#include "tensorc/Expr.h"
#include "test/Unit/Api/EveryTarget.h"
#include "test/Unit/Ops/Definitions.h"

#include <random>

using namespace tensorc;
using namespace tensorc::reference;
using namespace tensorc::test;
using Numbers = std::vector<Number>;
using Real = long double;

namespace {
/// A vector in host memory.
struct Column {
  Column(DType dtype, const Numbers &numbers)
      : dtype(dtype), cells(numbers.size()) {
    for (size_t row = 0; row < numbers.size(); ++row)
      store(dtype, address(row), numbers[row]);
  }

  void *address(size_t row) {
    return reinterpret_cast<std::byte *>(cells.data()) + row * byteWidth(dtype);
  }
  Number operator[](size_t row) { return load(dtype, address(row)); }
  TensorView view() { return {cells.data(), dtype, {std::ssize(cells)}}; }

  DType dtype;
  /// Each has the size of the largest element.
  std::vector<std::complex<double>> cells;
};

class Ops : public EveryTarget {
protected:
  /// Computes `outputs`, of the `inputs` that stand for `columns`.
  std::vector<Column> run(const std::vector<Expr> &inputs,
                          std::vector<Column> &columns,
                          const std::vector<Expr> &outputs) {
    std::vector<Column> results;
    std::vector<TensorView> from, to;
    results.reserve(outputs.size());
    for (const Expr &output : outputs)
      to.push_back(
          results.emplace_back(output.dtype(), Numbers(columns[0].cells.size()))
              .view());
    std::ranges::transform(columns, std::back_inserter(from), &Column::view);
    Result<Plan> plan =
        prepare(inputs, {outputs.begin(), outputs.end()}, options.compile);
    EXPECT_THAT(plan.ok() ? plan->run(from, to) : plan.status(), succeeds());
    return results;
  }

  void checkEveryOp(DType dtype);
};
} // namespace

static std::vector<Real> specialValues(DType dtype) {
  int width = 8 * static_cast<int>(byteWidth(dtype));
  Real half = std::ldexp(1.0L, width - 1);
  if (!isFloating(dtype))
    return {
        0,   1,        -1,       2,    -2, 3, 7, -7, width - 1.0L, width + 0.0L,
        100, half / 2, half - 1, -half};

  Real largest = define(Op::NanToNum, partOf(dtype), INFINITY, 0, 0)->real();
  Real least = define(Op::Nextafter, partOf(dtype), 0, 1, 0)->real();
  Real belowOne = define(Op::Nextafter, partOf(dtype), 1, 0, 0)->real();
  if (kindOf(dtype) == Kind::Complex)
    return {0.0, -0.0, 1, -1, 0.3, -2.5, 1e-9, 30, -largest, 64 * least};
  return {0.0,      -0.0,     1,         -1,       0.1,   0.5,    -0.5,
          1.5,      2,        2.5,       -3,       8.5,   -7.3,   21,
          -100,     1e-6,     -1e-20,    belowOne, least, -least, largest,
          -largest, INFINITY, -INFINITY, NAN};
}

/// Every pair of special values, and then random ones.
static std::vector<Column> makeOperands(DType dtype) {
  std::mt19937 random(1);
  std::vector<Real> specials = specialValues(dtype);
  Real spread = isFloating(dtype) ? 3 : 50;
  auto ordinary = [&] {
    return std::normal_distribution<Real>(0, spread)(random);
  };
  auto special = [&] { return specials[random() % specials.size()]; };

  Numbers x, y, z;
  for (Real first : specials) {
    for (Real second : specials) {
      x.emplace_back(first, second);
      y.emplace_back(second, special());
      z.emplace_back(special(), special());
    }
  }
  for (int count = 0; count < 200; ++count)
    for (Numbers *numbers : {&x, &y, &z})
      numbers->push_back({ordinary(), ordinary()});
  if (kindOf(dtype) != Kind::Complex)
    for (Numbers *numbers : {&x, &y, &z})
      for (Number &number : *numbers)
        number.imag(0);
  return {{dtype, x}, {dtype, y}, {dtype, z}};
}

static bool isOneOf(Op op, std::initializer_list<Op> ops) {
  return std::ranges::find(ops, op) != ops.end();
}

/// The formulas that, as in PyTorch, may overflow or lose a phase on the way.
static bool needsModerateOperands(Op op, DType dtype) {
  return isOneOf(op, {Op::Addcmul, Op::Addcdiv, Op::Lerp, Op::Sinc,
                      Op::GeluAndMul, Op::SiluAndMul}) ||
         (kindOf(dtype) == Kind::Complex &&
          isOneOf(op, {Op::Pow, Op::FloatPower, Op::Exp2, Op::Isclose,
                       Op::Sigmoid, Op::Silu, Op::Logaddexp}));
}

/// What the error is measured against, if that is more than the result.
static Real scaleOfError(Op op, Number x, Number y, Number z, Number result) {
  if (isOneOf(op, {Op::Addcmul, Op::Addcdiv, Op::Lerp}))
    return std::abs(x) + std::abs(z) * std::abs(y - x);
  if (op == Op::Logaddexp && (x.imag() != 0 || y.imag() != 0))
    return 4 * (std::abs(x) + std::abs(y));
  if (isOneOf(op, {Op::GeluAndMul, Op::SiluAndMul}))
    return std::abs(y);
  if (isOneOf(op, {Op::Pow, Op::FloatPower}) && x != 0.0L)
    return std::abs(result * y * std::log(x)) / 4;
  if (isOneOf(op, {Op::Exp2, Op::Sinc, Op::Sigmoid}) && x.imag() != 0)
    return std::abs(result * x) + 1;
  if (op == Op::Lgamma)
    return x.real() < 0 ? 2 : 0;
  return isOneOf(op, {Op::Logaddexp, Op::Logaddexp2, Op::Sinc, Op::Gelu,
                      Op::GeluTanh, Op::Silu, Op::Mish, Op::Sigmoid,
                      Op::LogSigmoid, Op::Softplus, Op::Fmin, Op::Fmax})
             ? 0.1
             : 0;
}

static bool isSame(Real actual, Real expected) {
  return std::isnan(expected)
             ? std::isnan(actual)
             : actual == expected &&
                   std::signbit(actual) == std::signbit(expected);
}

static bool isFinite(Number x) {
  return std::isfinite(x.real()) && std::isfinite(x.imag());
}

/// Within 8 ulp of the computation, and one rounding to `dtype`.
static bool isClose(Number actual, Number exact, DType dtype, Real scale) {
  Number expected = convert(dtype, exact);
  if (isSame(actual.real(), expected.real()) &&
      isSame(actual.imag(), expected.imag()))
    return true;
  if (!isFloating(dtype) || !isFinite(expected))
    return false;
  if (exact == 0.0L && scale == 0 && kindOf(dtype) == Kind::Real)
    return false;
  DType part = partOf(dtype);
  Real computing = std::ldexp(16.0L, -std::max(digitsOf(part), 24));
  Real rounding = std::ldexp(1.0L, -digitsOf(part));
  Real least = define(Op::Nextafter, part, 0, 1, 0)->real();
  return std::abs(actual - exact) <=
         computing * std::fmax(scale, std::abs(exact)) +
             rounding * std::abs(exact) + 4 * least;
}

static void checkOp(Op op, std::vector<Column> &operands, Column &result) {
  DType dtype = operands[0].dtype;
  int mistakes = 0;
  for (size_t row = 0; row < result.cells.size() && mistakes < 3; ++row) {
    Numbers given{operands[0][row], operands[1][row], operands[2][row]};
    auto isExtreme = [](Number x) {
      return x != 0.0L && !(std::abs(x) > 1e-3 && std::abs(x) < 40);
    };
    if (isFloating(dtype) && needsModerateOperands(op, dtype) &&
        std::ranges::any_of(std::span(given).first(describe(op).arity),
                            isExtreme))
      continue;
    Number exact = *define(op, dtype, given[0], given[1], given[2]);
    Number actual = result[row];
    bool isRight = false;
    if (kindOf(dtype) == Kind::Complex &&
        !isFinite(convert(result.dtype, exact)))
      isRight = !isFinite(actual);
    else if (isOneOf(op, {Op::Nextafter, Op::FrexpMantissa, Op::Round}) &&
             isFloating(dtype))
      isRight = isSame(actual.real(), convert(dtype, exact).real());
    else
      isRight = isClose(actual, exact, result.dtype,
                        scaleOfError(op, given[0], given[1], given[2], exact));
    mistakes += !isRight;
    EXPECT_TRUE(isRight) << std::setprecision(17) << describe(op).name << " on "
                         << toString(dtype) << " " << given[0] << " "
                         << given[1] << " " << given[2] << " gives " << actual
                         << ", not " << exact;
  }
}

static Expr applyToInputs(const OpInfo &info, const std::vector<Expr> &inputs) {
  std::vector<Expr> operands(inputs.begin(), inputs.begin() + info.arity);
  Expr condition = cast(inputs[2], DType::Bool);
  if (info.op == Op::Where)
    operands = {condition, inputs[0], inputs[1]};
  if (info.op == Op::MaskedFill)
    operands[1] = condition;
  for (const OpParameter &parameter : info.parameters)
    if (!parameter.fallback)
      operands.emplace_back(1);
  return expr::apply(info.op, operands);
}

static std::vector<Expr> inputsFor(std::vector<Column> &columns) {
  std::vector<Expr> inputs;
  inputs.reserve(columns.size());
  for (Column &column : columns)
    inputs.push_back(Expr::input(column.view().type()));
  return inputs;
}

void Ops::checkEveryOp(DType dtype) {
  std::vector<Column> operands = makeOperands(dtype);
  std::vector<Expr> inputs = inputsFor(operands), outputs;
  std::vector<Op> ops;
  for (const OpInfo &info : allOps()) {
    // test/Python/test_special.py compares these with mpmath.
    if (info.op >= Op::Erfcx && info.op <= Op::LegendrePolynomialP)
      continue;
    Expr output = applyToInputs(info, inputs);
    if (!define(info.op, dtype, 1, 1, 1)) {
      EXPECT_THAT(output.status(),
                  failsWith(ErrorCode::InvalidType, std::string(info.name)))
          << toString(dtype);
      continue;
    }
    // Every integer type reaches these through f32, so two stand for all.
    if (info.promotion == Promotion::IntToFloat && !isFloating(dtype) &&
        dtype != DType::Bool && dtype != DType::I8)
      continue;
    ASSERT_THAT(output.status(), succeeds());
    outputs.push_back(output);
    ops.push_back(info.op);
  }
  std::vector<Column> results = run(inputs, operands, outputs);
  for (size_t index = 0; index < ops.size(); ++index)
    checkOp(ops[index], operands, results[index]);
}

TEST_P(Ops, AgreeWithTheirDefinitionsOnBoolAndIntegers) {
  for (DType dtype : kDTypes)
    if (!isFloating(dtype))
      checkEveryOp(dtype);
}

TEST_P(Ops, AgreeWithTheirDefinitionsOnReals) {
  for (DType dtype : {DType::F16, DType::BF16, DType::F32, DType::F64})
    checkEveryOp(dtype);
}

TEST_P(Ops, AgreeWithTheirDefinitionsOnComplexNumbers) {
  for (DType dtype : {DType::C64, DType::C128})
    checkEveryOp(dtype);
}

TEST_P(Ops, TakeParametersAndConstantExponents) {
  std::vector<Column> operands{{DType::F64, {-2, 4, NAN, INFINITY}}};
  std::vector<Expr> inputs = inputsFor(operands);
  const Expr &x = inputs[0];
  struct Case {
    Op op;
    std::vector<Expr> operands;
    Numbers expected;
  };
  Real inf = INFINITY, nan = NAN;
  std::vector<Case> cases = {
      {Op::Add, {x, 1, 3}, {1, 7, nan, inf}},
      {Op::Sub, {x, 1, 3}, {-5, 1, nan, inf}},
      {Op::Rsub, {x, 1, 3}, {7, -11, nan, -inf}},
      {Op::Addcmul, {x, 2, 3, 10}, {58, 64, nan, inf}},
      {Op::Addcdiv, {x, 3, 2, 10}, {13, 19, nan, inf}},
      {Op::Isclose, {x, 3, 0.25, 0.5}, {0, 1, 0, 0}},
      {Op::Isclose, {x, x, 0, 0, true}, {1, 1, 1, 1}},
      {Op::NanToNum, {x, 5, 6, 7}, {-2, 4, 5, 6}},
      {Op::NanToNum, {x, 5, inf}, {-2, 4, 5, inf}},
      {Op::LeakyRelu, {x, 0.25}, {-0.5, 4, nan, inf}},
      {Op::Rrelu, {x, 0.25, 0.75}, {-1, 4, nan, inf}},
      {Op::Elu, {x, 2}, {2 * std::expm1(-2.0L), 4, nan, inf}},
      {Op::Celu, {x, 2}, {2 * std::expm1(-1.0L), 4, nan, inf}},
      {Op::Softplus, {x, 2, 5}, {std::log1p(std::exp(-4.0L)) / 2, 4, nan, inf}},
      {Op::Threshold, {x, 4, 9}, {9, 9, nan, inf}},
      {Op::Pow, {x, 1}, {-2, 4, nan, inf}},
      {Op::Pow, {x, 2}, {4, 16, nan, inf}},
      {Op::Pow, {x, 3}, {-8, 64, nan, inf}},
      {Op::Pow, {x, 0.5}, {nan, 2, nan, inf}},
      {Op::Pow, {x, -0.5}, {nan, 0.5, nan, 0}},
      {Op::Pow, {x, -1}, {-0.5, 0.25, nan, 0}},
      {Op::Pow, {x, -2}, {0.25, 0.0625, nan, 0}}};
  std::vector<Expr> outputs;
  outputs.reserve(cases.size());
  for (const Case &test : cases)
    outputs.push_back(expr::apply(test.op, test.operands));
  std::vector<Column> results = run(inputs, operands, outputs);
  for (size_t index = 0; index < cases.size(); ++index)
    for (size_t row = 0; row < 4; ++row)
      EXPECT_TRUE(isClose(results[index][row], cases[index].expected[row],
                          results[index].dtype, 0))
          << "case " << index << " gives " << results[index][row] << " in row "
          << row;
}

/// These are approximated piecewise, or by a fit, so every stretch is sampled.
TEST_P(Ops, AreAccurateAcrossTheirRanges) {
  Numbers x;
  for (int step = -1000; step <= 1000; ++step) {
    Real nearOne = 1 - std::exp2(-0.053L * std::abs(step));
    x.insert(x.end(),
             {0.1551L * step, 0.0101L * step, std::copysign(nearOne, step)});
  }
  std::array ops = {Op::Exp, Op::Exp2, Op::Gelu, Op::Erfinv, Op::Lgamma};
  for (DType dtype : {DType::F32, DType::F64}) {
    std::vector<Column> operands(3, {dtype, x});
    std::vector<Expr> inputs = inputsFor(operands), outputs;
    outputs.reserve(ops.size());
    for (Op op : ops)
      outputs.push_back(expr::apply(op, {inputs[0]}));
    std::vector<Column> results = run(inputs, operands, outputs);
    for (size_t index = 0; index < ops.size(); ++index)
      checkOp(ops[index], operands, results[index]);
  }
}

TEST_P(Ops, InRegionsIncludeMathThatNoTargetHas) {
  constexpr std::string_view text = R"(
    !T = tensor<4xf32>
    func.func @f(%xs: !T) -> (!T, !T, !T, !T) {
      %r:4 = tc.pointwise (%xs) : (!T) -> (!T, !T, !T, !T) each (%x: f32) {
        %odd = arith.constant 16777217 : i32
        %power = math.fpowi %x, %odd : f32, i32
        %low = arith.constant -0.5 : f32
        %high = arith.constant 2.0 : f32
        %clamped = math.clampf %x to [%low, %high] : f32
        %half = arith.truncf %x : f32 to f16
        %normal = math.isnormal %half : f16
        %flag = arith.uitofp %normal : i1 to f32
        %sine, %cosine = math.sincos %half : f16
        %wide = arith.extf %cosine : f16 to f32
        tc.yield %power, %clamped, %flag, %wide : f32, f32, f32, f32
      }
      return %r#0, %r#1, %r#2, %r#3 : !T, !T, !T, !T
    })";
  Result<Plan> plan = compile(text, {}, options.compile);
  ASSERT_THAT(plan.status(), succeeds());
  float x[] = {-1, 0x1p-20, 3, 0};
  float power[4], clamped[4], normal[4], cosine[4];
  ASSERT_THAT(plan->run(std::array{floats(x, {4})},
                        std::array{floats(power, {4}), floats(clamped, {4}),
                                   floats(normal, {4}), floats(cosine, {4})}),
              succeeds());
  using testing::ElementsAre;
  EXPECT_THAT(power, ElementsAre(-1, 0, INFINITY, 0));
  EXPECT_THAT(clamped, ElementsAre(-0.5, 0x1p-20, 2, 0));
  EXPECT_THAT(normal, ElementsAre(1, 0, 1, 0));
  EXPECT_THAT(cosine, ElementsAre(1107 / 2048.0, 1, -2028 / 2048.0, 1));
}

TC_INSTANTIATE_ON_EVERY_TARGET(Ops);

TEST(OpsOnGpu, CompileWithoutOne) {
  for (DType dtype : {DType::I64, DType::BF16, DType::F64}) {
    std::vector<Expr> inputs;
    std::generate_n(std::back_inserter(inputs), 3,
                    [&] { return Expr::input({dtype, {1}}); });
    std::vector<expr::Output> outputs;
    for (const OpInfo &info : allOps())
      if (Expr output = applyToInputs(info, inputs); output.status().ok())
        outputs.emplace_back(output);
    EXPECT_THAT(prepare(inputs, outputs, {Target::Cuda, "sm_80"}).status(),
                succeeds());
  }
}
