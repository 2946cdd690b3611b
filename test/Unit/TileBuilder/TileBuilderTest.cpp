//===- TileBuilderTest.cpp - Kernels built in C++, and run ----------------===//

#include "test/Unit/TileBuilder/Tiles.h"

#include <map>
#include <thread>

using namespace tensorc;
using namespace tensorc::tl;
using namespace tensorc::test;
using enum DType;
using testing::HasSubstr;

static constexpr double kNan = NAN;
static constexpr double kInfinity = INFINITY;

TC_INSTANTIATE_ON_EVERY_TARGET(Tiles);

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

TEST_P(Tiles, Promote) {
  expect(scalar(I8, -2) + scalar(U8, 1), "u8", {255});
  expect(scalar(I32, -2) + scalar(U32, 1), "u32", {4294967295});
  expect(scalar(I64, -2048) + scalar(U64, 0), "u64", {0x1p64 - 2048});
  expect(scalar(I16, -300) + scalar(U8, 200), "i16", {-100});
  expect(scalar(U32, 1) + scalar(I8, -2), "u32", {4294967295});
  expect(scalar(I32, -1) + scalar(I64, 0x1p40), "i64", {0x1p40 - 1});
  expect(scalar(F16, 1025) + scalar(BF16, 2), "f16", {1027});
  expect(scalar(BF16, 256) + scalar(BF16, 1), "bf16", {256});
  expect(scalar(BF16, 256) + scalar(I32, 1), "f32", {257});
  expect(scalar(BF16, 256) + scalar(F8E4M3, 1), "f32", {257});
  expect(scalar(I32, 2049) + scalar(F16, 0), "f16", {2048});
  expect(scalar(I32, 2049) + scalar(F32, 0.5), "f32", {2049.5});
  expect(scalar(F8E4M3, 1.5) * scalar(F16, 3), "f16", {4.5});
  expect(scalar(F32, 1) - scalar(F64, 0x1p-40), "f64", {1 - 0x1p-40});
  expect(scalar(I32, 7) / scalar(I64, 2), "f32", {3.5}, 1e-6);
  expect(scalar(F16, 1) / scalar(F16, 3), "f32", {1.0 / 3}, 1e-6);
  expect(scalar(BF16, 1) / scalar(BF16, 3), "f32", {1.0 / 3}, 1e-6);
  expect(scalar(F16, 7.5) % scalar(F16, 2), "f32", {1.5});
  expect(scalar(BF16, 7.5) % scalar(BF16, -2), "f32", {-0.5});
  expect(scalar(F16, 60000) * 2.0, "f32", {120000});
  expect(scalar(I8, 127) + 1, "i32", {128});
  expect(intDiv(scalar(I32, -7), 2), "i32", {-3});
  expect(scalar(I32, -7) % 2, "i32", {-1});
  expect(scalar(Bool, 1) + scalar(Bool, 1), "bool", {0});
  expect(tile(I8, {1, 2}, Shape{2, 1}) * tile(F16, {3, 4}), "f16[2, 2]",
         {3, 4, 6, 8});
}

TEST_P(Tiles, TypeLiterals) {
  expect(true, "bool", {1});
  expect(-2147483648LL, "i32", {-0x1p31});
  expect(1U, "i32", {1});
  expect(2147483648LL, "u32", {0x1p31});
  expect(-2147483649LL, "i64", {-0x1p31 - 1});
  expect(1ULL << 63, "u64", {0x1p63});
  expect(0.1, "f32", {0.1F});
  expect(-kInfinity, "f32", {-kInfinity});
  expect(1e39, "f64", {1e39});
  expect(1e-39, "f64", {1e-39});
  expect(full({2}, 0.1, F64), "f64[2]", {0.1, 0.1});
  expect(full({}, -1, U8), "u8", {255});
  expect(full({}, 2.75, I16), "i16", {2});
  expect(full({2}, tile(I32, {3}), F16), "f16[2]", {3, 3});
  expect(zerosLike(tile(F8E5M2, {1, 2})), "f8e5m2[2]", {0, 0});
}

