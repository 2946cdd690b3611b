//===- Writer.cpp - Kernels on small integers, as text --------------------===//

#include "test/Unit/Tile/Writer.h"

#include <numeric>

using namespace tensorc;
using namespace tensorc::test;
using reference::isFloating;
using std::to_string;

std::string Value::type() const {
  return spell(shape,
               isPointer ? "!tile.ptr<" + spell(dtype) + ">" : spell(dtype));
}

Value Value::withShape(Shape other) const {
  Value value = *this;
  value.shape = std::move(other);
  return value;
}

int64_t test::capacityOf(DType dtype) {
  return (int64_t{1} << std::min(reference::digitsOf(dtype), 24)) - 1;
}

static void appendToList(std::string &list, const std::string &item) {
  list += (list.empty() ? "" : ", ") + item;
}

std::string test::spellList(const Shape &numbers) {
  std::string list;
  for (int64_t number : numbers)
    appendToList(list, to_string(number));
  return "[" + list + "]";
}

std::string Writer::finish(int warps, int stages) const {
  return fill("tile.kernel @random($0)\n    attributes {num_warps = $1, "
              "num_stages = $2} {\n$3  tile.return\n}\n",
              {parameters, to_string(warps), to_string(stages), body});
}

Value Writer::rename(Value like) {
  like.name = "%v" + to_string(names++);
  return like;
}

Value Writer::emit(const Value &like, const std::string &op,
                   std::vector<std::string> parts) {
  Value result = rename(like);
  parts.insert(parts.begin(), like.type());
  line(result.name + " = " + fill(op, parts));
  return result;
}

Value Writer::addParameter(Argument argument, Value like, bool isMultipleOf16) {
  Value parameter = rename(std::move(like));
  arguments.push_back(std::move(argument));
  appendToList(parameters,
               parameter.name + ": " + parameter.type() +
                   (isMultipleOf16 ? " {tile.multiple_of = 16}" : ""));
  return parameter;
}

Value Writer::constant(int64_t number, Shape shape, DType dtype) {
  std::string op = shape.empty() ? "arith.constant $1 : $0"
                                 : "arith.constant dense<$1> : $0";
  return emit({{}, std::move(shape), dtype, std::abs(number)}, op,
              {to_string(number) + (isFloating(dtype) ? ".0" : "")});
}

Value Writer::number(int64_t value) {
  if (dice.percent(value == 1 ? 95 : 50))
    return constant(value);
  return addParameter(value, {.bound = std::abs(value)}, value % 16 == 0);
}

Value Writer::splat(const Value &scalar, const Shape &shape) {
  if (shape.empty())
    return scalar;
  return emit(scalar.withShape(shape), "tile.splat $1 : $0", {scalar.name});
}

Value Writer::binary(const std::string &op, const Value &x, const Value &y) {
  return emit(x, "arith.$1 $2, $3 : $0", {op, x.name, y.name});
}

Value Writer::arithmetic(const std::string &op, const Value &x,
                         const Value &y) {
  bool chooses = op == "min" || op == "max";
  Value result = binary(op + (isFloating(x.dtype) ? (chooses ? "numf" : "f")
                                                  : (chooses ? "si" : "i")),
                        x, y);
  result.bound = chooses       ? std::max(x.bound, y.bound)
                 : op == "mul" ? x.bound * y.bound
                               : x.bound + y.bound;
  return result;
}

Value Writer::less(const Value &x, const Value &y) {
  return emit({{}, x.shape, DType::Bool, 1}, "arith.$1, $2, $3 : $4",
              {isFloating(x.dtype) ? "cmpf olt" : "cmpi slt", x.name, y.name,
               x.type()});
}

Value Writer::select(const Value &condition, const Value &x, const Value &y) {
  Value result = emit(x, "arith.select $1, $2, $3 : $4, $0",
                      {condition.name, x.name, y.name, condition.type()});
  result.bound = std::max(x.bound, y.bound);
  return result;
}

Value Writer::rearrange(const std::string &op, const Value &x,
                        const std::string &details, const Shape &shape) {
  return emit(x.withShape(shape), "tile.$1 $2 $3 : $4 -> $0",
              {op, x.name, details, x.type()});
}

Value Writer::broadcast(const Value &x, const Shape &shape) {
  return x.shape == shape ? x : rearrange("broadcast", x, "", shape);
}

Value Writer::indices(const Shape &shape, size_t axis, const Value &start) {
  Value line =
      emit({{}, {shape[axis]}, DType::I32, shape[axis]}, "tile.arange 0 : $0");
  line = arithmetic("add", line, splat(start, line.shape));
  for (size_t added = 0; added < shape.size(); ++added) {
    if (added == axis)
      continue;
    Shape grown = line.shape;
    grown.insert(grown.begin() + added, 1);
    line = rearrange("expand_dims", line, "axis " + to_string(added), grown);
  }
  return line;
}

