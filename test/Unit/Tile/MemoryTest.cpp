//===- MemoryTest.cpp - Loads, stores and atomics -------------------------===//

#include "test/Unit/Tile/Harness.h"

#include <cmath>

using namespace tensorc;
using namespace tensorc::test;
using enum DType;

TEST_P(TileTest, MasksAndOtherValues) {
  for (DType dtype : {Bool, I8, I16, I64, F8E5M2, F16, BF16, F32, F64}) {
    Data a = Data::small(dtype, {256}), b = Data::small(Bool, {256}, 1);
    Data c = Data::small(dtype, {256}, 2);
    auto choose = [&](const Data &other) {
      return Data(dtype, {256},
                  [&](int64_t i) { return (b[i] ? a : other)[i]; });
    };
    Data zeros = Data::blank(dtype, {256});
    expect(R"(
      %d.new = tile.load %a.at mask %b other %c : !a_at
      %e.new = tile.load %a.at mask %b : !a_at
      tile.store %f.at, %a mask %b : !f_at)",
           {a, b, c}, {choose(c), choose(zeros), choose(zeros)});
  }
}

TEST_P(TileTest, MaskedAddressesAreNeverTouched) {
  expect(R"(
    %zeros = arith.constant dense<0> : tensor<128xi64>
    %null = tile.cast_ptr %zeros : tensor<128xi64> -> !c_at
    %at = arith.select %b, %a.at, %null : !b, !c_at
    %c.new = tile.load %at mask %b cache cg : !c_at
    tile.store %at, %c.new mask %b : !c_at
    %old = tile.atomic_rmw add %at, %c.new mask %b : !c_at)",
         {{F32, {128}, [](int64_t) { return 5; }},
          {Bool, {128}, [](int64_t i) { return i % 2; }}},
         {{F32, {128}, [](int64_t i) { return i % 2 * 5; }}});
}

TEST_P(TileTest, CacheHints) {
  for (auto [dtype, count] : {std::pair{I8, 128},
                              {F8E4M3, 256},
                              {Bool, 512},
                              {F16, 128},
                              {BF16, 1024},
                              {F32, 256},
                              {F32, 512},
                              {F64, 256}}) {
    Data a = Data::small(dtype, {count});
    expect(R"(
      %0 = tile.load %a.at cache ca : !a_at
      %1 = tile.load %a.at cache cg evict last : !a_at
      %2 = tile.load %a.at evict first : !a_at
      %3 = tile.load %a.at evict last : !a_at
      %4 = tile.load %a.at cache cg volatile : !a_at
      tile.store %b.at, %0 cache wb : !a_at
      tile.store %c.at, %1 cache cg : !a_at
      tile.store %d.at, %2 cache cs : !a_at
      tile.store %e.at, %3 cache wt : !a_at
      tile.store %f.at, %4 evict first : !a_at)",
           {a}, {a, a, a, a, a});
  }
}

TEST(SimulatedTiles, CheckHintedAndAtomicAccesses) {
  for (const char *access :
       {"%x = tile.load %at cache cg : !p\ntile.store %p, %x : !p",
        "%x = tile.load %at volatile : !p",
        "tile.store %at, %n evict last : !p",
        "%x = tile.atomic_rmw add %at, %n ordering relaxed : !p",
        "%x = tile.atomic_cas %at, %n, %n : !p"}) {
    std::vector<Argument> arguments = {Data::blank(I32, {4}), 4};
    EXPECT_THAT(launch(fill(R"(
      !p = !tile.ptr<i32>
      tile.kernel @beyond(%p: !p, %n: i32) {
        %at = tile.add_ptr %p, %n : !p, i32
        $0
        tile.return
      })",
                            {access}),
                       {Target::Sim}, {}, arguments),
                failsWith(ErrorCode::DeviceFault, "out-of-bounds global"))
        << access;
  }
}

TEST_P(TileTest, PointersInMemory) {
  Data a(F32, {128}, [](int64_t i) { return i; });
  Data backwards(I8, {128}, [](int64_t i) { return -i; });
  expect(R"(
    %c127 = arith.constant 127 : i16
    %end = tile.add_ptr %a.base, %c127 : !tile.ptr<f32>, i16
    %ends = tile.splat %end : !a_at
    %reversed = tile.add_ptr %ends, %b : !a_at, !b
    %table = tile.cast_ptr %c.at : !c_at -> tensor<128x!tile.ptr<!tile.ptr<f32>>>
    tile.store %table, %reversed : tensor<128x!tile.ptr<!tile.ptr<f32>>>
    tile.barrier
    %found = tile.load %table : tensor<128x!tile.ptr<!tile.ptr<f32>>>
    %d.new = tile.load %found : !a_at
    %numbers = tile.cast_ptr %found : !a_at -> !c
    %own = tile.cast_ptr %a.at : !a_at -> !c
    %e.new = arith.subi %numbers, %own : !c)",
         {a, backwards, Data::blank(I64, {128})},
         {{F32, {128}, [](int64_t i) { return 127 - i; }},
          {I64, {128}, [](int64_t i) { return 4 * (127 - 2 * i); }}});
}

TEST_P(TileTest, BarriersOrderAccesses) {
  Data a(I32, {256}, [](int64_t i) { return 255 - i; });
  expect(R"(
    tile.store %b.at, %a : !b_at
    tile.barrier
    %at = tile.add_ptr %b.bases, %a : !b_at, !a
    %c.new = tile.load %at : !b_at)",
         {a}, {a, {I32, {256}, [](int64_t i) { return i; }}});
}

