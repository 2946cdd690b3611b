//===- ElementTest.cpp - Arithmetic and casts on tiles --------------------===//

#include "test/Unit/Tile/Harness.h"

#include <cmath>

using namespace tensorc;
using namespace tensorc::test;
using enum DType;

namespace {
template <typename Function>
struct Definition {
  std::string op;
  Function *function;
};
} // namespace

/// The name of the array at `index`.
static std::string arrayAt(size_t index) { return {char('a' + index)}; }

TEST_P(TileTest, ProgramIds) {
  std::vector<Data> arrays = run(R"(
    %x = tile.program_id 0
    %y = tile.program_id 1
    %z = tile.program_id 2
    %nx = tile.num_programs 0
    %ny = tile.num_programs 1
    %nz = tile.num_programs 2
    %0 = arith.muli %z, %ny : i32
    %1 = arith.addi %0, %y : i32
    %2 = arith.muli %1, %nx : i32
    %place = arith.addi %2, %x : i32
    %value = arith.muli %place, %nz : i32
    %at = tile.add_ptr %a.base, %place : !tile.ptr<i32>, i32
    tile.store %at, %value : !tile.ptr<i32>)",
                                 {Data::blank(I32, {32})}, {3, 2, 5});
  EXPECT_TRUE(matches(
      arrays[0], {I32, {32}, [](int64_t i) { return i < 30 ? 5 * i : 0; }}));
}

TEST_P(TileTest, RangesSplatsAndHints) {
  expect(R"(
    %range = tile.arange -16 : !b
    %splat = tile.splat %a : !b
    %sum = arith.addi %range, %splat : !b
    %b.new = tile.hint %sum multiple_of [16]
        max_contiguous [16] : !b
    %c.new = tile.hint %splat max_constancy [256] : !c)",
         {{I32, {}, [](int64_t) { return 64; }}},
         {{I32, {256}, [](int64_t i) { return i + 48; }},
          {I32, {256}, [](int64_t) { return 64; }}});
}

TEST_P(TileTest, IntegerArithmetic) {
  using Int = int64_t;
  std::vector<Definition<Int(Int, Int)>> definitions = {
      {"addi", [](Int x, Int y) { return x + y; }},
      {"subi", [](Int x, Int y) { return x - y; }},
      {"muli", [](Int x, Int y) { return x * y; }},
      {"divsi", [](Int x, Int y) { return x / y; }},
      {"remsi", [](Int x, Int y) { return x % y; }},
      {"floordivsi", [](Int x, Int y) { return Int(std::floor(Real(x) / y)); }},
      {"ceildivsi", [](Int x, Int y) { return Int(std::ceil(Real(x) / y)); }},
      {"andi", [](Int x, Int y) { return x & y; }},
      {"ori", [](Int x, Int y) { return x | y; }},
      {"xori", [](Int x, Int y) { return x ^ y; }},
      {"minsi", [](Int x, Int y) { return std::min(x, y); }},
      {"maxui", [](Int x, Int y) { return Int(std::max<uint64_t>(x, y)); }}};
  for (DType dtype : {I8, I16, I32, I64}) {
    Data a(dtype, {256}, [](Int i) { return i * 37 % 201 - 100; });
    Data b(dtype, {256}, [](Int i) { return i % 15 * 2 - 15; });
    std::string body;
    std::vector<Data> outputs;
    for (const auto &[op, function] : definitions) {
      body += fill("%$0.new = arith.$1 %a, %b : !a\n",
                   {arrayAt(2 + outputs.size()), op});
      outputs.emplace_back(dtype, a.shape,
                           [&](Int i) { return function(a[i], b[i]); });
    }
    expect(body, {a, b}, outputs);
  }
}

TEST_P(TileTest, DivisionNeverTraps) {
  expect(R"(
    %c.new = arith.divsi %a, %b : !a
    %d.new = arith.remsi %a, %b : !a
    %e.new = arith.divui %a, %b : !a
    %f.new = arith.remui %a, %b : !a)",
         {{I32, {7, INT32_MIN, 0, 9}}, {I32, {0, -1, 0, 2}}},
         {{I32, {0, INT32_MIN, 0, 4}},
          {I32, {0, 0, 0, 1}},
          {I32, {0, 0, 0, 4}},
          {I32, {0, INT32_MIN, 0, 1}}});
}