TEST_P(Tiles, Compute) {
  Value x = tile(F32, {-7.5, 0, 6, kNan});
  expect(+x, "f32[4]", {-7.5, 0, 6, kNan});
  expect(-x, "f32[4]", {7.5, -0.0, -6, kNan});
  expect(x % 3, "f32[4]", {1.5, 0, 0, kNan});
  expect(abs(x), "f32[4]", {7.5, 0, 6, kNan});
  expect(minimum(x, 1), "f32[4]", {-7.5, 0, 1, 1});
  expect(maximum(x, 1, /*propagateNan=*/true), "f32[4]", {1, 1, 6, kNan});
  expect(clamp(x, -1, 1), "f32[4]", {-1, 0, 1, -1});
  expect(clamp(x, -1, 1, /*propagateNan=*/true), "f32[4]", {-1, 0, 1, kNan});
  expect(clamp(scalar(F16, 0), 2049, 4096.0), "f32", {2049});
  expect(clamp(scalar(U32, 2), -1, 3.0), "f32", {2});
  expect(x == 0, "bool[4]", {0, 1, 0, 0});
  expect(x != 0, "bool[4]", {1, 0, 1, 1});
  expect(x < 0 || x > 0, "bool[4]", {1, 0, 1, 0});
  expect(x <= 6 && !(x >= 6), "bool[4]", {1, 1, 0, 0});
  expect(where(x, 2, scalar(F16, 0.5)), "f16[4]", {2, 0.5, 2, 2});
  expect(fdiv(scalar(F16, 1), scalar(F16, 4)), "f16", {0.25});

  Value big = scalar(U32, 0x1p32 - 8);
  Value negative = scalar(I32, -8);
  expect(big > 1, "bool", {1});
  expect(minimum(big, 1), "u32", {1});
  expect(intDiv(big, scalar(U8, 2)), "u32", {0x1p31 - 4});
  expect(big % scalar(U8, 10), "u32", {8});
  expect(big >> 28, "u32", {15});
  expect(negative >> 1, "i32", {-4});
  expect(negative << 2, "i32", {-32});
  expect(((negative & 12) | 3) ^ 1, "i32", {10});
  expect(~scalar(U8, 1), "u8", {254});
  expect(-scalar(I8, 5), "i8", {-5});
  expect(abs(negative) + abs(big), "u32", {0});
  expect(umulhi(negative, 16), "i32", {15});
  expect(umulhi(scalar(U64, 0x1p63), 16), "u64", {8});
  expect(cdiv(tile(I32, {0, 1, 8, 9}), 8), "i32[4]", {0, 1, 1, 2});
}

TEST_P(Tiles, Cast) {
  Value x = tile(F32, {2051, -2051, -0.75, 1e10});
  expect(cast(x, F16), "f16[4]", {2052, -2052, -0.75, kInfinity});
  expect(cast(tile(F32, {2049, 2051}), F16, Rounding::NearestEven), "f16[2]",
         {2048, 2052});
  // A kernel that is written for any type may name a mode where none applies.
  expect(cast(x, F32, Rounding::TowardZero), "f32[4]",
         {2051, -2051, -0.75, 1e10});
  expect(cast(x, F16, Rounding::TowardZero), "f16[4]",
         {2050, -2050, -0.75, 65504});
  expect(cast(x, I32), "i32[4]", {2051, -2051, 0, 0x1p31 - 1});
  expect(cast(tile(F16, {0, 0.25}), Bool), "bool[2]", {0, 1});
  expect(cast(tile(F32, {-0.0, kNan}), Bool), "bool[2]", {0, 1});
  expect(cast(tile(I32, {0, 256}), Bool), "bool[2]", {0, 1});
  expect(cast(tile(Bool, {0, 1}), I8), "i8[2]", {0, 1});
  expect(cast(tile(BF16, {-2.75, 0x1p20}), I32), "i32[2]", {-2, 0x1p20});
  expect(cast(tile(F16, {1.25, 257}), BF16), "bf16[2]", {1.25, 256});
  expect(cast(tile(F8E4M3, {1.75, -8}), F8E5M2), "f8e5m2[2]", {1.75, -8});
  expect(cast(tile(I8, {-1, 1}), U16), "u16[2]", {65535, 1});
  expect(cast(tile(U8, {255, 1}), I16), "i16[2]", {255, 1});
  expect(bitcast(scalar(F32, -2), U32), "u32", {0xC0000000});
  expect(bitcast(scalar(U8, 255), I8), "i8", {-1});

  Value p = array(I16, {1, 2, 3, 4});
  expect(cast(p + 3, I64) - cast(p, I64), "i64", {6});
  expect(cast(p, Bool), "bool", {1});
  expect(cast(cast(scalar(I64, 0), pointerTo(I16)), Bool), "bool", {0});
  expect(cast(cast(scalar(I32, 64), pointerTo(I16)) + 1, U64), "u64", {66});
  expect(load(cast(cast(p, U64) + 2, pointerTo(I16))), "i16", {2});
  expect(load(cast(p, pointerTo(U32))), "u32", {0x20001});
}

