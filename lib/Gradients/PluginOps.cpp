//===- PluginOps.cpp - The derivatives of ops from outside ----------------===//

#include "lib/Gradients/PluginOps.h"

#include "lib/Extension/LowerOps.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::compiler;
using namespace tensorc::gradients;

LogicalResult gradients::lowerUnlessRuled(Operation *op) {
  // Rules are for tensors, so none serves within a scalar region.
  auto isRuled = [block = op->getBlock()](Operation *other) {
    return isa<DerivativeInterface>(other) && other->getBlock() == block;
  };
  if (isRuled(op))
    return success();
  for (LoweringInterface found : findLowerable(op))
    if (failed(lowerOp(found, isRuled)))
      return failure();
  return success();
}

LogicalResult gradients::pushByRule(DerivativeInterface op, Changes &tangents) {
  for (unsigned operand = 0; operand < op->getNumOperands(); ++operand) {
    Value tangent = tangents.of(op->getOperand(operand));
    if (!tangent)
      continue;
    Built terms = buildChecked(
        tangents.b, op, "the forward derivative by operand " + Twine(operand),
        op->getResultTypes(),
        [&] { return op.buildJvp(tangents.b, operand, tangent); });
    if (failed(terms))
      return failure();
    for (auto [result, term] : llvm::zip_equal(op->getResults(), *terms))
      if (term && isInexact(result))
        tangents.add(result, term);
  }
  return success();
}

LogicalResult gradients::pullByRule(DerivativeInterface op, unsigned operand,
                                    Changes &cotangents) {
  TensorBuilder &b = cotangents.b;
  auto given = llvm::map_to_vector(op->getResults(), [&](Value result) {
    return cotangents.of(result) ? cotangents.of(result) : b.zerosLike(result);
  });
  Value input = op->getOperand(operand);
  Built terms =
      buildChecked(b, op, "the reverse derivative by operand " + Twine(operand),
                   input.getType(), [&]() -> Built {
                     FailureOr<Value> term = op.buildVjp(b, operand, given);
                     if (failed(term))
                       return failure();
                     return SmallVector<Value>{*term};
                   });
  if (succeeded(terms) && terms->front())
    cotangents.add(input, terms->front());
  return terms;
}
