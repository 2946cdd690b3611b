//===- Ops.h - The named pointwise ops --------------------------*- C++ -*-===//

#ifndef TENSORC_OPS_H
#define TENSORC_OPS_H

#include "tensorc/Status.h"

#include <cfloat>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace tensorc {

/// How the operands' common type gives the type that an op computes in, and
/// that of its result. All but NoOpmath compute f16 and bf16 in f32.
enum class Promotion : uint8_t {
  Default = 0,        ///< The result has the common type.
  NoOpmath = 1,       ///< So has the computation.
  IntToFloat = 2,     ///< Bool and integers give f32.
  AlwaysBool = 3,     ///< The result is bool.
  ComplexToFloat = 4, ///< A complex type gives the type of its parts.
  BoolToLong = 5,     ///< Bool gives i64.
};

enum class Op : uint16_t {
#define TENSORC_OP(Name, name, arity, promotion) Name,
#include "tensorc/Ops.def"
};

/// An operand that follows the others and takes no part in promotion.
struct OpParameter {
  std::string_view name;
  /// The value that it has if left out. Without one it is required.
  std::optional<double> fallback;
};

struct OpInfo {
  Op op;
  /// PyTorch's: "add", "floor_divide".
  std::string_view name;
  /// The number of operands before the parameters.
  unsigned arity;
  Promotion promotion;
  std::span<const OpParameter> parameters;
};

/// Every op, at the index that is its number.
TENSORC_API std::span<const OpInfo> allOps();

/// `op` must be one of the enumerators.
inline const OpInfo &describe(Op op) {
  return allOps()[static_cast<size_t>(op)];
}

} // namespace tensorc

#endif // TENSORC_OPS_H
