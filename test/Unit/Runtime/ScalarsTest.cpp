//===- ScalarsTest.cpp - Numbers as kernel parameters ---------------------===//

#include "runtime/Scalars.h"

#include "test/Unit/Runtime/Support.h"

#include <cmath>
#include <cstring>

using namespace tensorc;
using namespace tensorc::test;
using enum DType;

template <typename T>
static T packed(Scalar scalar, DType dtype) {
  Result<runtime::PackedScalar> result = runtime::packScalar(scalar, dtype, 0);
  EXPECT_THAT(result.status(), succeeds());
  T value = {};
  if (result.ok())
    std::memcpy(&value, result->bytes.data(), sizeof(value));
  return value;
}

TEST(Scalars, IntegersAreExact) {
  EXPECT_EQ(packed<int8_t>(-128.0, I8), -128);
  EXPECT_EQ(packed<int64_t>(INT64_MAX, I64), INT64_MAX);
  EXPECT_EQ(packed<uint64_t>(UINT64_MAX, U64), UINT64_MAX);
  EXPECT_EQ(packed<uint8_t>(1.0, Bool), 1);
  EXPECT_EQ(packed<int32_t>(true, I32), 1);
}

TEST(Scalars, FloatsRoundOnceToNearestEven) {
  EXPECT_EQ(packed<float>((1LL << 60) + (1LL << 36) + 1, F32), 0x1.000002p60F);
  EXPECT_EQ(packed<std::complex<float>>(3, C64), std::complex<float>(3, 0));
  const std::pair<double, int> halves[] = {
      {0, 0},         {-0.0, 0x8000},   {1, 0x3c00},
      {2049, 0x6800}, {2051, 0x6802},   {2049.0001, 0x6801},
      {4095, 0x6c00}, {65519, 0x7bff},  {0x1p-24, 1},
      {0x1p-25, 0},   {0x1p-14, 0x400}, {-INFINITY, 0xfc00},
      {NAN, 0x7fff}};
  for (auto [number, bits] : halves)
    EXPECT_EQ(packed<uint16_t>(number, F16), bits) << number;
  EXPECT_EQ(packed<uint16_t>(-1.5, BF16), 0xbfc0);
  EXPECT_EQ(packed<uint16_t>(0x1p-133, BF16), 1);
}

TEST(Scalars, WhatADTypeCannotHoldIsRefused) {
  const std::pair<Scalar, DType> cases[] = {
      {2.5, I32},   {NAN, I64},        {128, I8},
      {-1, U64},    {0x1p63, I64},     {2, Bool},
      {0.5, Bool},  {UINT64_MAX, I64}, {65520, F16},
      {1e39, BF16}, {-1e39, F32},      {std::complex(0.0, 1e39), C64}};
  for (auto [scalar, dtype] : cases)
    EXPECT_THAT(runtime::packScalar(scalar, dtype, 0).status(),
                isRefused("which cannot hold it"));
  EXPECT_THAT(runtime::packScalar(2.5, I32, 1).status(),
              isRefused("scalar 1 is 2.5, but the plan expects i32"));
  EXPECT_THAT(runtime::packScalar(std::complex(1.0, 2.0), F64, 0).status(),
              failsWith(ErrorCode::InvalidType, "complex number (1,2)"));
}
