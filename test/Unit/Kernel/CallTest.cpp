//===- CallTest.cpp - Programs that call tile kernels ---------------------===//

#include "test/Unit/Api/EveryTarget.h"
#include "test/Unit/Kernel/Sources.h"

#include <numeric>
#include <random>

using namespace tensorc;
using namespace tensorc::test;
using testing::Each;
using testing::ElementsAre;

namespace {
/// Runs programs whose operands are i32.
class Calls : public EveryTarget {
protected:
  using Arrays = std::vector<std::vector<int32_t>>;

  Status run(const std::string &text, Arrays inputs,
             std::vector<Scalar> scalars = {}) {
    Result<Plan> compiled = compile(text, "", options.compile);
    if (!compiled.ok())
      return compiled.status();
    plan = *compiled;
    std::vector<TensorView> from, to;
    for (const TensorType &type : plan->inputs())
      from.push_back(viewOf(inputs[from.size()].data(), type));
    outputs.resize(plan->outputs().size());
    for (const TensorType &type : plan->outputs()) {
      outputs[to.size()].assign(std::reduce(type.shape.begin(),
                                            type.shape.end(), 1,
                                            std::multiplies()),
                                -1);
      to.push_back(viewOf(outputs[to.size()].data(), type));
    }
    return plan->run(from, scalars, to);
  }

  std::optional<Plan> plan;
  Arrays outputs;
};
} // namespace

TC_INSTANTIATE_ON_EVERY_TARGET(Calls);

/// `result` = 2 `source`, both of `type`.
static std::string twice(const std::string &result, const std::string &source,
                         const std::string &type = "tensor<4xi32>") {
  return result + " = tc.pointwise (" + source + ") : (" + type + ") -> " +
         type + R"(
    each (%e: i32) {
      %sum = arith.addi %e, %e : i32
      tc.yield %sum : i32
    }
  )";
}

/// `result` = `to` + `from`, by a call.
static std::string added(const std::string &result, const std::string &from,
                         const std::string &to,
                         const std::string &type = "tensor<4xi32>") {
  return result + " = tc.call @add(" + from + ", " + to +
         ", %n) grid [1] writes [1] : (" + type + ", " + type + ", i32) -> " +
         type + "\n";
}

static std::string programOf(const std::string &signature,
                             const std::string &body) {
  return kAdd + "func.func @main" + signature +
         " {\n%n = arith.constant 4 : i32\n" + body + "\n}";
}

TEST_P(Calls, OverwriteADestinationThatIsDead) {
  ASSERT_THAT(
      run(programOf("(%x: tensor<4xi32>) -> tensor<4xi32>",
                    twice("%a", "%x") + twice("%b", "%a") +
                        added("%c", "%x", "%b") + added("%d", "%x", "%c") +
                        "return %d : tensor<4xi32>"),
          {{1, 2, 3, 4}}),
      succeeds());
  EXPECT_THAT(outputs[0], ElementsAre(6, 12, 18, 24));
  ASSERT_EQ(plan->kernels().size(), 3U);
  EXPECT_EQ(plan->kernels()[1].name, plan->kernels()[2].name);
  EXPECT_EQ(plan->workspaceBytes(), 0U);
}

TEST_P(Calls, OverwriteADestinationThatWasReadBefore) {
  ASSERT_THAT(
      run(programOf("(%x: tensor<4xi32>) -> tensor<4xi32>",
                    added("%a", "%x", "%x") + twice("%b", "%a") +
                        added("%c", "%b", "%a") + "return %c : tensor<4xi32>"),
          {{1, 2, 3, 4}}),
      succeeds());
  EXPECT_THAT(outputs[0], ElementsAre(6, 12, 18, 24));
  // Only the input is copied.
  EXPECT_EQ(plan->kernels().size(), 4U);
}

TEST_P(Calls, KeepADestinationThatLivesOn) {
  ASSERT_THAT(run(programOf("(%x: tensor<4xi32>) -> (tensor<4xi32>, "
                            "tensor<4xi32>, tensor<4xi32>)",
                            added("%a", "%x", "%x") + twice("%b", "%a") +
                                added("%c", "%x", "%a") +
                                added("%d", "%c", "%c") + twice("%f", "%b") +
                                "return %d, %f, %c : tensor<4xi32>, "
                                "tensor<4xi32>, tensor<4xi32>"),
                  {{1, 2, 3, 4}}),
              succeeds());
  EXPECT_THAT(outputs, ElementsAre(ElementsAre(6, 12, 18, 24),
                                   ElementsAre(8, 16, 24, 32),
                                   ElementsAre(3, 6, 9, 12)));
}

TEST_P(Calls, TakeAnyLayoutAsRowMajor) {
  std::string square = "tensor<2x2xi32>";
  ASSERT_THAT(
      run(programOf("(%x: tensor<2x2xi32> {tc.strides = array<i64: 1, 2>, "
                    "tc.alignment = 4}, %y: tensor<3x2xi32>)"
                    " -> (tensor<2x2xi32> {tc.strides = array<i64: 1, 2>}, "
                    "tensor<2x2xi32>)",
                    "%low = tc.slice %y offsets [1, 0] sizes [2, 2] steps [1, "
                    "1] : tensor<3x2xi32> -> tensor<2x2xi32>\n" +
                        added("%a", "%x", "%low", square) +
                        added("%b", "%low", "%x", square) +
                        "return %a, %b : tensor<2x2xi32>, tensor<2x2xi32>"),
          {{1, 3, 2, 4}, {0, 0, 10, 20, 30, 40}}),
      succeeds());
  EXPECT_THAT(outputs, ElementsAre(ElementsAre(11, 33, 22, 44),
                                   ElementsAre(11, 22, 33, 44)));
}