TEST_P(TileTest, LongShiftsMoveEveryBitOut) {
  expect(R"(
    %c.new = arith.shli %a, %b : !a
    %d.new = arith.shrui %a, %b : !a
    %e.new = arith.shrsi %a, %b : !a
    %far = arith.constant dense<40> : !a
    %gone = arith.shli %a, %far : !a
    %f.new = arith.addi %gone, %b : !a)",
         {{I32, {-8, -8, 8, -8}}, {I32, {2, 32, 100, -1}}},
         {{I32, {-32, 0, 0, 0}},
          {I32, {0x3ffffffe, 0, 0, 0}},
          {I32, {-2, -1, 0, -1}},
          {I32, {2, 32, 100, -1}}});
}

TEST_P(TileTest, FloatsSaturateAsIntegers) {
  for (DType dtype : {F16, BF16, F32, F64})
    expect(R"(
      %b.new = arith.fptosi %a : !a to !b
      %c.new = arith.fptosi %a : !a to !c
      %d.new = arith.fptoui %a : !a to !d)",
           {{dtype, {-2.75, 2.75, 512, -512, INFINITY, -INFINITY, NAN, 0}}},
           {{I8, {-2, 2, 127, -128, 127, -128, 0, 0}},
            {I32, {-2, 2, 512, -512, INT32_MAX, INT32_MIN, 0, 0}},
            {I64, {0, 2, 512, 0, -1, 0, 0, 0}}});
}

TEST_P(TileTest, FloatArithmetic) {
  std::vector<Definition<Real(Real, Real)>> definitions = {
      {"addf", [](Real x, Real y) { return x + y; }},
      {"subf", [](Real x, Real y) { return x - y; }},
      {"mulf", [](Real x, Real y) { return x * y; }},
      {"divf", [](Real x, Real y) { return x / y; }},
      {"remf", [](Real x, Real y) { return std::fmod(x, y); }},
      {"maxnumf", [](Real x, Real y) { return std::fmax(x, y); }},
      {"minimumf",
       [](Real x, Real y) { return x < y || std::isnan(x) ? x : y; }}};
  for (DType dtype : {F16, BF16, F32, F64}) {
    Data a(dtype, {128}, [](int64_t i) { return i % 9 ? i * 0.25 - 9 : NAN; });
    Data b(dtype, {128}, [](int64_t i) { return i % 7 ? 1 << i % 4 : NAN; });
    std::string body = R"(
      %differ = arith.cmpf une, %a, %b : !a
      %less = arith.cmpf olt, %a, %b : !a
      %c.new = arith.xori %differ, %less : !c
      %d.new = arith.select %less, %a, %b : !c, !a
    )";
    std::vector<Data> outputs = {
        {Bool, a.shape, [&](int64_t i) { return !(a[i] <= b[i]); }},
        {dtype, a.shape, [&](int64_t i) { return a[i] < b[i] ? a[i] : b[i]; }}};
    for (const auto &[op, function] : definitions) {
      body += fill("%$0.new = arith.$1 %a, %b : !a\n",
                   {arrayAt(2 + outputs.size()), op});
      outputs.emplace_back(dtype, a.shape,
                           [&](int64_t i) { return function(a[i], b[i]); });
    }
    expect(body, {a, b}, outputs);
  }
}

