//===- TileTest.cpp - Shapes, collectives and control flow ----------------===//

#include "test/Unit/Tile/Harness.h"

using namespace tensorc;
using namespace tensorc::test;
using enum DType;

static Data iota(DType dtype, Shape shape, int64_t first = 0) {
  return {dtype, std::move(shape), [=](int64_t i) { return first + i; }};
}

TEST_P(TileTest, Rearranges) {
  expect(R"(
    %b.new = tile.permute %a [2, 0, 1] : !a -> !b
    %c.new = tile.reshape %b.new : !b -> !c
    %column = tile.expand_dims %c.new axis 1 : !c -> tensor<32x1x16xf32>
    %d.new = tile.broadcast %column : tensor<32x1x16xf32> -> !d)",
         {iota(F32, {4, 8, 16})},
         {{F32, {16, 4, 8}, [](int64_t i) { return i % 32 * 16 + i / 32; }},
          {F32, {32, 16}, [](int64_t i) { return i % 32 * 16 + i / 32; }},
          {F32, {32, 2, 16}, [](int64_t i) {
             int64_t source = i / 32 * 16 + i % 16;
             return source % 32 * 16 + source / 32;
           }}});
}

TEST_P(TileTest, ReorderingKeepsTheElements) {
  std::vector<Data> arrays =
      run(R"(
    %c.new = tile.cat %a, %b : !a -> !c
    %d.new = tile.reshape %c.new reorder : !c -> !d)",
          {iota(I16, {128}), iota(I16, {128}, 128), Data::blank(I16, {256}),
           Data::blank(I16, {8, 32})});
  for (Data *result : {&arrays[2], &arrays[3]}) {
    std::ranges::sort(result->values);
    EXPECT_TRUE(matches(*result, iota(I16, {256})));
  }
}

TEST_P(TileTest, JoinsAndSplits) {
  for (Shape shape : {Shape{}, {64}, {8, 32}}) {
    Data a = iota(I32, shape, 1), b = iota(I32, shape, 1000);
    shape.push_back(2);
    Data pairs(I32, shape, [&](int64_t i) { return (i % 2 ? b : a)[i / 2]; });
    expect("%c.new = tile.join %a, %b : !a -> !c", {a, b}, {pairs});
    expect("%b.new, %c.new = tile.split %a : !a -> !b", {pairs}, {a, b});
  }
}

static Data multiply(const Data &a, const Data &b, const Data &c) {
  int64_t m = a.shape.end()[-2], k = a.shape.back(), n = b.shape.back();
  return {c.dtype, c.shape, [&](int64_t i) {
            Real sum = c[i];
            for (int64_t step = 0; step < k; ++step)
              sum +=
                  a[i / n * k + step] * b[(i / n / m * k + step) * n + i % n];
            return sum;
          }};
}

TEST_P(TileTest, Dots) {
  for (auto [lhs, rhs, sum] : {std::tuple{F16, F16, F32},
                               {F16, F16, F16},
                               {BF16, BF16, F32},
                               {F32, F32, F32},
                               {F64, F64, F64},
                               {I8, I8, I32},
                               {F8E4M3, F8E5M2, F32},
                               {F8E5M2, F8E4M3, F16}}) {
    for (auto [batch, m, n, k] : {std::tuple{0, 32, 16, 32},
                                  {2, 16, 16, 32},
                                  {0, 16, 16, 16},
                                  {0, 2, 4, 8}}) {
      auto shape = [&](int64_t rows, int64_t columns) {
        return batch ? Shape{batch, rows, columns} : Shape{rows, columns};
      };
      Data a = Data::small(lhs, shape(m, k), 1);
      Data b = Data::small(rhs, shape(k, n), 2);
      Data c = Data::small(sum, shape(m, n), 3);
      expect("%d.new = tile.dot %a, %b, %c : !a, !b -> !c", {a, b, c},
             {multiply(a, b, c)});
    }
  }
}

/// Each thread has four neighbouring columns, which are two vectors.
TEST_P(TileTest, ThinDotsOfDoubles) {
  Data a = Data::small(F64, {8, 2}, 1), b = Data::small(F64, {2, 64}, 2);
  Data c = Data::small(F64, {8, 64}, 3);
  expect("%d.new = tile.dot %a, %b, %c : !a, !b -> !c", {a, b, c},
         {multiply(a, b, c)});
}

