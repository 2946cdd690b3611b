//===- Tensors.h - The tensor ops that derivatives are made of --*- C++ -*-===//

#ifndef TENSORC_LIB_GRADIENTS_TENSORS_H
#define TENSORC_LIB_GRADIENTS_TENSORS_H

#include "lib/Gradients/Number.h"

namespace tensorc::gradients {

using Axes = llvm::ArrayRef<int64_t>;

class TensorBuilder : public mlir::ImplicitLocOpBuilder {
public:
  using ImplicitLocOpBuilder::ImplicitLocOpBuilder;
  using Formula = llvm::function_ref<Number(llvm::ArrayRef<Number>)>;

  /// A tc.pointwise, which computes in at least single precision.
  mlir::Value map(mlir::ValueRange inputs, mlir::Type element, Formula formula);
  /// A real `element` drops the imaginary part.
  mlir::Value convert(mlir::Value x, mlir::Type element);
  mlir::Value conjugate(mlir::Value x);
  mlir::Value zerosLike(mlir::Value model);

  /// Broadcasts `x` to the shape of `model`, and ties their dynamic extents.
  mlir::Value spread(mlir::Value x, mlir::Value model);
  /// The transpose of that.
  mlir::Value gather(mlir::Value x, mlir::Value model);
  mlir::Value reshape(mlir::Value x, llvm::ArrayRef<int64_t> shape);
  /// Brings reduced axes back, with one element each.
  mlir::Value keep(mlir::Value reduced, Axes axes);
  mlir::Value reverse(mlir::Value x, int64_t axis);
  /// In at least single precision.
  mlir::Value sum(mlir::Value x, Axes axes);
};

} // namespace tensorc::gradients

#endif // TENSORC_LIB_GRADIENTS_TENSORS_H
