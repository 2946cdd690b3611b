//===- LayoutTest.cpp - Tests of arithmetic on shapes and strides ---------===//

#include "runtime/Layout.h"

#include "test/Unit/Runtime/Support.h"

#include <random>
#include <set>

using namespace tensorc;
using namespace tensorc::runtime;
using namespace tensorc::test;
using testing::ElementsAre;
using testing::Optional;

static constexpr int64_t kHuge = int64_t(1) << 40;

TEST(Layout, CountsElements) {
  EXPECT_EQ(elementCount({}), 1);
  EXPECT_EQ(elementCount({{2, 3, 4}}), 24);
  EXPECT_EQ(elementCount({{kHuge, kHuge, 0}}), 0);
  EXPECT_EQ(elementCount({{kHuge, kHuge}}), std::nullopt);
}

TEST(Layout, SpellsRowMajorStrides) {
  EXPECT_THAT(rowMajorStrides({{2, 3, 4}}), Optional(ElementsAre(12, 4, 1)));
  EXPECT_THAT(rowMajorStrides({{2, 0, 4}}), Optional(ElementsAre(4, 4, 1)));
  EXPECT_EQ(rowMajorStrides({{1, kHuge, kHuge}}), std::nullopt);
  EXPECT_TRUE(isRowMajor({DType::F32, {2, 1, 3}, {3, 99, 1}}));
  EXPECT_FALSE(isRowMajor({DType::F32, {2, 3}, {1, 2}}));
}

TEST(Layout, FindsByteRanges) {
  EXPECT_EQ(byteRange({DType::F64}), (ByteRange{0, 8}));
  EXPECT_EQ(byteRange({DType::F32, {2, 3}}), (ByteRange{0, 24}));
  EXPECT_EQ(byteRange({DType::F32, {3}, {-2}}), (ByteRange{-16, 4}));
  EXPECT_EQ(byteRange({DType::I8, {5, 3}, {0, 1 << 30}}),
            (ByteRange{0, (int64_t(1) << 31) + 1}));
  EXPECT_EQ(byteRange({DType::F32, {0, 3}, {kHuge, -kHuge}}), ByteRange());
  EXPECT_EQ(byteRange({DType::F32, {2}, {INT64_MAX / 2}}), std::nullopt);
  EXPECT_EQ(byteRange({DType::I8, {2, 2}, {INT64_MAX - 1, -INT64_MAX}}),
            std::nullopt);
}

TEST(Layout, ValidatesTypes) {
  EXPECT_THAT(validate({DType::C64, {2}, {}, 4}, "x"), succeeds());
  EXPECT_THAT(validate({DType::C128, {2}, {}, 8}, "x"), succeeds());
  EXPECT_THAT(validate({DType::C128, {2}, {}, 4}, "x"),
              isRefused("x is aligned to 4 bytes, but c128 needs 8"));
  EXPECT_THAT(validate({DType::F32, {2}, {}, 0}, "x"),
              isRefused("not a power of two"));
  EXPECT_THAT(validate({DType::F32, {2, -1}}, "x"),
              isRefused("negative extent -1 on axis 1"));
  EXPECT_THAT(validate({DType::F32, {2, 2}, {1}}, "x"),
              isRefused("2 axes but 1 strides"));
  EXPECT_THAT(validate({DType::F32, {kHuge, kHuge}, {0, 0}}, "x"),
              isRefused("overflows 64 bits"));
}

TEST(Layout, SpellsTypes) {
  EXPECT_EQ(toString(TensorType{DType::BF16}), "bf16");
  EXPECT_EQ(toString(TensorType{DType::F32, {2, 3}, {3, 1}}), "2x3xf32");
  EXPECT_EQ(toString(TensorType{DType::F32, {2, 3}, {1, -2}}),
            "2x3xf32 strides [1, -2]");
}

TEST(Layout, ViewsKnowTheirAlignment) {
  alignas(64) std::array<char, 64> bytes = {};
  for (auto [offset, alignment] : {std::pair(0, 16U), {32, 16}, {8, 8}, {6, 2}})
    EXPECT_EQ(TensorView{&bytes[offset]}.type().alignment, alignment);
}

static TensorType randomType(std::mt19937 &random) {
  TensorType type{random() % 2 ? DType::I16 : DType::F64};
  for (unsigned axes = random() % 4; axes > 0; --axes) {
    type.shape.push_back(static_cast<int64_t>(random() % 5));
    type.strides.push_back(static_cast<int64_t>(random() % 25) - 12);
  }
  return type;
}

/// Each byte of each element, found the slow way.
static std::multiset<int64_t> bytesOf(const TensorType &type, int64_t start) {
  auto width = static_cast<int64_t>(byteWidth(type.dtype));
  std::multiset<int64_t> bytes;
  for (int64_t flat = 0; flat < *elementCount(type.shape); ++flat) {
    int64_t offset = 0;
    int64_t rest = flat;
    for (size_t axis = 0; axis < type.shape.size(); rest /= type.shape[axis++])
      offset += rest % type.shape[axis] * type.strides[axis];
    for (int64_t byte = 0; byte < width; ++byte)
      bytes.insert(start + offset * width + byte);
  }
  return bytes;
}

TEST(Layout, OverlapsAgreeWithEnumeration) {
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
  for (int trial = 0; trial < 5000; ++trial) {
    TensorType first = randomType(random);
    TensorType second = randomType(random);
    int64_t distance = static_cast<int64_t>(random() % 128) - 64;
    SCOPED_TRACE(toString(first) + " and " + toString(second));
    std::multiset<int64_t> bytes = bytesOf(first, 0);
    ASSERT_EQ(overlapsItself(first),
              std::ranges::adjacent_find(bytes) != bytes.end());
    ASSERT_EQ(sharesBytes(first, second, distance),
              std::ranges::any_of(bytesOf(second, distance), [&](int64_t byte) {
                return bytes.contains(byte);
              }));
  }
}

TEST(Layout, TellsLargeViewsApart) {
  constexpr int64_t n = 1 << 24;
  TensorType half{DType::F32, {n, n}, {2 * n, 1}};
  EXPECT_FALSE(overlapsItself(half));
  EXPECT_FALSE(sharesBytes(half, half, 4 * n));
  EXPECT_TRUE(sharesBytes(half, half, 4 * n - 4));
  EXPECT_FALSE(sharesBytes({DType::F32, {n}, {2}}, {DType::F32, {n}, {4}}, 4));
}

TEST(Layout, CopiesElementsAndNothingElse) {
  constexpr int64_t origin = 2048;
  std::mt19937 random(2); // NOLINT(bugprone-random-generator-seed)
  const std::vector<std::byte> from(2 * origin, std::byte(1));
  for (int trial = 0; trial < 1000; ++trial) {
    TensorType type = randomType(random);
    std::vector<std::byte> to(from.size());
    std::vector<std::byte> expected(from.size());
    for (int64_t byte : bytesOf(type, origin))
      expected[byte] = std::byte(1);
    copyElements(type, &from[origin], &to[origin]);
    ASSERT_EQ(to, expected) << toString(type);
  }
}
