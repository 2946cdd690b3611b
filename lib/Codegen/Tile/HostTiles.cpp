//===- HostTiles.cpp - A program's values on the host ---------------------===//

#include "lib/Codegen/Tile/HostTiles.h"

#include "lib/Transforms/Tile/Support.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::codegen;
using tile::getShape;

static ArrayRef<int64_t> shapeOf(Value value) {
  return getShape(value.getType());
}

static schedule::ModeOrder rowMajor(size_t rank) {
  return schedule::ModeOrder(llvm::reverse(llvm::seq<unsigned>(rank)));
}

void HostTiles::forEach(Shape shape, Visitor visit) {
  known.clear();
  forEachPoint(b, rowMajor(shape.size()), Point(b, shape.size()),
               schedule::PerMode(shape), visit);
}

void HostTiles::forEachInVectors(Shape shape, Visitor visit) {
  known.clear();
  forEachPointInVectors(b, rowMajor(shape.size()), Point(b, shape.size()),
                        schedule::PerMode(shape), visit);
}

Index HostTiles::offsetOf(const Point &place, Shape shape) {
  Index offset = place.zero;
  for (auto [axis, extent] : llvm::enumerate(shape))
    offset = offset * extent + place[axis];
  return offset;
}

Value HostTiles::read(Value value, const Point &place) {
  if (!value || !isa<RankedTensorType>(value.getType()))
    return scalars.lookup(value);
  Index offset = offsetOf(place, shapeOf(value));
  if (auto buffer = buffers.find(value); buffer != buffers.end())
    return (buffer->second + offset).load(1)[0];
  if (!known.contains({value, offset.value()})) {
    Operation *op = value.getDefiningOp();
    Values elements = compute(op, place);
    for (auto [result, element] : llvm::zip_equal(op->getResults(), elements))
      known[{result, offset.value()}] = element;
  }
  return known.at({value, offset.value()});
}

Values HostTiles::read(ValueRange values, const Point &place) {
  return llvm::map_to_vector(values,
                             [&](Value value) { return read(value, place); });
}

/// Where an op that moves elements takes the one at `place` from. For a split,
/// that of its first result.
Point HostTiles::locateSource(Operation *op, const Point &place) const {
  Shape from = shapeOf(op->getOperand(0)), to = shapeOf(op->getResult(0));
  Point source(b, from.size());
  for (auto [axis, extent] : llvm::enumerate(from)) {
    if (auto permute = dyn_cast<tile::PermuteOp>(op))
      source[permute.getOrder()[axis]] = place[axis];
    else if (auto expand = dyn_cast<tile::ExpandDimsOp>(op))
      source[axis] = place[axis + (axis >= expand.getAxis())];
    else if (isa<tile::ReshapeOp>(op))
      source[axis] = offsetOf(place, to) /
                     llvm::product_of(from.drop_front(axis + 1)) % extent;
    else if (extent > 1 && axis < to.size())
      source[axis] = place[axis];
  }
  return source;
}

Values HostTiles::compute(Operation *op, const Point &place) {
  if (tile::isElementwise(op))
    return program.compute(op, read(op->getOperands(), place));
  if (auto range = dyn_cast<tile::ArangeOp>(op)) {
    Value index = b.convert<arith::TruncIOp>(b.getI32Type(), place[0].value());
    return {b.binary<arith::AddIOp>(index, b.i32(range.getStart()))};
  }

  Value source = op->getOperand(0);
  if (isa<tile::ReshapeOp>(op) && buffers.contains(source))
    return (buffers.at(source) + offsetOf(place, shapeOf(op->getResult(0))))
        .load(1);
  Point from = locateSource(op, place);
  Values elements = read(op->getOperands(), from);
  size_t rank = shapeOf(source).size();
  if (isa<tile::JoinOp>(op))
    return {b.select(place[rank] < 1, elements[0], elements[1])};
  if (isa<tile::SplitOp>(op))
    elements.push_back(read(source, from.moved(rank - 1, from.zero + 1)));
  return elements;
}

/// The most work that is done again rather than held, and the most ops that one
/// element's code may have.
static constexpr int64_t kMostRepeatedWork = 16, kMostOps = 256;

