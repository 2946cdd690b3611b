//===- StepsTest.cpp - Steps and their axis orders ------------------------===//

#include "lib/Einsum/Steps.h"

#include "lib/Einsum/Order.h"
#include "test/Unit/Einsum/Bind.h"

#include <gmock/gmock.h>

using namespace tensorc;
using namespace tensorc::notation;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

static std::vector<Step> stepsOf(const Network &network, Shapes strides = {}) {
  strides.resize(network.inputs.size());
  return planSteps(*chooseOrder(network, Optimize::LeftToRight),
                   {.inputs = {strides.begin(), strides.end()}});
}

static std::vector<std::string> spellSteps(const std::string &expression,
                                           const Shapes &shapes,
                                           const Shapes &strides = {}) {
  Network network = networkOf(expression, shapes);
  std::vector<std::string> texts;
  for (const Step &step : stepsOf(network, strides))
    texts.push_back(network.spell(step.inputs, step.output));
  return texts;
}

TEST(Steps, OneOperandIsOneStep) {
  EXPECT_THAT(spellSteps("iij->ii", {{2, 2, 3}}), ElementsAre("iij->ii"));
}

TEST(Steps, PrivateModesAreSummedFirst) {
  EXPECT_THAT(spellSteps("ab,cb->c", {{2, 3}, {2, 3}}),
              ElementsAre("ab->b", "b,cb->c"));
  EXPECT_THAT(spellSteps("ab,cb->c", {{1, 3}, {2, 3}}),
              ElementsAre("ab,cb->c"));
}

TEST(Steps, BroadcastingMakesAModePrivate) {
  EXPECT_THAT(spellSteps("ik,kj->ij", {{2, 1}, {3, 4}}),
              ElementsAre("kj->j", "ik,j->ij"));
}

TEST(Steps, AnEmptyNetworkHasNone) {
  EXPECT_THAT(spellSteps("i,j->", {{2}, {0}}), IsEmpty());
}

TEST(Steps, TheSecondOperandGivesTheInnermostMode) {
  EXPECT_THAT(spellSteps("ij,jk->ik", {{2, 3}, {3, 4}}),
              ElementsAre("ij,jk->ik"));
  EXPECT_THAT(spellSteps("ij,jk->ki", {{2, 3}, {3, 4}}),
              ElementsAre("jk,ij->ki"));
}

TEST(Steps, AnIntermediateFollowsItsNeighbours) {
  Shapes shapes = {{20, 30}, {30, 30, 30, 30}, {20, 30}};
  EXPECT_THAT(spellSteps("pi,ijkl,qj->pqkl", shapes),
              ElementsAre("pi,ijkl->pjkl", "qj,pjkl->pqkl"));
  EXPECT_EQ(
      spellSteps("pi,ijkl,qj->pqkl", shapes, {{}, {1, -30, 900, 27000}})[0],
      "ijkl,pi->lkjp");
  EXPECT_EQ(spellSteps("ax,xb,nba->n", {{30, 4}, {4, 30}, {900, 30, 30}})[0],
            "xb,ax->ba");
}

TEST(Steps, ASmallMatrixReplacesTheModeThatItSums) {
  EXPECT_THAT(spellSteps("rk,ijkl,sl,qj->iqrs",
                         {{20, 30}, {30, 30, 30, 30}, {20, 30}, {20, 30}}),
              ElementsAre("rk,ijkl->ijrl", "ijrl,sl->ijrs", "qj,ijrs->iqrs"));
}

TEST(Steps, BatchModesOfAMatrixProductGoOutermost) {
  EXPECT_EQ(spellSteps("ikb,kjb,j->ib", {{64, 64, 32}, {64, 20, 32}, {20}})[0],
            "kjb,ikb->bji");
}

TEST(Steps, APointwiseProductKeepsItsOperandsOrder) {
  EXPECT_EQ(spellSteps("ib,b,ij->jb", {{64, 32}, {32}, {64, 8}})[0],
            "b,ib->ib");
}

TEST(Steps, APointwiseReaderNeedsNoTransposition) {
  EXPECT_THAT(spellSteps("ej,ij,e->ei", {{1000, 40}, {20, 40}, {1000}}),
              ElementsAre("ej,ij->ei", "e,ei->ei"));
  EXPECT_EQ(spellSteps("nb,nc,na->nabc", Shapes(3, {1000, 3}))[0],
            "nb,nc->nbc");
}

TEST(Steps, ALongRunReplacesAShortInnermostOne) {
  EXPECT_EQ(spellSteps("kei,kp,i->ep", {{8, 1000, 3}, {8, 4}, {3}})[0],
            "kp,kei->pie");
}

TEST(Steps, AnIntermediateMayBeTooLarge) {
  Network network = networkOf("i,j,i,j->", Shapes(4, {int64_t{1} << 32}));
  EXPECT_THAT(checkIntermediates(network, stepsOf(network)).message(),
              HasSubstr("the intermediate of step 0 is too large"));
}
