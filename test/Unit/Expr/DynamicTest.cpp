//===- DynamicTest.cpp - Dynamic programs against static ones -------------===//

#include "test/Unit/Expr/Harness.h"

#include <sys/mman.h>

using namespace tensorc;
using namespace tensorc::expr;
using namespace tensorc::test;
using enum DType;

namespace {

/// In a shape, these stand for the three sizes of a run.
enum : int64_t { N = -1, M = -2, K = -3 };
using Sizes = std::array<int64_t, 3>;
using Exprs = std::vector<Expr>;
using Program = std::function<Exprs(const Exprs &)>;

const std::vector<Sizes> kSmall = {{0, 3, 2}, {3, 0, 2}, {2, 3, 0},
                                   {1, 1, 1}, {5, 3, 7}, {67, 130, 35}};
const std::vector<Sizes> kNotEmpty = {{1, 1, 1}, {5, 3, 7}, {67, 130, 35}};

class Dynamic : public EveryTarget {
protected:
  /// One dynamic plan must give at every size what the host's static one does.

  void expectAgreement(const std::vector<TensorType> &types,
                       const Program &program,
                       const std::vector<Sizes> &runs = kSmall,
                       double tolerance = 1e-4) {
    Result<Plan> dynamic =
        prepareFor(resolve(types, {kDynamic, kDynamic, kDynamic}), program,
                   options.compile);
    ASSERT_THAT(dynamic.status(), succeeds());
    explanation = dynamic->explain();
    for (const Sizes &sizes : runs) {
      SCOPED_TRACE(testing::PrintToString(sizes) + "\n" + explanation);
      std::vector<TensorType> given = resolve(types, sizes);
      Result<Plan> fixed = prepareFor(given, program, {Target::Cpu});
      Result<Plan> sized = dynamic->specialize(given);
      ASSERT_THAT(fixed.status(), succeeds());
      ASSERT_THAT(sized.status(), succeeds());
      std::vector<TensorView> inputs = allocate(given);
      for (size_t i = 0; i < inputs.size(); ++i)
        reference::fillRandom(inputs[i], i, reference::Values::Normal);
      std::vector<TensorView> expected = allocate(fixed->outputs()),
                              actual = allocate(sized->outputs());
      ASSERT_THAT(fixed->run(inputs, expected), succeeds());
      ASSERT_THAT(dynamic->run(inputs, actual), succeeds());
      for (size_t i = 0; i < actual.size(); ++i) {
        EXPECT_EQ(actual[i].shape, expected[i].shape) << "output " << i;
        EXPECT_TRUE(agree(reference::loadAll(actual[i]),
                          reference::loadAll(expected[i]), tolerance))
            << "output " << i;
      }
    }
  }

  std::vector<TensorView> allocate(const std::vector<TensorType> &types) {
    std::vector<TensorView> views(types.size());
    std::ranges::transform(types, views.begin(), [&](const TensorType &type) {
      return arrays.emplace_back(*reference::Array::allocate(type)).view();
    });
    return views;
  }

  static Result<Plan> prepareFor(const std::vector<TensorType> &types,
                                 const Program &program,
                                 const CompileOptions &options) {
    Exprs inputs;
    std::ranges::transform(types, std::back_inserter(inputs), Expr::input);
    Exprs results = program(inputs);
    return prepare(inputs, {results.begin(), results.end()}, options);
  }

  std::string explanation;

private:
  static std::vector<TensorType> resolve(std::vector<TensorType> types,
                                         const Sizes &sizes) {
    for (TensorType &type : types)
      for (Shape *numbers : {&type.shape, &type.strides})
        for (int64_t &number : *numbers)
          number = number < 0 ? sizes[-1 - number] : number;
    return types;
  }

  std::deque<reference::Array> arrays;
};

} // namespace

TC_INSTANTIATE_ON_EVERY_TARGET(Dynamic);

using testing::HasSubstr;

TEST_P(Dynamic, FlatWorkKeepsItsVectors) {
  expectAgreement(
      {{F16, {N}}, {F16, {N}}},
      [](const Exprs &x) { return Exprs{x[0] * x[1] + 1}; },
      {{0}, {1}, {7}, {8}, {9}, {2048}, {8191}, {70001}}, 2e-3);
  if (GetParam() != Target::Cpu)
    EXPECT_THAT(explanation, HasSubstr("width=8"));
}

TEST_P(Dynamic, Broadcasts) {
  expectAgreement({{F32, {N, M, K}}, {F32, {M, 1}}, {F32, {N, 1, K}}},
                  [](const Exprs &x) { return Exprs{x[0] * x[1] + x[2]}; });
  expectAgreement({{F32, {N, 8}}, {F32, {8}}}, [](const Exprs &x) {
    return Exprs{x[0] + broadcast(x[1], x[0].shape())};
  });
}

