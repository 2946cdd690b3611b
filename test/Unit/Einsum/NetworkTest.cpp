//===- NetworkTest.cpp - Binding subscripts to shapes ---------------------===//

#include "test/Unit/Einsum/Bind.h"

#include <gmock/gmock.h>

using namespace tensorc;
using namespace tensorc::notation;
using testing::ElementsAre;
using testing::HasSubstr;

/// The explicit expression and the result's shape, or the error.
static std::string describe(const Expression &expression,
                            const Shapes &shapes) {
  Result<Network> network = tryToBind(expression, shapes);
  if (!network.ok())
    return network.status().message();
  return network->spell(network->inputs, network->output) + " " +
         formatTuple(network->shapeOf(network->output));
}

TEST(Network, EllipsesAlignOnTheRightAndTakeUnusedLetters) {
  EXPECT_EQ(describe("...a,c...a", {{5, 1, 3}, {2, 4, 3}}),
            "bda,cda->bdc (5, 4, 2)");
  EXPECT_EQ(describe("...i->i", {{3}}), "i->i (3)");
  EXPECT_EQ(describe("i->...i", {{3}}), "i->i (3)");
}

TEST(Network, IntegerLabelsBecomeLetters) {
  EXPECT_EQ(describe(LabelLists{{{900, 97}, {97, 3}}}, {{2, 3}, {3, 4}}),
            "cb,ba->ac (4, 2)");
}

TEST(Network, BroadcastAxesGetModesOfTheirOwn) {
  Network network = networkOf("...k,kj", {{5, 1}, {3, 4}});
  EXPECT_THAT(network.inputs, ElementsAre(Modes{0, 1}, Modes{2, 3}));
  EXPECT_THAT(network.output, ElementsAre(0, 3));
  EXPECT_THAT(network.extents, ElementsAre(5, 1, 3, 4));
  EXPECT_EQ(describe("i,i->i", {{1}, {0}}), "i,i->i (0)");
}

TEST(Network, MismatchNamesLabelOperandsAndExtents) {
  EXPECT_EQ(describe("k,ik,kj", {{1}, {2, 3}, {4, 5}}),
            "label 'k' has extent 3 in operand 1 but extent 4 in operand 2");
  EXPECT_EQ(describe(LabelLists{{{70}, {70}}}, {{0}, {4}}),
            "label 70 has extent 0 in operand 0 but extent 4 in operand 1");
  EXPECT_EQ(
      describe("...,...", {{2, 3}, {4, 3}}),
      "axis -2 of '...' has extent 2 in operand 0 but extent 4 in operand 1");
  EXPECT_THAT(describe("ii", {{1, 3}}),
              HasSubstr("label 'i' has extents 1 and 3 in operand 0"));
}

TEST(Network, CountsMustMatch) {
  EXPECT_EQ(describe("i,j", {{2}}),
            "the subscripts name 2 operands but 1 was given");
  EXPECT_EQ(describe("ij", {{2}}),
            "operand 0 has 1 axis, of shape (2), but its "
            "term \"ij\" has 2 labels");
  EXPECT_THAT(describe("i...j", {{2}}), HasSubstr("\"i...j\" has 2 labels"));
  EXPECT_THAT(describe("...i->i", {{2, 3}}),
              HasSubstr("'...' stands for 1 axis"));
}

TEST(Network, SizesNeverOverflow) {
  constexpr int64_t big = int64_t{1} << 32;
  EXPECT_EQ(tryToBind("i,j", {{big}, {big}}).status().code(),
            ErrorCode::OutOfMemory);
  EXPECT_THAT(describe("i->ii", {{big}}), HasSubstr("the result is too large"));
  EXPECT_THAT(describe("ijk->", {{0, big, big}}),
              HasSubstr("operand 0 is too large"));
  EXPECT_THAT(describe("i", {{-1}}), HasSubstr("negative extent"));
  EXPECT_EQ(describe("i,j->", {{big}, {big}}), "i,j-> ()");
}

TEST(Network, RankHasNoLimit) {
  EXPECT_EQ(
      toSet(networkOf("...", {std::vector<int64_t>(500, 1)}).output).size(),
      500U);
}
