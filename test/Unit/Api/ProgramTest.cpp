//===- ProgramTest.cpp - Scalars and in-place runs of programs ------------===//

#include "test/Unit/Api/EveryTarget.h"
#include "test/Unit/Runtime/CountingAllocator.h"

using namespace tensorc;
using namespace tensorc::test;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

namespace {
class Program : public EveryTarget {};
} // namespace

TC_INSTANTIATE_ON_EVERY_TARGET(Program);

/// One kernel takes every kind of scalar, so a misplaced parameter shows.
TEST_P(Program, TakesScalarsOfEveryKind) {
  constexpr std::string_view text = R"(
    !T = tensor<f64>
    #all = affine_map<() -> ()>
    func.func @f(%flag: i1, %c: complex<f32>, %half: f16, %x: !T,
                 %byte: i8 {tc.unsigned}, %z: complex<f64>, %brain: bf16,
                 %long: i64, %single: f32) -> (!T, !T, !T, !T, !T, !T, !T, !T) {
      %r:8 = linalg.generic {iterator_types = [], indexing_maps =
                             [#all, #all, #all, #all, #all, #all, #all, #all]}
          outs(%x, %x, %x, %x, %x, %x, %x, %x : !T, !T, !T, !T, !T, !T, !T, !T) {
      ^bb0(%a0: f64, %a1: f64, %a2: f64, %a3: f64, %a4: f64, %a5: f64,
           %a6: f64, %a7: f64):
        %minus = arith.negf %a0 : f64
        %0 = arith.select %flag, %a0, %minus : f64
        %part = complex.im %c : complex<f32>
        %1 = arith.extf %part : f32 to f64
        %2 = arith.extf %half : f16 to f64
        %3 = arith.uitofp %byte : i8 to f64
        %4 = complex.im %z : complex<f64>
        %5 = arith.extf %brain : bf16 to f64
        %6 = arith.sitofp %long : i64 to f64
        %7 = arith.extf %single : f32 to f64
        linalg.yield %0, %1, %2, %3, %4, %5, %6, %7
            : f64, f64, f64, f64, f64, f64, f64, f64
      } -> (!T, !T, !T, !T, !T, !T, !T, !T)
      return %r#0, %r#1, %r#2, %r#3, %r#4, %r#5, %r#6, %r#7
          : !T, !T, !T, !T, !T, !T, !T, !T
    })";
  Result<Plan> plan = compile(text, {}, options.compile);
  ASSERT_THAT(plan.status(), succeeds());
  using enum DType;
  EXPECT_THAT(plan->scalars(),
              ElementsAre(Bool, C64, F16, U8, C128, BF16, I64, F32));

  struct alignas(16) Cell {
    double value = 7;
  };
  Cell x;
  std::array<Cell, 8> results;
  std::vector<TensorView> outputs;
  outputs.reserve(results.size());
  for (Cell &cell : results)
    outputs.push_back({&cell, F64});
  for (bool flag : {true, false}) {
    std::vector<Scalar> scalars = {
        flag,    std::complex(1.0, 2.0), -0.375, 200, std::complex(3.0, 0.1),
        0x1p100, -(1LL << 40),           2.5F};
    ASSERT_THAT(plan->run({{TensorView{&x, F64}}}, scalars, outputs),
                succeeds());
    std::vector<double> values;
    values.reserve(results.size());
    for (Cell cell : results)
      values.push_back(cell.value);
    EXPECT_THAT(values, ElementsAre(flag ? 7 : -7, 2, -0.375, 200, 0.1, 0x1p100,
                                    -0x1p40, 2.5));
  }
}

TEST_P(Program, AScalarFillsATensorOrStartsASum) {
  constexpr std::string_view text = R"(
    func.func @f(%start: f32, %x: tensor<4xf32>) -> (tensor<f32>, tensor<f32>) {
      %e = tensor.empty() : tensor<f32>
      %f = linalg.fill ins(%start : f32) outs(%e : tensor<f32>) -> tensor<f32>
      %s = linalg.dot ins(%x, %x : tensor<4xf32>, tensor<4xf32>)
                      outs(%f : tensor<f32>) -> tensor<f32>
      return %f, %s : tensor<f32>, tensor<f32>
    })";
  Result<Plan> plan = compile(text, {}, options.compile);
  ASSERT_THAT(plan.status(), succeeds());
  alignas(16) std::array<float, 12> x = {1, 2, 3, 4};
  ASSERT_THAT(plan->run({{floats(x.data(), {4})}}, {{Scalar(100)}},
                        {{floats(&x[4], {}), floats(&x[8], {})}}),
              succeeds());
  EXPECT_EQ(x[4], 100);
  EXPECT_EQ(x[8], 130);
}

