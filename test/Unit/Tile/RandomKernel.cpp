//===- RandomKernel.cpp - Seeded tile kernels -----------------------------===//
//
// A kernel grows backwards from what it stores: each op is asked for a shape,
// and asks for those of its operands.
//
//===----------------------------------------------------------------------===//

#include "test/Unit/Tile/RandomKernel.h"

#include <bit>
#include <numeric>

using namespace tensorc;
using namespace tensorc::test;
using enum DType;
using reference::countElements;
using std::to_string;

namespace {
/// What an op is asked for. It keeps to the shape, but may give another type.
struct Request {
  Shape shape;
  DType dtype;
  int depth;

  Request of(Shape other) const { return {std::move(other), dtype, depth}; }
};
using Maybe = std::optional<Value>;

/// A tile that is loaded anew in each iteration of a loop.
struct Stream {
  Window window;
  size_t axis;
  /// Where it starts, if the loop carries its pointers.
  Maybe first;
};

class Generator {
public:
  explicit Generator(uint64_t seed) : dice(seed) {}

  RandomKernel generate(bool multiplies);

private:
  Value make(Request request);
  Value exactly(const Request &request, int64_t bound = INT64_MAX) {
    return w.convert(make(request), request.dtype, bound);
  }

  /// Each gives nothing if it cannot make that shape.
  Maybe leaf(const Request &request);
  Maybe reuse(const Request &request);
  Maybe elementwise(const Request &request);
  Maybe reshape(const Request &request);
  Maybe broadcast(const Request &request);
  Maybe permute(const Request &request);
  Maybe pair(const Request &request);
  Maybe split(const Request &request);
  Maybe reduce(const Request &request);
  Maybe scan(const Request &request);
  Maybe histogram(const Request &request);
  Maybe dot(const Request &request);
  Maybe loop(const Request &request);
  Maybe branch(const Request &request);

  Value combine(const std::string &op, const Value &x, size_t axis,
                const Shape &shape);
  Value dotLoop(const Request &lhs, const Request &rhs, const Value &start);
  Value load(const Window &window, const std::vector<Value> &starts,
             const Maybe &pointers = {});
  void store(const Value &x);
  /// Makes a value in a region, where `visible` is at hand too.
  Value makeInside(const Request &request, const Maybe &visible, int64_t bound);

  std::vector<Value> origin(size_t rank) { return {rank, w.constant(0)}; }
  /// Of a new axis for a tile of `others` elements.
  int64_t extent(int64_t others, int64_t least = 1);
  Shape shape(size_t rank, int64_t least = 1);
  DType anyType() {
    return dice.pick({I8, I16, I32, I32, I64, F16, F16, BF16, F32, F32, F64});
  }
  /// `dtype`, or a wider one if it is not fit for arithmetic up to `bound`.
  static DType widen(DType dtype, int64_t bound) {
    if (bound <= capacityOf(dtype) && dtype != F8E4M3 && dtype != F8E5M2)
      return dtype;
    return reference::isFloating(dtype) ? F32 : I32;
  }

  /// Sums and products of values up to this stay within every wide type.
  static constexpr int64_t kModest = 2000;

  Dice dice;
  Writer w{dice};
  int warps = dice.pick({1, 2, 4, 4, 8});
  int64_t mostElements = 32 * warps * dice.pick({4, 8, 16, 16, 32, 64});
  int64_t programs = dice.between(1, 2);
  std::vector<Value> pool;
};
} // namespace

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
                        : dice.pick({&G::elementwise, &G::elementwise,
                                     &G::reshape, &G::broadcast, &G::permute,
                                     &G::pair, &G::split, &G::reduce,
                                     &G::reduce, &G::scan, &G::histogram,
                                     &G::dot, &G::loop, &G::branch})))(request);
  pool.push_back(*made);
  return *made;
}

Maybe Generator::reuse(const Request &request) {
  for (auto known = pool.rbegin(); known != pool.rend(); ++known)
    if (known->shape == request.shape && dice.percent(70))
      return *known;
  return {};
}

