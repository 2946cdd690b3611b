//===- Accumulation.cpp - Adding an einsum to its output ------------------===//

#include "lib/Frontend/Accumulation.h"

#include "dialects/Tc/ElementTypes.h"
#include "dialects/Tc/TcOps.h"
#include "lib/Frontend/Promotion.h"
#include "lib/Transforms/Tc/Scalars.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace tensorc;
using tc::TcDialect;

/// The type of alpha and beta and of their arithmetic: one that holds both the
/// sum and the old output. Integers wrap, so the output's own width is enough.
static Type chooseScaleType(Type compute, Type output) {
  if (compute.isInteger() && output.isInteger() && !output.isInteger(1))
    return tc::accumulatorType(output);
  DType both = frontend::promoteAsNumPy(
      {{*tc::toDType(tc::accumulatorType(compute)), *tc::toDType(output)}});
  return tc::accumulatorType(tc::toMlirType(both, output.getContext()));
}

static RankedTensorType withElements(RankedTensorType tensor, Type element) {
  return tensor.clone(tc::toSignless(element));
}

/// arith takes no unsigned types, so an attribute must say so instead.
static NamedAttrList markIfUnsigned(NamedAttrList attributes, Type element) {
  if (element.isUnsignedInteger())
    attributes.set(TcDialect::kUnsigned, UnitAttr::get(element.getContext()));
  return attributes;
}

static Value appendArgument(func::FuncOp function, Type type,
                            const NamedAttrList &attributes) {
  unsigned position = function.getNumArguments();
  (void)function.insertArgument(position, type,
                                attributes.getDictionary(type.getContext()),
                                function.getLoc());
  return function.getArgument(position);
}

/// Makes the result signless, and appends the argument for its old contents.
static Value appendOldResult(func::FuncOp function, RankedTensorType result) {
  Builder builder(function);
  Type element = result.getElementType();
  Type signless = withElements(result, element);
  NamedAttrList attributes =
      markIfUnsigned(function.getResultAttrDict(0), element);
  function.setType(
      builder.getFunctionType(function.getArgumentTypes(), signless));
  function.setResultAttrs(0, attributes.getDictionary(builder.getContext()));
  attributes.set(TcDialect::kOldResult, builder.getI64IntegerAttr(0));
  return appendArgument(function, signless, attributes);
}

static Value createUpdate(ImplicitLocOpBuilder &b, Value alpha, Value sum,
                          Value beta, Value old) {
  Value scaled = tc::createMultiply(b, alpha, sum);
  Value total = tc::createAdd(b, scaled, tc::createMultiply(b, beta, old));
  return arith::SelectOp::create(b, tc::createIsNonzero(b, beta), total,
                                 scaled);
}

void frontend::makeAccumulating(func::ReturnOp returnOp) {
  returnOp.getContext()
      ->loadDialect<arith::ArithDialect, complex::ComplexDialect,
                    linalg::LinalgDialect, tensor::TensorDialect>();
  func::FuncOp function = returnOp.getParentOp();
  auto einsum = returnOp.getOperand(0).getDefiningOp<tc::EinsumOp>();
  RankedTensorType result = einsum.getType();
  Type output = result.getElementType();
  Type scale = chooseScaleType(einsum.getComputeType(), output);
  einsum.setCompute(einsum.getComputeType());
  einsum.getResult().setType(withElements(result, scale));

  NamedAttrList sign = markIfUnsigned({}, scale);
  Value alpha = appendArgument(function, tc::toSignless(scale), sign);
  Value beta = appendArgument(function, tc::toSignless(scale), sign);
  Value old = appendOldResult(function, result);

  auto buildBody = [&](OpBuilder &nested, Location at, ValueRange elements) {
    ImplicitLocOpBuilder body(at, nested);
    Value widened = tc::createCast(body, elements[1], output, scale);
    Value updated = createUpdate(body, alpha, elements[0], beta, widened);
    linalg::YieldOp::create(body, tc::createCast(body, updated, scale, output));
  };
  ImplicitLocOpBuilder b(returnOp.getLoc(), returnOp);
  // The body ignores its init, which only gives the shape.
  Value init = result.hasStaticShape()
                   ? tensor::EmptyOp::create(b, result.getShape(),
                                             tc::toSignless(output))
                   : old;
  SmallVector<AffineMap> maps(3, b.getMultiDimIdentityMap(result.getRank()));
  SmallVector<utils::IteratorType> iterators(result.getRank(),
                                             utils::IteratorType::parallel);
  auto update = linalg::GenericOp::create(b, init.getType(),
                                          ValueRange{einsum.getResult(), old},
                                          init, maps, iterators, buildBody);
  returnOp->setOperands(update.getResults());
}
