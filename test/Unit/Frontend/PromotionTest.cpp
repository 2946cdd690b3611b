//===- PromotionTest.cpp - Promotion as in NumPy 2 ------------------------===//

#include "lib/Frontend/Promotion.h"

#include <gtest/gtest.h>

using namespace tensorc;
using enum DType;

static DType promote(const std::vector<DType> &dtypes) {
  return frontend::promoteAsNumPy(dtypes);
}

TEST(Promotion, EveryPair) {
  // The lower triangle of the table. Row and column n are DType number n.
  const std::vector<std::vector<DType>> table = {
      {Bool},
      {I8, I8},
      {I16, I16, I16},
      {I32, I32, I32, I32},
      {I64, I64, I64, I64, I64},
      {U8, I16, I16, I32, I64, U8},
      {U16, I32, I32, I32, I64, U16, U16},
      {U32, I64, I64, I64, I64, U32, U32, U32},
      {U64, F64, F64, F64, F64, U64, U64, U64, U64},
      {F16, F16, F32, F64, F64, F16, F32, F64, F64, F16},
      {BF16, BF16, F32, F64, F64, BF16, F32, F64, F64, F32, BF16},
      {F32, F32, F32, F64, F64, F32, F32, F64, F64, F32, F32, F32},
      {F64, F64, F64, F64, F64, F64, F64, F64, F64, F64, F64, F64, F64},
      {C64, C64, C64, C128, C128, C64, C64, C128, C128, C64, C64, C64, C128,
       C64},
      std::vector(15, C128)};
  for (size_t row = 0; row < table.size(); ++row) {
    for (size_t column = 0; column <= row; ++column) {
      auto a = static_cast<DType>(row), b = static_cast<DType>(column);
      EXPECT_EQ(toString(promote({a, b})), toString(table[row][column]))
          << toString(a) << " with " << toString(b);
      EXPECT_EQ(promote({b, a}), promote({a, b}));
    }
  }
}

TEST(Promotion, ManyTypesAreNotPromotedInPairs) {
  EXPECT_EQ(promote({I8, U8, F16}), F16);
  EXPECT_EQ(promote({I16, U16, F32}), F32);
}
