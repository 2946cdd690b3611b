//===- EinsumProgram.h - From a call of einsum to a program -----*- C++ -*-===//
//
// Operands must have passed runtime::validate, and an output validateOutput.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_FRONTEND_EINSUMPROGRAM_H
#define TENSORC_LIB_FRONTEND_EINSUMPROGRAM_H

#include "tensorc/Einsum.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace tensorc::frontend {

/// Checks and orders an einsum. buildEinsum takes the same path.
Result<EinsumSummary> summarize(const Expression &expression,
                                std::span<const TensorType> operands,
                                const EinsumOptions &options);

/// What a tc.einsum needs to be told.
struct BoundEinsum {
  std::string subscripts;
  ContractionPath path;
  /// Row-major, in the type computed in.
  TensorType result;
};

Result<BoundEinsum> bindEinsum(const Expression &expression,
                               std::span<const TensorType> operands,
                               const EinsumOptions &options);

/// A module with one function, @main, that returns the einsum of its arguments
/// in the type and layout of `output`, or else of the summary's result. See
/// Accumulation.h for what `options.accumulate` adds.
Result<mlir::OwningOpRef<mlir::ModuleOp>>
buildEinsum(mlir::MLIRContext &context, const Expression &expression,
            std::span<const TensorType> operands,
            const std::optional<TensorType> &output,
            const EinsumOptions &options);

} // namespace tensorc::frontend

#endif // TENSORC_LIB_FRONTEND_EINSUMPROGRAM_H
