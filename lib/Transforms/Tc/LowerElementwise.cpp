//===- LowerElementwise.cpp - Pointwise ops and reductions in linalg ------===//
//
// Each op becomes one linalg.generic, whose loops are the axes of its result,
// or for a reduction those of its operands. An axis of extent 1 that is
// broadcast is read at the constant index 0.
//
//===----------------------------------------------------------------------===//

#include "lib/Transforms/Tc/Lowering.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace tensorc;
using linalg::GenericOp;
using utils::IteratorType;

static Value createEmptyLike(ImplicitLocOpBuilder &b, Value tensor) {
  return tensor::EmptyOp::create(b, tc::shapeOf(tensor),
                                 getElementTypeOrSelf(tensor));
}

/// Moves the block of a tc op into `generic`, which has none yet.
static void moveBody(Region &region, GenericOp generic) {
  generic.getRegion().takeBody(region);
  Operation *yield = generic.getBody()->getTerminator();
  OpBuilder builder(yield);
  linalg::YieldOp::create(builder, yield->getLoc(), yield->getOperands());
  yield->erase();
}

//===----------------------------------------------------------------------===//
// Parallel ops
//===----------------------------------------------------------------------===//

/// Where `input` is read when it is broadcast to the shape of `result`.
static AffineMap broadcastMap(Value input, Value result) {
  ArrayRef<int64_t> from = tc::shapeOf(input), to = tc::shapeOf(result);
  Builder builder(input.getContext());
  SmallVector<AffineExpr> indices;
  indices.reserve(from.size());
  for (auto [axis, extent] : llvm::enumerate(from)) {
    size_t loop = to.size() - from.size() + axis;
    indices.push_back(extent == to[loop] ? builder.getAffineDimExpr(loop)
                                         : builder.getAffineConstantExpr(0));
  }
  return AffineMap::get(to.size(), 0, indices, builder.getContext());
}

/// A generic with the results of `op` and no body, that reads `inputs` through
/// `maps`.
static GenericOp createParallel(Operation *op, ValueRange inputs,
                                SmallVector<AffineMap> maps) {
  ImplicitLocOpBuilder b(op->getLoc(), op);
  SmallVector<Value> inits =
      llvm::map_to_vector(op->getResults(), [&](Value result) {
        return createEmptyLike(b, result);
      });
  size_t rank = tc::shapeOf(op->getResult(0)).size();
  maps.append(inits.size(), b.getMultiDimIdentityMap(rank));
  return GenericOp::create(
      b, op->getResultTypes(), inputs, inits, maps,
      SmallVector<IteratorType>(rank, IteratorType::parallel));
}

SmallVector<Value> tc::lowerToLinalg(PointwiseOp op) {
  // The body uses scalar operands directly.
  Block &body = op.getRegion().front();
  SmallVector<Value> tensors;
  SmallVector<AffineMap> maps;
  for (Value input : op.getInputs()) {
    if (isa<RankedTensorType>(input.getType())) {
      tensors.push_back(input);
      maps.push_back(broadcastMap(input, op.getResult(0)));
    } else {
      body.getArgument(tensors.size()).replaceAllUsesWith(input);
      body.eraseArgument(tensors.size());
    }
  }
  for (Value result : op.getResults())
    body.addArgument(getElementTypeOrSelf(result), op.getLoc());

  GenericOp generic = createParallel(op, tensors, std::move(maps));
  moveBody(op.getRegion(), generic);
  return generic.getResults();
}

/// Copies the operand of `view`, which is read through `map`.
static SmallVector<Value> createCopy(Operation *view, AffineMap map) {
  GenericOp generic = createParallel(view, view->getOperand(0), {map});
  ImplicitLocOpBuilder b(view->getLoc(), view);
  Type element = getElementTypeOrSelf(view->getResult(0));
  Block *body = b.createBlock(&generic.getRegion(), {}, {element, element},
                              {b.getLoc(), b.getLoc()});
  linalg::YieldOp::create(b, body->getArgument(0));
  return generic.getResults();
}

SmallVector<Value> tc::lowerToLinalg(TransposeOp op) {
  auto toResult = AffineMap::getMultiDimMapWithTargets(
      op.getAxes().size(), llvm::to_vector_of<unsigned>(op.getAxes()),
      op.getContext());
  return createCopy(op, inversePermutation(toResult));
}

SmallVector<Value> tc::lowerToLinalg(BroadcastOp op) {
  return createCopy(op, broadcastMap(op.getInput(), op.getResult()));
}

//===----------------------------------------------------------------------===//
// Reductions
//===----------------------------------------------------------------------===//

static Value createFilledLike(ImplicitLocOpBuilder &b, Value tensor,
                              Attribute element) {
  Value constant;
  if (auto parts = dyn_cast<ArrayAttr>(element))
    constant =
        complex::ConstantOp::create(b, getElementTypeOrSelf(tensor), parts);
  else
    constant = arith::ConstantOp::create(b, cast<TypedAttr>(element));
  return linalg::FillOp::create(b, constant, createEmptyLike(b, tensor))
      .getResult(0);
}

/// A combiner takes the earlier tuple first, but a generic its inits last.
static void swapTuples(Block &combiner) {
  for (unsigned count = combiner.getNumArguments() / 2; count > 0; --count) {
    BlockArgument first = combiner.getArgument(0);
    first.replaceAllUsesWith(
        combiner.addArgument(first.getType(), first.getLoc()));
    combiner.eraseArgument(0);
  }
}

SmallVector<Value> tc::lowerToLinalg(ReduceOp op) {
  if (op.getAxes().empty())
    return op.getInputs();

  ImplicitLocOpBuilder b(op.getLoc(), op);
  SmallVector<Value> inits;
  inits.reserve(op.getNumResults());
  for (auto [result, identity] :
       llvm::zip_equal(op.getResults(), op.getIdentities()))
    inits.push_back(createFilledLike(b, result, identity));
  ArrayRef<int64_t> shape = shapeOf(op.getInputs().front());
  if (llvm::is_contained(shape, 0))
    return inits;

  AffineMap all = b.getMultiDimIdentityMap(shape.size());
  SmallVector<AffineMap> maps(inits.size(), all);
  maps.append(inits.size(), all.dropResults(op.getAxes()));
  SmallVector<IteratorType> iterators(shape.size(), IteratorType::parallel);
  for (int64_t axis : op.getAxes())
    iterators[axis] = IteratorType::reduction;

  auto generic = GenericOp::create(b, op.getResultTypes(), op.getInputs(),
                                   inits, maps, iterators);
  generic->setAttr(TcDialect::kCombiner, b.getUnitAttr());
  swapTuples(op.getCombiner().front());
  moveBody(op.getCombiner(), generic);
  return generic.getResults();
}