TEST_P(TileTest, DotsKeepTheirPrecision) {
  Data a(F32, {16, 16}, [](int64_t i) { return 1 + i * 0x1p-18; });
  Data b(F32, {16, 16}, [](int64_t i) { return i % 17 == 0; });
  Data c = Data::blank(F32, {16, 16});
  for (auto [precision, tolerance] :
       {std::pair{"ieee", 0.0}, {"tf32x3", 0x1p-21}, {"tf32", 0x1p-10}})
    expect(fill("%d.new = tile.dot %a, %b, %c precision $0 : !a, !b -> !c",
                {precision}),
           {a, b, c}, {a}, tolerance);
}

namespace {
/// The lines of a tile along one of its axes.
struct Lines {
  Lines(const Shape &shape, size_t axis)
      : length(shape[axis]), stride(reference::rowMajorStrides(shape)[axis]) {}

  int64_t indexOf(int64_t line, int64_t step) const {
    return (line / stride * length + step) * stride + line % stride;
  }

  int64_t length, stride;
};
} // namespace

TEST_P(TileTest, ReducesSeveralTiles) {
  for (auto [shape, axis] : {std::pair<Shape, size_t>{{512}, 0},
                             {{8, 64}, 0},
                             {{8, 64}, 1},
                             {{4, 16, 2}, 1},
                             {{4, 1}, 1}}) {
    Data a = Data::small(F32, shape), b = iota(I64, shape);
    Lines lines(shape, axis);
    auto firstGreatest = [&](int64_t line) {
      int64_t best = lines.indexOf(line, 0);
      for (int64_t step = 1; step < lines.length; ++step)
        if (a[lines.indexOf(line, step)] > a[best])
          best = lines.indexOf(line, step);
      return best;
    };
    shape.erase(shape.begin() + axis);
    expect(fill(R"(
      %c.new, %d.new = tile.reduce %a, %b axis $0 : !a, !b -> !c, !d {
      ^bb0(%x: f32, %i: i64, %y: f32, %j: i64):
        %greater = arith.cmpf ogt, %x, %y : f32
        %equal = arith.cmpf oeq, %x, %y : f32
        %earlier = arith.cmpi slt, %i, %j : i64
        %tie = arith.andi %equal, %earlier : i1
        %wins = arith.ori %greater, %tie : i1
        %value = arith.select %wins, %x, %y : f32
        %index = arith.select %wins, %i, %j : i64
        tile.yield %value, %index : f32, i64
      })",
                {std::to_string(axis)}),
           {a, b},
           {{F32, shape, [&](int64_t i) { return a[firstGreatest(i)]; }},
            {I64, shape, firstGreatest}});
  }
}

TEST_P(TileTest, ReducesPointers) {
  Data a(I32, {256}, [](int64_t i) { return i * 7 % 256; });
  expect(R"(
    %most, %at = tile.reduce %a, %a.at axis 0 : !a, !a_at -> i32, !b_at {
    ^bb0(%x: i32, %p: !b_at, %y: i32, %q: !b_at):
      %wins = arith.cmpi sgt, %x, %y : i32
      %value = arith.maxsi %x, %y : i32
      %address = arith.select %wins, %p, %q : !b_at
      tile.yield %value, %address : i32, !b_at
    }
    %b.new = tile.load %at : !b_at)",
         {a}, {iota(I32, {}, 255)});
}

TEST_P(TileTest, ScansInOrder) {
  for (const auto &[shape, axis] :
       {std::pair<Shape, size_t>{{512}, 0}, {{16, 32}, 0}, {{2, 8, 64}, 2}}) {
    for (bool reverse : {false, true}) {
      // Composes maps x -> a x + b, which do not commute.
      Data a(I32, shape, [](int64_t i) { return i % 3 ? 1 : -1; });
      Data b = Data::small(I32, shape), factors = a, terms = b;
      Lines lines(shape, axis);
      for (int64_t line = 0; line < std::ssize(a.values) / lines.length;
           ++line) {
        auto at = [&](int64_t step) {
          return lines.indexOf(line, reverse ? lines.length - 1 - step : step);
        };
        for (int64_t step = 1; step < lines.length; ++step) {
          factors.values[at(step)] *= factors[at(step - 1)];
          terms.values[at(step)] += terms[at(step - 1)] * a[at(step)];
        }
      }
      expect(fill(R"(
        %c.new, %d.new = tile.scan %a, %b axis $0 $1 : !a, !b -> !c, !d {
        ^bb0(%f: i32, %t: i32, %g: i32, %u: i32):
          %factor = arith.muli %f, %g : i32
          %scaled = arith.muli %t, %g : i32
          %term = arith.addi %scaled, %u : i32
          tile.yield %factor, %term : i32, i32
        })",
                  {std::to_string(axis), reverse ? "reverse" : ""}),
             {a, b}, {factors, terms});
    }
  }
}