TEST_P(Dynamic, TransposesAndStrides) {
  expectAgreement({{F32, {N, M}}, {F32, {M, N}}}, [](const Exprs &x) {
    return Exprs{x[0] + transpose(x[1], {1, 0})};
  });
  expectAgreement({{F32, {N, M}, {1, N}}},
                  [](const Exprs &x) { return Exprs{-x[0], sum(x[0], 1)}; });
  expectAgreement({{F32, {N, 4}, {K, M}}},
                  [](const Exprs &x) { return Exprs{-x[0]}; });
}

TEST_P(Dynamic, ViewsOfComputedValues) {
  expectAgreement(
      {{F32, {N, M, 6}}, {F32, {M, 1}}, {F32, {6}}}, [](const Exprs &x) {
        return Exprs{slice(exp(x[0]) * x[1], 1, -2, {}, -2) + 1,
                     reshape(x[0] * x[1] + x[2],
                             {x[0].shape()[0], x[0].shape()[1], 2, 3}) *
                         2,
                     sum(reshape(x[0] * x[2], {-1, 6}), 1)};
      });
}

TEST_P(Dynamic, Reductions) {
  for (const Axes &axes : {Axes(0), Axes(2), Axes{0, 2}, Axes::all()})
    expectAgreement({{F64, {N, M, K}}}, [&](const Exprs &x) {
      return Exprs{sum(x[0], axes), var(x[0], axes)};
    });
  expectAgreement(
      {{F32, {N, M}}},
      [](const Exprs &x) {
        return Exprs{argmax(x[0], 0), argmin(x[0]), max(x[0], 1)};
      },
      kNotEmpty);
}

TEST_P(Dynamic, LongSumsAreSplit) {
  expectAgreement({{F64, {N}}},
                  [](const Exprs &x) { return Exprs{mean(x[0])}; },
                  {{0}, {5}, {16384}, {70001}});
  EXPECT_THAT(explanation, HasSubstr("kernel 2"));
}

TEST_P(Dynamic, Rows) {
  for (int64_t axis : {0, 1})
    expectAgreement(
        {{F32, {N, M}}},
        [&](const Exprs &x) {
          return Exprs{softmax(x[0], axis), cumsum(x[0], axis),
                       logsumexp(x[0], axis)};
        },
        {{0, 3}, {3, 0}, {1, 1}, {5, 4500}, {67, 35}}, 1e-3);
  expectAgreement(
      {{F32, {N, M, 64}}, {F32, {64}}},
      [](const Exprs &x) { return Exprs{layer_norm(x[0], -1, x[1])}; },
      kNotEmpty);
}

TEST_P(Dynamic, ProductsAreTiled) {
  auto product = [](const char *subscripts) {
    return [=](const Exprs &x) { return Exprs{expr::einsum(subscripts, x)}; };
  };
  const char *tiled = GetParam() == Target::Cpu ? "packed" : "ma tile";
  std::vector<Sizes> runs = kSmall;
  if (GetParam() != Target::Sim)
    runs.push_back({700, 610, 900});
  for (DType dtype : {F16, F32, I32, C64}) {
    expectAgreement({{dtype, {N, K}}, {dtype, {K, M}}}, product("ik,kj->ij"),
                    runs, dtype == F16 ? 1e-2 : 1e-3);
    EXPECT_THAT(explanation, HasSubstr(tiled));
  }
  expectAgreement({{F16, {N, 64}}, {F16, {48, 64}}}, product("ik,jk->ji"),
                  kSmall, 1e-2);
  expectAgreement({{F64, {K, 8, N}}, {F64, {K, N, M, 8}}},
                  product("bik,bkjl->bjil"),
                  {{0, 3, 2}, {1, 1, 1}, {21, 11, 3}});
  expectAgreement({{F32, {N, 9, K}}, {F32, {K, 12, N}}},
                  product("aib,bja->ij"));
}

TEST_P(Dynamic, ChainsAndDiagonals) {
  expectAgreement({{F64, {N, M}}, {F64, {M, K}}, {F64, {K}}, {F64, {N, N}}},
                  [](const Exprs &x) {
                    return Exprs{expr::einsum("ij,jk,k,ii->i", x),
                                 expr::einsum("k->kk", {x[2]})};
                  });
}

TEST_P(Dynamic, Reshapes) {
  expectAgreement({{F32, {N, M, 6}}}, [](const Exprs &x) {
    Expr turned = transpose(x[0], {1, 0, 2});
    return Exprs{reshape(x[0], {-1}) + reshape(turned, {-1}),
                 sum(reshape(-x[0], {-1, 3}), 1),
                 reshape(turned, {turned.shape()[0], turned.shape()[1], 2, 3})};
  });
  expectAgreement(
      {{F32, {N}}},
      [](const Exprs &x) { return Exprs{sum(reshape(x[0], {-1, 4}), 1)}; },
      {{0}, {4}, {404}});
}

