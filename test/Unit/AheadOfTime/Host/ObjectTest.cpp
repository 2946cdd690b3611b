//===- ObjectTest.cpp - Calling generated functions -----------------------===//

#include "dynamic.h"
#include "numbers.h"
#include "program.h"
#include "test/Unit/AheadOfTime/Program.h"

#include <array>
#include <cmath>
#include <latch>
#include <numeric>
#include <thread>

using namespace tensorc::test;
using testing::Each;
using testing::HasSubstr;

static tensorc_status run(Chain &operands,
                          const tensorc_run_options *options = nullptr) {
  return chain(operands.a.data(), operands.b.data(), operands.c.data(),
               operands.result.data(), options);
}

TEST(HostObject, FirstCallsMayRace) {
  std::array<Chain, 8> chains;
  std::latch start(chains.size());
  std::vector<std::jthread> threads;
  threads.reserve(chains.size());
  for (Chain &operands : chains)
    threads.emplace_back([&] {
      start.arrive_and_wait();
      EXPECT_EQ(run(operands), TENSORC_OK) << tensorc_last_error();
      EXPECT_EQ(operands.result, operands.expected());
    });
}

TEST(HostObject, UsesTheCallersWorkspace) {
  alignas(256) std::array<char, CHAIN_WORKSPACE_BYTES> workspace = {};
  tensorc_run_options options = TENSORC_RUN_OPTIONS_INIT;
  options.workspace = workspace.data();
  options.workspace_bytes = workspace.size() - 1;
  Chain operands;
  EXPECT_EQ(run(operands, &options), TENSORC_INVALID_ARGUMENT);
  EXPECT_THAT(tensorc_last_error(), HasSubstr("workspace"));
  EXPECT_THAT(operands.result, Each(-1));

  options.workspace_bytes = workspace.size();
  EXPECT_EQ(run(operands, &options), TENSORC_OK);
  EXPECT_EQ(operands.result, operands.expected());
  EXPECT_THAT(workspace, testing::Contains(testing::Ne(0)));
}

TEST(HostObject, RefusesNullAndMisalignedOperands) {
  alignas(16) float x[8] = {};
  EXPECT_EQ(scale(nullptr, 2, x, nullptr), TENSORC_INVALID_ARGUMENT);
  EXPECT_EQ(scale(x + 1, 2, x, nullptr), TENSORC_INVALID_ARGUMENT);
  EXPECT_THAT(tensorc_last_error(), HasSubstr("align"));
}

TEST(HostObject, TakesScalarsByValue) {
  alignas(16) bool flag = false;
  alignas(16) int8_t small = 0;
  alignas(16) int64_t large = 0;
  alignas(16) uint16_t half = 0;
  alignas(16) double real = 0;
  alignas(16) float complex[2] = {};
  ASSERT_EQ(echo(true, -7, INT64_MAX - 1, 1.5, 0.1, 3, -4, &flag, &small,
                 &large, &half, &real, complex, nullptr),
            TENSORC_OK)
      << tensorc_last_error();
  EXPECT_TRUE(flag);
  EXPECT_EQ(small, -7);
  EXPECT_EQ(large, INT64_MAX - 1);
  EXPECT_EQ(half, 0x3e00);
  EXPECT_EQ(real, 0.1);
  EXPECT_THAT(complex, testing::ElementsAre(3, -4));
}

static constexpr int kPatterns = 1 << 16;

namespace {
struct Format {
  int fractionBits;
  int bias;

  int infinity() const { return 0x7fff >> fractionBits << fractionBits; }
  bool isNan(int bits) const { return (bits & 0x7fff) > infinity(); }
  /// Infinity's bits give the power of two that follows the largest number.
  double valueOf(int bits) const {
    int exponent = (bits & 0x7fff) >> fractionBits;
    int units = bits % (1 << fractionBits) + (exponent ? 1 << fractionBits : 0);
    return std::ldexp(bits & 0x8000 ? -1.0 * units : units,
                      std::max(exponent, 1) - bias - fractionBits);
  }
};
} // namespace

