//===- Promotion.h - The type that mixed operands compute in ----*- C++ -*-===//

#ifndef TENSORC_LIB_FRONTEND_PROMOTION_H
#define TENSORC_LIB_FRONTEND_PROMOTION_H

#include "tensorc/Ops.h"
#include "tensorc/Tensor.h"

#include <span>

namespace tensorc::frontend {

/// A result may be written to an output of its own category or a later one.
enum class Category { Bool, Integer, Real, Complex };

Category categoryOf(DType dtype);
bool isComplex(DType dtype);
bool isFp8(DType dtype);
bool isUnsigned(DType dtype);
/// The type of a complex number's parts; any other type is its own.
DType partOf(DType dtype);
/// f32 for narrower floats; any other type is its own.
DType withoutHalves(DType dtype);
/// The type of a scalar's value: bool, i64, u64, f64 or c128.
DType widestLike(DType dtype);

/// NumPy 2's result_type: the smallest type that holds every one of `dtypes`.
/// bf16 ranks with f16, and the two together give f32. Promoting in pairs would
/// differ: i8, u8 and f16 give f16, although i8 and u8 alone give i16.
DType promoteAsNumPy(std::span<const DType> dtypes);

/// In PyTorch's promotion, an operand counts only if its category is later than
/// that of every operand of a higher priority.
enum class Priority { Scalar, ZeroAxes, Tensor };

struct Promotee {
  DType dtype;
  Priority priority;
};

/// PyTorch's result_type, of at least one operand. It refuses to mix u16, u32
/// or u64 with another integer type of the same priority.
Result<DType> promoteAsPyTorch(std::span<const Promotee> operands);

/// The type of the result of an op whose operands promote to `common`.
DType resultTypeOf(Promotion kind, DType common);
DType computeTypeOf(Promotion kind, DType common);

} // namespace tensorc::frontend

#endif // TENSORC_LIB_FRONTEND_PROMOTION_H
