//===- Harness.cpp - Comparing einsums with the reference -----------------===//

#include "test/EndToEnd/Harness.h"

#include "tools/Reference/Evaluate.h"
#include "tools/Reference/Subscripts.h"

#include <cstring>
#include <gmock/gmock.h>
#include <map>

using namespace tensorc;
using namespace tensorc::reference;
using namespace tensorc::test;

void TargetTest::SetUp() {
  if (GetParam() == Target::Cuda && !hasGpu())
    GTEST_SKIP() << "there is no GPU";
}

std::string test::nameTarget(const testing::TestParamInfo<Target> &info) {
  return std::string(toString(info.param));
}

DType Case::computeType() const {
  std::vector<DType> dtypes;
  dtypes.reserve(operands.size());
  for (const Layout &operand : operands)
    dtypes.push_back(operand.type.dtype);
  return options.dtype.value_or(promote(dtypes));
}

Shape Case::resultShape() const {
  std::vector<TensorView> views;
  views.reserve(operands.size());
  for (const Layout &operand : operands)
    views.push_back({.shape = operand.type.shape});
  Subscripts subscripts(expression, views);
  return subscripts.shapeOf(subscripts.output);
}

static std::string describe(const Case &problem) {
  std::ostringstream text;
  text << "\n  '" << problem.expression << "' in "
       << toString(problem.computeType());
  for (const Layout &operand : problem.operands)
    text << "\n  operand " << toString(operand.type) << ", offset "
         << operand.offset;
  text << "\n  output " << toString(problem.output.type) << ", offset "
       << problem.output.offset << "\n  arch '" << problem.options.compile.arch
       << "', schedule '" << problem.options.compile.schedule << "'";
  if (problem.options.accumulate)
    text << ", accumulating";
  return text.str();
}

static std::string describe(const EinsumSummary &summary, const Plan &plan) {
  std::string text = "\n  path " + testing::PrintToString(summary.path);
  for (const KernelSummary &kernel : plan.kernels())
    text += "\n  " + kernel.problem + "\n    " + kernel.schedule;
  return text;
}

static double epsilonOf(DType dtype) {
  return isFloating(dtype) ? std::ldexp(1, -digitsOf(dtype)) : 0;
}

/// What rounding may do to one element. Small whole numbers are summed exactly
/// as long as they fit, and a single step rounds only once, after summing in
/// at least f32.
static double toleranceFor(const Case &problem, size_t steps, Number value,
                           double magnitude) {
  double epsilon = epsilonOf(problem.computeType());
  double size = std::abs(value.real()) + std::abs(value.imag());
  double error = 0;
  if (problem.values != Values::Small)
    error = (problem.options.compile.precision == Precision::Tf32x3
                 ? 0x1p-17
                 : 32 * epsilon) *
            magnitude;
  else if (magnitude * epsilon > 1)
    error = epsilon *
            (steps == 1 && magnitude < 0x1p24 ? size : 2 * steps * magnitude);
  if (problem.output.type.dtype != problem.computeType())
    error += 2 * epsilonOf(problem.output.type.dtype) * (size + error);
  return error;
}

static void expectValues(const Case &problem, size_t steps,
                         const Evaluation &expected, const TensorView &output) {
  std::vector<Number> actual = loadAll(output);
  std::ostringstream examples;
  int64_t wrong = 0;
  for (size_t n = 0; n < actual.size(); ++n) {
    Number value = expected.values[n];
    if (actual[n] == convert(output.dtype, value) ||
        std::abs(actual[n] - value) <=
            toleranceFor(problem, steps, value, expected.magnitudes[n]))
      continue;
    if (++wrong <= 5)
      examples << "\n  element " << n << " is " << actual[n] << ", not "
               << value;
  }
  EXPECT_EQ(wrong, 0) << "of " << actual.size() << examples.str();
}

/// An output whose every byte is the same, and makes no plausible element.
static Array allocateMarked(const Layout &layout) {
  Array array = *Array::allocate(layout.type, layout.offset);
  std::memset(array.storage().data, 0xfe, footprint(array.storage().type()));
  return array;
}

static constexpr int kAlpha = 2, kBeta = 3;