static int64_t workOf(Operation *op) {
  if (isa<math::MathDialect>(op->getDialect()) ||
      isa<arith::DivFOp, arith::RemFOp, arith::DivSIOp, arith::DivUIOp,
          arith::RemSIOp, arith::RemUIOp, arith::FloorDivSIOp,
          arith::CeilDivSIOp, arith::CeilDivUIOp>(op))
    return kMostRepeatedWork + 1;
  return isa<arith::ArithDialect>(op->getDialect()) &&
         !isa<arith::ConstantOp>(op);
}

/// Whether an element of `op`'s results is likely to be read more than once.
static bool isRepeated(Operation *op) {
  Operation *user = op->use_empty() ? op : *op->user_begin();
  return !llvm::all_equal(op->getUsers()) || isa<tile::BroadcastOp>(user) ||
         user->getBlock() != op->getBlock();
}

bool HostTiles::defer(Operation *op) {
  if (!isa<RankedTensorType>(op->getResult(0).getType()))
    return false;
  Cost cost{1, workOf(op)};
  for (Value operand : op->getOperands()) {
    cost.ops += deferred.lookup(operand).ops * op->getNumResults();
    cost.work += deferred.lookup(operand).work;
  }
  if (cost.ops > kMostOps || (cost.work > kMostRepeatedWork && isRepeated(op)))
    return false;
  for (Value result : op->getResults())
    deferred[result] = cost;
  return true;
}

Pointer HostTiles::allocate(Type element, Shape shape) {
  return scratch.allocate(program.lower(element), llvm::product_of(shape));
}

Pointer HostTiles::hold(Value tile) {
  return buffers.try_emplace(tile, allocate(tile.getType(), shapeOf(tile)))
      .first->second;
}

void HostTiles::share(Value tile, Value other) {
  buffers.try_emplace(tile, Pointer(buffers.at(other)));
}

void HostTiles::write(Value value, const Point &place, Value element) {
  if (!isa<RankedTensorType>(value.getType()))
    return setScalar(value, element);
  (buffers.at(value) + offsetOf(place, shapeOf(value))).store(element);
}

void HostTiles::copy(Value tile, const Pointer &buffer) {
  Type type = buffer.elementType();
  forEachInVectors(shapeOf(tile), [&](const Point &place) {
    Value element = read(tile, place);
    (buffer + offsetOf(place, shapeOf(tile)))
        .store(type.isFloat() ? b.convert<arith::ExtFOp>(type, element)
                              : b.convert<arith::ExtSIOp>(type, element));
  });
}

Pointer HostTiles::widen(Value tile, Type element) {
  if (buffers.contains(tile) && buffers.at(tile).elementType() == element)
    return buffers.at(tile);
  Pointer buffer = allocate(element, shapeOf(tile));
  copy(tile, buffer);
  return buffer;
}

/// Leaves aside reads of `inPlace` at the very place that is being computed.
bool HostTiles::readsAny(Value source, ValueRange targets,
                         Value inPlace) const {
  if (!deferred.contains(source))
    return source != inPlace && llvm::is_contained(targets, source);
  Operation *op = source.getDefiningOp();
  return llvm::any_of(op->getOperands(), [&](Value operand) {
    return readsAny(operand, targets,
                    tile::isElementwise(op) ? inPlace : nullptr);
  });
}

void HostTiles::assign(ValueRange targets, ValueRange sources) {
  DenseMap<Value, Pointer> staged;
  for (auto [target, source] : llvm::zip_equal(targets, sources)) {
    if (!readsAny(source, targets, target))
      continue;
    Pointer buffer = allocate(target.getType(), shapeOf(target));
    copy(source, buffer);
    staged.try_emplace(target, buffer);
  }
  for (auto [target, source] : llvm::zip_equal(targets, sources)) {
    if (staged.contains(target))
      forEachInVectors(shapeOf(target), [&](const Point &place) {
        Pointer from = staged.at(target) + offsetOf(place, shapeOf(target));
        write(target, place, from.load(1)[0]);
      });
    else if (source != target)
      copy(source, buffers.at(target));
  }
}
