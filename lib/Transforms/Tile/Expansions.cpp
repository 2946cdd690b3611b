//===- Expansions.cpp - Ops in terms of simpler ones ----------------------===//

#include "lib/Transforms/Tile/Expansions.h"

#include "lib/Transforms/Tile/Support.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::tile;
using arith::CmpIPredicate;
using Values = SmallVector<Value>;

static Value splat(ImplicitLocOpBuilder &b, ArrayRef<int64_t> shape,
                   Value scalar) {
  return SplatOp::create(b, RankedTensorType::get(shape, scalar.getType()),
                         scalar);
}

static Value arange(ImplicitLocOpBuilder &b, int64_t extent) {
  return ArangeOp::create(b, RankedTensorType::get(extent, b.getI32Type()), 0);
}

static Value zeroLike(ImplicitLocOpBuilder &b, Value value) {
  return arith::ConstantOp::create(b, b.getZeroAttr(value.getType()));
}

static Type withShape(Value tile, ArrayRef<int64_t> shape) {
  return RankedTensorType::get(shape, getElementTypeOrSelf(tile));
}

/// A tile of `shape` that has `line` along `axis`.
static Value spread(ImplicitLocOpBuilder &b, Value line,
                    ArrayRef<int64_t> shape, size_t axis) {
  SmallVector<int64_t> grown = {shape[axis]};
  for (size_t added = 0; added < shape.size(); ++added) {
    if (added == axis)
      continue;
    grown.insert(grown.begin() + added, 1);
    line = ExpandDimsOp::create(b, withShape(line, grown), line, added);
  }
  return BroadcastOp::create(b, withShape(line, shape), line);
}

/// The pointers and the mask, which may be null, of a block of `shape`.
template <typename Op>
static std::pair<Value, Value> locateBlock(ImplicitLocOpBuilder &b, Op op,
                                           ArrayRef<int64_t> shape) {
  Value pointers = splat(b, shape, op.getBase()), mask;
  for (auto [axis, extent] : llvm::enumerate(shape)) {
    Value first = splat(b, extent, op.getOffsets()[axis]);
    Value indices = arith::ExtSIOp::create(
        b, RankedTensorType::get(extent, b.getI64Type()),
        arith::AddIOp::create(b, first, arange(b, extent)));
    Value steps = arith::MulIOp::create(
        b, indices, splat(b, extent, op.getStrides()[axis]));
    pointers = AddPtrOp::create(b, pointers.getType(), pointers,
                                spread(b, steps, shape, axis));
    if (!llvm::is_contained(op.getBoundaryCheck(), int64_t(axis)))
      continue;
    Value isFromStart = arith::CmpIOp::create(b, CmpIPredicate::sge, indices,
                                              zeroLike(b, indices));
    Value isBeforeEnd = arith::CmpIOp::create(
        b, CmpIPredicate::slt, indices, splat(b, extent, op.getShape()[axis]));
    Value inside = spread(b, arith::AndIOp::create(b, isFromStart, isBeforeEnd),
                          shape, axis);
    mask = mask ? arith::AndIOp::create(b, mask, inside) : inside;
  }
  return {pointers, mask};
}

static std::optional<Values> expand(ImplicitLocOpBuilder &b, LoadBlockOp op) {
  RankedTensorType type = op.getType();
  auto [pointers, mask] = locateBlock(b, op, type.getShape());
  Value other;
  if (mask && op.getNan())
    other = arith::ConstantOp::create(
        b, DenseElementsAttr::get(
               type, APFloat::getNaN(cast<FloatType>(type.getElementType())
                                         .getFloatSemantics())));
  return Values{LoadOp::create(b, type, pointers, mask, other, op.getCache(),
                               op.getEviction(), op.getIsVolatile())};
}

static std::optional<Values> expand(ImplicitLocOpBuilder &b, StoreBlockOp op) {
  auto [pointers, mask] = locateBlock(b, op, getShape(op.getValue().getType()));
  StoreOp::create(b, pointers, op.getValue(), mask, op.getCache(),
                  op.getEviction());
  return Values();
}

static std::optional<Values> expand(ImplicitLocOpBuilder &b, CatOp op) {
  Value lhs = op.getLhs();
  int64_t extent = countElements(lhs.getType());
  Value columns =
      JoinOp::create(b, withShape(lhs, {extent, 2}), lhs, op.getRhs());
  Value rows = PermuteOp::create(b, withShape(lhs, {2, extent}), columns,
                                 ArrayRef<int64_t>{1, 0});
  return Values{ReshapeOp::create(b, op.getType(), rows)};
}

static std::optional<Values> expand(ImplicitLocOpBuilder &b, JoinOp op) {
  if (isa<RankedTensorType>(op.getLhs().getType()))
    return std::nullopt;
  Value places = arange(b, 2);
  Value isFirst =
      arith::CmpIOp::create(b, CmpIPredicate::eq, places, zeroLike(b, places));
  Value lhs = splat(b, 2, op.getLhs()), rhs = splat(b, 2, op.getRhs());
  return Values{arith::SelectOp::create(b, isFirst, lhs, rhs)};
}

/// The halves are tiles of one element, whose reduction combines nothing.
static std::optional<Values> expand(ImplicitLocOpBuilder &b, SplitOp op) {
  Type element = op.getLhs().getType();
  if (isa<RankedTensorType>(element))
    return std::nullopt;
  Value source = op.getSource();
  Value row = ExpandDimsOp::create(b, withShape(source, {1, 2}), source, 0);
  SmallVector<Type> halves(2, withShape(source, 1));
  auto reduce = ReduceOp::create(
      b, op->getResultTypes(), SplitOp::create(b, halves, row).getResults(), 0);
  Block *combine = b.createBlock(&reduce.getCombine());
  for (unsigned argument = 0; argument < 4; ++argument)
    combine->addArgument(element, op.getLoc());
  YieldOp::create(b, ValueRange(combine->getArguments().take_front(2)));
  return Values(reduce.getResults());
}