/// Gives the output old contents, and adds them to what is expected.
static void prepareToAccumulate(const TensorView &output, uint64_t seed,
                                Evaluation &expected) {
  Array old = *Array::allocate({output.dtype, output.shape});
  fillRandom(old.storage(), 16 * seed, Values::Small);
  copy(old.view(), output);
  std::vector<Number> values = loadAll(output);
  for (size_t n = 0; n < values.size(); ++n) {
    expected.values[n] =
        Number(kAlpha) * expected.values[n] + Number(kBeta) * values[n];
    expected.magnitudes[n] =
        kAlpha * expected.magnitudes[n] + kBeta * std::abs(values[n]);
  }
}

/// Whether the reference's arithmetic on the result is the kernel's.
static bool canCheckAccumulating(const Case &problem) {
  DType dtype = problem.output.type.dtype;
  return dtype == problem.computeType() && dtype != DType::Bool &&
         problem.values == Values::Small;
}

void test::check(const Case &problem, uint64_t seed) {
  SCOPED_TRACE(describe(problem));
  std::vector<Array> arrays;
  std::vector<TensorView> operands;
  std::vector<TensorType> types;
  for (const Layout &layout : problem.operands) {
    arrays.push_back(*Array::allocate(layout.type, layout.offset));
    fillRandom(arrays.back().storage(), 16 * seed + arrays.size(),
               problem.values);
    operands.push_back(arrays.back().view());
    types.push_back(operands.back().type());
  }
  Array output = allocateMarked(problem.output);
  Evaluation expected =
      evaluate(problem.expression, operands, problem.computeType());

  auto summary = summarizeEinsum(problem.expression, types, problem.options);
  ASSERT_OK(summary.status());
  ASSERT_EQ(toString(summary->result),
            toString(TensorType{problem.computeType(), expected.shape}));
  auto plan = prepareEinsum(problem.expression, types, output.view().type(),
                            problem.options);
  ASSERT_OK(plan.status());
  SCOPED_TRACE(describe(*summary, *plan));
  if (!problem.expectedSchedule.empty())
    EXPECT_TRUE(std::ranges::any_of(plan->kernels(),
                                    [&](const KernelSummary &kernel) {
                                      return kernel.schedule.starts_with(
                                          problem.expectedSchedule);
                                    }))
        << "no kernel has the schedule " << problem.expectedSchedule;

  std::vector<Scalar> scalars;
  if (problem.options.accumulate) {
    scalars = {kAlpha, kBeta};
    prepareToAccumulate(output.view(), seed, expected);
  }
  ASSERT_OK(plan->run(operands, scalars, {&output.view(), 1}));
  expectValues(problem, summary->steps.size(), expected, output.view());
  Array onlyElements = allocateMarked(problem.output);
  copy(output.view(), onlyElements.view());
  EXPECT_TRUE(sameElements(output.storage(), onlyElements.storage()))
      << "memory between the output's elements has changed";
}

void test::checkRandom(Target target, int count,
                       const std::function<Case(Dice &)> &generate) {
  auto [begin, end] = chooseSeeds(count);
  const testing::TestInfo &test =
      *testing::UnitTest::GetInstance()->current_test_info();
  for (uint64_t seed = begin; seed < end; ++seed) {
    SCOPED_TRACE(testing::Message()
                 << "TENSORC_TEST_SEED=" << seed
                 << " EndToEndTests --gtest_filter=" << test.test_suite_name()
                 << "." << test.name());
    Dice dice(seed);
    Case problem = generate(dice);
    problem.options.compile.target = target;
    // PTX for sm_80 runs on every later GPU; that for sm_90a does not.
    if (target != Target::Cpu && seed % 2 == 1 && !problem.needsHopper)
      problem.options.compile.arch = "sm_80";
    check(problem, seed);
    problem.options.accumulate = seed % 3 == 0 && canCheckAccumulating(problem);
    if (problem.options.accumulate)
      check(problem, seed);
  }
  // For random_programs.py, which adds these up.
  static std::map<const testing::TestInfo *, int> checked;
  testing::Test::RecordProperty("cases", checked[&test] += end - begin);
}
