//===- AccumulateTest.cpp - output = alpha * einsum + beta * output -------===//

#include "test/Unit/Api/EveryTarget.h"
#include "test/Unit/Runtime/CountingAllocator.h"

#include <cmath>

using namespace tensorc;
using namespace tensorc::test;
using testing::Each;
using testing::ElementsAre;
using testing::Gt;
using testing::IsEmpty;
using testing::SizeIs;
using Complex = std::complex<float>;

namespace {
class Accumulate : public EveryTarget {
protected:
  Status run(const Expression &expression, Scalar alpha,
             const std::vector<TensorView> &operands, Scalar beta,
             const TensorView &output) {
    return einsum(expression, alpha, operands, beta, output, options);
  }

  Plan prepare(const Expression &expression,
               const std::vector<TensorType> &operands,
               const std::optional<TensorType> &output = {}) {
    options.accumulate = true;
    Result<Plan> plan = prepareEinsum(expression, operands, output, options);
    EXPECT_THAT(plan.status(), succeeds());
    return *plan;
  }

  alignas(16) std::array<float, 4> a = {1, 2, 3, 4};
  alignas(16) std::array<float, 4> c = {10, 20, 30, 40};
  TensorView matrixA = floats(a.data(), {2, 2});
  TensorView matrixC = floats(c.data(), {2, 2});
};
} // namespace

TC_INSTANTIATE_ON_EVERY_TARGET(Accumulate);

TEST_P(Accumulate, OnePlanTakesAnyValues) {
  Plan plan = prepare("ij,jk->ik", {matrixA.type(), matrixA.type()});
  EXPECT_THAT(plan.inputs(), SizeIs(2));
  EXPECT_THAT(plan.scalars(), ElementsAre(DType::F32, DType::F32));
  EXPECT_THAT(plan.kernels(), SizeIs(1));
  EXPECT_EQ(plan.workspaceBytes(), 0U);
  ASSERT_THAT(plan.run({{matrixA, matrixA}}, {{2, 0.5}}, {{matrixC}}),
              succeeds());
  EXPECT_THAT(c, ElementsAre(19, 30, 45, 64));
  ASSERT_THAT(plan.run({{matrixA, matrixA}}, {{-1, true}}, {{matrixC}}),
              succeeds());
  EXPECT_THAT(c, ElementsAre(12, 20, 30, 42));
}

TEST_P(Accumulate, TheOldOutputIsNotCopied) {
  if (GetParam() == Target::Cuda)
    GTEST_SKIP() << "host operands are always copied to a GPU";
  CountingAllocator allocator;
  for (const char *expression : {"ij,jk->ik", "ij,ji->ij"})
    ASSERT_THAT(einsum(expression, 1, {{matrixA, matrixA}}, 1, matrixC, options,
                       {.allocator = allocator.get()}),
                succeeds());
  EXPECT_THAT(c, ElementsAre(18, 36, 51, 78));
  EXPECT_THAT(allocator.requests, IsEmpty());
}

TEST_P(Accumulate, ABetaOfZeroIgnoresTheOldOutput) {
  for (float old : {NAN, INFINITY}) {
    std::array<float, 3> x = {2, 3, old};
    ASSERT_THAT(run("ij,jk->ik", 1,
                    {floats(x.data(), {1, 1}), floats(&x[1], {1, 1})}, 0,
                    floats(&x[2], {1, 1})),
                succeeds());
    EXPECT_EQ(x[2], 6);

    Complex z(old, old);
    ASSERT_THAT(
        run("", Complex(0, 1), {floats(x.data(), {})}, -0.0, {&z, DType::C64}),
        succeeds());
    EXPECT_EQ(z, Complex(0, 2));
  }
}

/// 2048 + 1 is a tie in f16, so rounding the sum first would give 2048 twice.
TEST_P(Accumulate, RoundsOnce) {
  constexpr uint16_t kOne = 0x3c00, k2048 = 0x6800, k2050 = 0x6801;
  std::array<uint16_t, 3> x = {k2048, kOne, kOne};
  ASSERT_THAT(
      run("i->", 1, {{x.data(), DType::F16, {2}}}, 1, {&x[2], DType::F16}),
      succeeds());
  EXPECT_EQ(x[2], k2050);
}

