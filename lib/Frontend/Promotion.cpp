//===- Promotion.cpp - The type that mixed operands compute in ------------===//

#include "lib/Frontend/Promotion.h"

#include <algorithm>

using namespace tensorc;

namespace {
/// A type holds none of a later kind.
enum class Kind { Bool, Unsigned, Signed, Float, Complex };

struct Rank {
  DType dtype;
  Kind kind;
  /// Of one part, for a complex type.
  int bits;
};
} // namespace

/// In order of preference.
static constexpr Rank kRanks[] = {
    {DType::Bool, Kind::Bool, 1},     {DType::U8, Kind::Unsigned, 8},
    {DType::I8, Kind::Signed, 8},     {DType::U16, Kind::Unsigned, 16},
    {DType::I16, Kind::Signed, 16},   {DType::U32, Kind::Unsigned, 32},
    {DType::I32, Kind::Signed, 32},   {DType::U64, Kind::Unsigned, 64},
    {DType::I64, Kind::Signed, 64},   {DType::F16, Kind::Float, 16},
    {DType::BF16, Kind::Float, 16},   {DType::F32, Kind::Float, 32},
    {DType::F64, Kind::Float, 64},    {DType::C64, Kind::Complex, 32},
    {DType::C128, Kind::Complex, 64},
};

/// NumPy's "safe" casts, among which it counts 64-bit integers to f64.
static bool holds(const Rank &wide, DType dtype) {
  const Rank &narrow = *std::ranges::find(kRanks, dtype, &Rank::dtype);
  if (wide.kind < narrow.kind)
    return false;
  if (wide.dtype == dtype || wide.bits > narrow.bits)
    return true;
  if (narrow.kind == Kind::Float)
    return wide.kind == Kind::Complex && wide.bits == narrow.bits;
  return wide.kind >= Kind::Float && wide.bits == 64;
}

bool frontend::isComplex(DType dtype) {
  return dtype == DType::C64 || dtype == DType::C128;
}

DType frontend::promoteAsNumPy(std::span<const DType> dtypes) {
  auto holdsAll = [&](const Rank &wide) {
    return std::ranges::all_of(dtypes,
                               [&](DType dtype) { return holds(wide, dtype); });
  };
  return std::ranges::find_if(kRanks, holdsAll)->dtype;
}
