//===- Fp8Test.cpp - Eight-bit floats -------------------------------------===//

#include "test/EndToEnd/Harness.h"

using namespace tensorc;
using namespace tensorc::reference;
using namespace tensorc::test;
using enum DType;

namespace {
class Fp8 : public TargetTest {
protected:
  /// Only the later of the two has instructions for fp8.
  std::vector<CompileOptions> architectures() const {
    if (GetParam() == Target::Cpu)
      return {{Target::Cpu}};
    return {{GetParam(), "sm_80"}, {GetParam()}};
  }

  void expectCast(const std::vector<Number> &values, DType from, DType to) {
    Array input = *Array::allocate({from, {std::ssize(values)}});
    Array output = *Array::allocate({to, {std::ssize(values)}});
    storeAll(input.view(), values);
    for (const CompileOptions &compile : architectures()) {
      auto plan = prepareEinsum("i", {{input.view().type()}}, std::nullopt,
                                {.dtype = to, .compile = compile});
      ASSERT_OK(plan.status());
      ASSERT_OK(plan->run({&input.view(), 1}, {}, {&output.view(), 1}));
      std::vector<Number> given = loadAll(input.view());
      std::vector<Number> actual = loadAll(output.view());
      for (size_t i = 0; i < given.size(); ++i) {
        long double got = actual[i].real();
        long double wanted = convert(to, given[i]).real();
        ASSERT_TRUE(std::isnan(wanted)
                        ? std::isnan(got)
                        : got == wanted &&
                              std::signbit(got) == std::signbit(wanted))
            << toString(from) << " " << given[i].real() << " to "
            << toString(to) << " is " << got << ", not " << wanted << ", on "
            << compile.arch;
      }
    }
  }
};
} // namespace

static std::vector<Number> everyValue(DType dtype) {
  std::vector<Number> values(256);
  for (int bits = 0; bits < 256; ++bits)
    values[bits] = load(dtype, &bits);
  return values;
}

TEST(Fp8Reference, KnownValues) {
  EXPECT_EQ(encodeE4M3(448), 0x7e);
  EXPECT_EQ(encodeE4M3(-INFINITY), 0xfe);
  EXPECT_EQ(encodeE4M3(0x1p-9), 1);
  EXPECT_EQ(encodeE4M3(17), 0x58);
  EXPECT_EQ(encodeE5M2(61439), 0x7b);
  EXPECT_EQ(encodeE5M2(61440), 0x7c);
  EXPECT_EQ(encodeE5M2(0x1p-17), 0);
}

TEST_P(Fp8, WidensEveryValue) {
  for (DType from : kFp8Types)
    for (DType to : {Bool, F8E4M3, F8E5M2, F16, BF16, F32, F64, C64})
      expectCast(everyValue(from), from, to);
}

TEST_P(Fp8, RoundsOnceAroundEveryTie) {
  for (DType to : kFp8Types) {
    for (DType from : {F16, BF16, F32, F64}) {
      std::vector<Number> values = {INFINITY, -INFINITY, 1e30, -1e-30, 480};
      for (Number value : everyValue(to)) {
        long double x = value.real();
        int least = to == F8E4M3 ? -6 : -14;
        int exponent = std::clamp(std::ilogb(x), least, 16);
        long double tie =
            x + std::copysign(std::ldexp(1, exponent - digitsOf(to)), x);
        long double step = tie * std::ldexp(1, 1 - digitsOf(from));
        values.insert(values.end(), {x, tie - step, tie, tie + step});
      }
      expectCast(values, from, to);
    }
  }
}

TEST_P(Fp8, ConvertsIntegers) {
  for (DType fp8 : kFp8Types) {
    expectCast({0, 1, -17, 19, 464, 465, 61439, -61440, 0x1p62}, I64, fp8);
    expectCast({0, 17, 255}, U8, fp8);
    expectCast({0, 1}, Bool, fp8);
    expectCast({0.75, -3, 448}, fp8, I16);
  }
}

TEST_P(Fp8, Products) {
  for (const CompileOptions &compile : architectures()) {
    for (DType result : {F32, BF16, F8E4M3})
      check({.expression = "mk,nk->mn",
             .operands = {{{F8E4M3, {40, 48}}}, {{F8E5M2, {72, 48}}}},
             .output = {{result, {40, 72}}},
             .options = {.dtype = F32, .compile = compile}});
    check(
        {.expression = "mk,kn,n->m",
         .operands = {{{F8E5M2, {9, 5}}}, {{F8E5M2, {5, 7}}}, {{F8E4M3, {7}}}},
         .output = {{F32, {9}}},
         .options = {.dtype = F32, .compile = compile}});
  }
}

TEST_P(Fp8, Transposes) {
  check({.expression = "ij->ji",
         .operands = {{{F8E4M3, {96, 80}}}},
         .output = {{F8E4M3, {80, 96}}},
         .options = {.dtype = F8E4M3, .compile = {GetParam()}},
         .values = Values::Wide});
}

TC_INSTANTIATE_ON(Fp8, Target::Cpu, Target::Sim, Target::Cuda);
