//===- Program.h - Operands and results of program.mlir ---------*- C++ -*-===//

#ifndef TENSORC_TEST_UNIT_AHEADOFTIME_PROGRAM_H
#define TENSORC_TEST_UNIT_AHEADOFTIME_PROGRAM_H

#include "tensorc/Module.h"
#include "test/Unit/Runtime/Support.h"

/// Declares `name` as the bytes of a module that embed_modules() has linked.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define TC_EMBED(name)                                                         \
  extern "C" const char name##Begin[], name##End[];                            \
  static const std::string_view name(name##Begin, name##End)
// NOLINTEND(bugprone-macro-parentheses)

namespace tensorc::test {

/// Small integers, so that every order of summation gives the same result.
struct Chain {
  static std::vector<float> pattern(size_t count, int period) {
    std::vector<float> elements(count);
    for (size_t i = 0; i < count; ++i)
      elements[i] = static_cast<int>(i % period) - 2;
    return elements;
  }

  std::vector<float> expected() const {
    std::vector<float> sums(8 * 8);
    for (int i = 0; i < 8; ++i)
      for (int j = 0; j < 16; ++j)
        for (int k = 0; k < 4; ++k)
          for (int l = 0; l < 8; ++l)
            sums[i * 8 + l] += a[i * 16 + j] * b[j * 4 + k] * c[k * 8 + l];
    return sums;
  }

  std::vector<float> a = pattern(8 * 16, 7);
  std::vector<float> b = pattern(16 * 4, 5);
  std::vector<float> c = pattern(4 * 8, 11);
  std::vector<float> result = std::vector<float>(8 * 8, -1);
};

inline void expectChainToRun(const Plan &plan) {
  Chain chain;
  EXPECT_THAT(plan.run({{viewOf(chain.a.data(), {DType::F32, {8, 16}}),
                         viewOf(chain.b.data(), {DType::F32, {16, 4}}),
                         viewOf(chain.c.data(), {DType::F32, {4, 8}})}},
                       {{viewOf(chain.result.data(), {DType::F32, {8, 8}})}}),
              succeeds());
  EXPECT_EQ(chain.result, chain.expected());
}

inline void expectScaleToRun(const Plan &plan) {
  std::vector<float> x = {1, 2, 3, 4};
  TensorView view = viewOf(x.data(), {DType::F32, {4}});
  Scalar alpha = -1.5;
  EXPECT_THAT(plan.run({&view, 1}, {&alpha, 1}, {&view, 1}), succeeds());
  EXPECT_THAT(x, testing::ElementsAre(-1.5, -3, -4.5, -6));
}

/// Runs both entries, on operands in host memory.
inline void expectModuleToRun(std::string_view bytes, Target target) {
  Result<Module> module = Module::fromBytes(bytes);
  ASSERT_THAT(module.status(), succeeds());
  ASSERT_THAT(module->entries(), testing::ElementsAre("chain", "scale"));
  Result<Plan> chain = module->plan("chain", target);
  Result<Plan> scale = module->plan("scale", target);
  ASSERT_THAT(chain.status(), succeeds());
  ASSERT_THAT(scale.status(), succeeds());
  expectChainToRun(*chain);
  expectScaleToRun(*scale);
}

} // namespace tensorc::test

#endif // TENSORC_TEST_UNIT_AHEADOFTIME_PROGRAM_H