TEST_P(Program, PointwiseWorkRunsInPlace) {
  if (GetParam() == Target::Cuda)
    GTEST_SKIP() << "host operands are always copied to a GPU";
  alignas(16) std::array<float, 4> x = {1, 2, 3, 4};
  TensorView matrix = floats(x.data(), {2, 2});
  CountingAllocator allocator;
  auto square = [&](const char *expression) {
    return einsum(expression, {{matrix, matrix}}, matrix, options,
                  {.allocator = allocator.get()});
  };
  ASSERT_THAT(square("ij,ij->ij"), succeeds());
  EXPECT_THAT(x, ElementsAre(1, 4, 9, 16));
  EXPECT_THAT(allocator.requests, IsEmpty());

  // Only the transposed operand needs a copy.
  ASSERT_THAT(square("ij,ji->ij"), succeeds());
  EXPECT_THAT(x, ElementsAre(1, 36, 36, 256));
  EXPECT_THAT(allocator.requests,
              ElementsAre(testing::FieldsAre(16, Allocator::kHost, nullptr)));
}

TEST_P(Program, ExplainsItsOrderKernelsAndWorkspace) {
  options.accumulate = true;
  TensorType matrix{DType::F32, {64, 64}};
  Result<Plan> plan = prepareEinsum(
      "ij,jk,k->i", {{matrix, matrix, {DType::F32, {64}}}}, {}, options);
  ASSERT_THAT(plan.status(), succeeds());
  std::string text = plan->explain();
  EXPECT_THAT(text, HasSubstr("input 2: 64xf32\nscalar 0: f32\nscalar 1: f32\n"
                              "output 0: 64xf32\n"
                              "step 0: k,jk->j of (64) and (64, 64)\n"
                              "step 1: j,ij->i of (64) and (64, 64)\n"));
  for (const KernelSummary &kernel : plan->kernels())
    EXPECT_THAT(text, HasSubstr(kernel.name + "\n  computes " + kernel.problem +
                                "\n  schedule " + kernel.schedule));
  EXPECT_THAT(text, testing::EndsWith("workspace: 256 bytes\n"));
}

/// A kernel's parameters hold at most 512 pointers.
TEST_P(Program, ALongPointwiseChainIsFusedInPieces) {
  constexpr size_t kOperands = 521;
  std::array<float, 5> x = {1, -1, 0, 0, 0};
  std::vector<TensorView> operands(kOperands, floats(x.data(), {2}));
  std::vector<TensorType> types(operands.size(), operands[0].type());
  TensorView output = floats(&x[2], {2});
  std::vector<int64_t> axes = {0};
  LabelLists labels{std::vector(operands.size(), axes), axes};
  options.optimize = Optimize::LeftToRight;
  Result<Plan> plan = prepareEinsum(labels, types, output.type(), options);
  ASSERT_THAT(plan.status(), succeeds());
  EXPECT_THAT(plan->kernels().size(),
              testing::AllOf(testing::Gt(1), testing::Lt(kOperands / 4)));
  ASSERT_THAT(plan->run(operands, {{output}}), succeeds());
  EXPECT_THAT(x, ElementsAre(1, -1, 1, -1, 0));
}
