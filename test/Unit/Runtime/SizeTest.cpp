//===- SizeTest.cpp - Formulas of a run's sizes ---------------------------===//

#include "runtime/Size.h"

#include <gtest/gtest.h>

using namespace tensorc;

static const Size kN = Size::symbol(0, 61), kM = Size::symbol(1, 13);
static constexpr int64_t kTypical[] = {61, 13};

TEST(Size, HasANormalForm) {
  EXPECT_EQ((kN + 1) * (kN - 1) + 1, kN * kN);
  EXPECT_EQ(kN * kM - kM * kN, 0);
  EXPECT_NE(kN, 61);
  EXPECT_EQ((64 * kN).piecesOf(1024).toString(), "div(s0 + 15, 16)");
  EXPECT_EQ((64 * kN).piecesOf(16), 4 * kN);
  EXPECT_EQ((12 * kN * kM + 8 * kN).divisor(), 4);
  EXPECT_EQ((12 * kN * kM + 8 * kN).exactlyOver(4 * kN), 3 * kM + 2);
  EXPECT_FALSE(kN.exactlyOver(kM));
}

TEST(Size, QuotientsRoundDown) {
  for (int64_t n = 0; n < 20; ++n)
    for (int64_t divisor : {1, 4, 6, 7})
      EXPECT_EQ((6 * kN - 4 * kM - 9).over(divisor).evaluate({{n, 3}}),
                (6 * n - 21 + 84) / divisor - 84 / divisor);
  EXPECT_EQ(kN.over(kM).evaluate({{5, 0}}), 0);
  EXPECT_FALSE((kN * kM).evaluate({{INT64_MAX, 2}}));
}

TEST(Size, ReciprocalsDivide) {
  for (int64_t divisor :
       {1L, 2L, 3L, 7L, 4096L, (1L << 32) + 1, (1L << 62) + 1, INT64_MAX}) {
    auto reciprocal =
        static_cast<uint64_t>(*kN.reciprocal().evaluate({&divisor, 1}));
    int64_t shift = 63 + *kN.log().evaluate({&divisor, 1});
    for (int64_t n : {0L, divisor - 1, divisor,
                      INT64_MAX / divisor * divisor - 1, INT64_MAX})
      EXPECT_EQ(static_cast<int64_t>(__uint128_t(n) * reciprocal >> shift),
                n / divisor);
  }
}

TEST(Size, ReadsItsOwnText) {
  for (const Size &size :
       {Size(-5), -kN, 3 - 2 * kN * kM, (kN - 1).atLeast(0).over(kM + 1) * 7,
        kN.reciprocal() + kM.log()}) {
    std::optional<Size> read = Size::parse(size.toString(), kTypical);
    ASSERT_EQ(read, size) << size.toString();
    EXPECT_EQ(read->typical(), size.evaluate(kTypical));
  }
  std::string deep;
  for (int i = 0; i < 100000; ++i)
    deep += "log(";
  for (const std::string &text :
       std::vector<std::string>{"", "s2", "s0 +", "div(s0)", "1 2",
                                "div(s0 + 1, 1)*div(s1 + 1, 1)", deep})
    EXPECT_FALSE(Size::parse(text, kTypical));
}