TEST_P(Tiles, CallMathFunctions) {

  const double x = 0.75;
  const std::map<std::string_view, double> unary = {{"exp", std::exp(x)},
                                                    {"exp2", std::exp2(x)},
                                                    {"log", std::log(x)},
                                                    {"log2", std::log2(x)},
                                                    {"sin", std::sin(x)},
                                                    {"cos", std::cos(x)},
                                                    {"sqrt", std::sqrt(x)},
                                                    {"rsqrt", 1 / std::sqrt(x)},
                                                    {"sqrt_rn", std::sqrt(x)},
                                                    {"erf", std::erf(x)},
                                                    {"erfc", std::erfc(x)},
                                                    {"floor", 0},
                                                    {"ceil", 1},
                                                    {"trunc", 0},
                                                    {"round", 1},
                                                    {"rint", 1},
                                                    {"nearbyint", 1},
                                                    {"expm1", std::expm1(x)},
                                                    {"log1p", std::log1p(x)},
                                                    {"log10", std::log10(x)},
                                                    {"cbrt", std::cbrt(x)},
                                                    {"tan", std::tan(x)},
                                                    {"asin", std::asin(x)},
                                                    {"acos", std::acos(x)},
                                                    {"atan", std::atan(x)},
                                                    {"sinh", std::sinh(x)},
                                                    {"cosh", std::cosh(x)},
                                                    {"tanh", std::tanh(x)},
                                                    {"asinh", std::asinh(x)},
                                                    {"acosh", kNan},
                                                    {"atanh", std::atanh(x)}};
  const std::map<std::string_view, double> binary = {
      {"div_rn", x / -2},
      {"pow", std::pow(x, -2)},
      {"atan2", std::atan2(x, -2)},
      {"copysign", -x},
      {"fmod", x}};
  Value first = scalar(F32, x);
  for (auto [name, wanted] : unary)
    expect(math(name, {first}), "f32", {wanted}, 1e-5);
  for (auto [name, wanted] : binary)
    expect(math(name, {first, -2}), "f32", {wanted}, 1e-5);
  expect(fma(first, 2, tile(F64, {1, 2})), "f64[2]", {2.5, 3.5});
  expect(exp(scalar(F16, 1)), "f16", {std::exp(1)}, 1e-3);
  Value special = tile(F32, {1, kNan, kInfinity, -kInfinity});
  expect(math("isnan", {special}), "bool[4]", {0, 1, 0, 0});
  expect(math("isinf", {special}), "bool[4]", {0, 0, 1, 1});
  expect(math("isfinite", {special}), "bool[4]", {1, 0, 0, 0});
  EXPECT_EQ(listMathFunctions().size(), unary.size() + binary.size() + 4);

  expect(sigmoid(tile(F32, {0, std::log(3)})), "f32[2]", {0.5, 0.75}, 1e-5);
  expect(softmax(tile(F32, {100, 100, 0, std::log(3)}, Shape{2, 2}), 1),
         "f32[2, 2]", {0.5, 0.5, 0.25, 0.75}, 1e-5);
}

//===----------------------------------------------------------------------===//
// Shapes, reductions and products
//===----------------------------------------------------------------------===//

