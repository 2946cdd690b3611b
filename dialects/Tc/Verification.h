//===- Verification.h - Checks that several ops share -----------*- C++ -*-===//

#ifndef TENSORC_DIALECTS_TC_VERIFICATION_H
#define TENSORC_DIALECTS_TC_VERIFICATION_H

#include "mlir/IR/Operation.h"

namespace tensorc::tc {

/// (G1), for one type and for all operands and results.
mlir::LogicalResult verifyElementType(mlir::Operation *op, mlir::Type type);
mlir::LogicalResult verifyElementTypes(mlir::Operation *op);

mlir::LogicalResult verifyResultType(mlir::Value result, mlir::Type expected);

/// That `axes` are axes of `tensor`, in increasing order.
mlir::LogicalResult verifyAxes(mlir::Operation *op,
                               llvm::ArrayRef<int64_t> axes,
                               mlir::Value tensor);

} // namespace tensorc::tc

#endif // TENSORC_DIALECTS_TC_VERIFICATION_H
