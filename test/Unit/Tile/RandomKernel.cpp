//===- RandomKernel.cpp - Seeded tile kernels -----------------------------===//

#include "test/Unit/Tile/RandomKernel.h"

#include <bit>
#include <numeric>

using namespace tensorc;
using namespace tensorc::test;
using reference::countElements;
using std::to_string;

int64_t Generator::extent(int64_t others, int64_t least) {
  auto most = std::clamp<uint64_t>(mostElements / others, 1, 128);
  int64_t largest = std::bit_width(most) - 1;
  int64_t power = std::max(dice.between(0, largest), dice.between(0, largest));
  return std::clamp<int64_t>(least, int64_t{1} << power, most);
}

Shape Generator::shape(size_t rank, int64_t least) {
  Shape extents;
  while (extents.size() < rank)
    extents.push_back(extent(countElements(extents), least));
  return dice.shuffled(extents);
}

Value Generator::make(Request request) {
  using G = Generator;
  if (dice.percent(15))
    request.dtype = anyType();
  Maybe made = dice.percent(25) ? reuse(request) : std::nullopt;
  bool isLeaf = request.depth-- <= 0 || dice.percent(10);
  while (!made)
    made =
        (this->*(isLeaf ? &G::leaf
                        : dice.pick(
                              {&G::elementwise, &G::elementwise, &G::reshape,
                               &G::broadcast, &G::permute, &G::pair, &G::split,
                               &G::reduce, &G::reduce, &G::scan, &G::histogram,
                               &G::dot, &G::gather, &G::roundTrip, &G::argmax,
                               &G::loop, &G::branch})))(request);
  pool.push_back(*made);
  return *made;
}

Maybe Generator::reuse(const Request &request) {
  for (auto known = pool.rbegin(); known != pool.rend(); ++known)
    if (known->shape == request.shape && dice.percent(70))
      return *known;
  return {};
}

Maybe Generator::elementwise(const Request &request) {
  Value x = make(request), y = make(request);
  x = w.convert(x, x.dtype, kModest);
  y = w.convert(y, y.dtype, kModest);
  DType dtype = widen(request.dtype, (x.bound + 1) * (y.bound + 1));
  x = w.convert(x, dtype);
  y = w.convert(y, dtype);
  if (dice.percent(20))
    return w.select(w.less(y, w.constant(0, x.shape, dtype)),
                    w.constant(1, x.shape, dtype), x);
  return w.arithmetic(dice.pick({"add", "add", "sub", "mul", "max"}), x, y);
}

Maybe Generator::reshape(const Request &request) {
  if (request.shape.empty())
    return {};
  Shape from(dice.between(1, 3), 1);
  for (int64_t left = countElements(request.shape); left > 1; left /= 2)
    from[dice.between(0, from.size() - 1)] *= 2;
  return w.rearrange("reshape", make(request.of(from)), "", request.shape);
}

Maybe Generator::broadcast(const Request &request) {
  if (request.shape.size() < 2)
    return w.splat(make(request.of({})), request.shape);
  Shape thin = request.shape, from = thin;
  size_t axis = dice.between(0, thin.size() - 1);
  thin[axis] = 1;
  from.erase(from.begin() + axis);
  Value x = dice.percent(30)
                ? make(request.of(thin))
                : w.rearrange("expand_dims", make(request.of(from)),
                              "axis " + to_string(axis), thin);
  return w.rearrange("broadcast", x, "", request.shape);
}

Maybe Generator::permute(const Request &request) {
  size_t rank = request.shape.size();
  if (rank < 2)
    return {};
  Shape order(rank), from(rank);
  std::iota(order.rbegin(), order.rend(), 0);
  if (rank > 2)
    order = dice.shuffled(order);
  for (size_t axis = 0; axis < rank; ++axis)
    from[order[axis]] = request.shape[axis];
  return w.rearrange("permute", make(request.of(from)), spellList(order),
                     request.shape);
}

