//===- Layout.h - Which strides and alignments are valid --------*- C++ -*-===//
//
// In each check, `owner` is the tensor's name in the message.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_DIALECTS_TC_LAYOUT_H
#define TENSORC_DIALECTS_TC_LAYOUT_H

#include "tensorc/Status.h"

#include "mlir/IR/Types.h"

namespace tensorc::tc {

/// One stride for each axis, and no offset that could overflow.
Status checkStrides(llvm::ArrayRef<int64_t> shape,
                    llvm::ArrayRef<int64_t> strides, std::string_view owner);

/// In order of magnitude, each stride must step past all that the smaller ones
/// reach. Every slice, reversal and permutation of a dense tensor passes. The
/// strides must have passed checkStrides.
Status checkNoOverlap(llvm::ArrayRef<int64_t> shape,
                      llvm::ArrayRef<int64_t> strides, std::string_view owner);

Status checkAlignment(int64_t bytes, mlir::Type element,
                      std::string_view owner);

} // namespace tensorc::tc

#endif // TENSORC_DIALECTS_TC_LAYOUT_H
