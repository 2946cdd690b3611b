//===- TensorBoxTest.cpp - Boxes for TMA, and the order of tiles ----------===//

#include "lib/Schedule/TensorBox.h"
#include "lib/Schedule/ProductOrder.h"
#include "test/Unit/Schedule/Problems.h"

#include <gtest/gtest.h>

#include <set>

using namespace tensorc;
using namespace tensorc::schedule;

using Numbers = std::vector<int64_t>;

TEST(TensorBox, TakesDigitsUntilAModeComesAgain) {
  Problem problem = matrixProduct(512, 1024, 96, DType::F16);
  std::optional<TensorBox> box =
      findBox(problem, problem.factors[1], {128, 256, 32},
              {{1, 64, 1}, {2, 32, 1}, {1, 4, 64}}, 128);
  ASSERT_TRUE(box);
  EXPECT_EQ(box->map.argument, 1);
  EXPECT_EQ(box->map.box, (Numbers{64, 32}));
  EXPECT_EQ(box->map.extents, (Numbers{1024, 96}));
  EXPECT_EQ(volume(box->copies), 4);
}

TEST(TensorBox, GivesUntiledModesOneDimension) {
  Problem problem = Einsum{
      {"abcdefg"},
      "abcdefg",
      {{'a', 2},
       {'b', 3},
       {'c', 4},
       {'d', 5},
       {'e', 6},
       {'f', 7},
       {'g', 8}}}.problem();
  std::optional<TensorBox> box =
      findBox(problem, problem.outputs[0], {1, 1, 4, 1, 1, 1, 8},
              {{6, 8, 1}, {2, 4, 1}}, 0);
  ASSERT_TRUE(box);
  EXPECT_EQ(box->map.box, (Numbers{8, 4, 1}));
  EXPECT_EQ(box->map.strideBytes, (Numbers{4, 6720, 32}));
  EXPECT_EQ(box->dimensions[2], (PerMode{2520, 840, 0, 42, 7, 1, 0}));
}

TEST(TensorBox, RefusesRowsThatAreNotAligned) {
  Problem problem = matrixProduct(512, 1020, 96, DType::F16);
  EXPECT_EQ(findBoxLead(problem, problem.factors[0]), 2u);
  EXPECT_FALSE(findBoxLead(problem, problem.factors[1]));
}

TEST(ProductOrder, RunsANearlySquarePatchAtOnceAndEveryTileOnce) {
  Problem problem = matrixProduct(16384, 16384, 4096, DType::F16);
  DeviceInfo device = *describeArch("sm_90a");
  DigitList order = orderProductTiles(problem, *classifyModes(problem),
                                      {128, 256, 64}, device);
  std::set<int64_t> rows, columns, corners;
  for (int64_t tile = 0; tile < volume(order); ++tile) {
    corners.insert(offsetOf(order, tile, problem.outputs[0].strides));
    if (tile < device.multiprocessors) {
      rows.insert(offsetOf(order, tile, coordinateStrides(0, 3)));
      columns.insert(offsetOf(order, tile, coordinateStrides(1, 3)));
    }
  }
  EXPECT_EQ(volume(order), 128 * 64);
  EXPECT_EQ(corners.size(), 128u * 64);
  EXPECT_LT(rows.size() * 128 + columns.size() * 256, 4500u);
}