Maybe Generator::pair(const Request &request) {
  Shape from = request.shape;
  if (from.empty() || from.back() == 1 || (from.size() > 1 && from.back() > 2))
    return {};
  bool joins = from.back() == 2;
  from.back() /= 2;
  if (joins)
    from.pop_back();
  Value x = make(request.of(from));
  Value y = exactly({from, x.dtype, request.depth});
  x.bound = std::max(x.bound, y.bound);
  return w.rearrange(joins ? "join" : "cat", x, ", " + y.name, request.shape);
}

Maybe Generator::split(const Request &request) {
  Shape from = request.shape;
  from.push_back(2);
  if (from.size() > 3 || countElements(from) > mostElements)
    return {};
  Value x = make(request.of(from));
  std::array halves = {w.rename(x.withShape(request.shape)),
                       w.rename(x.withShape(request.shape))};
  w.line(fill(
      "$0, $1 = tile.split $2 : $3 -> $4",
      {halves[0].name, halves[1].name, x.name, x.type(), halves[0].type()}));
  pool.push_back(dice.pick(halves));
  return dice.pick(halves);
}

/// Besides sums and maxima, a scan may keep the last element that is positive.
Value Generator::combine(const std::string &op, const Value &x, size_t axis,
                         const Shape &shape) {
  std::string kind =
      dice.pick({"add", "add", "max", op == "scan" ? "" : "min"});
  Value source = w.convert(x, x.dtype, kModest);
  int64_t bound = source.bound * (kind == "add" ? x.shape[axis] : 1);
  if (bound > capacityOf(F32))
    bound = (source = w.convert(source, I32, 4)).bound * x.shape[axis];
  source = w.convert(source, widen(x.dtype, bound));
  Value result = w.emit(
      {{}, shape, source.dtype, bound}, "tile.$1 $2 axis $3$4 : $5 -> $0 {",
      {op, source.name, to_string(axis),
       op == "scan" && dice.percent(50) ? " reverse" : "", source.type()});
  Value a = w.rename(source.withShape({})), b = w.rename(a);
  w.line(fill("^bb0($0: $2, $1: $2):", {a.name, b.name, a.type()}));
  Value c = kind.empty() ? w.select(w.less(w.constant(0, {}, a.dtype), b), b, a)
                         : w.arithmetic(kind, a, b);
  w.line(fill("tile.yield $0 : $1 }", {c.name, c.type()}));
  return result;
}

Maybe Generator::reduce(const Request &request) {
  Shape from = request.shape;
  if (from.size() == 3)
    return {};
  size_t axis = dice.between(0, from.size());
  from.insert(from.begin() + axis, extent(countElements(from)));
  return combine("reduce", make(request.of(from)), axis, request.shape);
}

/// Reduces two tiles, and keeps the lowest tag among equal values.
Maybe Generator::argmax(const Request &request) {
  Shape from = request.shape;
  if (from.size() == 3)
    return {};
  size_t axis = dice.between(0, from.size());
  from.insert(from.begin() + axis, extent(countElements(from)));
  Value x = exactly({from, widen(request.dtype, 0), request.depth});
  Value tags = exactly({from, anyType(), 0});
  std::array results = {w.rename(x.withShape(request.shape)),
                        w.rename(tags.withShape(request.shape))};
  w.line(fill("$0, $1 = tile.reduce $2, $3 axis $4 : $5, $6 -> $7, $8 {",
              {results[0].name, results[1].name, x.name, tags.name,
               to_string(axis), x.type(), tags.type(), results[0].type(),
               results[1].type()}));
  Value a = w.rename(x.withShape({})), i = w.rename(tags.withShape({}));
  Value b = w.rename(a), j = w.rename(i);
  w.line(fill("^bb0($0: $4, $1: $5, $2: $4, $3: $5):",
              {a.name, i.name, b.name, j.name, a.type(), i.type()}));
  Value tag = w.arithmetic("min", i, j);
  tag = w.select(w.less(a, b), j, tag);
  tag = w.select(w.less(b, a), i, tag);
  w.line(fill("tile.yield $0, $1 : $2, $3 }",
              {w.arithmetic("max", a, b).name, tag.name, a.type(), i.type()}));
  pool.push_back(results[0]);
  return results[1];
}

