//===- GradientsTest.cpp - Derivatives in C++ and in MLIR text ------------===//

#include "tensorc/Gradients.h"

#include "test/Unit/Expr/Harness.h"

using namespace tensorc;
using namespace tensorc::test;
using testing::HasSubstr;

namespace {
class Gradients : public WithData {};
} // namespace

TC_INSTANTIATE_ON_EVERY_TARGET(Gradients);

TEST_P(Gradients, OfAProduct) {
  Expr a = tensor({DType::F32, {2, 2}}, {1, 2, 3, 4});
  Expr x = tensor({DType::F32, {2}}, {1, -1});
  Expr loss = sum(square(expr::einsum("ij,j->i", {a, x})));
  std::vector<Expr> gradients = grad(loss, {a, x});
  std::vector<Numbers> results =
      evaluateAll({gradients[0], gradients[1], expr::jvp({loss}, {x}, {x})[0]});
  EXPECT_TRUE(agree(results[0], {-2, 2, -2, 2}));
  EXPECT_TRUE(agree(results[1], {-8, -12}));
  EXPECT_TRUE(agree(results[2], {4}));
}

TEST_P(Gradients, AVariableCountsOnlyItsOwnUses) {
  Expr x = tensor({DType::C64, {2}}, {Number(1, 2), 3});
  Expr v = variable(x);
  Expr pulled =
      expr::vjp({v * x * detach(v)}, {v}, {broadcast(Expr(1), {2})})[0];
  EXPECT_TRUE(agree(evaluate(pulled), {Number(-3, -4), 9}));
}

TEST_P(Gradients, WithDynamicExtents) {
  Expr x = Expr::input({DType::F32, {kDynamic, kDynamic}});
  Expr loss = mean(cumsum(expr::einsum("ij->i", {square(x)}), 0));
  Result<Plan> plan = expr::prepare({x}, {grad(loss, {x})[0]}, options.compile);
  ASSERT_THAT(plan.status(), succeeds());
  tensor({DType::F32, {2, 3}}, {1, 2, 3, 4, 5, 6});
  tensor({DType::F32, {2, 3}}, Numbers(6));
  ASSERT_THAT(plan->run({&views[0], 1}, {}, {&views[1], 1}), succeeds());
  EXPECT_TRUE(agree(reference::loadAll(views[1]), {2, 4, 6, 4, 5, 6}));
}

TEST_P(Gradients, OfAHandwrittenLoop) {
  // Gives x^4, or x itself where that is negative.
  constexpr std::string_view kProgram = R"mlir(
    func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
      %y = tc.pointwise (%x) : (tensor<2xf32>) -> tensor<2xf32>
        each (%a: f32) {
          %zero = arith.constant 0.0 : f32
          %first = arith.constant 1 : i32
          %last = arith.constant 4 : i32
          %negative = arith.cmpf olt, %a, %zero : f32
          %r = scf.if %negative -> f32 {
            scf.yield %a : f32
          } else {
            %power = scf.for %i = %first to %last step %first
                iter_args(%p = %a) -> f32 : i32 {
              %next = math.fma %p, %a, %zero : f32
              scf.yield %next : f32
            }
            scf.yield %power : f32
          }
          tc.yield %r : f32
        }
      %dx = tc.vjp (%y) wrt (%x) seeds (%x)
          : (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
      return %dx : tensor<2xf32>
    })mlir";
  Result<Plan> plan = compile(kProgram, "main", options.compile);
  ASSERT_THAT(plan.status(), succeeds());
  tensor({DType::F32, {2}}, {-3, 2});
  tensor({DType::F32, {2}}, Numbers(2));
  ASSERT_THAT(plan->run({&views[0], 1}, {}, {&views[1], 1}), succeeds());
  EXPECT_TRUE(agree(reference::loadAll(views[1]), {-3, 64}));
}

TEST(GradientMistakes, NameTheirCause) {
  Expr x = Expr::input({DType::F32, {3}});
  EXPECT_THAT(grad(x, {x})[0].status().message(),
              HasSubstr("the output is 3xf32, but must be real and have no"));
  EXPECT_THAT(grad(sum(x), {-x})[0].status().message(),
              HasSubstr("variable 0 was not made by"));
  EXPECT_THAT(expr::jvp({x}, {x}, {})[0].status().message(),
              HasSubstr("the number of tangents is 0"));
}