Value Generator::load(const Window &window, const std::vector<Value> &starts,
                      const Maybe &pointers) {
  Value like{{}, window.shape, window.base.dtype, 3};
  std::string hint =
      dice.pick({"", "", "", "", "", "", " cache cg", " evict last"});
  if (!pointers && !window.shape.empty() && dice.percent(25)) {
    auto [operands, check] = w.block(window, starts);
    return w.emit(like, "tile.load_block $1$2$3 : $4 -> $0",
                  {operands, check, hint, window.base.type()});
  }
  Value at = pointers ? *pointers : w.pointers(window, starts);
  std::string mask = w.mask(window, starts);
  if (!mask.empty() && dice.percent(50))
    mask +=
        " other " + w.constant(dice.pick({0, 2}), like.shape, like.dtype).name;
  return w.emit(like, "tile.load $1$2$3 : $4",
                {at.name, mask, hint, at.type()});
}

Maybe Generator::leaf(const Request &request) {
  const Shape &shape = request.shape;
  if (dice.percent(85))
    return load(w.addArray(shape, shape, request.dtype, programs),
                origin(shape.size()));
  Value scalar = w.number(dice.between(-3, 3));
  if (shape.empty() || dice.percent(30))
    return w.splat(scalar, shape);
  return w.rearrange(
      "broadcast", w.indices(shape, dice.between(0, shape.size() - 1), scalar),
      "", shape);
}

void Generator::store(const Value &x) {
  Window window = w.addArray(x.shape, x.shape, x.dtype, programs);
  std::vector<Value> starts = origin(x.shape.size());
  if (!x.shape.empty() && dice.percent(20)) {
    auto [operands, check] = w.block(window, starts);
    return w.line(
        fill("tile.store_block $0, $1$2 : $3, $4",
             {operands, x.name, check, window.base.type(), x.type()}));
  }
  Value at = w.pointers(window, starts);
  std::string rest = fill("$0, $1$2 : $3",
                          {at.name, x.name, w.mask(window, starts), at.type()});
  if (byteWidth(x.dtype) < 4 || dice.percent(80))
    return w.line("tile.store " + rest);
  Value old = w.emit({{}, x.shape, x.dtype, 3}, "tile.atomic_rmw add " + rest);
  if (dice.percent(50))
    store(old);
}

Maybe Generator::elementwise(const Request &request) {
  Value x = make(request), y = make(request);
  x = w.convert(x, x.dtype, kModest);
  y = w.convert(y, y.dtype, kModest);
  DType dtype = widen(request.dtype, (x.bound + 1) * (y.bound + 1));
  x = w.convert(x, dtype);
  y = w.convert(y, dtype);
  if (dice.percent(20))
    return w.select(w.less(x, y), w.constant(1, x.shape, dtype), x);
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

static std::string spellDot(Dice &dice, const Value &lhs, const Value &rhs,
                            const Value &sums) {
  const char *precision =
      dice.pick({"", " precision ieee", " precision tf32x3"});
  return fill("tile.dot $0, $1, $2$3 : $4, $5 -> $6",
              {lhs.name, rhs.name, sums.name, lhs.dtype == F32 ? precision : "",
               lhs.type(), rhs.type(), sums.type()});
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
  Value x = exactly(lhs, 7), y = exactly(rhs, 7);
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
  for (size_t side : {0, 1}) {
    const Request &factor = side == 0 ? lhs : rhs;
    Stream &stream = streams[side];
    Shape shape = factor.shape;
    bool isTransposed = dice.percent(25);
    stream.axis = rank - 1 - (side ^ isTransposed);
    if (isTransposed)
      std::swap(shape[rank - 1], shape[rank - 2]);
    Shape extents = shape;
    extents[stream.axis] *= std::max<int64_t>(trips, 1);
    stream.window = w.addArray(shape, extents, factor.dtype, programs);
    if (dice.percent(50))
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
  Value next = w.emit(
      sums, spellDot(dice, fixed.value_or(factors[0]), factors[1], sums));
  w.line(fill("scf.yield $0$1 : $2 }$3",
              {next.name, moved, types,
               dice.pick({"", "", " {tile.num_stages = 2}"})}));
  result.bound += 12 * depth * trips;
  return result;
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

RandomKernel test::makeRandomKernel(uint64_t seed, bool multiplies) {
  return Generator(seed).generate(multiplies);
}
