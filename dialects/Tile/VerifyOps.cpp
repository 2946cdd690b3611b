//===- VerifyOps.cpp - The constraints on each op -------------------------===//
//
// Shapes and elements are compared apart, since passes add encodings to tiles.
//
//===----------------------------------------------------------------------===//

#include "dialects/Tile/TileOps.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::tile;

using Shape = SmallVector<int64_t>;

static ArrayRef<int64_t> shapeOf(Value value) {
  return getShape(value.getType());
}

static LogicalResult verifyResultShape(Value result,
                                       ArrayRef<int64_t> expected) {
  if (shapeOf(result) == expected)
    return success();
  return result.getDefiningOp()->emitOpError("gives the shape [")
         << expected << "], but its result has the type " << result.getType();
}

static LogicalResult verifyAxis(Operation *op, int64_t axis, Value tile) {
  if (axis >= 0 && axis < std::ssize(shapeOf(tile)))
    return success();
  return op->emitOpError("names axis ")
         << axis << ", which " << tile.getType() << " does not have";
}

static LogicalResult verifyOneAxis(Operation *op, Value tile) {
  if (shapeOf(tile).size() == 1)
    return success();
  return op->emitOpError("needs a tile of one axis, but has ")
         << tile.getType();
}

//===----------------------------------------------------------------------===//
// Shapes
//===----------------------------------------------------------------------===//

LogicalResult ArangeOp::verify() {
  // (C1)
  if (failed(verifyOneAxis(*this, getResult())))
    return failure();
  // (C2)
  int64_t start = getStart();
  if (llvm::isInt<32>(start) &&
      countElements(getType()) - 1 <= INT32_MAX - start)
    return success();
  return emitOpError("counts ") << countElements(getType()) << " from " << start
                                << ", which does not fit in i32";
}

LogicalResult ReshapeOp::verify() {
  if (countElements(getSource().getType()) == countElements(getType()))
    return success();
  return emitOpError("cannot change the number of elements from ")
         << countElements(getSource().getType()) << " to "
         << countElements(getType());
}

LogicalResult ExpandDimsOp::verify() {
  Shape shape(shapeOf(getSource()));
  // (C1)
  if (getAxis() > shape.size())
    return emitOpError("cannot give ")
           << getSource().getType() << " an axis " << getAxisAttr().getInt();
  // (C2)
  shape.insert(shape.begin() + getAxis(), 1);
  return verifyResultShape(getResult(), shape);
}

LogicalResult BroadcastOp::verify() {
  if (llvm::equal(
          shapeOf(getSource()), shapeOf(getResult()),
          [](int64_t from, int64_t to) { return from == to || from == 1; }))
    return success();
  return emitOpError("repeats only axes of extent one, and cannot make ")
         << getType() << " of " << getSource().getType();
}

LogicalResult PermuteOp::verify() {
  ArrayRef<int64_t> shape = shapeOf(getSource());
  // (C1)
  if (getOrder().size() != shape.size() || !isPermutationVector(getOrder()))
    return emitOpError("needs each axis of ")
           << getSource().getType() << " once, but has [" << getOrder() << "]";
  // (C2)
  return verifyResultShape(getResult(), applyPermutation(shape, getOrder()));
}

LogicalResult CatOp::verify() {
  // (C1)
  if (failed(verifyOneAxis(*this, getLhs())))
    return failure();
  // (C2)
  return verifyResultShape(getResult(), 2 * shapeOf(getLhs()).front());
}

LogicalResult JoinOp::verify() {
  Shape shape(shapeOf(getLhs()));
  shape.push_back(2);
  return verifyResultShape(getResult(), shape);
}

LogicalResult SplitOp::verify() {
  ArrayRef<int64_t> shape = shapeOf(getSource());
  // (C1)
  if (shape.empty() || shape.back() != 2)
    return emitOpError("needs a last axis of extent two, but has ")
           << getSource().getType();
  // (C2)
  return verifyResultShape(getLhs(), shape.drop_back());
}

LogicalResult HintOp::verify() {
  size_t count = std::max<size_t>(getShape(getType()).size(), 1);
  for (auto list : {getMultipleOf(), getMaxContiguous(), getMaxConstancy()}) {
    if (!list)
      continue;
    // (C1)
    if (list->size() != count)
      return emitOpError("needs lists of length ")
             << count << " for " << getType() << ", but has [" << *list << "]";
    // (C2)
    if (*llvm::min_element(*list) <= 0)
      return emitOpError("needs positive entries, but has [") << *list << "]";
  }
  return success();
}

