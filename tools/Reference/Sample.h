//===- Sample.h - Checking part of a large result ---------------*- C++ -*-===//
//
// A result too large to recompute is checked on a sub-grid. For "mk,kn->mn"
// that is 64 rows and 64 columns, the first and the last among them: those
// rows of one operand and columns of the other are gathered as doubles and
// multiplied, which gives 4096 elements for the price of 4096 dot products.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_TOOLS_REFERENCE_SAMPLE_H
#define TENSORC_TOOLS_REFERENCE_SAMPLE_H

#include "tensorc/Tensor.h"

#include <span>

namespace tensorc::reference {

/// The norm of the difference over the norm of the reference, on a few
/// thousand elements of `result` that include its corners.
double sampleError(std::string_view expression,
                   std::span<const TensorView> operands,
                   const TensorView &result);

} // namespace tensorc::reference

#endif // TENSORC_TOOLS_REFERENCE_SAMPLE_H