TEST_P(TileTest, Blocks) {
  Data a(F32, {16, 32}, [](int64_t i) { return i + 1; });
  // Rows -2 to 5 and columns 16 to 31 of a matrix of 5 by 27.
  auto window = [&](Real padding) {
    return Data(F32, {8, 16}, [&](int64_t i) {
      int64_t row = i / 16 - 2, column = i % 16 + 16;
      return row >= 0 && row < 5 && column < 27 ? a[row * 32 + column]
                                                : padding;
    });
  };
  expect(R"(
    %row = arith.constant -2 : i32
    %column = arith.constant 16 : i32
    %m = arith.constant 5 : i64
    %n = arith.constant 27 : i64
    %pitch = arith.constant 32 : i64
    %one = arith.constant 1 : i64
    %b.new = tile.load_block %a.base[%row, %column] shape [%m, %n]
        strides [%pitch, %one] check [0, 1] : !tile.ptr<f32> -> !b
    %c.new = tile.load_block %a.base[%row, %column] shape [%m, %n]
        strides [%pitch, %one] check [1, 0] nan : !tile.ptr<f32> -> !c
    tile.store_block %d.base[%row, %column] shape [%m, %n] strides [%pitch, %one],
        %c.new check [0, 1] : !tile.ptr<f32>, !c)",
         {a}, {window(0), window(NAN), {F32, a.shape, [&](int64_t i) {
                                          return i < 160 && i % 32 >= 16 &&
                                                         i % 32 < 27
                                                     ? a[i]
                                                     : 0;
                                        }}});
}

TEST_P(TileTest, AtomicsGiveTheOldValue) {
  using Int = int64_t;
  struct Update {
    std::string kind, how;
    Int (*function)(Int, Int);
  };
  std::vector<Update> updates = {
      {"add", "", [](Int x, Int y) { return x + y; }},
      {"min", "ordering acquire", [](Int x, Int y) { return std::min(x, y); }},
      {"max", "ordering release", [](Int x, Int y) { return std::max(x, y); }},
      {"umin", "scope cta",
       [](Int x, Int y) { return Int(std::min<uint64_t>(x, y)); }},
      {"umax", "scope sys",
       [](Int x, Int y) { return Int(std::max<uint64_t>(x, y)); }},
      {"and", "ordering relaxed", [](Int x, Int y) { return x & y; }},
      {"or", "ordering relaxed scope sys", [](Int x, Int y) { return x | y; }},
      {"xor", "ordering release scope cta", [](Int x, Int y) { return x ^ y; }},
      {"xchg", "ordering relaxed", [](Int, Int y) { return y; }}};
  for (DType dtype : {I32, I64, F16, F32, F64}) {
    Data a = Data::small(dtype, {64}), b = Data::small(dtype, {64}, 1);
    Data c = Data::small(Bool, {64}, 2);
    for (const auto &[kind, how, function] : updates) {
      if (reference::isFloating(dtype) && kind != "add")
        continue;
      SCOPED_TRACE(kind + " " + spell(dtype));
      std::vector<Data> arrays = run(fill(R"(
        %d.new = tile.atomic_rmw $0 %a.at, %b mask %c $1 : !a_at
        %unused = tile.atomic_rmw $0 %e.at, %b mask %c $1 : !a_at)",
                                          {kind, how}),
                                     {a, b, c, a, a});
      Data updated(dtype, {64},
                   [&](Int i) { return c[i] ? function(a[i], b[i]) : a[i]; });
      EXPECT_TRUE(matches(arrays[0], updated));
      EXPECT_TRUE(matches(arrays[4], updated));
      EXPECT_TRUE(matches(arrays[3],
                          {dtype, {64}, [&](Int i) { return c[i] * a[i]; }}));
    }
  }
}

TEST_P(TileTest, CompareAndSwap) {
  for (DType dtype : {I16, F16, BF16, I32, F32, I64, F64}) {
    Data a = Data::small(dtype, {256}), b = Data::small(dtype, {256}, 1);
    Data c(dtype, {256}, [](int64_t) { return 9; });
    std::vector<Data> arrays =
        run("%d.new = tile.atomic_cas %a.at, %b, %c : !a_at", {a, b, c, c});
    EXPECT_TRUE(matches(arrays[3], a));
    EXPECT_TRUE(matches(arrays[0], {dtype, {256}, [&](int64_t i) {
                                      return a[i] == b[i] ? 9 : a[i];
                                    }}));
  }
}

/// A tile with fewer elements than the program has threads counts once too.
TEST_P(TileTest, ProgramsTakeTicketsAndAddTogether) {
  std::vector<Data> arrays =
      run(R"(
    %one = arith.constant 1 : i32
    %ticket = tile.atomic_rmw add %a.base, %one : !tile.ptr<i32>
    %at = tile.add_ptr %b.base, %ticket : !tile.ptr<i32>, i32
    %was = tile.atomic_rmw add %at, %one : !tile.ptr<i32>
    %same = tile.splat %c.base : tensor<8x!tile.ptr<f32>>
    %halves = arith.constant dense<0.5> : tensor<8xf32>
    %sum = tile.atomic_rmw add %same, %halves ordering relaxed
        : tensor<8x!tile.ptr<f32>>)",
          {Data::blank(I32, {}), Data::blank(I32, {256}), Data::blank(F32, {})},
          {256});
  EXPECT_EQ(arrays[0][0], 256);
  EXPECT_THAT(arrays[1].values, testing::Each(1));
  EXPECT_EQ(arrays[2][0], 1024);
}