static constexpr Format kF16{10, 15}, kBf16{7, 127};

/// Tries every tie, with the values next to it on both sides.
template <typename From>
static void
expectNearestEven(Format format,
                  tensorc_status (*narrow)(const From *, uint16_t *,
                                           const tensorc_run_options *)) {
  using Limits = std::numeric_limits<From>;
  std::vector<From> wide(kPatterns);
  std::vector<uint16_t> expected(kPatterns), results(kPatterns);
  for (int side : {-1, 0, 1}) {
    for (int bits = 0; bits < kPatterns; ++bits) {
      if ((bits & 0x7fff) >= format.infinity())
        continue;
      From tie = (format.valueOf(bits) + format.valueOf(bits + 1)) / 2;
      wide[bits] = std::nextafter(tie, tie * (1 + side));
      expected[bits] = bits + (side == 0 ? bits % 2 : side > 0);
    }
    ASSERT_EQ(narrow(wide.data(), results.data(), nullptr), TENSORC_OK);
    EXPECT_EQ(results, expected);
  }

  wide.insert(wide.begin(), {Limits::quiet_NaN(), Limits::infinity(),
                             -Limits::max(), -Limits::denorm_min()});
  ASSERT_EQ(narrow(wide.data(), results.data(), nullptr), TENSORC_OK);
  EXPECT_TRUE(format.isNan(results[0]));
  EXPECT_EQ(results[1], format.infinity());
  EXPECT_EQ(results[2], 0x8000 | format.infinity());
  EXPECT_EQ(results[3], 0x8000);
}

TEST(HostObject, RoundsTo16BitsOnAProcessorThatCannot) {
  expectNearestEven(kF16, f64_to_f16);
  expectNearestEven(kF16, f32_to_f16);
  expectNearestEven(kBf16, f64_to_bf16);
  expectNearestEven(kBf16, f32_to_bf16);
}

TEST(HostObject, WidensEveryF16) {
  std::vector<uint16_t> halves(kPatterns);
  std::iota(halves.begin(), halves.end(), 0);
  std::vector<float> results(kPatterns);
  ASSERT_EQ(f16_to_f32(halves.data(), results.data(), nullptr), TENSORC_OK);
  for (int bits : halves) {
    ASSERT_EQ(std::signbit(results[bits]), bits >= 0x8000) << bits;
    if (kF16.isNan(bits))
      ASSERT_TRUE(std::isnan(results[bits])) << bits;
    else if ((bits & 0x7fff) == kF16.infinity())
      ASSERT_TRUE(std::isinf(results[bits])) << bits;
    else
      ASSERT_EQ(results[bits], kF16.valueOf(bits)) << bits;
  }
}

TEST(HostObject, TakesDynamicExtents) {
  for (auto [rows, columns] :
       {std::pair(0, 3), std::pair(1, 1), std::pair(37, 5)}) {
    std::vector<float> ones(CUBE_INPUT0_ELEMENTS(rows, columns), 1);
    std::vector<float> result(CUBE_OUTPUT0_ELEMENTS(rows, columns));
    alignas(256) std::array<char, 8192> workspace;
    tensorc_run_options options = TENSORC_RUN_OPTIONS_INIT;
    options.workspace = workspace.data();
    options.workspace_bytes = CUBE_WORKSPACE_BYTES(rows, columns);
    ASSERT_LE(options.workspace_bytes, workspace.size());
    EXPECT_EQ(cube(ones.data(), result.data(), rows, columns, &options),
              TENSORC_OK)
        << tensorc_last_error();
    EXPECT_EQ(result, std::vector<float>(ones.size(), ones.size()));
  }
  EXPECT_EQ(cube(nullptr, nullptr, -1, 2, nullptr), TENSORC_INVALID_ARGUMENT);
}
