//===- SharedTileTest.cpp - Banks and padding -----------------------------===//

#include "lib/Schedule/SharedTile.h"

#include <gmock/gmock.h>

using namespace tensorc::schedule;
using testing::ElementsAre;

/// `lanes` lanes that start `step` apart in a matrix.
static WarpAccess strided(int64_t lanes, const PerMode &step, int64_t width) {
  WarpAccess access = {{}, width};
  for (int64_t lane = 0; lane < lanes; ++lane)
    access.lanes.push_back({lane * step[0], lane * step[1]});
  return access;
}

TEST(SharedTile, LanesThatShareAWordDoNotConflict) {
  EXPECT_EQ(bankCycles({4, {32, 1}}, strided(32, {0, 0}, 1)), 1);
  EXPECT_EQ(bankCycles({1, {32, 1}}, strided(32, {0, 1}, 1)), 1);
}

TEST(SharedTile, VectorsAreServedAQuarterWarpAtATime) {
  EXPECT_EQ(bankCycles({4, {128, 1}}, strided(32, {0, 4}, 4)), 4);
}

TEST(SharedTile, PadsRowsOfHalvesByOneVector) {
  WarpAccess rows = strided(8, {1, 0}, 8);
  EXPECT_EQ(bankCycles({2, {64, 1}}, rows), 8);
  SharedTile padded = padSharedTile({1, 0}, {8, 64}, 2, rows);
  EXPECT_THAT(padded.strides, ElementsAre(72, 1));
  EXPECT_EQ(padded.bytes, 8 * 72 * 2);
  EXPECT_EQ(bankCycles(padded, rows), 1);
}

TEST(SharedTile, ServesBothSidesOfATranspose) {
  WarpAccess row = strided(32, {0, 1}, 1), column = strided(32, {1, 0}, 1);
  for (int64_t elementBytes : {1, 2, 4, 8, 16}) {
    SharedTile padded =
        padSharedTile({1, 0}, {32, 32}, elementBytes, {row, column});
    double fewest = std::max<int64_t>(elementBytes / 4, 1);
    EXPECT_EQ(bankCycles(padded, row), fewest) << elementBytes;
    EXPECT_EQ(bankCycles(padded, column), fewest) << elementBytes;
  }
}

TEST(SharedTile, IsNotPaddedWithoutAConflict) {
  SharedTile tile = padSharedTile({1, 0}, {8, 24}, 2, strided(8, {1, 0}, 8));
  EXPECT_THAT(tile.strides, ElementsAre(24, 1));
}
