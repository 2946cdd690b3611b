//===- Tensor.h - Element types, layouts and strided views ------*- C++ -*-===//

#ifndef TENSORC_TENSOR_H
#define TENSORC_TENSOR_H

#include "tensorc/Status.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tensorc {

/// The numbers are stored in compiled modules and never change.
enum class DType : uint8_t {
  Bool = 0,
  I8 = 1,
  I16 = 2,
  I32 = 3,
  I64 = 4,
  U8 = 5,
  U16 = 6,
  U32 = 7,
  U64 = 8,
  F16 = 9,
  BF16 = 10,
  F32 = 11,
  F64 = 12,
  C64 = 13,
  C128 = 14,
  /// Four exponent bits and no infinity: PyTorch's float8_e4m3fn.
  F8E4M3 = 15,
  F8E5M2 = 16,
};

TENSORC_API size_t byteWidth(DType dtype);
/// "bool", "i8", "u8", "bf16", "c64" and so on.
TENSORC_API std::string_view toString(DType dtype);
TENSORC_API std::optional<DType> parseDType(std::string_view name);

/// Where memory lives.
struct Device {
  enum Kind { Host = 0, Cuda = 1 };
  Kind kind = Host;
  int ordinal = 0;

  bool operator==(const Device &) const = default;
};

/// An extent or a stride that only each run's operands give.
inline constexpr int64_t kDynamic = INT64_MIN;

/// All that the compiler knows of an operand.
struct TensorType {
  DType dtype = DType::F32;
  std::vector<int64_t> shape;
  /// In elements; zero and negative are allowed. Empty means row-major.
  std::vector<int64_t> strides;
  /// The address of the first element is a multiple of this many bytes.
  unsigned alignment = 16;

  bool operator==(const TensorType &) const = default;
};

/// "128x64xf32", followed by the strides unless they are row-major.
TENSORC_API std::string toString(const TensorType &type);

/// A strided view of memory that the caller owns.
struct TensorView {
  /// The element whose indices are all zero. Inputs are never written.
  void *data = nullptr;
  DType dtype = DType::F32;
  std::vector<int64_t> shape;
  /// In elements; zero and negative are allowed. Empty means row-major.
  std::vector<int64_t> strides;
  Device device;

  /// The view's layout, with the alignment that its address has.
  TENSORC_API TensorType type() const;
};

} // namespace tensorc

#endif // TENSORC_TENSOR_H
