//===- Accumulation.h - Adding an einsum to its output ----------*- C++ -*-===//
//
// An f16 product that accumulates becomes
//
//   func @main(%a, %b, %alpha: f32, %beta: f32, %old {tc.old_result = 0})
//     %sum = tc.einsum (%a, %b) compute f16 : tensor<...xf32>
//     return linalg.generic (%sum, %old):
//       f16(beta != 0 ? alpha * sum + beta * f32(old) : alpha * sum)
//
// Fusion then puts the second op into the first one's last kernel.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_FRONTEND_ACCUMULATION_H
#define TENSORC_LIB_FRONTEND_ACCUMULATION_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace tensorc::frontend {

/// Rewrites the function of `returnOp`, which returns one tc.einsum, as above.
void makeAccumulating(mlir::func::ReturnOp returnOp);

} // namespace tensorc::frontend

#endif // TENSORC_LIB_FRONTEND_ACCUMULATION_H
