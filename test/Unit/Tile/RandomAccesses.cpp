//===- RandomAccesses.cpp - Seeded loads and stores -----------------------===//

#include "test/Unit/Tile/RandomKernel.h"

using namespace tensorc;
using namespace tensorc::test;
using reference::countElements;

Value Generator::load(const Window &window, const std::vector<Value> &starts,
                      const Maybe &pointers) {
  Value like{{}, window.shape, window.base.dtype, 3};
  std::string hint =
      dice.pick({"", "", "", "", "", "", " cache cg", " evict last"});
  if (window.isDescriptor)
    hint = " {tile.descriptor}";
  if (!pointers && !window.shape.empty() &&
      (window.isDescriptor || dice.percent(25))) {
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

Window Generator::store(const Value &x, bool mayAdd) {
  Window window = w.addArray(x.shape, x.shape, x.dtype, programs);
  std::vector<Value> starts = origin(x.shape.size());
  if (!x.shape.empty() && dice.percent(20)) {
    auto [operands, check] = w.block(window, starts);
    w.line(fill("tile.store_block $0, $1$2 : $3, $4",
                {operands, x.name, check, window.base.type(), x.type()}));
    return window;
  }
  Value at = w.pointers(window, starts);
  std::string rest = fill("$0, $1$2 : $3",
                          {at.name, x.name, w.mask(window, starts), at.type()});
  if (!mayAdd || (byteWidth(x.dtype) < 4 && x.dtype != F16) ||
      dice.percent(80)) {
    w.line("tile.store " + rest);
    return window;
  }
  Value old = w.emit({{}, x.shape, x.dtype, 3}, "tile.atomic_rmw add " + rest);
  if (dice.percent(50))
    store(old);
  return window;
}

Maybe Generator::roundTrip(const Request &request) {
  Value x = make(request);
  Value y = load(store(x, /*mayAdd=*/false), origin(x.shape.size()));
  y.bound = std::max(x.bound, y.bound);
  return y;
}

Value Generator::compare(const Shape &shape, int depth) {
  Value x = index(shape, depth), y = index(shape, depth);
  return w.emit({{}, shape, Bool, 1}, "arith.cmpi $1, $2, $3 : $4",
                {dice.pick({"slt", "sle", "sgt", "sge", "ult", "ugt", "ne"}),
                 x.name, y.name, x.type()});
}

Value Generator::index(const Shape &shape, int depth) {
  auto uniform = [&](std::initializer_list<int64_t> choices) {
    return w.splat(w.number(dice.pick(choices)), shape);
  };
  if (depth == 0 && dice.percent(30))
    return uniform({0, 1, 6, 16, 32, 48});
  if (depth == 0) {
    bool isFlat = dice.percent(25);
    Value start = w.constant(dice.pick({0, 0, 0, 1, 4, 16, -16}));
    if (isFlat)
      return w.rearrange("reshape", w.indices({countElements(shape)}, 0, start),
                         "", shape);
    return w.rearrange(
        "broadcast", w.indices(shape, dice.between(0, shape.size() - 1), start),
        "", shape);
  }
  Value x = index(shape, depth - 1);
  int64_t kind = dice.between(0, 6);
  if (kind == 0 && x.bound < 256)
    return w.arithmetic("mul", x, uniform({1, 2, 3, 16}));
  if (kind <= 2)
    return w.binary(dice.pick({"divsi", "remsi", "remsi"}), x,
                    uniform({2, 4, 6, 16, 32, 48}));
  Value y = index(shape, dice.between(0, depth - 1));
  if (kind == 3)
    return w.select(compare(shape, 0), x, y);
  return w.arithmetic(dice.pick({"add", "add", "add", "sub", "min"}), x, y);
}

Maybe Generator::gather(const Request &request) {
  const Shape &shape = request.shape;
  if (shape.empty())
    return {};
  Value offsets = index(shape, dice.between(0, 3));
  if (dice.percent(25))
    offsets =
        w.arithmetic("add", offsets, exactly({shape, I32, request.depth}, 100));
  int64_t middle = (offsets.bound / 16 + 1) * 16;
  Value base = w.addPointer(request.dtype, 2 * middle, /*isAligned=*/true);
  Value at =
      w.advance(w.splat(w.advance(base, w.number(middle)), shape), offsets);
  std::string mask = dice.percent(60) ? " mask " + compare(shape, 1).name : "";
  return w.emit({{}, shape, request.dtype, 3}, "tile.load $1$2 : $3",
                {at.name, mask, at.type()});
}