Maybe Generator::scan(const Request &request) {
  if (request.shape.empty())
    return {};
  Value x = make(request);
  return combine("scan", x, dice.between(0, x.shape.size() - 1), x.shape);
}

Maybe Generator::histogram(const Request &request) {
  if (request.shape.size() != 1)
    return {};
  Value x = exactly({shape(1), dice.pick({I8, I32, I32, I64}), request.depth});
  std::string mask;
  if (dice.percent(40))
    mask = " mask " + w.less(exactly({x.shape, x.dtype, 0}), x).name;
  return w.emit({{}, request.shape, I32, x.shape[0]},
                "tile.histogram $1$2 : $3 -> $0", {x.name, mask, x.type()});
}

Value Generator::makeInside(const Request &request, const Maybe &visible,
                            int64_t bound) {
  size_t outside = pool.size();
  if (visible)
    pool.push_back(*visible);
  Value x = exactly(request, bound);
  pool.resize(outside);
  return x;
}

Maybe Generator::loop(const Request &request) {
  constexpr int64_t kBound = 30, kMostTrips = 3;
  Request inside{request.shape, widen(request.dtype, kBound * (kMostTrips + 1)),
                 request.depth};
  Value start = exactly({inside.shape, inside.dtype, inside.depth - 1}, kBound);
  Value zero = w.constant(0), one = w.constant(1), i = w.rename(zero);
  Value end = w.number(dice.between(0, kMostTrips));
  start.bound = kBound * (kMostTrips + 1);
  Value x = w.rename(start), result = w.rename(start);
  auto step = [&] {
    return w.arithmetic("add", x, makeInside(inside, x, kBound));
  };
  if (dice.percent(65)) {
    w.line(fill(
        "$0 = scf.for $1 = $2 to $3 step $4 iter_args($5 = $6) -> $7 : i32 {",
        {result.name, i.name, zero.name, end.name, one.name, x.name, start.name,
         x.type()}));
    w.line(fill("scf.yield $0 : $1 }", {step().name, x.type()}));
    return result;
  }
  w.line(
      fill("$0, $1 = scf.while ($2 = $3, $4 = $5) : ($6, i32) -> ($6, i32) {",
           {result.name, w.rename(i).name, x.name, start.name, i.name,
            zero.name, x.type()}));
  w.line(
      fill("scf.condition($0) $1, $2 : $3, i32 } do { ^bb0($1: $3, $2: i32):",
           {w.less(i, end).name, x.name, i.name, x.type()}));
  w.line(fill("scf.yield $0, $1 : $2, i32 }",
              {step().name, w.binary("addi", i, one).name, x.type()}));
  return result;
}

Maybe Generator::branch(const Request &request) {
  Value scalar = exactly({{}, I32, request.depth - 1});
  Value condition = w.less(scalar, w.constant(0));
  Value result = w.emit({{}, request.shape, request.dtype}, "scf.if $1 -> $0 {",
                        {condition.name});
  for (const char *end : {"} else {", "}"}) {
    Value x = makeInside(request, {}, INT64_MAX);
    result.bound = std::max(result.bound, x.bound);
    w.line(fill("scf.yield $0 : $1 $2", {x.name, x.type(), end}));
  }
  return result;
}

RandomKernel Generator::generate(bool multiplies) {
  if (multiplies)
    store(*dot({shape(dice.pick({2, 2, 2, 2, 3}), dice.pick({1, 16, 16})), F32,
                static_cast<int>(dice.between(0, 2))}));
  else
    store(make({shape(dice.pick({0, 1, 1, 2, 2, 2, 2, 3, 3})), anyType(),
                static_cast<int>(dice.between(1, 4))}));
  if (!pool.empty() && dice.percent(50))
    store(dice.pick(pool));
  return {w.finish(warps, dice.between(1, 4)), w.arguments, {programs}};
}