TEST_P(Tiles, Rearrange) {
  Value x = tile(F16, {1, 2, 3, 4, 5, 6, 7, 8}, Shape{2, 4});
  Value pair = tile(I32, {1, 2});
  expect(arange(-2, 2) + programId(0) + numPrograms(2), "i32[4]",
         {-1, 0, 1, 2});
  expect(programId(1), "i32", {0});
  expect(numPrograms(1), "i32", {1});
  expect(broadcastTo(scalar(F16, 3), {2, 1}), "f16[2, 1]", {3, 3});
  expect(sum(reshape(x, {4, 2}, /*canReorder=*/true)), "f16", {36});
  expect(trans(x), "f16[4, 2]", {1, 5, 2, 6, 3, 7, 4, 8});
  expect(ravel(permute(reshape(x, {2, 2, 2}), {2, 0, 1})), "f16[8]",
         {1, 3, 5, 7, 2, 4, 6, 8});
  expect(broadcastTo(expandDims(pair, -1), {2, 2}), "i32[2, 2]", {1, 1, 2, 2});
  expect(join(pair, 0), "i32[2, 2]", {1, 0, 2, 0});
  expect(split(reshape(x, {4, 2})).second, "f16[4]", {2, 4, 6, 8});
  expect(split(pair).first, "i32", {1});
  expect(sum(cat(pair, pair * 10, /*canReorder=*/true)), "i32", {33});
  expect(interleave(pair, -pair), "i32[4]", {1, -1, 2, -2});
  expect(flip(x), "f16[2, 4]", {4, 3, 2, 1, 8, 7, 6, 5});
  expect(flip(x, 0), "f16[2, 4]", {5, 6, 7, 8, 1, 2, 3, 4});
  expect(maxContiguous(multipleOf(pair + 11, {12}), {2}), "i32[2]", {12, 13});
  expect(maxConstancy(pair * 0, {2}), "i32[2]", {0, 0});

  // Three rows in groups of two: the last group has one.
  auto [i, j] =
      swizzle2d(expandDims(tile(I32, {0, 1, 2, 2}), 1), arange(0, 2), 3, 2, 2);
  expect(10 * i + j, "i32[4, 2]", {0, 10, 1, 11, 20, 21, 20, 21});
}

TEST_P(Tiles, Reduce) {
  Value x = tile(I8, {100, 7, 100, 7, -3, 5, -3, 1}, Shape{2, 4});
  expect(sum(x, 1), "i32[2]", {214, 0});
  expect(sum(x, {}, /*keepDims=*/true, F16), "f16[1, 1]", {214});
  expect(sum(x > 6), "u32", {4});
  expect(sum(tile(BF16, {256, 1})), "f32", {257});
  expect(xorSum(x, -1), "i8[2]", {0, 4});
  expect(max(x, 0, /*keepDims=*/true), "i32[1, 4]", {100, 7, 100, 7});
  expect(argmax(x, 1), "i32[2]", {0, 1});
  expect(argmin(x, 0), "i32[4]", {1, 1, 1, 1});
  auto [least, position] = minWithIndex(x, 1, /*keepDims=*/true);
  expect(least, "i8[2, 1]", {7, -3});
  expect(position, "i32[2, 1]", {1, 0});

  Value gaps = tile(F16, {kNan, 2, kNan, 3});
  expect(min(gaps), "f32", {2});
  expect(argmax(gaps, 0), "i32", {3});
  expect(argmin(gaps, 0), "i32", {1});
  Values nearest =
      reduce({x}, 1, [](const Values &a, const Values &b) -> Values {
        Value chosen = a[0];
        ifElse(abs(b[0]) < abs(a[0]), {&chosen}, [&] { chosen = b[0]; });
        return {chosen};
      });
  expect(nearest[0], "i8[2]", {7, 1});
  // With no axis, the elements of two sources stay paired.
  Values lowest =
      reduce({tile(F16, {3, 4, 1, 2}, Shape{2, 2}),
              tile(U8, {10, 20, 30, 40}, Shape{2, 2})},
             std::nullopt, [](const Values &a, const Values &b) -> Values {
               Value isFirst = a[0] < b[0];
               return {where(isFirst, a[0], b[0]), where(isFirst, a[1], b[1])};
             });
  expect(lowest[0], "f16", {1});
  expect(lowest[1], "u8", {30});
  expect(histogram(ravel(x), 8), "i32[8]", {0, 1, 0, 0, 0, 1, 0, 2});
}

