//===- HostExp.h - An exponential that LLVM can vectorise -------*- C++ -*-===//

#ifndef TENSORC_LIB_TARGET_HOSTEXP_H
#define TENSORC_LIB_TARGET_HOSTEXP_H

namespace mlir {
class Operation;
} // namespace mlir

namespace tensorc::target {

/// Replaces math.exp and math.exp2 on f32 by arithmetic that is within 2 ulp.
/// A call of libm would keep every loop around a softmax or an activation
/// scalar.
void inlineExponentials(mlir::Operation *kernels);

} // namespace tensorc::target

#endif // TENSORC_LIB_TARGET_HOSTEXP_H
