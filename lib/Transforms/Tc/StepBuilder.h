//===- StepBuilder.h - An einsum's steps as ops -----------------*- C++ -*-===//
//
// Intermediates have the type computed in, with three exceptions, in which that
// type would lose what a single loop nest keeps in its wider accumulator:
//
//  * The sum over one operand's private labels, for f16 and bf16. In "i,j->j"
//    the sum over i may overflow f16 although no element of the result does.
//  * All intermediates of 8-bit floats.
//  * All intermediates of narrow integers when the result has another type, and
//    so sees more than the low bits.
//
// These have the accumulator's type, and the step that reads one computes in
// it.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_TRANSFORMS_TC_STEPBUILDER_H
#define TENSORC_LIB_TRANSFORMS_TC_STEPBUILDER_H

#include "dialects/Tc/TcOps.h"
#include "lib/Einsum/Steps.h"

namespace tensorc::tc {

/// On a tc.einsum: its path is the compiler's own, so slicing may change it.
inline constexpr llvm::StringLiteral kMayReorderAttr = "may_reorder";

/// The element type of an intermediate of `op`: of the sum over one operand's
/// own labels, or else of a product.
mlir::Type intermediateElement(EinsumOp op, bool isSum);

class StepBuilder {
public:
  /// Builds at `builder`. `network` gives the steps' extents.
  StepBuilder(EinsumOp op, const notation::Network &network,
              const mlir::OpBuilder &builder, mlir::ValueRange inputs)
      : tensors(inputs), op(op), network(network), builder(builder),
        compute(op.getComputeType()) {}

  mlir::RankedTensorType intermediateType(const notation::Step &step);
  mlir::Value add(const notation::Step &step, mlir::RankedTensorType type);

  /// The inputs, and the result of each step so far.
  llvm::SmallVector<mlir::Value> tensors;

private:
  bool isWidened(unsigned tensor);
  mlir::Value convertToComputeType(mlir::Value input);

  EinsumOp op;
  const notation::Network &network;
  mlir::OpBuilder builder;
  mlir::Type compute;
};

} // namespace tensorc::tc

#endif // TENSORC_LIB_TRANSFORMS_TC_STEPBUILDER_H