static std::string nameCast(DType from, DType to) {
  bool widens = byteWidth(to) > byteWidth(from);
  if (isFloating(from) != isFloating(to))
    return isFloating(from) ? "fptosi" : "sitofp";
  if (isFloating(from))
    return widens ? "extf" : "truncf";
  return widens ? "extsi" : "trunci";
}

Value Writer::convert(Value x, DType dtype, int64_t bound) {
  if (x.bound > std::min(bound, capacityOf(dtype))) {
    x = convert(x, DType::I32);
    x = binary("remsi", x, constant(5, x.shape));
    x.bound = 4;
  }
  if (x.dtype == dtype)
    return x;
  if (byteWidth(x.dtype) == byteWidth(dtype) && isFloating(x.dtype) &&
      isFloating(dtype))
    x = convert(x, DType::F32);
  return emit({{}, x.shape, dtype, x.bound}, "arith.$1 $2 : $3 to $0",
              {nameCast(x.dtype, dtype), x.name, x.type()});
}

Value Writer::addPointer(DType dtype, int64_t count, bool isAligned) {
  return addParameter(Data::small(dtype, {count}, dice.between(0, 1 << 20)),
                      {{}, {}, dtype, 3, /*isPointer=*/true}, isAligned);
}

Window Writer::addArray(const Shape &shape, const Shape &extents, DType dtype,
                        int64_t programs, bool isDescriptor) {
  Window window{.shape = shape, .isDescriptor = isDescriptor};
  window.strides.resize(shape.size());
  window.limits.resize(shape.size());
  std::vector<size_t> order(shape.size());
  std::iota(order.rbegin(), order.rend(), 0);
  bool isTidy = isDescriptor || dice.percent(55);
  auto pad = [&] {
    return isTidy ? dice.pick({0, 0, 16}) : dice.between(0, 3);
  };

  // The array ends with the last element that no mask hides.
  int64_t stride = isTidy ? 1 : dice.pick({1, 1, 2}), last = 0;
  for (size_t axis : dice.percent(60) ? order : dice.shuffled(order)) {
    int64_t extent = extents[axis], used = extent;
    if (isDescriptor || dice.percent(35)) {
      used = isTidy && extent >= 16 ? 16 * dice.between(1, extent / 16)
                                    : dice.between(1, extent);
      window.limits[axis] = number(used);
    }
    window.strides[axis] = number(stride);
    last += (used - 1) * stride;
    stride = stride * extent + pad();
  }
  if (isDescriptor) {
    window.base = addPointer(dtype, last + 1, /*isAligned=*/true);
    return window;
  }
  int64_t first = pad();
  Value base = addPointer(dtype, first + (programs - 1) * stride + last + 1,
                          isTidy || dice.percent(70));
  Value program = emit({}, "tile.program_id 0");
  window.base = advance(base, binary("muli", program, number(stride)));
  window.base = advance(window.base, number(first));
  return window;
}

Value Writer::advance(const Value &pointers, const Value &offsets) {
  return emit(pointers, "tile.add_ptr $1, $2 : $0, $3",
              {pointers.name, offsets.name, offsets.type()});
}

Value Writer::pointers(const Window &window, const std::vector<Value> &starts) {
  Value result = splat(window.base, window.shape);
  for (size_t axis = 0; axis < window.shape.size(); ++axis) {
    Value line = indices(window.shape, axis, starts[axis]);
    line = binary("muli", line, splat(window.strides[axis], line.shape));
    result = advance(result, broadcast(line, window.shape));
  }
  return result;
}

std::string Writer::mask(const Window &window,
                         const std::vector<Value> &starts) {
  std::optional<Value> all;
  for (size_t axis = 0; axis < window.shape.size(); ++axis) {
    if (!window.limits[axis])
      continue;
    Value line = indices(window.shape, axis, starts[axis]);
    Value inside = broadcast(
        less(line, splat(*window.limits[axis], line.shape)), window.shape);
    all = all ? binary("andi", *all, inside) : inside;
  }
  return all ? " mask " + all->name : "";
}

std::pair<std::string, std::string>
Writer::block(const Window &window, const std::vector<Value> &starts) {
  std::string offsets, limits, strides;
  Shape checked;
  for (size_t axis = 0; axis < window.shape.size(); ++axis) {
    if (window.limits[axis])
      checked.push_back(axis);
    Value limit =
        window.limits[axis] ? *window.limits[axis] : constant(1 << 20);
    appendToList(offsets, starts[axis].name);
    appendToList(limits, convert(limit, DType::I64).name);
    appendToList(strides, convert(window.strides[axis], DType::I64).name);
  }
  return {fill("$0[$1] shape [$2] strides [$3]",
               {window.base.name, offsets, limits, strides}),
          checked.empty() ? "" : " check " + spellList(checked)};
}