TEST_P(Dynamic, Slices) {
  auto open = std::nullopt;
  expectAgreement({{F32, {N, M}}}, [&](const Exprs &x) {
    return Exprs{slice(x[0], 0, 1, open) - slice(x[0], 0, open, -1),
                 slice(x[0], 1, open, open, -2), slice(x[0], 1, 2, -2, 3),
                 slice(x[0], 0, -2, 0, -1)};
  });
  expectAgreement({{F32, {N, M}}},
                  [&](const Exprs &x) {
                    return Exprs{slice(x[0], 0, -3, open), slice(x[0], 1, 1, 3),
                                 slice(x[0], 0, 4, open, -2)};
                  },
                  {{5, 3}, {67, 130}});
}

TEST_P(Dynamic, ReachesPast2To31) {
  constexpr int64_t kCount = (int64_t(1) << 31) + 5;
  auto *bytes = static_cast<uint8_t *>(
      mmap(nullptr, kCount, PROT_READ | PROT_WRITE,
           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  ASSERT_NE(bytes, MAP_FAILED);
  bytes[kCount - 5] = 7;
  bytes[kCount - 1] = 9;
  auto evaluate = [&](const Program &program) {
    TensorView input = {bytes, U8, {kCount}};
    Plan plan = *prepareFor({{U8, {kDynamic}}}, program, options.compile);
    std::vector<TensorView> outputs =
        allocate(plan.specialize({{input.type()}})->outputs());
    EXPECT_THAT(plan.run({&input, 1}, outputs), succeeds());
    return reference::loadAll(outputs[0]);
  };
  EXPECT_TRUE(agree(evaluate([](const Exprs &x) {
                      return Exprs{slice(x[0], 0, 0, std::nullopt, 1 << 30)};
                    }),
                    {0, 0, 7}));
  if (GetParam() != Target::Sim)
    EXPECT_TRUE(
        agree(evaluate([](const Exprs &x) { return Exprs{argmax(x[0])}; }),
              {kCount - 1}));
  munmap(bytes, kCount);
}

TEST_P(Dynamic, RefusesOperandsThatDisagree) {
  Plan plan = *prepareFor(
      {{F32, {kDynamic, 2}}, {F32, {kDynamic}}},
      [](const Exprs &x) {
        return Exprs{sum(reshape(x[0], {-1, 4}), 0) +
                     slice(x[1] + sum(x[0], 1), 0, -4, std::nullopt)};
      },
      options.compile);
  auto refusal = [&](const Shape &first, const Shape &second,
                     const Shape &result = {4}) {
    std::vector<TensorView> outputs = allocate({{F32, result}});
    Numbers before(result[0], 5);
    reference::storeAll(outputs[0], before);
    Status status = plan.run(allocate({{F32, first}, {F32, second}}), outputs);
    EXPECT_EQ(reference::loadAll(outputs[0]), before);
    return status.message();
  };
  EXPECT_EQ(refusal({4, 2}, {6}),
            "input 0 has the extent 4 on axis 0 and input 1 has 6 on axis 0, "
            "but they must be equal");
  EXPECT_THAT(refusal({4, 2}, {1}), HasSubstr("input 1 has 1 on axis 0"));
  EXPECT_EQ(refusal({4, 3}, {4}),
            "input 0 has the shape [4, 3], but the plan expects [?, 2]");
  EXPECT_THAT(refusal({5, 2}, {5}),
              HasSubstr("is 10, but must be 8 for its reshape to (?, 4)"));
  EXPECT_THAT(refusal({2, 2}, {2}),
              HasSubstr("on axis 0 is 2, but must be at least 4 for a slice"));
  EXPECT_THAT(refusal({4, 2}, {4}, {3}),
              HasSubstr("output 0 has the shape [3]"));
  EXPECT_THAT(plan.specialize({{{F32, {INT64_MAX, 2}}, {F32, {INT64_MAX}}}})
                  .status()
                  .message(),
              HasSubstr("too large"));
}

TEST_P(Dynamic, EinsumsAccumulate) {
  options.accumulate = true;
  TensorType vector = {F32, {kDynamic}};
  Result<Plan> plan =
      prepareEinsum("i,j->i", {{vector, vector}}, std::nullopt, options);
  ASSERT_THAT(plan.status(), succeeds());
  std::vector<float> a = {1, 2, 3}, b = {4, 6}, c = {1, 1, 2};
  EXPECT_THAT(plan->run({{floats(a.data(), {3}), floats(b.data(), {2})}},
                        {{Scalar(2), Scalar(-1)}}, {{floats(c.data(), {3})}}),
              succeeds());
  EXPECT_THAT(c, testing::ElementsAre(19, 39, 58));
}