TEST_P(Accumulate, TheScalarsHoldTheSumAndTheOutput) {
  using enum DType;
  for (auto [operand, output, scalar] : {std::array{F16, F16, F32},
                                         {F32, F64, F64},
                                         {F64, F32, F64},
                                         {F32, C64, C64},
                                         {I8, I8, I32},
                                         {I64, U64, U64},
                                         {I8, Bool, I32},
                                         {Bool, Bool, Bool}})
    EXPECT_THAT(prepare("i->", {{operand, {2}}}, {{output}}).scalars(),
                ElementsAre(scalar, scalar));
}

TEST_P(Accumulate, AnUnsignedOutputIsWidenedAsUnsigned) {
  uint8_t old = 200;
  ASSERT_THAT(run("ij->", 1, {matrixA}, 0.5, {&old, DType::U8}), succeeds());
  EXPECT_EQ(old, 110);
}

TEST_P(Accumulate, ASplitReduction) {
  std::vector<float> ones(1 << 18, 1);
  TensorView vector = floats(ones.data(), {std::ssize(ones)});
  Plan plan = prepare("i->", {vector.type()});
  if (GetParam() != Target::Cpu)
    EXPECT_THAT(plan.kernels(), SizeIs(Gt(1)));
  ASSERT_THAT(plan.run({{vector}}, {{2, 3}}, {{floats(c.data(), {})}}),
              succeeds());
  EXPECT_EQ(c[0], (2 << 18) + 30);
}

TEST_P(Accumulate, AComplexProduct) {
  std::vector<Complex> x(256, {1, 1}), y(256, {1, 2});
  TensorView factor{x.data(), DType::C64, {16, 16}};
  ASSERT_THAT(run("ij,jk->ik", Complex(0, 1), {factor, factor}, Complex(0, 3),
                  {y.data(), DType::C64, {16, 16}}),
              succeeds());
  EXPECT_THAT(y, Each(Complex(-38, 3)));
}

TEST_P(Accumulate, AnEmptySumStillScalesTheOutput) {
  ASSERT_THAT(run("ik,kj->ij", 5,
                  {floats(nullptr, {2, 0}), floats(nullptr, {0, 2})}, 2,
                  matrixC),
              succeeds());
  EXPECT_THAT(c, ElementsAre(20, 40, 60, 80));
  EXPECT_THAT(run("i->i", 1, {floats(nullptr, {0})}, 1, floats(nullptr, {0})),
              succeeds());
}

TEST_P(Accumulate, AnEmbeddedDiagonalScalesTheWholeOutput) {
  ASSERT_THAT(run("i->ii", 3, {floats(a.data(), {2})}, 2, matrixC), succeeds());
  EXPECT_THAT(c, ElementsAre(23, 40, 60, 86));
}

TEST_P(Accumulate, TheOutputMayAlsoBeAnInput) {
  ASSERT_THAT(run("ij,jk->ik", 1, {matrixA, matrixA}, 10, matrixA), succeeds());
  EXPECT_THAT(a, ElementsAre(17, 30, 45, 62));
  ASSERT_THAT(run("ij->ji", 1, {matrixC}, -1, matrixC), succeeds());
  EXPECT_THAT(c, ElementsAre(0, 10, -10, 0));
  ASSERT_THAT(run("i->i", 1, {floats(a.data(), {3})}, 1, floats(&a[1], {3})),
              succeeds());
  EXPECT_THAT(a, ElementsAre(17, 47, 75, 107));
}

TEST_P(Accumulate, KeepsTheCellsBetweenOutputElements) {
  ASSERT_THAT(run("ij->i", 1, {matrixA}, 2, floats(&c[2], {2}, {-2})),
              succeeds());
  EXPECT_THAT(c, ElementsAre(27, 20, 63, 40));
}

TEST_P(Accumulate, BadScalarsTouchNothing) {
  EXPECT_THAT(run("ij", Complex(1, 1), {matrixA}, 0, matrixC),
              failsWith(ErrorCode::InvalidType, "scalar 0 is the complex"));
  EXPECT_THAT(run("ij", 1, {matrixA}, 1e300, matrixC),
              isRefused("expects f32, which cannot hold it"));
  EXPECT_THAT(prepare("ij", {matrixA.type()}).run({{matrixA}}, {{matrixC}}),
              isRefused("the number of scalars is 0, but the plan expects 2"));
  EXPECT_THAT(c, ElementsAre(10, 20, 30, 40));
  ASSERT_THAT(run("ij", 1, {matrixA}, 1, matrixC), succeeds());
  EXPECT_THAT(c, ElementsAre(11, 22, 33, 44));
}