TEST_P(TileTest, Math) {
  std::vector<Definition<Real(Real)>> definitions = {
      {"math.exp %a", expl},
      {"math.exp2 %a", exp2l},
      {"math.log %a", logl},
      {"math.log2 %a", log2l},
      {"math.sin %a", sinl},
      {"math.cos %a", cosl},
      {"math.sqrt %a", sqrtl},
      {"math.erf %a", erfl},
      {"math.floor %a", floorl},
      {"math.rsqrt %a", [](Real x) { return 1 / std::sqrt(x); }},
      {"arith.divf %three, %a", [](Real x) { return 3 / x; }}};
  for (auto [dtype, flags, tolerance] : {std::tuple{F32, "none", 1e-6},
                                         {F32, "afn", 2e-6},
                                         {F64, "afn", 1e-15},
                                         {F16, "afn", 1e-3}}) {
    Data a(dtype, {128}, [](int64_t i) { return 0.07 * (i + 1); });
    std::string body = "%three = arith.constant dense<3.0> : !a\n";
    std::vector<Data> outputs;
    for (const auto &[op, function] : definitions) {
      body += fill("%$0.new = $1 fastmath<$2> : !a\n",
                   {arrayAt(1 + outputs.size()), op, flags});
      outputs.emplace_back(dtype, a.shape,
                           [&](int64_t i) { return function(a[i]); });
    }
    expect(body, {a}, outputs, tolerance);
  }
}

/// The number of `dtype` that is nearest `x` and no further from zero.
static Real roundTowardZero(DType dtype, Real x) {
  if (!std::isfinite(x))
    return x;
  auto [leastExponent, largest] =
      dtype == F8E4M3   ? std::pair<int, Real>{-6, 448}
      : dtype == F8E5M2 ? std::pair<int, Real>{-14, 57344}
      : dtype == F16    ? std::pair<int, Real>{-14, 65504}
      : dtype == BF16   ? std::pair<int, Real>{-126, 0x1.fep127}
                        : std::pair<int, Real>{-126, 0x1.fffffep127};
  Real unit = std::ldexp(1.0L, std::max(std::ilogb(x), leastExponent) + 1 -
                                   reference::digitsOf(dtype));
  return std::clamp(std::trunc(x / unit) * unit, -largest, largest);
}

TEST_P(TileTest, NarrowingRoundsAsAsked) {
  for (DType from : {F64, F32, F16, BF16}) {
    Data a(from, {512}, [](int64_t i) -> Real {
      if (i < 6)
        return std::array<Real, 6>{NAN, INFINITY, 0, 1e39, -1e-42, -448}[i];
      return std::pow(-1.0731L, i - 300);
    });
    for (DType to : {F32, F16, BF16, F8E4M3, F8E5M2}) {
      if (byteWidth(to) >= byteWidth(from))
        continue;
      SCOPED_TRACE(toString(from));
      Data nearest(to, a.shape, [&](int64_t i) { return a[i]; });
      expect(
          R"(
        %b.new = arith.truncf %a to_nearest_even : !a to !b
        %c.new = arith.truncf %a toward_zero : !a to !c
        %d.new = arith.extf %b.new : !b to !d)",
          {a},
          {nearest,
           {to, a.shape, [&](int64_t i) { return roundTowardZero(to, a[i]); }},
           {from, a.shape, [&](int64_t i) { return nearest[i]; }}});
    }
  }
}

TEST_P(TileTest, Fp8Moves) {
  for (DType dtype : {F8E4M3, F8E5M2}) {
    Data a = Data::small(dtype, {128}), b = Data::small(Bool, {128}, 1);
    expect(R"(
      %c0 = arith.constant 0 : i32
      %c1 = arith.constant 1 : i32
      %c3 = arith.constant 3 : i32
      %sign = arith.constant dense<-128> : tensor<128xi8>
      %half = arith.constant dense<0.5> : !a
      %c.new = scf.for %i = %c0 to %c3 step %c1 iter_args(%x = %a) -> !a : i32 {
        %bits = arith.bitcast %x : !a to tensor<128xi8>
        %flipped = arith.xori %bits, %sign : tensor<128xi8>
        %negated = arith.bitcast %flipped : tensor<128xi8> to !a
        %next = arith.select %b, %negated, %half : !b, !a
        scf.yield %next : !a
      })",
           {a, b},
           {{dtype, a.shape, [&](int64_t i) { return b[i] ? -a[i] : 0.5; }}});
  }
}
