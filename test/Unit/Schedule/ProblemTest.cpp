//===- ProblemTest.cpp - Problems, digits and devices ---------------------===//

#include "lib/Schedule/DeviceInfo.h"
#include "lib/Schedule/Digits.h"
#include "lib/Schedule/ModeGroups.h"
#include "test/Unit/Schedule/Problems.h"

#include <gmock/gmock.h>

using namespace tensorc;
using namespace tensorc::schedule;
using testing::ElementsAre;

TEST(Problem, DescribesAMatrixProduct) {
  Problem problem = matrixProduct(128, 64, 32, DType::F16);
  EXPECT_EQ(toString(problem), "128x64 sum 32");
  EXPECT_THAT(problem.parallel(), ElementsAre(1, 0));
  EXPECT_THAT(problem.reduced(), ElementsAre(2));
  EXPECT_EQ(problem.footprint(problem.factors[1]), 32 * 64 * 2);
  EXPECT_THAT(problem.largestFactor().strides, ElementsAre(32, 0, 1));
  EXPECT_THAT(problem.largest().strides, ElementsAre(64, 1, 0));
}

TEST(Problem, MemoryOrderIgnoresSignsAndPutsBroadcastsLast) {
  EXPECT_THAT(memoryOrder({4, {0, -64, 1, 8}, 16}, {0, 1, 2, 3}),
              ElementsAre(2, 3, 1, 0));
}

TEST(Problem, AccessWidthKeepsEveryAccessAligned) {
  Problem problem = {{10, 24}, 2};
  EXPECT_EQ(problem.accessWidth({2, {24, 1}, 256}, 1, 16), 8);
  EXPECT_EQ(problem.accessWidth({2, {24, 1}, 16}, 1, 12), 4);
  EXPECT_EQ(problem.accessWidth({2, {24, 1}, 4}, 1, 16), 2);
  EXPECT_EQ(problem.accessWidth({2, {-26, 1}, 16}, 1, 16), 2);
  EXPECT_EQ(problem.accessWidth({2, {24, -1}, 16}, 1, 16), 1);
  EXPECT_EQ(problem.accessWidth({16, {24, 1}, 8}, 1, 16), 1);
}

TEST(Digits, CountInMixedRadix) {
  DigitList digits = {{1, 4, 8}, {0, 3, 1}};
  EXPECT_EQ(volume(digits), 12);
  EXPECT_EQ(offsetOf<int64_t>(digits, 6, coordinateStrides(1, 2)), 16);
  EXPECT_EQ(offsetOf<int64_t>(digits, 6, coordinateStrides(0, 2)), 1);
  EXPECT_EQ(offsetOf<int64_t>(digits, 6, {100, 1}), 116);
}

TEST(Digits, TheTopOneDoesNotWrap) {
  EXPECT_EQ(offsetOf<int64_t>({{1, 4, 8}, {0, 3, 1}}, 13, {100, 1}), 308);
}

TEST(Digits, CountAPartialPiece) {
  EXPECT_EQ(volume(digitsOf({1, 0}, {100, 65}, PerMode{32, 64})), 4 * 2);
}

TEST(ModeGroups, FollowTheFactorsThatMove) {
  Problem problem =
      Einsum{{"bmk", "bkn"}, "bmn", {{'b', 2}, {'m', 3}, {'n', 4}, {'k', 5}}}
          .problem();
  EXPECT_EQ(classifyModes(problem), (ModeGroups{{{0}, {1}, {2}, {3}}}));
  EXPECT_EQ(classifyModes(problem, /*swapped=*/true),
            (ModeGroups{{{0}, {2}, {1}, {3}}}));
}

TEST(ModeGroups, NeedARealMatrixProduct) {
  EXPECT_FALSE(classifyModes(matrixProduct(64, 64, 64, DType::C64)));
  EXPECT_FALSE(classifyModes(
      Einsum{{"mk", "k"}, "m", {{'m', 64}, {'k', 64}}}.problem()));
}

TEST(DeviceInfo, KnowsEachBlocksSharedMemory) {
  EXPECT_EQ(describeArch("sm_80")->sharedBytesPerBlock(), 163 * 1024);
  EXPECT_EQ(describeArch("sm_86")->sharedBytesPerBlock(), 99 * 1024);
  EXPECT_EQ(describeArch("sm_90a")->sharedBytesPerBlock(), 227 * 1024);
  // An unlisted part.
  EXPECT_EQ(describeArch("sm_121f")->sharedBytesPerBlock(), 99 * 1024);
}

TEST(DeviceInfo, TheScarcestResourceLimitsResidentBlocks) {
  DeviceInfo device = *describeArch("sm_90a");
  EXPECT_EQ(device.residentBlocks(32, 32, 0), 32);
  EXPECT_EQ(device.residentBlocks(1024, 16, 0), 2);
  EXPECT_EQ(device.residentBlocks(128, 168, 0), 3);
  EXPECT_EQ(device.residentBlocks(128, 32, device.sharedBytesPerBlock()), 1);
  EXPECT_EQ(device.residentBlocks(1024, 128, 0), 0);
}
