//===- RandomProducts.cpp - Seeded matrix products ------------------------===//

#include "test/Unit/Tile/RandomKernel.h"

using namespace tensorc;
using namespace tensorc::test;
using reference::countElements;

namespace {
/// A tile that is loaded anew in each iteration of a loop.
struct Stream {
  Window window;
  size_t axis;
  /// Where it starts, if the loop carries its pointers.
  Maybe first;
};

} // namespace

static std::string spellDot(Dice &dice, const Value &lhs, const Value &rhs,
                            const Value &sums) {
  const char *precision =
      dice.pick({"", " precision ieee", " precision tf32x3"});
  return fill("tile.dot $0, $1, $2$3 : $4, $5 -> $6",
              {lhs.name, rhs.name, sums.name,
               lhs.dtype == DType::F32 ? precision : "", lhs.type(), rhs.type(),
               sums.type()});
}

Value Generator::factor(const Request &request) {
  if (request.depth <= 0 || dice.percent(70))
    return exactly(request, 4);
  return w.convert(*dot({request.shape, request.dtype, request.depth - 1}),
                   request.dtype, 4);
}

Maybe Generator::dot(const Request &request) {
  if (request.shape.size() < 2)
    return {};
  DType dtype =
      dice.pick({F16, F16, F16, BF16, F32, F32, F64, I8, F8E4M3, F8E5M2});
  Request lhs{request.shape, dtype, request.depth}, rhs = lhs;
  int64_t widest = countElements(request.shape) /
                   std::min(request.shape.back(), request.shape.end()[-2]);
  int64_t depth = extent(widest, dice.pick({1, 16, 32}));
  lhs.shape.back() = rhs.shape.end()[-2] = depth;
  if (dtype == F8E4M3 && dice.percent(30))
    rhs.dtype = F8E5M2;
  DType sum = dtype == I8 ? I32 : dtype == F64 ? F64 : F32;
  if (dtype == F16 && depth <= 16 && dice.percent(30))
    sum = F16;
  Value start = dice.percent(50) ? w.constant(0, request.shape, sum)
                                 : exactly({request.shape, sum, 0}, 100);
  if (dice.percent(50))
    return dotLoop(lhs, rhs, start);
  Value x = factor(lhs), y = exactly(rhs, 7);
  start.bound += x.bound * y.bound * depth;
  return w.emit(start, spellDot(dice, x, y, start));
}

/// The loop of a matrix product, whose factors may be stored transposed.
Value Generator::dotLoop(const Request &lhs, const Request &rhs,
                         const Value &start) {
  size_t rank = start.shape.size();
  int64_t depth = lhs.shape.back(), trips = dice.pick({0, 1, 2, 3, 3, 4, 5, 7});
  Value zero = w.constant(0), step = w.constant(depth), sums = w.rename(start);
  Value k = w.rename(zero), result = w.rename(start);
  std::string carried = sums.name + " = " + start.name, types = start.type();
  std::string results = result.name;
  Shape swap = rank == 2 ? Shape{1, 0} : Shape{0, 2, 1};
  std::array<Stream, 2> streams;
  bool hasDescriptors = rank == 2 && dice.percent(25);
  for (size_t side : {0, 1}) {
    const Request &request = side == 0 ? lhs : rhs;
    Stream &stream = streams[side];
    Shape shape = request.shape;
    bool isTransposed = dice.percent(25);
    stream.axis = rank - 1 - (side ^ isTransposed);
    if (isTransposed)
      std::swap(shape[rank - 1], shape[rank - 2]);
    Shape extents = shape;
    extents[stream.axis] *= std::max<int64_t>(trips, 1);
    stream.window =
        w.addArray(shape, extents, request.dtype, programs, hasDescriptors);
    if (hasDescriptors || dice.percent(50))
      continue;
    Value first = w.pointers(stream.window, origin(rank));
    stream.first = w.rename(first);
    carried += ", " + stream.first->name + " = " + first.name;
    types += ", " + first.type();
    results += ", " + w.rename(first).name;
  }
  Maybe fixed = dice.percent(20) ? Maybe(exactly(lhs, 4)) : std::nullopt;

  w.line(
      fill("$0 = scf.for $1 = $2 to $3 step $4 iter_args($5) -> ($6) : i32 {",
           {results, k.name, zero.name, w.number(trips * depth).name, step.name,
            carried, types}));
  std::array<Value, 2> factors;
  std::string moved;
  for (size_t side : {0, 1}) {
    auto &[window, axis, pointers] = streams[side];
    std::vector<Value> starts(rank, zero);
    starts[axis] = k;
    factors[side] = load(window, starts, pointers);
    if (axis != rank - 1 - side)
      factors[side] = w.rearrange("permute", factors[side], spellList(swap),
                                  (side == 0 ? lhs : rhs).shape);
    if (!pointers)
      continue;
    Value distance = w.binary("muli", step, window.strides[axis]);
    moved += ", " + w.advance(*pointers, w.splat(distance, window.shape)).name;
  }
  size_t outside = pool.size();
  pool.push_back(factors[0]);
  Value left = fixed ? *fixed : dice.percent(25) ? factor(lhs) : factors[0];
  pool.resize(outside);
  Value before =
      dice.percent(85)
          ? sums
          : w.arithmetic("max", sums, w.constant(-9, sums.shape, sums.dtype));
  Value next = w.emit(sums, spellDot(dice, left, factors[1], before));
  w.line(fill("scf.yield $0$1 : $2 }$3",
              {next.name, moved, types,
               dice.pick({"", "", " {tile.num_stages = 2}"})}));
  result.bound += 12 * depth * trips;
  return result;
}
