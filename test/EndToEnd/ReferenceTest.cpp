//===- ReferenceTest.cpp - The reference, against known values ------------===//

#include "tools/Reference/Evaluate.h"
#include "tools/Reference/Random.h"
#include "tools/Reference/Sample.h"

#include <gtest/gtest.h>

using namespace tensorc;
using namespace tensorc::reference;

static Array randomArray(DType dtype, const Shape &shape, uint64_t seed) {
  Array array = *Array::allocate({dtype, shape});
  fillRandom(array.view(), seed);
  return array;
}

TEST(Reference, HalvesRoundToNearestEven) {
  EXPECT_EQ(encodeF16(1), 0x3c00);
  EXPECT_EQ(encodeF16(2049), 0x6800);
  EXPECT_EQ(encodeF16(2051), 0x6802);
  EXPECT_EQ(encodeF16(65519), 0x7bff);
  EXPECT_EQ(encodeF16(-65520), 0xfc00);
  EXPECT_EQ(encodeF16(0x1p-24), 0x0001);
  EXPECT_EQ(encodeBF16(257), 0x4380);
  EXPECT_EQ(encodeBF16(-259), 0xc382);
}

TEST(Reference, EveryHalfSurvivesLoadingAndStoring) {
  for (DType dtype : {DType::F16, DType::BF16}) {
    for (int pattern = 0; pattern <= 0xffff; ++pattern) {
      uint16_t bits = pattern, stored = 0;
      Number value = load(dtype, &bits);
      store(dtype, &stored, value);
      bool isNaN = std::isnan(value.real());
      ASSERT_TRUE(isNaN || stored == bits) << pattern;
      ASSERT_EQ(countNaNs({&bits, dtype}), isNaN) << pattern;
    }
  }
}

TEST(Reference, PromotesAsNumPy) {
  using enum DType;
  EXPECT_EQ(promote(std::array{I8, U8}), I16);
  EXPECT_EQ(promote(std::array{I64, U64}), F64);
  EXPECT_EQ(promote(std::array{I8, U8, F16}), F16);
  EXPECT_EQ(promote(std::array{I16, BF16}), F32);
  EXPECT_EQ(promote(std::array{F16, BF16}), F32);
  EXPECT_EQ(promote(std::array{I32, C64}), C128);
}

TEST(Reference, SampleAgreesWithTheDefinitionAndSeesEveryCorner) {
  for (DType dtype : {DType::F64, DType::C128}) {
    Array a = randomArray(dtype, {150, 3, 3}, 0),
          b = randomArray(dtype, {3, 5}, 1),
          c = randomArray(dtype, {2, 200, 5}, 2),
          result = randomArray(dtype, {200, 150}, 3);
    std::vector operands = {a.view(), b.view(), c.view()};
    const char *expression = "ijj,jk,mlk->li";
    std::vector<Number> values = evaluate(expression, operands, dtype).values;
    storeAll(result.view(), values);
    EXPECT_LT(sampleError(expression, operands, result.view()), 1e-14);
    for (int corner : {0, 149, 199 * 150, 200 * 150 - 1}) {
      std::vector<Number> wrong = values;
      wrong[corner] += 1;
      storeAll(result.view(), wrong);
      EXPECT_GT(sampleError(expression, operands, result.view()), 1e-5);
    }
  }
}
