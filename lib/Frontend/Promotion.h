//===- Promotion.h - The type that mixed operands compute in ----*- C++ -*-===//

#ifndef TENSORC_LIB_FRONTEND_PROMOTION_H
#define TENSORC_LIB_FRONTEND_PROMOTION_H

#include "tensorc/Tensor.h"

#include <span>

namespace tensorc::frontend {

bool isComplex(DType dtype);

/// NumPy 2's result_type: the smallest type that holds every one of `dtypes`.
/// bf16 ranks with f16, and the two together give f32. Promoting in pairs would
/// differ: i8, u8 and f16 give f16, although i8 and u8 alone give i16.
DType promoteAsNumPy(std::span<const DType> dtypes);

} // namespace tensorc::frontend

#endif // TENSORC_LIB_FRONTEND_PROMOTION_H
