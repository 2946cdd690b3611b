//===- MainFunction.h - The module that a front end fills -------*- C++ -*-===//

#ifndef TENSORC_LIB_FRONTEND_MAINFUNCTION_H
#define TENSORC_LIB_FRONTEND_MAINFUNCTION_H

#include "tensorc/Tensor.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

#include <span>

namespace tensorc::frontend {

mlir::RankedTensorType toTensorType(mlir::MLIRContext &context, DType dtype,
                                    llvm::ArrayRef<int64_t> shape);

/// A module with one function, @main, whose body is still empty.
struct MainFunction {
  MainFunction(mlir::MLIRContext &context, std::span<const TensorType> inputs,
               std::span<const DType> scalars,
               std::span<const TensorType> outputs);

  /// The inputs, and then the scalars.
  mlir::ValueRange arguments() const {
    return builder.getBlock()->getArguments();
  }

  /// Stands in the body.
  mlir::ImplicitLocOpBuilder builder;
  mlir::OwningOpRef<mlir::ModuleOp> module;
};

} // namespace tensorc::frontend

#endif // TENSORC_LIB_FRONTEND_MAINFUNCTION_H
