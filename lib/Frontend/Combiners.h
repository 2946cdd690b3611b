//===- Combiners.h - The scalar code of reductions --------------*- C++ -*-===//
//
// A combiner works on tuples. An element x stands for the tuple
//
//   (x)        in a sum, a product, a minimum or a maximum,
//   (x, i)     in ArgMin and ArgMax, where i is its position in the row,
//   (x, 1)     in MaxAndExpSum, since exp(x - x) = 1.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_FRONTEND_COMBINERS_H
#define TENSORC_LIB_FRONTEND_COMBINERS_H

#include "lib/Frontend/Node.h"

#include "mlir/IR/Builders.h"

namespace tensorc::frontend {

/// The tuple that changes nothing.
llvm::SmallVector<mlir::Attribute> identitiesOf(expr::Combiner combiner,
                                                DType dtype, mlir::Builder &b);

/// Combines the two tuples that `values` holds, one after the other.
llvm::SmallVector<mlir::Value> emitCombiner(expr::Combiner combiner,
                                            DType dtype,
                                            mlir::ImplicitLocOpBuilder &b,
                                            mlir::ValueRange values);

/// A constant: `number`, cast to `dtype`.
mlir::Value emitLiteral(mlir::ImplicitLocOpBuilder &b, const Scalar &number,
                        DType dtype);

} // namespace tensorc::frontend

#endif // TENSORC_LIB_FRONTEND_COMBINERS_H
