//===- LoweringTest.cpp - Lowerings and derivative rules ------------------===//

#include "test/Unit/Plugin/Probe.h"

#include <gmock/gmock.h>

using namespace tensorc;
using namespace tensorc::test;
using testing::HasSubstr;

/// Defines `%y` by a probe of `%x`, as `result`.
static std::string probe(const std::string &op, const std::string &how = "",
                         const std::string &result = "%y") {
  return result + " = \"probe." + op + "\"(%x) {how = \"" + how +
         "\"} : (!v) -> !v\n";
}

/// Defines `%y` as a derivative of `%z` by `%x`, with the seed `%x`.
static std::string derivative(const std::string &mode) {
  return "%y = tc." + mode + " (%z) wrt (%x) seeds (%x) : (!v, !v, !v) -> !v";
}

static Floats valueOf(const std::string &body) {
  addProbe();
  Result<Floats> values = evaluate(program(body));
  EXPECT_TRUE(values.ok()) << values.status().message();
  return values.ok() ? *values : Floats();
}

static std::string errorOf(const std::string &body) {
  addProbe();
  return evaluate(program(body)).status().message();
}

TEST(Lowering, GivesTcAnOperandOrAnotherPluginOp) {
  EXPECT_EQ(valueOf(probe("scale")), Floats({2, 4, 6, 8}));
  EXPECT_EQ(valueOf(probe("scale", "operand")), Floats({1, 2, 3, 4}));
  EXPECT_EQ(valueOf(probe("scale", "ruled")), Floats({2, 4, 6, 8}));
}

TEST(Lowering, FaultsAreReportedAtTheOp) {
  for (auto [how, message] : {
           std::pair("fail", "the lowering of 'probe.scale' failed"),
           {"nothing", "must give 1 values, but gave 0"},
           {"null", "must give a new value for each result"},
           {"result", "must give a new value for each result"},
           {"again", "has not ended after 64 levels"},
           {"type", "must give 'tensor<4xf32>', but gave 'tensor<2x2xf32>'"},
           {"invalid", "the lowering of 'probe.scale' built an invalid op"},
           {"concat", "'tensor.concat' op cannot be compiled"},
       })
    EXPECT_THAT(
        errorOf(probe("scale", how)),
        AllOf(testing::StartsWith("<program>:2:6: "), HasSubstr(message)));
}

class Derivative : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Plugin, Derivative, testing::Values("jvp", "vjp"));

TEST_P(Derivative, FollowsTheRuleOrElseTheLowering) {
  std::string last = derivative(GetParam());
  EXPECT_EQ(valueOf(probe("scale", "", "%z") + last), Floats({2, 4, 6, 8}));
  EXPECT_EQ(valueOf(probe("ruled", "", "%z") + last), Floats({20, 40, 60, 80}));
  EXPECT_EQ(valueOf(probe("scale", "ruled", "%z") + last),
            Floats({20, 40, 60, 80}));
  EXPECT_EQ(valueOf(probe("ruled", "flat", "%z") + last), Floats(4, 0));
}

TEST_P(Derivative, ReachesIntoScalarRegions) {
  std::string pointwise =
      R"(%z = tc.pointwise (%x) : (!v) -> !v each (%a: f32) {
    %b = "probe.scale"(%a) : (f32) -> f32
    tc.yield %b : f32
  })";
  EXPECT_EQ(valueOf(pointwise + derivative(GetParam())), Floats({2, 4, 6, 8}));
}

TEST_P(Derivative, IsRefusedWhereThereIsNone) {
  std::string last = derivative(GetParam());
  EXPECT_THAT(errorOf(probe("ruled", "fail", "%z") + last),
              HasSubstr("derivative by operand 0 of 'probe.ruled' failed"));
  EXPECT_EQ(
      errorOf(probe("scale", "concat", "%z") + last),
      "<program>:2:6: cannot differentiate 'tensor.concat': an op that is "
      "lowered to it needs a derivative rule");
}

TEST(Lowering, KeepsAResultApartFromTheOperandThatItEquals) {
  EXPECT_EQ(valueOf(probe("scale", "operand", "%z") +
                    "%unused, %y = tc.vjp (%z, %x) wrt (%x, %z) seeds (%x, %x)"
                    " : (!v, !v, !v, !v, !v, !v) -> (!v, !v)"),
            Floats({1, 2, 3, 4}));
}
