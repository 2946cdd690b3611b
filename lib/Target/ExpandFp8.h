//===- ExpandFp8.h - Eight-bit floats as bytes ------------------*- C++ -*-===//

#ifndef TENSORC_LIB_TARGET_EXPANDFP8_H
#define TENSORC_LIB_TARGET_EXPANDFP8_H

namespace mlir {
class Operation;
} // namespace mlir

namespace tensorc::target {

/// LLVM has no 8-bit floats, so this leaves in `kernels` only ops that move
/// them. Arithmetic is done in f32, and conversions work on the bits, by
/// sm_90's `cvt` for f8E4M3FN if `hasInstructions`.
///
/// Narrowing rounds once, to nearest even. Beyond the largest number f8E5M2
/// gives infinity, and f8E4M3FN, which has none, gives that number.
void expandFp8(mlir::Operation *kernels, bool hasInstructions);

} // namespace tensorc::target

#endif // TENSORC_LIB_TARGET_EXPANDFP8_H
