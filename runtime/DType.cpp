//===- DType.cpp - Names and widths of the element types ------------------===//

#include "tensorc/Tensor.h"

#include <array>

using namespace tensorc;

namespace {
struct DTypeInfo {
  std::string_view name;
  size_t bytes;
};
} // namespace

/// Indexed by DType.
static constexpr auto kDTypes = std::to_array<DTypeInfo>({
    {"bool", 1},
    {"i8", 1},
    {"i16", 2},
    {"i32", 4},
    {"i64", 8},
    {"u8", 1},
    {"u16", 2},
    {"u32", 4},
    {"u64", 8},
    {"f16", 2},
    {"bf16", 2},
    {"f32", 4},
    {"f64", 8},
    {"c64", 8},
    {"c128", 16},
    {"f8e4m3", 1},
    {"f8e5m2", 1},
});

/// A caller can cast any number to a DType, and messages must still name it.
static DTypeInfo describe(DType dtype) {
  auto index = static_cast<size_t>(dtype);
  return index < kDTypes.size() ? kDTypes[index] : DTypeInfo{"unknown", 0};
}

size_t tensorc::byteWidth(DType dtype) { return describe(dtype).bytes; }

std::string_view tensorc::toString(DType dtype) { return describe(dtype).name; }

std::optional<DType> tensorc::parseDType(std::string_view name) {
  for (size_t i = 0; i < kDTypes.size(); ++i)
    if (kDTypes[i].name == name)
      return static_cast<DType>(i);
  return std::nullopt;
}
