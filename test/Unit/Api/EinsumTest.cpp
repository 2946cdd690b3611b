//===- EinsumTest.cpp - einsum and its plans, through libtensorc.so -------===//

#include "tensorc/Einsum.h"

#include "test/Unit/Api/EveryTarget.h"
#include "test/Unit/Cache/ScratchFolder.h"

#include <cmath>
#include <thread>

using namespace tensorc;
using namespace tensorc::test;
using testing::Each;
using testing::ElementsAre;

namespace {
class Einsum : public EveryTarget {
protected:
  Status run(const Expression &expression,
             const std::vector<TensorView> &operands,
             const TensorView &output) {
    return einsum(expression, operands, output, options);
  }
};
} // namespace

TC_INSTANTIATE_ON_EVERY_TARGET(Einsum);

TEST_P(Einsum, WritesOverItsInputs) {
  std::array<float, 4> a = {1, 2, 3, 4};
  TensorView matrix = floats(a.data(), {2, 2});
  ASSERT_THAT(run("ij,jk->ik", {matrix, matrix}, matrix), succeeds());
  EXPECT_THAT(a, ElementsAre(7, 10, 15, 22));
}

TEST_P(Einsum, KeepsTheCellsBetweenOutputElements) {
  std::array<float, 4> x = {1, 2, 3, 4};
  std::vector<double> cells(8, -1);
  ASSERT_THAT(run("i,j->ij", {floats(x.data(), {2}), floats(&x[2], {2})},
                  {cells.data(), DType::F64, {2, 2}, {4, 2}}),
              succeeds());
  EXPECT_THAT(cells, ElementsAre(3, -1, 4, -1, 6, -1, 8, -1));
}

TEST_P(Einsum, TellsAlignmentsApart) {
  alignas(16) std::array<float, 9> x = {0, 1, 2, 3, 4, 5, 6, 7, 8};
  for (auto [start, expected] :
       {std::pair(0, 140), {0, 140}, {1, 204}, {1, 204}}) {
    TensorView slice = floats(&x[start], {8});
    float sum = 0;
    ASSERT_THAT(run("k,k->", {slice, slice}, floats(&sum, {})), succeeds());
    EXPECT_EQ(sum, expected);
  }
}

TEST_P(Einsum, TakesNullForEmptyOperands) {
  std::vector<float> result(10, NAN);
  ASSERT_THAT(run("ik,kj->ij",
                  {floats(nullptr, {2, 0}), floats(nullptr, {0, 5})},
                  floats(result.data(), {2, 5})),
              succeeds());
  EXPECT_THAT(result, Each(0));
  EXPECT_THAT(run("i->i", {floats(nullptr, {0})}, floats(nullptr, {0})),
              succeeds());
}

TEST_P(Einsum, TakesComplexViewsAlignedOnlyAsTheirParts) {
  alignas(16) std::array<float, 5> x = {0, 1, 2, 3, 4};
  alignas(16) std::array<double, 3> y = {};
  TensorView vector{&x[1], DType::C64, {2}};
  ASSERT_THAT(run("k,k->", {vector, vector}, {&y[1], DType::C128}), succeeds());
  EXPECT_THAT(y, ElementsAre(0, -10, 28));
}

TEST_P(Einsum, CompilesOnManyThreadsAtOnce) {
  std::vector<float> ones(64 * 64, 1);
  TensorView matrix = floats(ones.data(), {64, 64});
  std::array<std::jthread, 8> threads;
  for (std::jthread &thread : threads)
    thread = std::jthread([&] {
      std::vector<float> result(ones.size());
      EXPECT_THAT(
          run("ij,jk->ik", {matrix, matrix}, floats(result.data(), {64, 64})),
          succeeds());
      EXPECT_THAT(result, Each(64));
    });
}

TEST_P(Einsum, APreparedPlanRunsAgainAfterARefusal) {
  TensorType type{DType::F32, {2, 2}};
  Result<Plan> plan =
      prepareEinsum("ij,jk,kl->il", {{type, type, type}}, {}, options);
  ASSERT_THAT(plan.status(), succeeds());
  EXPECT_EQ(plan->target(), GetParam());
  EXPECT_THAT(plan->outputs()[0].strides, ElementsAre(2, 1));

  alignas(256) std::array<float, 4> a = {1, 1, 0, 1};
  alignas(16) std::array<float, 4> result = {};
  std::vector inputs(3, floats(a.data(), {2, 2}));
  std::vector outputs(1, floats(result.data(), {2, 2}));
  EXPECT_THAT(plan->run(inputs, outputs, {nullptr, a.data(), 1}),
              isRefused("the workspace has 1 bytes"));
  EXPECT_THAT(plan->run(inputs, {{{result.data(), DType::I32, {2, 2}}}}),
              failsWith(ErrorCode::InvalidType, "expects f32"));
  EXPECT_THAT(result, Each(0));
  ASSERT_THAT(plan->run(inputs, outputs), succeeds());
  EXPECT_THAT(result, ElementsAre(1, 3, 0, 1));
}

TEST_P(Einsum, ExplainsOperandsLargerThanMemory) {
  TensorType huge{DType::F32, {1 << 19, 1 << 19}};
  Result<Plan> plan = prepareEinsum("ij->i", {{huge}}, {}, options);
  ASSERT_THAT(plan.status(), succeeds());
  EXPECT_FALSE(plan->kernels().empty());
}

TEST_P(Einsum, RunsOneFunctionOfAProgram) {
  constexpr std::string_view program = R"(
    func.func @unsupported(%x: tensor<?xf32>) -> tensor<?xf32> {
      return %x : tensor<?xf32>
    }
    func.func @trace(%x: tensor<2x2xf32>) -> tensor<f32> {
      %0 = tc.einsum "ii->" (%x) : (tensor<2x2xf32>) -> tensor<f32>
      return %0 : tensor<f32>
    })";
  Result<Plan> plan = compile(program, "trace", options.compile);
  ASSERT_THAT(plan.status(), succeeds());
  alignas(16) std::array<float, 5> x = {1, 2, 3, 4, 0};
  ASSERT_THAT(runOn(*plan, x.data(), &x[4]), succeeds());
  EXPECT_EQ(x[4], 5);
}

/// Prepared plans, since einsum() would share one version among the sizes.
TEST(Compiler, OutlivesItsContexts) {
  ScratchCache empty;
  std::vector<float> ones(300, 1);
  uint64_t before = compileCount();
  for (int64_t extent = 1; extent <= 300; ++extent) {
    Result<Plan> plan =
        prepareEinsum("i->", {{floats(ones.data(), {extent}).type()}}, {},
                      {.compile = {Target::Cpu}});
    ASSERT_THAT(plan.status(), succeeds());
    alignas(16) float sum = 0;
    ASSERT_THAT(runOn(*plan, ones.data(), &sum), succeeds());
    ASSERT_EQ(sum, extent);
  }
  EXPECT_EQ(compileCount() - before, 300u);
}
