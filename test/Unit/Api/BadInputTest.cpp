//===- BadInputTest.cpp - What libtensorc.so refuses, and how -------------===//

#include "tensorc/Einsum.h"
#include "test/Unit/Runtime/Support.h"

using namespace tensorc;
using namespace tensorc::test;

static constexpr int64_t kHuge = int64_t(1) << 40;

static Status prepareCopy(const TensorType &input,
                          const std::optional<TensorType> &output = {},
                          const CompileOptions &options = {Target::Cpu}) {
  return prepareEinsum("...", {{input}}, output, {.compile = options}).status();
}

TEST(BadInput, TypesThatDescribeNoMemory) {
  const std::pair<TensorType, std::string> cases[] = {
      {{DType::F32, {2, -3}}, "has the negative extent -3 on axis 1"},
      {{DType::F32, {2, 3}, {1}}, "has 2 axes but 1 strides"},
      {{DType::F64, {2}, {}, 4}, "is aligned to 4 bytes, but f64 needs 8"},
      {{DType::F32, {2}, {}, 12}, "has an alignment of 12 bytes"},
      {{DType::F32, {kHuge, kHuge}}, "is too large"},
      {{DType::F32, {3}, {-INT64_MAX}}, "is too large"},
  };
  for (const auto &[type, message] : cases) {
    EXPECT_THAT(prepareCopy(type), isRefused("operand 0 " + message));
    EXPECT_THAT(prepareCopy({}, type), isRefused("the output " + message));
    EXPECT_THAT(summarizeEinsum("...", {{type}}).status(), isRefused(message));
  }
}

TEST(BadInput, AResultThatOverflows) {
  TensorType vector{DType::F32, {kHuge}};
  EXPECT_THAT(prepareEinsum("i,j->ij", {{vector, vector}}, {},
                            {.compile = {Target::Cpu}})
                  .status(),
              failsWith(ErrorCode::OutOfMemory, "too large"));
}

TEST(BadInput, AnOutputThatOverlapsItself) {
  EXPECT_THAT(prepareCopy({DType::F32, {3, 3}}, {{DType::F32, {3, 3}, {2, 1}}}),
              isRefused("the output overlaps itself: 3x3xf32 strides [2, 1]"));
}

TEST(BadInput, NumbersThatNameNothing) {
  EXPECT_THAT(prepareCopy({static_cast<DType>(99)}),
              failsWith(ErrorCode::InvalidType, "unknown element type 99"));
  EXPECT_THAT(prepareCopy({}, {}, {static_cast<Target>(9)}),
              isRefused("no target with the number 9"));
  EXPECT_THAT(summarizeEinsum("", {{TensorType()}},
                              {.optimize = static_cast<Optimize>(9)})
                  .status(),
              isRefused("with the number 9"));
}

TEST(BadInput, Architectures) {
  EXPECT_THAT(prepareCopy({}, {}, {Target::Cuda, "hopper"}),
              isRefused("unknown architecture 'hopper'"));
  EXPECT_THAT(prepareCopy({}, {}, {Target::Cuda, "sm_75"}),
              failsWith(ErrorCode::Unavailable, "sm_80 or later"));
}

TEST(BadInput, Views) {
  alignas(16) std::array<float, 8> x = {1, 2, 3, 4};
  TensorView input = viewOf(x.data(), vectorType());
  TensorView output = viewOf(&x[4], vectorType());
  auto copy = [&](const TensorView &view) {
    return einsum("i->i", {{view}}, output, {.compile = {Target::Cpu}});
  };
  EXPECT_THAT(copy(viewOf(nullptr, vectorType())), isRefused("data is null"));
  EXPECT_THAT(
      copy(viewOf(reinterpret_cast<char *>(x.data()) + 2, vectorType())),
      isRefused("aligned to 2 bytes, but f32 needs 4"));
  EXPECT_THAT(copy(viewOf(x.data(), vectorType(), {Device::Cuda})),
              isRefused("different devices"));
  EXPECT_THAT(copy({x.data(), DType::F32, {3}}),
              isRefused("the output has the shape"));
  EXPECT_THAT(x, testing::ElementsAre(1, 2, 3, 4, 0, 0, 0, 0));
  EXPECT_THAT(copy(input), succeeds());
  EXPECT_THAT(x, testing::ElementsAre(1, 2, 3, 4, 1, 2, 3, 4));
}

TEST(BadInput, AnIntermediateLargerThanMemory) {
  float one = 1;
  float sum = 0;
  constexpr int64_t n = 1 << 28;
  TensorView vector{&one, DType::F32, {n}, {0}};
  TensorView matrix{&one, DType::F32, {n, n}, {0, 0}};
  EXPECT_THAT(
      einsum("i,j,ij->", {{vector, vector, matrix}}, {&sum},
             {.optimize = Optimize::LeftToRight,
              .compile = {.target = Target::Cpu, .memoryLimit = SIZE_MAX}}),
      failsWith(ErrorCode::OutOfMemory, "bytes on the host"));
}

TEST(BadInput, TheLargestLimitIsNotTheDefault) {
  constexpr int64_t n = 1 << 22;
  TensorType vector{DType::F32, {n}}, matrix{DType::F32, {n, n}, {0, 0}};
  EinsumOptions options{.optimize = Optimize::LeftToRight,
                        .compile = {Target::Cpu}};
  auto workspace = [&] {
    Result<Plan> plan =
        prepareEinsum("i,j,ij->", {{vector, vector, matrix}}, {}, options);
    EXPECT_THAT(plan.status(), succeeds());
    return plan.ok() ? plan->workspaceBytes() : 0;
  };
  EXPECT_LT(workspace(), 4 * n * n);
  options.compile.memoryLimit = SIZE_MAX;
  EXPECT_GE(workspace(), 4 * n * n);
}

TEST(BadInput, Programs) {
  auto tryProgram = [](std::string_view text, std::string_view entry = {}) {
    return compile(text, entry, {Target::Cpu}, "p.mlir").status();
  };
  constexpr std::string_view two =
      "func.func @f() { return }\nfunc.func @g() { return }";
  EXPECT_THAT(tryProgram("\n  nonsense"), isRefused("p.mlir:2:3: "));
  EXPECT_THAT(tryProgram("func.func @f() -> f32 { return }"),
              isRefused("p.mlir:1:25: "));
  EXPECT_THAT(tryProgram(two.substr(0, 20)), isRefused("p.mlir:1:"));
  EXPECT_THAT(tryProgram({}), isRefused("p.mlir has no public function"));
  EXPECT_THAT(tryProgram(two), isRefused("one must be named: f, g"));
  EXPECT_THAT(tryProgram(two, "h"),
              isRefused("no public function 'h'; it has f, g"));
}

TEST(BadInput, NoGpu) {
  if (hasGpu())
    GTEST_SKIP() << "there is a GPU";
  EXPECT_THAT(prepareCopy({}, {}, {Target::Cuda}),
              failsWith(ErrorCode::Unavailable, "no GPU"));
  Result<Plan> plan = prepareEinsum("", {{TensorType()}}, {},
                                    {.compile = {Target::Cuda, "sm_80"}});
  ASSERT_THAT(plan.status(), succeeds());
  EXPECT_THAT(plan->load(), failsWith(ErrorCode::Unavailable, "no GPU"));
}