TEST_P(Calls, FillTheirDestinationsAndReportAssertions) {
  std::string program = kCount + R"(
    func.func @main(%indices: tensor<2x4xi32>, %rows: i32) -> tensor<4xi32> {
      %zero = arith.constant 0 : i32
      %empty = tensor.empty() : tensor<4xi32>
      %none = linalg.fill ins(%zero : i32) outs(%empty : tensor<4xi32>) -> tensor<4xi32>
      %bins = tc.call @count(%indices, %none, %rows) grid [1, 2] writes [1]
          : (tensor<2x4xi32>, tensor<4xi32>, i32) -> tensor<4xi32>
      return %bins : tensor<4xi32>
    })";
  Arrays indices = {{3, 3, 1, 2, 0, 0, 0, 4}};
  EXPECT_THAT(run(program, indices, {2}),
              failsWith(ErrorCode::DeviceFault,
                        "user.py:3:5: assertion failed in kernel 'count', "
                        "program (0, 0, 0), element (1, 1)"));
  ASSERT_THAT(run(program, indices, {1}), succeeds());
  EXPECT_THAT(outputs[0], ElementsAre(200, 2, 2, 4));
  EXPECT_EQ(plan->kernels().size(), 2U);
}

TEST_P(Calls, TakeDynamicExtents) {
  std::string any = "tensor<?xi32>";
  Result<Plan> dynamic = compile(
      programOf("(%x: tensor<?xi32>) -> tensor<?xi32>",
                twice("%a", "%x", any) + added("%b", "%x", "%a", any) +
                    twice("%c", "%b", any) + "return %c : tensor<?xi32>"),
      "", options.compile);
  ASSERT_THAT(dynamic.status(), succeeds());
  std::vector<int32_t> x = {1, 1, 1, 1, 1, 1}, y(6);
  ASSERT_THAT(dynamic->run({{{x.data(), DType::I32, {6}}}},
                           {{{y.data(), DType::I32, {6}}}}),
              succeeds());
  EXPECT_THAT(y, ElementsAre(6, 6, 6, 6, 4, 4));
}

TEST_P(Calls, JoinASlicedProgram) {
  options.compile.memoryLimit = 2048;
  ASSERT_THAT(
      run(programOf(
              "(%x: tensor<4xi32>, %u: tensor<4x64xi32>, %v: tensor<64xi32>) "
              "-> tensor<4xi32>",
              added("%a", "%x", "%x") +
                  R"(%b = tc.einsum "i,j,k,ij,ik->i" (%a, %v, %v, %u, %u) path [[1, 2], [1, 3], [1, 2], [0, 1]]
          : (tensor<4xi32>, tensor<64xi32>, tensor<64xi32>, tensor<4x64xi32>, tensor<4x64xi32>) -> tensor<4xi32>
      )" + added("%c", "%a", "%b") +
                  "return %c : tensor<4xi32>"),
          {{1, 1, 1, 1}, std::vector(256, 1), std::vector(64, 1)}),
      succeeds());
  EXPECT_LE(plan->workspaceBytes(), 2048U);
  EXPECT_THAT(outputs[0], Each(2 * 64 * 64 + 2));
}

/// Whatever buffers the calls share, each value must keep its own elements.
TEST_P(Calls, KeepTheValuesOfRandomPrograms) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 40; ++trial) {
    Arrays values = {{1, 2, 3, 5}};
    auto name = [](size_t number) { return "%v" + std::to_string(number); };
    auto pick = [&] {
      return values.size() - 1 - random() % std::min<size_t>(values.size(), 3);
    };
    std::string body;
    while (values.size() < 10) {
      size_t first = pick(), second = pick();
      std::vector<int32_t> value = values[first];
      if (unsigned kind = random() % 5; kind == 0) {
        body += name(values.size()) + " = tc.slice " + name(first) +
                " offsets [3] sizes [4] steps [-1] : tensor<4xi32> -> "
                "tensor<4xi32>\n";
        std::ranges::reverse(value);
      } else {
        second = kind < 3 ? first : second;
        body += kind < 3
                    ? twice(name(values.size()), name(first))
                    : added(name(values.size()), name(first), name(second));
        std::ranges::transform(value, values[second], value.begin(),
                               std::plus());
      }
      values.push_back(value);
    }
    size_t other = random() % values.size();
    body += "return %v9, " + name(other) + " : tensor<4xi32>, tensor<4xi32>";
    ASSERT_THAT(
        run(programOf("(%v0: tensor<4xi32>) -> (tensor<4xi32>, tensor<4xi32>)",
                      body),
            {values[0]}),
        succeeds());
    ASSERT_THAT(outputs, ElementsAre(values[9], values[other])) << body;
  }
}
