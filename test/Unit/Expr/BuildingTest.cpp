//===- BuildingTest.cpp - Types, errors, layouts and kernel counts --------===//

#include "test/Unit/Expr/Harness.h"

using namespace tensorc;
using namespace tensorc::expr;
using namespace tensorc::test;
using enum DType;

static Expr input(DType dtype, Shape shape = {3}, Shape strides = {}) {
  return Expr::input({dtype, std::move(shape), std::move(strides)});
}

static Result<Plan> forHopper(const std::vector<Expr> &inputs,
                              const std::vector<Output> &outputs) {
  return prepare(inputs, outputs, {Target::Cuda, "sm_90a"});
}

TEST(Promotion, FollowsPyTorch) {
  const std::complex<double> i(0, 1);
  const std::tuple<Expr, Expr, DType> table[] = {
      {input(Bool), input(Bool), Bool},
      {input(I8), input(U8), I16},
      {input(I32), input(U8), I32},
      {input(Bool), input(U32), U32},
      {input(F16), input(BF16), F32},
      {input(BF16), input(I32), BF16},
      {input(I64), input(F32), F32},
      {input(U64), input(F16), F16},
      {input(F64), input(C64), C128},
      {input(I64), input(C64), C64},
      {input(I8), input(I64, {}), I8},
      {input(F16), input(F64, {}), F16},
      {input(I8), input(F64, {}), F64},
      {input(F32), input(C128, {}), C64},
      {input(I8), input(C128, {}), C128},
      {input(I8, {}), input(I32, {}), I32},
      {input(I8), 1, I8},
      {input(U32), -1, U32},
      {input(Bool), 1, I64},
      {input(Bool), size_t{1}, I64},
      {input(I64), 2.0, F32},
      {input(F16), 2.0, F16},
      {input(F16, {}), 2.0, F16},
      {input(F64), i, C128},
      {input(BF16), i, C64},
      {input(I32), i, C64},
      {input(F16), Expr::scalar(F64), F16},
      {1, 2.0, F32},
      {input(F16), Expr::scalar(F64) + 1, F16}};
  for (const auto &[x, y, expected] : table) {
    EXPECT_EQ(toString((x * y).dtype()), toString(expected));
    EXPECT_EQ(toString((y * x).dtype()), toString(expected));
  }
}

TEST(Promotion, HasSixKinds) {
  using enum Promotion;
  const std::tuple<Promotion, DType, DType, DType> table[] = {
      {Default, F16, F32, F16},          {Default, I8, I8, I8},
      {NoOpmath, BF16, BF16, BF16},      {IntToFloat, Bool, F32, F32},
      {IntToFloat, I64, F32, F32},       {IntToFloat, BF16, F32, BF16},
      {AlwaysBool, F16, F32, Bool},      {AlwaysBool, U8, U8, Bool},
      {ComplexToFloat, C128, C128, F64}, {ComplexToFloat, I32, I32, I32},
      {BoolToLong, Bool, I64, I64},      {BoolToLong, I8, I8, I8}};
  for (auto [kind, operand, compute, result] : table) {
    Result<PromotedTypes> types = promote({input(operand)}, kind);
    ASSERT_THAT(types.status(), succeeds());
    EXPECT_EQ(types->compute, compute);
    EXPECT_EQ(types->result, result);
  }
}

TEST(Promotion, OfReductions) {
  EXPECT_EQ(sum(input(Bool)).dtype(), I64);
  EXPECT_EQ(cumsum(input(U8), 0).dtype(), I64);
  EXPECT_EQ(prod(input(BF16)).dtype(), BF16);
  EXPECT_EQ(max(input(I8)).dtype(), I8);
  EXPECT_EQ(argmin(input(F16)).dtype(), I64);
  EXPECT_EQ(any(input(C64)).dtype(), Bool);
  EXPECT_EQ(var(input(C128)).dtype(), F64);
  EXPECT_EQ(logsumexp(input(I32)).dtype(), F32);
  EXPECT_EQ(layer_norm(input(F16), 0, input(F32)).dtype(), F16);
}