TEST_P(TileTest, Histograms) {
  for (auto [dtype, count] : {std::pair{I8, 256}, {I32, 16}, {I64, 1024}}) {
    Data a(dtype, {count}, [](int64_t i) { return i * i % 23 - 2; });
    Data b = Data::small(Bool, {count});
    auto countIf = [&](bool masked) {
      return Data(I32, {16}, [&](int64_t bin) {
        int found = 0;
        for (int64_t i = 0; i < count; ++i)
          found += a[i] == bin && (!masked || b[i]);
        return found;
      });
    };
    expect(R"(
      %c.new = tile.histogram %a : !a -> !c
      %d.new = tile.histogram %a mask %b : !a -> !d)",
           {a, b}, {countIf(false), countIf(true)});
  }
}

/// Each new tile reads old ones, its own among them and in other places.
TEST_P(TileTest, LoopsUpdateAllTilesAtOnce) {
  Data a = iota(I32, {16, 16}), b = Data::small(I32, {16, 16});
  Data x = a, y = b, z = b;
  for (int i = 1; i < 8; i += 2)
    std::tie(x, y, z) = std::tuple(
        y, Data(I32, a.shape, [&](int64_t at) { return x[at] + y[at] + i; }),
        Data(I32, a.shape,
             [&](int64_t at) { return z[at % 16 * 16 + at / 16] + x[at]; }));
  expect(R"(
    %c1 = arith.constant 1 : i32
    %c2 = arith.constant 2 : i32
    %c8 = arith.constant 8 : i32
    %c.new, %d.new, %e.new = scf.for %i = %c1 to %c8 step %c2
        iter_args(%x = %a, %y = %b, %z = %b) -> (!a, !a, !a) : i32 {
      %is = tile.splat %i : !a
      %sum = arith.addi %x, %y : !a
      %more = arith.addi %sum, %is : !a
      %turned = tile.permute %z [1, 0] : !a -> !a
      %mixed = arith.addi %turned, %x : !a
      scf.yield %y, %more, %mixed : !a, !a, !a
    })",
         {a, b}, {x, y, z});
}

TEST_P(TileTest, WhileAndIf) {
  Data a = iota(I32, {128});
  // From 6, the sequence takes six even steps and two odd ones to reach 1.
  expect(R"(
    %c1 = arith.constant 1 : i32
    %c3 = arith.constant 3 : i32
    %c.new, %last = scf.while (%n = %b, %x = %a) : (i32, !a) -> (!a, i32) {
      %goes = arith.cmpi ne, %n, %c1 : i32
      scf.condition(%goes) %x, %n : !a, i32
    } do {
    ^bb0(%y: !a, %m: i32):
      %odd = arith.trunci %m : i32 to i1
      %next, %z = scf.if %odd -> (i32, !a) {
        %tripled = arith.muli %m, %c3 : i32
        %raised = arith.addi %tripled, %c1 : i32
        %doubled = arith.addi %y, %y : !a
        scf.yield %raised, %doubled : i32, !a
      } else {
        %halved = arith.shrui %m, %c1 : i32
        %added = arith.addi %y, %a : !a
        scf.yield %halved, %added : i32, !a
      }
      scf.yield %next, %z : i32, !a
    }
    %ended = arith.cmpi eq, %last, %c1 : i32
    scf.if %ended {
      tile.store %d.at, %b : !d_at
    })",
         {a, iota(I32, {}, 6)},
         {{I32, {128}, [](int64_t i) { return 14 * i; }}, iota(I32, {}, 6)});
}

TEST(CpuTiles, SayHowMuchScratchTheyNeed) {
  std::string loads, stores;
  for (int number = 0; number < 33; ++number) {
    std::string name = std::to_string(number);
    loads += fill("%$0 = tile.load %at volatile : !at\n", {name});
    stores += fill("tile.store %at, %$0 : !at\n", {name});
  }
  std::string text = fill(R"(
    !at = tensor<1048576x!tile.ptr<f64>>
    tile.kernel @large(%p: !tile.ptr<f64>) {
      %at = tile.splat %p : !at
      $0 $1 tile.return
    })",
                          {loads, stores});
  EXPECT_THAT(compileKernel(text, {}, {Target::Cpu}).status(),
              isRefused("need 276824064 bytes of scratch memory"));
}
