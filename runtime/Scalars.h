//===- Scalars.h - Numbers as kernel parameters -----------------*- C++ -*-===//

#ifndef TENSORC_RUNTIME_SCALARS_H
#define TENSORC_RUNTIME_SCALARS_H

#include "tensorc/Scalar.h"
#include "tensorc/Tensor.h"

#include <array>

namespace tensorc::runtime {

/// Starts with the number, as a tensor of its dtype would store it.
struct alignas(16) PackedScalar {
  std::array<std::byte, 16> bytes = {};
};

/// Fails if `dtype` cannot hold the number; messages call it scalar `position`.
/// Succeeding allocates nothing.
Result<PackedScalar> packScalar(const Scalar &scalar, DType dtype,
                                size_t position);

/// The number that a tensor of `dtype` stores at `value`.
Scalar loadScalar(DType dtype, const void *value);

/// With all of its digits, for messages.
std::string spell(const Scalar &scalar);

} // namespace tensorc::runtime

#endif // TENSORC_RUNTIME_SCALARS_H