TEST(Errors, NameTheOpAndItsOperands) {
  Expr x = input(F32, {2, 3});
  const std::pair<Expr, const char *> badArguments[] = {
      {x + input(F32, {4}), "add: 2x3xf32 and 4xf32 do not broadcast"},
      {expr::apply(Op::Exp, {x, x}), "exp: the number of operands is 2"},
      {expr::apply(static_cast<Op>(9999), {x}), "no op with the number 9999"},
      {sum(x, 2), "sum: the axis is 2, but those of 2x3xf32 go from -2 to 1"},
      {softmax(x, {1, -1}), "softmax: [1, -1] names axis 1 of 2x3xf32 twice"},
      {cumsum(x, -3), "cumsum: the axis is -3"},
      {max(input(F32, {2, 0}), 1), "max: the reduced axes of 2x0xf32 hold no"},
      {argmin(input(F32, {0})), "argmin: the reduced axes"},
      {transpose(x, {0, 0}), "transpose: [0, 0] is not a permutation"},
      {reshape(x, {4, -1}), "reshape: the 6 elements of 2x3xf32 do not make"},
      {reshape(x, {-2, -3}), "reshape: the 6 elements"},
      {broadcast(x, {3}), "broadcast: 2x3xf32 does not broadcast to the shape"},
      {slice(x, 0, 0, 1, 0), "slice: the step is 0"},
      {layer_norm(x, 1, input(F32, {2})), "layer_norm: 2xf32 does not"},
      {expr::einsum("ij,jk", {x, x}), "einsum: "},
      {expr::einsum("ij", {x}, {.optimize = static_cast<Optimize>(9)}),
       "einsum: there is no way to optimize with the number 9"},
      {input(F32, {-1}), "input: the tensor has the negative extent -1"},
      {pointwise({x}, {{Promotion::Default, {1}}}, std::identity())[0],
       "pointwise: a promotion rule names operand 1"},
      {pointwise({x, x}, {{}}, std::identity())[0], "number of results is 2"}};
  for (const auto &[failed, message] : badArguments)
    EXPECT_THAT(failed.status(), isRefused(message));

  const std::pair<Expr, const char *> badTypes[] = {
      {x & 1, "bitwise_and: not defined for f32; it was given 2x3xf32 and an "
              "integer scalar"},
      {input(C64) < 1, "lt: not defined for c64"},
      {input(I32) + input(U32), "add: u32 and i32 have no common type"},
      {where(x, x, 0), "where: the condition is 2x3xf32, but must be bool"},
      {add(input(I32), 1, 0.5), "add: alpha is a real scalar"},
      {mean(input(I32)), "mean: not defined for i32"},
      {max(input(C64)), "max: not defined for c64"},
      {cast(x, static_cast<DType>(99)), "unknown element type 99"}};
  for (const auto &[failed, message] : badTypes)
    EXPECT_THAT(failed.status(), failsWith(ErrorCode::InvalidType, message));
}

TEST(Errors, TheFirstOneSticks) {
  Expr x = input(F32);
  Expr y = softmax(exp(sum(x, 5)) & 1, 7) + transpose(x, {});
  EXPECT_THAT(y.status(), isRefused("sum: the axis is 5"));
  EXPECT_THAT(forHopper({x}, {y}).status(), isRefused("sum: the axis is 5"));
}

TEST(Errors, OfInputsAndOutputs) {
  Expr x = input(F32), z = input(C64);
  EXPECT_THAT(forHopper({x}, {{-x, {F32, {4}}}}).status(),
              isRefused("output 0 has the shape [4], but neg of 3xf32 gives"));
  EXPECT_THAT(forHopper({x}, {{x + 1, {F32, {3}, {0}}}}).status(),
              isRefused("overlaps itself"));
  EXPECT_THAT(forHopper({z}, {{z * z, {F64, {3}}}}).status(),
              failsWith(ErrorCode::InvalidType,
                        "mul of 3xc64 and 3xc64 gives 3xc64, "
                        "which cannot be cast to the f64"));
  EXPECT_THAT(forHopper({x}, {{x, {I64, {3}}}}).status(),
              failsWith(ErrorCode::InvalidType, "cannot be cast to the i64"));
  EXPECT_THAT(forHopper({x}, {x + z}).status(),
              isRefused("depends on an input, 3xc64, that is not listed"));
  EXPECT_THAT(forHopper({x, x}, {x}).status(), isRefused("repeats input 0"));
  EXPECT_THAT(forHopper({-x}, {x}).status(), isRefused("was not made by"));
  EXPECT_THAT(forHopper({x}, {}).status(), isRefused("has no outputs"));
}

TEST(Building, ALongChainNeedsNoDeepStack) {
  Expr x = input(F32);
  for (int i = 0; i < 200000; ++i)
    x = -x;
  EXPECT_THAT(forHopper({}, {x}).status(), isRefused("that is not listed"));
}

TEST(Building, OutputsFollowTheFirstFullInput) {
  Expr row = input(F32, {3}), expanded = input(F32, {2, 3}, {0, 1});
  Expr columns = input(F32, {2, 3}, {-1, 8}), rows = input(F32, {2, 3});
  Result<Plan> plan =
      forHopper({row, expanded, columns, rows},
                {row + expanded + columns + rows, rows + columns,
                 softmax(columns, 1), row + expanded});
  ASSERT_THAT(plan.status(), succeeds());
  const Shape expected[] = {{1, 2}, {3, 1}, {1, 2}, {3, 1}};
  for (size_t i = 0; i < std::size(expected); ++i)
    EXPECT_EQ(reference::stridesOf(plan->outputs()[i]), expected[i]) << i;
}