//===----------------------------------------------------------------------===//
// Products and combiners
//===----------------------------------------------------------------------===//

static bool isSumOf(Type sum, Type factor) {
  if (factor.isInteger(8))
    return sum.isInteger(32);
  if (factor.isF16() || factor.isFloat(8))
    return sum.isF16() || sum.isF32();
  if (factor.isBF16() || factor.isF32())
    return sum.isF32();
  return factor.isF64() && sum.isF64();
}

LogicalResult DotOp::verify() {
  auto refuse = [&](StringRef reason) {
    return emitOpError("cannot multiply ")
           << getLhs().getType() << " by " << getRhs().getType() << ": "
           << reason;
  };
  ArrayRef<int64_t> lhs = shapeOf(getLhs());
  ArrayRef<int64_t> rhs = shapeOf(getRhs());
  // (C1)
  if (lhs.size() != rhs.size() || lhs.size() < 2 || lhs.size() > 3)
    return refuse("both need two axes, or both three");
  // (C2)
  if (lhs.drop_back(2) != rhs.drop_back(2) ||
      lhs.back() != rhs.drop_back().back())
    return refuse("the extents do not match");
  Shape shape(lhs);
  shape.back() = rhs.back();
  if (failed(verifyResultShape(getResult(), shape)))
    return failure();
  // (C3)
  Type left = getElementTypeOrSelf(getLhs());
  Type right = getElementTypeOrSelf(getRhs());
  if (left != right && !(left.isFloat(8) && right.isFloat(8)))
    return refuse("only 8-bit floats may differ in type");
  // (C4)
  if (Type sum = getType().getElementType(); !isSumOf(sum, left))
    return emitOpError("cannot sum products of ") << left << " in " << sum;
  // (C5)
  if (int64_t count = getMaxImprecise().value_or(0); count < 0)
    return emitOpError("needs max_imprecise not to be negative, but it is ")
           << count;
  return success();
}

static SmallVector<Type> listElementTypes(ValueRange values) {
  return llvm::map_to_vector(
      values, [](Value value) { return getElementTypeOrSelf(value); });
}

static LogicalResult verifySources(Operation *op, int64_t axis,
                                   bool keepsAxis) {
  // (C1): SameOperandsShape has seen that there is a source.
  if (failed(verifyAxis(op, axis, op->getOperand(0))))
    return failure();
  // (C2)
  SmallVector<Type> elements = listElementTypes(op->getOperands());
  if (listElementTypes(op->getResults()) != elements)
    return op->emitOpError("gives elements of (")
           << elements << "), but its results are (" << op->getResultTypes()
           << ")";
  Shape shape(shapeOf(op->getOperand(0)));
  if (!keepsAxis)
    shape.erase(shape.begin() + axis);
  return success(llvm::all_of(op->getResults(), [&](Value result) {
    return succeeded(verifyResultShape(result, shape));
  }));
}

static LogicalResult verifyCombiner(Operation *op) {
  Block &body = op->getRegion(0).front();
  SmallVector<Type> once = listElementTypes(op->getOperands());
  SmallVector<Type> twice = once;
  twice.append(once);
  // (C3)
  if (!llvm::equal(body.getArgumentTypes(), twice))
    return op->emitOpError("needs a combiner of (")
           << twice << "), but it takes (" << body.getArgumentTypes() << ")";
  auto yield = dyn_cast<YieldOp>(body.back());
  if (!yield || !llvm::equal(yield.getValues().getTypes(), once))
    return body.back().emitOpError(
               "ends a combiner, which needs a tile.yield of (")
           << once << ")";
  // (C4)
  WalkResult result = body.walk([](Operation *inner) -> WalkResult {
    if (isa<scf::IfOp>(inner) ||
        (inner->getNumRegions() == 0 && isMemoryEffectFree(inner) &&
         llvm::all_of(inner->getOperandTypes(), isElementType) &&
         llvm::all_of(inner->getResultTypes(), isElementType)))
      return WalkResult::advance();
    return inner->emitOpError("cannot be in a combiner, which has only "
                              "arithmetic on scalars, and scf.if");
  });
  return failure(result.wasInterrupted());
}

