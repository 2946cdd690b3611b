//===- Reduce.cpp - The derivatives of tc.reduce --------------------------===//
//
// A reduction changes by a weighted sum of its elements' changes. Each kind has
// its weights, which serve both directions.
//
//===----------------------------------------------------------------------===//

#include "lib/Gradients/Changes.h"
#include "lib/Gradients/Marks.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::gradients;
using Numbers = ArrayRef<Number>;

/// Whether the region of `op` applies one of `Ops` to its two arguments.
template <typename... Ops>
static bool combinesWith(Operation *op) {
  if (!isa<tc::ReduceOp, tc::ScanOp>(op) || op->getNumOperands() != 1)
    return false;
  Block &body = op->getRegion(0).front();
  Operation *combiner = body.getTerminator()->getOperand(0).getDefiningOp();
  return isa_and_present<Ops...>(combiner) &&
         llvm::is_contained(combiner->getOperands(), body.getArgument(0)) &&
         llvm::is_contained(combiner->getOperands(), body.getArgument(1));
}

bool gradients::isSum(Operation *op) {
  return combinesWith<arith::AddFOp, complex::AddOp>(op);
}

/// One where `condition` holds, and otherwise zero.
static Number indicator(Bool condition, Type type) {
  return Number(*condition.builder, condition.value).to(type);
}

/// The elements that tie for the extreme share its change evenly.
static Value weighExtremes(TensorBuilder &b, tc::ReduceOp op, Type type) {
  Axes axes = op.getAxes();
  Value ties = b.map(
      {op.getOperand(0), b.keep(op.getResult(0), axes)}, type, [&](Numbers x) {
        return indicator((x[0] == x[1]) | (isnan(x[0]) & isnan(x[1])), type);
      });
  return b.map({ties, b.keep(b.sum(ties, axes), axes)}, type,
               [](Numbers x) { return x[0] / x[1]; });
}

/// The product of the other elements, without dividing by zero. The zeros' sum
/// is zero too, but it carries their changes to the second derivative.
static Value weighFactors(TensorBuilder &b, tc::ReduceOp op, Type type) {
  Value x = op.getOperand(0);
  Axes axes = op.getAxes();
  auto sumOf = [&](TensorBuilder::Formula term) {
    return b.keep(b.sum(b.map(x, type, term), axes), axes);
  };
  Value count = sumOf([&](Numbers e) { return indicator(e[0] == 0, type); });
  Value zeros = sumOf([](Numbers e) { return select(e[0] == 0, e[0], 0); });
  Value nonzero = b.map(x, getElementTypeOrSelf(x),
                        [](Numbers e) { return select(e[0] == 0, 1, e[0]); });
  Operation *product = b.clone(*op);
  product->setOperand(0, nonzero);

  Value rest = b.keep(product->getResult(0), axes);
  return b.map({x, nonzero, rest, count, zeros}, type, [&](Numbers e) {
    Bool isZero = e[0] == 0;
    Number otherZeros = e[3] - indicator(isZero, type);
    Number theirSum = e[4] - select(isZero, e[0], 0);
    return e[2] / e[1] *
           select(otherZeros == 0, 1, select(otherZeros == 1, theirSum, 0));
  });
}

/// The derivative of the last result of `op` by each element of its first
/// operand.
static FailureOr<Value> weigh(TensorBuilder &b, tc::ReduceOp op) {
  Type type = widen(getElementTypeOrSelf(op.getOperand(0)));
  if (op->hasAttr(kShiftedExpSum))
    return b.map({op.getOperand(0), b.keep(op.getResult(0), op.getAxes())},
                 type,
                 [](Numbers x) { return call(tensorc::Op::Exp, x[0] - x[1]); });
  if (combinesWith<arith::MulFOp, complex::MulOp>(op))
    return weighFactors(b, op, type);
  if (combinesWith<arith::MaximumFOp, arith::MinimumFOp, arith::MaxNumFOp,
                   arith::MinNumFOp>(op))
    return weighExtremes(b, op, type);
  return emitError(op.getLoc(), "cannot differentiate 'tc.reduce' unless it is "
                                "a sum, a product, a minimum or a maximum");
}

LogicalResult gradients::pushReduce(tc::ReduceOp op, Changes &tangents) {
  TensorBuilder &b = tangents.b;
  FailureOr<Value> weights = weigh(b, op);
  if (failed(weights))
    return failure();
  Value terms = b.map({tangents.of(op.getOperand(0)), *weights},
                      getElementTypeOrSelf(*weights),
                      [](Numbers x) { return x[0] * x[1]; });
  tangents.add(op.getResults().back(), b.sum(terms, op.getAxes()));
  return success();
}

LogicalResult gradients::pullReduce(tc::ReduceOp op, unsigned operand,
                                    Changes &cotangents) {
  TensorBuilder &b = cotangents.b;
  Value input = op.getOperand(0);
  FailureOr<Value> weights = isSum(op) ? Value() : weigh(b, op);
  Value cotangent = cotangents.of(op.getResults().back());
  if (failed(weights) || !cotangent || operand > 0)
    return weights;
  cotangent = b.keep(cotangent, op.getAxes());
  if (*weights)
    cotangent = b.map({cotangent, *weights}, getElementTypeOrSelf(input),
                      [](Numbers x) { return x[0] * conj(x[1]); });
  cotangents.add(input, cotangent);
  return success();
}