static std::optional<Values> expand(ImplicitLocOpBuilder &b, DotOp op) {
  if (!op.getType().getElementType().isF16())
    return std::nullopt;
  Type wide = withElement(op.getType(), b.getF32Type());
  Value start = arith::ExtFOp::create(b, wide, op.getAcc());
  auto dot = cast<DotOp>(b.clone(*op));
  dot.getAccMutable().assign(start);
  dot->getResult(0).setType(wide);
  return Values{arith::TruncFOp::create(b, op.getType(), dot)};
}

void tile::expandOps(KernelOp kernel) {
  kernel.walk([](Operation *op) {
    ImplicitLocOpBuilder b(op->getLoc(), op);
    std::optional<Values> results =
        TypeSwitch<Operation *, std::optional<Values>>(op)
            .Case<LoadBlockOp, StoreBlockOp, CatOp, JoinOp, SplitOp, DotOp>(
                [&](auto known) { return expand(b, known); })
            .Default(std::nullopt);
    if (!results)
      return;
    op->replaceAllUsesWith(*results);
    op->erase();
  });
}

/// The scalar that all of `tile` equals, if that is plain to see.
static Value findScalar(ImplicitLocOpBuilder &b, Value tile) {
  if (auto splat = tile.getDefiningOp<SplatOp>())
    return splat.getValue();
  if (SplatElementsAttr splat; matchPattern(tile, m_Constant(&splat)))
    return arith::ConstantOp::create(b, splat.getSplatValue<TypedAttr>());
  return {};
}

/// If each iteration moves the carried tile at `position` by one distance for
/// all elements, carries the total distance in its place.
static void carryDistance(scf::ForOp loop, unsigned position) {
  BlockArgument carried = loop.getRegionIterArg(position);
  OpOperand &initial = loop.getInitArgsMutable()[position];
  OpOperand &yielded = (*loop.getYieldedValuesMutable())[position];
  Operation *move = yielded.get().getDefiningOp();
  if (!isa<RankedTensorType>(carried.getType()) ||
      !isa_and_present<AddPtrOp, arith::AddIOp>(move) ||
      move->getOperand(0) != carried)
    return;
  ImplicitLocOpBuilder b(move->getLoc(), move);
  Value step = findScalar(b, move->getOperand(1));
  if (!step)
    return;

  Type tileType = carried.getType();
  bool isPointer = isa<AddPtrOp>(move);
  if (isPointer && !step.getType().isInteger(64))
    step = arith::ExtSIOp::create(b, b.getI64Type(), step);
  Value first = initial.get();
  for (Value distance : {Value(carried), Value(loop.getResult(position))}) {
    distance.setType(step.getType());
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointAfterValue(distance);
    auto splat =
        SplatOp::create(b, withElement(tileType, step.getType()), distance);
    Value moved = isPointer ? Value(AddPtrOp::create(b, first, splat))
                            : arith::AddIOp::create(b, first, splat);
    distance.replaceAllUsesExcept(moved, splat);
  }
  yielded.set(arith::AddIOp::create(b, carried, step));
  b.setInsertionPoint(loop);
  initial.set(arith::ConstantOp::create(b, b.getZeroAttr(step.getType())));
}

void tile::carryDistances(KernelOp kernel) {
  kernel.walk([](scf::ForOp loop) {
    for (unsigned position : llvm::seq(loop.getNumResults()))
      carryDistance(loop, position);
  });
}

/// Runs both branches, which no elementwise op minds.
static void replaceBySelects(scf::IfOp branch) {
  ImplicitLocOpBuilder b(branch.getLoc(), branch);
  for (Region *region : branch.getRegions())
    for (Block &block : *region)
      branch->getBlock()->getOperations().splice(
          branch->getIterator(), block.getOperations(), block.begin(),
          std::prev(block.end()));
  for (OpResult result : branch.getResults()) {
    unsigned number = result.getResultNumber();
    result.replaceAllUsesWith(arith::SelectOp::create(
        b, branch.getCondition(), branch.thenYield().getOperand(number),
        branch.elseYield().getOperand(number)));
  }
  branch.erase();
}

static LogicalResult isolate(Region &combiner) {
  combiner.walk(replaceBySelects);
  for (Operation &op : combiner.front()) {
    if ((!tile::isElementwise(&op) && !isa<YieldOp>(op)) ||
        llvm::any_of(op.getResultTypes(), llvm::IsaPred<RankedTensorType>))
      return op.emitOpError("cannot be used in a combiner, which takes "
                            "arithmetic on scalars, and scf.if");
    for (OpOperand &operand : op.getOpOperands()) {
      if (operand.get().getParentRegion() == &combiner)
        continue;
      Operation *source = operand.get().getDefiningOp();
      if (!isa_and_present<arith::ConstantOp, ProgramIdOp, NumProgramsOp>(
              source))
        return op.emitOpError("uses a value from outside its combiner, "
                              "which can only take constants from there");
      operand.set(OpBuilder(&op).clone(*source)->getResult(0));
    }
  }
  return success();
}

LogicalResult tile::isolateCombiners(KernelOp kernel) {
  WalkResult result = kernel.walk([](Operation *op) {
    return WalkResult(isa<ReduceOp, ScanOp>(op) ? isolate(op->getRegion(0))
                                                : success());
  });
  return failure(result.wasInterrupted());
}