TEST_P(Tiles, Scan) {
  Value x = tile(U8, {200, 100, 3, 2});
  expect(cumsum(x), "u32[4]", {200, 300, 303, 305});
  expect(cumprod(cast(x, BF16), 0, /*reverse=*/true), "f32[4]",
         {120000, 600, 6, 2});
  // y = a * y + b, a step at a time, which does not commute.
  Values steps =
      associativeScan({tile(I32, {1, 2, 3, 4}), tile(F32, {1, 1, 2, 0})}, 0,
                      [](const Values &earlier, const Values &later) -> Values {
                        return {earlier[0] * later[0],
                                maximum(earlier[1] * later[0] + later[1], 0)};
                      });
  expect(steps[1], "f32[4]", {1, 3, 11, 44});
  Values wrapped = associativeScan(
      {x}, 0,
      [](const Values &a, const Values &b) -> Values { return {a[0] + b[0]}; },
      /*reverse=*/true);
  expect(wrapped[0], "u8[4]", {49, 105, 5, 2});
}

TEST_P(Tiles, Multiply) {
  auto square = [&](DType dtype) {
    return tile(dtype, {1, 2, 3, -4}, Shape{2, 2});
  };
  const Numbers product = {7, -6, -9, 22};
  expect(dot(square(I8), square(I8)), "i32[2, 2]", product);
  expect(dot(square(F8E4M3), square(F8E5M2), {.maxNumImpreciseAcc = 0}),
         "f32[2, 2]", product);
  expect(dot(square(F16), square(F16), {.outDtype = F16}), "f16[2, 2]",
         product);
  expect(dot(square(BF16), square(BF16), {.acc = square(F32)}), "f32[2, 2]",
         {8, -4, -6, 18});
  expect(dot(square(F8E5M2), square(F8E5M2), {.outDtype = F16}), "f16[2, 2]",
         product);
  expect(dot(square(F32), square(F32), {.outDtype = F16}), "f32[2, 2]",
         product);
  expect(dot(square(F64), square(F64)), "f64[2, 2]", product);
  Value batch = tile(F32, {4097, 2}, Shape{2, 1, 1});
  expect(dot(batch, zerosLike(batch) + 1,
             {.inputPrecision = InputPrecision::Ieee}),
         "f32[2, 1, 1]", {4097, 2});
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

TEST_P(Tiles, LoadAndStore) {
  Value p = array(F16, {1, 2, 3, 4});
  Value at = arange(0, 4);
  expect(load(p + at, {.mask = at < 2, .other = -1, .cache = Cache::Cg}),
         "f16[4]", {1, 2, -1, -1});
  expect(load(3 + p - cast(at, U8), {.eviction = Eviction::Last}), "f16[4]",
         {4, 3, 2, 1});
  expect(load(p - 200 + scalar(U8, 201), {.isVolatile = true}), "f16", {2});
  expect(load(p - (1LL << 32) + scalar(U32, 0x1p32 - 1) + 3), "f16", {3});
  expect(load(where(at == 1, p + 3, p)), "f16[4]", {1, 4, 1, 1});
  debugBarrier();
  store(p + at, 9, {.mask = at % 2 == 0, .cache = Cache::Wt});
  expectArray(p, {9, 2, 9, 4});
  expect(load(cast(p, pointerTo(F16, /*isConst=*/true)) + 1), "f16", {2});

  Value flags = array(Bool, {0, 5});
  expectArray(flags, {0, 1});
  expectArray(cast(flags, pointerTo(U8)), {0, 1});
}

TEST_P(Tiles, BroadcastToThePointers) {
  Value p = array(I16, {1, 2, 3, 4});
  Value square = p + reshape(arange(0, 4), {2, 2});
  Value firstRow = tile(Bool, {1, 0}, Shape{2, 1});
  Value row = tile(F32, {7.5, -8.5});
  expect(load(square, {.mask = firstRow, .other = row}), "i16[2, 2]",
         {1, 2, 7, -8});
  debugBarrier();
  store(square, row, {.mask = !firstRow});
  expectArray(p, {1, 2, 7, -8});
}

TEST_P(Tiles, MoveBlocks) {
  // Two rows of three, four apart.
  Value p = array(F32, {1, 2, 3, -1, 4, 5, 6, -1});
  Value block = makeBlockPtr(p, {2, 3}, {4, 1}, {0, 0}, {2, 2}, {1, 0});
  Value total = zeros({2, 2}, F32);
  forRange({0, scalar(I32, 2)}, {&block, &total}, [&](const Value &) {
    total += load(block, {.boundaryCheck = {1}});
    block = advance(block, {0, 2});
  });
  expect(total, "f32[2, 2]", {4, 2, 10, 5});
  ifElse(scalar(Bool, 1), {&block}, [&] { block = advance(block, {-1, -2}); });
  expect(load(block, {.boundaryCheck = {0, 1}, .padding = Padding::Nan}),
         "f32[2, 2]", {kNan, kNan, 3, kNan});

  Value descriptor = makeDescriptor(p, {2, 3}, {4, 1}, {2, 2});
  expect(loadDescriptor(descriptor, {1, -1}), "f32[2, 2]", {0, 4, 0, 0});
  debugBarrier();
  store(block, 7.0, {.boundaryCheck = {0, 1}});
  storeDescriptor(descriptor, {1, 2}, full({2, 2}, 8, I32));
  expectArray(p, {1, 2, 7, -1, 4, 5, 8, -1});
}

TEST_P(Tiles, UpdateAtomically) {
  Value at = arange(0, 4);
  for (DType dtype : {F32, F64}) {
    Value p = array(dtype, {-5, -5, 5, 5});
    Value old = atomic(Atomic::Max, p + at, tile(F32, {-0.0, -7, -1, 6}));
    expect(cast(old, F64), "f64[4]", {-5, -5, 5, 5});
    expectArray(p, {-0.0, -5, 5, 6});
    atomic(Atomic::Min, p + at, tile(F32, {1, -6, -2, 3}), {.mask = at > 0});
    expectArray(p, {-0.0, -6, -2, 3});
    expect(cast(atomic(Atomic::Exchange, p + 1, 8), F64), "f64", {-6});
    expect(cast(atomicCas(p + 3, 3, 9), F64), "f64", {3});
    expectArray(p, {-0.0, 8, -2, 9});
    atomic(Atomic::Xor, p + at, scalar(F32, -0.0), {.mask = at > 1});
    expectArray(p, {-0.0, 8, 2, -9});
  }

  Value p = array(U32, {1, 12, 12, 12});
  atomic(Atomic::Max, p, 0x80000000U, {.ordering = Ordering::Relaxed});
  atomic(Atomic::And, p + 1, 6, {.scope = Scope::Cta});
  atomic(Atomic::Or, p + 2, 6);
  atomic(Atomic::Xor, p + 3, 6);
  expectArray(p, {0x1p31, 4, 14, 10});
  Value halves = array(F16, {1, 2});
  atomic(Atomic::Add, halves + at % 2, at);
  expectArray(halves, {3, 6});
  expect(atomicCas(halves + 1, 6, 7), "f16", {6});
  expectArray(halves, {3, 7});
}

//===----------------------------------------------------------------------===//
// Control flow
//===----------------------------------------------------------------------===//

TEST_P(Tiles, RunRanges) {
  // The indices, less `origin`, as the digits of a number after a leading 1.
  auto digits = [](const Range &range, int64_t origin = 0) {
    Value number = 1;
    forRange(range, {&number}, [&](const Value &index) {
      number = 10 * number + cast(index - origin, I32);
    });
    return number;
  };
  Value nine = scalar(I32, 9);
  expect(digits({2, nine, 3, /*numStages=*/2}), "i32", {1258});
  expect(digits({nine, 0, -3}), "i32", {1963});
  expect(digits({nine, -1, -3}), "i32", {19630});
  expect(digits({0, nine, -1}), "i32", {1});
  expect(digits({1, nine, scalar(I8, 4)}), "i32", {115});
  expect(digits({nine, 1, scalar(I64, -4)}), "i32", {195});
  expect(digits({nine, nine, scalar(I32, 1)}), "i32", {1});
  expect(digits({nine, 0, scalar(I32, 0)}), "i32", {1});
  expect(digits({scalar(U32, 2), -1, -1}), "i32", {1210});
  expect(digits({scalar(U32, 0x1p31 - 1), 0x80000001U}, 0x7ffffffe), "i32",
         {112});
}

TEST_P(Tiles, LoopAndBranch) {
  // Collatz's steps from 6: 3, 10, 5, 16, 8, 4, 2, 1.
  Value n = scalar(I32, 6);
  Value steps = zeros({2}, I32);
  whileLoop(
      {&n, &steps}, [&] { return n - 1; },
      [&] {
        steps += arange(0, 2) == n % 2;
        ifElse(n % 2, {&n}, [&] { n = 3 * n + 1; }, [&] { n = n >> 1; });
      });
  expect(steps, "i32[2]", {6, 2});
  deviceAssert(n == 1, "the loop has ended");
}

TEST_P(Tiles, ForgetDiscardedRegions) {
  Value p = array(I32, {1});
  builder.beginFor({0, 4}, {});
  store(p, 2);
  builder.beginReduce({arange(0, 4)}, 0, /*keepDims=*/true);
  builder.discard();
  builder.discard();

  Values inside = builder.beginFor({0, 4}, {load(p)});
  builder.beginIf(inside[0] == 2);
  Values chosen = builder.endIf({inside[1] * 10}, {inside[1]});
  expect(builder.end({chosen[0] + 1})[0], "i32", {32});
}

//===----------------------------------------------------------------------===//
// The text
//===----------------------------------------------------------------------===//

TEST(TileBuilder, RecordsOptionsAndLocations) {
  Builder builder("my kernel", {.numWarps = 8, .numStages = 2});
  builder.setLocation("mine.py", 1, 1);
  Value n = builder.parameter("n", {U32}, 16);
  builder.setLocation("mine.py", 5, 9);
  forRange({0, 4, 1, /*numStages=*/5}, {}, [&](const Value &index) {
    devicePrint("n", {exp(index * 1.0), math("log", {2.0}, true), n}, true);
  });
  Result<std::string> text = builder.finish();
  ASSERT_THAT(text.status(), succeeds());
  for (const char *part :
       {"@\"my kernel\"", "{tile.multiple_of = 16 : i64, tile.unsigned}",
        "num_stages = 2 : i64, num_warps = 8", "tile.num_stages = 5",
        "hex {is_unsigned = array<i64: 2>}", "\"mine.py\":5:9"})
    EXPECT_THAT(*text, HasSubstr(part));
  EXPECT_THAT(*text,
              testing::ContainsRegex("math.exp %[a-z_0-9]+ fastmath<afn>"));
  EXPECT_THAT(*text, testing::ContainsRegex("math.log %[a-z_0-9]+ : f32"));
  EXPECT_THAT(builder.finish().status(), isRefused("finished already"));
}

TEST(TileBuilder, KeepsTheFirstError) {
  Builder builder("kernel");
  Value bad = arange(0, 4) & 1.0;
  EXPECT_FALSE(sum(bad + arange(0, 3)).ok());
  EXPECT_THAT(builder.finish().status(),
              failsWith(ErrorCode::InvalidType, "& needs integers"));
  EXPECT_FALSE(programId(0).ok());
}

TEST(TileBuilder, VerifiesTheWholeKernel) {
  EXPECT_THAT(Builder("kernel", {.numWarps = 3}).finish().status(),
              isRefused("power of two up to 32, but it is 3"));
  EXPECT_THAT(Builder("").finish().status(), isRefused("needs a name"));

  Builder builder("kernel");
  reduce({arange(0, 4)}, 0, [](const Values &x, const Values &) {
    debugBarrier();
    return x;
  });
  EXPECT_THAT(builder.finish().status(),
              isRefused(":" + std::to_string(__LINE__ - 4) +
                        ":5: 'tile.barrier' op cannot be in a combiner"));
}

TEST(TileBuilder, KeepsThreadsApart) {
  Builder mine("mine");
  Value id = programId(0);
  std::thread([&] {
    Builder theirs("theirs");
    devicePrint("id", {id});
    EXPECT_THAT(theirs.status(), isRefused("in another kernel"));
  }).join();
  devicePrint("id", {id});
  EXPECT_THAT(mine.finish().status(), succeeds());
}