TEST(Building, ScalarsArePassedAsTheyAreComputed) {
  Expr x = input(BF16), y = input(F64);
  Expr a = Expr::scalar(F64), b = Expr::scalar(F32), n = Expr::scalar(I8);
  Result<Plan> plan = forHopper({a, x, b, y, n}, {x * a + b, y * b + n});
  ASSERT_THAT(plan.status(), succeeds());
  EXPECT_EQ(plan->scalars(), (std::vector{F32, F64, I64}));
}

TEST(Building, EveryOpTakesScalars) {
  for (DType dtype : {I64, F16, C64}) {
    Expr x = input(dtype), mask = input(Bool), n = Expr::scalar(I64);
    std::vector<Output> outputs;
    for (const OpInfo &info : allOps()) {
      std::vector<Expr> operands(info.arity + info.parameters.size(), n);
      operands[0] = info.op == Op::Where ? mask : x;
      if (info.op == Op::MaskedFill)
        operands[1] = mask;
      Expr y = expr::apply(info.op, operands);
      if (y.status().ok())
        outputs.emplace_back(y);
      else
        EXPECT_THAT(y.status(),
                    failsWith(ErrorCode::InvalidType, "not defined for"));
    }
    EXPECT_THAT(forHopper({x, mask, n}, outputs).status(), succeeds());
  }
}

/// Kernels after the first would exchange their results through a workspace.
static void expectOneKernel(const std::vector<Expr> &inputs,
                            const Output &output) {
  Result<Plan> plan = forHopper(inputs, {output});
  ASSERT_THAT(plan.status(), succeeds());
  EXPECT_EQ(plan->kernels().size(), 1U) << plan->explain();
  EXPECT_EQ(plan->workspaceBytes(), 0U) << plan->explain();
}

constexpr int64_t kN = 8192;

TEST(Fusion, PointwiseChainsAndViews) {
  for (DType dtype : {F32, C64}) {
    Expr a = input(dtype, {kN, kN}), b = input(dtype, {kN, kN});
    expectOneKernel({a, b}, a * b);
    expectOneKernel({a, b}, a + transpose(b, {1, 0}));
  }
  Expr a = input(BF16, {kN, kN}), b = input(BF16, {kN, kN});
  Expr column = input(BF16, {kN, 1}), row = input(BF16, {kN});
  Expr t = Expr::scalar(F64);
  expectOneKernel({a, column, row}, a * column + row);
  expectOneKernel({a, b}, silu(a) * b);
  expectOneKernel({a, b, t}, a * (1 - t) + b * t);
  Expr images = input(BF16, {256, 64, 56, 56});
  expectOneKernel({images}, transpose(images, {0, 2, 3, 1}));
  Expr deep = input(F32, {24, 16, 20, 24, 16, 20});
  expectOneKernel({deep}, transpose(deep, {5, 4, 3, 2, 1, 0}));
}

TEST(Fusion, RowsOfReductionsAndScans) {
  Expr x = input(BF16, {16384, 4096});
  Expr w = input(BF16, {4096}), b = input(BF16, {4096});
  expectOneKernel({x}, softmax(x, 1));
  expectOneKernel({x}, logsumexp(x, 1));
  expectOneKernel({x}, var(x, 1));
  expectOneKernel({x, w}, argmax(x + w, 1));
  expectOneKernel({x, w, b}, layer_norm(x, 1, w, b));
  expectOneKernel({x, w}, rms_norm(x, 1, w));
  Expr wide = input(F32, {512, 131072}), square = input(F32, {kN, kN});
  expectOneKernel({wide}, softmax(wide, 1));
  expectOneKernel({square}, cumsum(square, 1));
}

TEST(Fusion, LongSumsStoreOnlyPartialSums) {
  Expr x = input(F32, {kN, kN});
  for (const Expr &total : {sum(x), sum(x, 0), sum(x * x)}) {
    Result<Plan> plan = forHopper({x}, {total});
    ASSERT_THAT(plan.status(), succeeds());
    EXPECT_LE(plan->kernels().size(), 2U) << plan->explain();
    EXPECT_LE(plan->workspaceBytes(), sizeof(float) * kN * kN / 32);
  }
}

TEST(Fusion, AnEpilogueJoinsItsContraction) {
  Expr x = input(BF16, {16384, 1024}), w = input(BF16, {4096, 1024});
  Expr b = input(BF16, {4096});
  expectOneKernel({x, w, b}, gelu(expr::einsum("mk,nk->mn", {x, w}) + b));
  expectOneKernel({x, w, b},
                  gelu(expr::einsum("mk,kn", {x, transpose(w, {1, 0})}) + b));
}
