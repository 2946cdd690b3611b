//===- Verification.cpp - Checks that several ops share -------------------===//

#include "dialects/Tc/Verification.h"

#include "dialects/Tc/ElementTypes.h"

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace tensorc;

LogicalResult tc::verifyElementType(Operation *op, Type type) {
  if (toDType(type))
    return success();
  return op->emitOpError("cannot compute with ")
         << type
         << "; the element types are i1, i8 to i64, ui8 to ui64, f8E4M3FN, "
            "f8E5M2, f16, bf16, f32, f64, complex<f32> and complex<f64>";
}

LogicalResult tc::verifyElementTypes(Operation *op) {
  for (TypeRange types :
       {TypeRange(op->getOperands()), TypeRange(op->getResults())})
    for (Type type : types)
      if (failed(verifyElementType(op, getElementTypeOrSelf(type))))
        return failure();
  return success();
}

LogicalResult tc::verifyResultType(Value result, Type expected) {
  if (getElementTypeOrSelf(result) == getElementTypeOrSelf(expected) &&
      succeeded(verifyCompatibleShape(result.getType(), expected)))
    return success();
  Operation *op = result.getDefiningOp();
  InFlightDiagnostic error = op->emitOpError("gives ")
                             << expected << ", but its result ";
  if (op->getNumResults() > 1)
    error << cast<OpResult>(result).getResultNumber() << " ";
  return error << "has the type " << result.getType();
}

LogicalResult tc::verifyAxes(Operation *op, ArrayRef<int64_t> axes,
                             Value tensor) {
  auto type = cast<RankedTensorType>(tensor.getType());
  for (int64_t axis : axes)
    if (axis < 0 || axis >= type.getRank())
      return op->emitOpError("names axis ")
             << axis << ", but " << type << " has " << type.getRank()
             << (type.getRank() == 1 ? " axis" : " axes") << ", counted from 0";
  if (llvm::adjacent_find(axes, std::greater_equal<>()) != axes.end())
    return op->emitOpError("needs distinct axes in increasing order, but has [")
           << axes << "]";
  return success();
}
