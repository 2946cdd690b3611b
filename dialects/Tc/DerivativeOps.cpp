//===- DerivativeOps.cpp - tc.jvp and tc.vjp ------------------------------===//

#include "dialects/Tc/DerivativeOps.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace tensorc::tc;

static LogicalResult verifyDerivative(Operation *op, TypeRange variables,
                                      TypeRange seeds, TypeRange wantedSeeds,
                                      TypeRange wantedResults) {
  // (C1)
  for (auto [index, type] : llvm::enumerate(variables))
    if (!isa<FloatType, ComplexType>(getElementTypeOrSelf(type)))
      return op->emitOpError("needs real or complex variables, but variable ")
             << index << " is " << type;
  // (C2)
  if (seeds != wantedSeeds)
    return op->emitOpError("needs the seeds (")
           << wantedSeeds << "), but has (" << seeds << ")";
  // (C3)
  if (TypeRange(op->getResults()) != wantedResults)
    return op->emitOpError("needs the results (")
           << wantedResults << "), but has (" << op->getResultTypes() << ")";
  return success();
}

LogicalResult JvpOp::verify() {
  return verifyDerivative(*this, getVariables().getTypes(),
                          getSeeds().getTypes(), getVariables().getTypes(),
                          getOutputs().getTypes());
}

LogicalResult VjpOp::verify() {
  return verifyDerivative(*this, getVariables().getTypes(),
                          getSeeds().getTypes(), getOutputs().getTypes(),
                          getVariables().getTypes());
}

#define GET_OP_CLASSES
#include "dialects/Tc/DerivativeOps.cpp.inc"