LogicalResult ReduceOp::verify() {
  return verifySources(*this, getAxis(), /*keepsAxis=*/false);
}

LogicalResult ReduceOp::verifyRegions() { return verifyCombiner(*this); }

LogicalResult ScanOp::verify() {
  return verifySources(*this, getAxis(), /*keepsAxis=*/true);
}

LogicalResult ScanOp::verifyRegions() { return verifyCombiner(*this); }

LogicalResult HistogramOp::verify() {
  return success(succeeded(verifyOneAxis(*this, getSource())) &&
                 succeeded(verifyOneAxis(*this, getResult())));
}

LogicalResult PrintOp::verify() {
  for (int64_t position : getIsUnsigned())
    if (position < 0 || position >= std::ssize(getValues()) ||
        !getElementTypeOrSelf(getValues()[position]).isInteger())
      return emitOpError("calls value ")
             << position << " unsigned, but has no integer there";
  return success();
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

LogicalResult CastPtrOp::verify() {
  Type from = getElementTypeOrSelf(getSource());
  Type to = getElementTypeOrSelf(getResult());
  auto isAddress = [](Type type) {
    return isa<PointerType>(type) || type.isInteger(64);
  };
  if (isAddress(from) && isAddress(to) &&
      (isa<PointerType>(from) || isa<PointerType>(to)))
    return success();
  return emitOpError(
             "converts pointers to pointers, or to or from i64, but not ")
         << from << " to " << to;
}

static LogicalResult verifyCache(Operation *op, Cache cache,
                                 bool suits(Cache)) {
  if (suits(cache))
    return success();
  return op->emitOpError("cannot take the cache operator ")
         << stringifyCache(cache);
}

LogicalResult LoadOp::verify() {
  // (C2)
  if (getOther() && !getMask())
    return emitOpError("has other, but no mask");
  // (C1)
  return verifyCache(*this, getCache(), suitsLoad);
}

LogicalResult StoreOp::verify() {
  return verifyCache(*this, getCache(), suitsStore);
}

template <typename Op>
static LogicalResult verifyWindow(Op op, Value tile, bool suits(Cache)) {
  size_t rank = shapeOf(tile).size();
  // (C1): SameVariadicOperandSize shares the operands out evenly.
  size_t indices = op->getNumOperands() - (isa<StoreBlockOp>(*op) ? 2 : 1);
  if (indices != 3 * rank)
    return op.emitOpError(
               "needs an offset, an extent and a stride for each axis of ")
           << tile.getType() << ", but has " << indices << " in all";
  // (C2)
  if (op.getBase().getType().getPointee() != getElementTypeOrSelf(tile))
    return op.emitOpError("cannot find ")
           << tile.getType() << " at " << op.getBase().getType();
  // (C3)
  ArrayRef<int64_t> axes = op.getBoundaryCheck();
  for (int64_t axis : axes) {
    if (failed(verifyAxis(op, axis, tile)))
      return failure();
    if (llvm::count(axes, axis) > 1)
      return op.emitOpError("checks axis ") << axis << " twice";
  }
  // (C4)
  return verifyCache(op, op.getCache(), suits);
}

LogicalResult LoadBlockOp::verify() {
  // (C5)
  if (getNan() && !getType().getElementType().isFloat())
    return emitOpError("cannot pad ") << getType() << " with nan";
  return verifyWindow(*this, getResult(), suitsLoad);
}

LogicalResult StoreBlockOp::verify() {
  return verifyWindow(*this, getValue(), suitsStore);
}

LogicalResult AtomicRmwOp::verify() {
  Type element = getElementTypeOrSelf(getValue());
  bool isWide = getElementBytes(element) >= 4;
  if (getKind() == AtomicKind::Add
          ? element.isF16() || (isWide && element.isIntOrFloat())
          : isWide &&
                (element.isInteger() || getKind() == AtomicKind::Exchange))
    return success();
  return emitOpError("has no ")
         << stringifyAtomicKind(getKind()) << " for " << element;
}

LogicalResult AtomicCasOp::verify() {
  if (getElementBytes(getType()) >= 2)
    return success();
  return emitOpError("needs elements of 16, 32 or 64 bits, but has ")
         << getElementTypeOrSelf(getType());
}
