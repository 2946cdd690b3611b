//===- Promotion.cpp - The type that mixed operands compute in ------------===//

#include "lib/Frontend/Promotion.h"

#include "runtime/Errors.h"

#include <algorithm>

using namespace tensorc;
using namespace tensorc::frontend;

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
    {DType::I64, Kind::Signed, 64},   {DType::F8E4M3, Kind::Float, 8},
    {DType::F8E5M2, Kind::Float, 8},  {DType::F16, Kind::Float, 16},
    {DType::BF16, Kind::Float, 16},   {DType::F32, Kind::Float, 32},
    {DType::F64, Kind::Float, 64},    {DType::C64, Kind::Complex, 32},
    {DType::C128, Kind::Complex, 64},
};

static const Rank &rankOf(DType dtype) {
  return *std::ranges::find(kRanks, dtype, &Rank::dtype);
}

/// NumPy's "safe" casts, among which it counts 64-bit integers to f64.
static bool holds(const Rank &wide, DType dtype) {
  const Rank &narrow = rankOf(dtype);
  if (wide.kind < narrow.kind)
    return false;
  if (wide.dtype == dtype || wide.bits > narrow.bits)
    return true;
  if (narrow.kind == Kind::Float)
    return wide.kind == Kind::Complex && wide.bits == narrow.bits;
  return wide.kind >= Kind::Float && wide.bits == 64;
}

Category frontend::categoryOf(DType dtype) {
  Kind kind = rankOf(dtype).kind;
  if (kind == Kind::Bool)
    return Category::Bool;
  if (kind == Kind::Complex)
    return Category::Complex;
  return kind == Kind::Float ? Category::Real : Category::Integer;
}

bool frontend::isComplex(DType dtype) {
  return dtype == DType::C64 || dtype == DType::C128;
}

bool frontend::isFp8(DType dtype) {
  return dtype == DType::F8E4M3 || dtype == DType::F8E5M2;
}

bool frontend::isUnsigned(DType dtype) {
  return rankOf(dtype).kind == Kind::Unsigned;
}

DType frontend::partOf(DType dtype) {
  if (!isComplex(dtype))
    return dtype;
  return dtype == DType::C64 ? DType::F32 : DType::F64;
}

DType frontend::withoutHalves(DType dtype) {
  const Rank &rank = rankOf(dtype);
  return rank.kind == Kind::Float && rank.bits < 32 ? DType::F32 : dtype;
}

DType frontend::widestLike(DType dtype) {
  Kind kind = rankOf(dtype).kind;
  for (const Rank &rank : kRanks)
    if (rank.kind == kind)
      dtype = rank.dtype;
  return dtype;
}

DType frontend::promoteAsNumPy(std::span<const DType> dtypes) {
  auto holdsAll = [&](const Rank &wide) {
    return std::ranges::all_of(dtypes,
                               [&](DType dtype) { return holds(wide, dtype); });
  };
  return std::ranges::find_if(kRanks, holdsAll)->dtype;
}

/// The common type of the operands of one priority, if there are any.
static Result<std::optional<DType>>
promoteEquals(std::span<const Promotee> operands, Priority priority) {
  std::vector<DType> dtypes;
  for (const Promotee &operand : operands)
    if (operand.priority == priority)
      dtypes.push_back(operand.dtype);
  if (dtypes.empty())
    return std::optional<DType>();

  // Integers lend no width to a float.
  Category least = std::min(
      categoryOf(std::ranges::max(dtypes, {}, categoryOf)), Category::Real);
  std::erase_if(dtypes, [&](DType dtype) { return categoryOf(dtype) < least; });
  for (DType wide : dtypes) {
    if (!isUnsigned(wide) || wide == DType::U8)
      continue;
    if (priority == Priority::Scalar)
      return std::optional(wide);
    for (DType other : dtypes)
      if (other != wide)
        return makeError(ErrorCode::InvalidType, toString(wide), " and ",
                         toString(other), " have no common type");
  }
  return std::optional(promoteAsNumPy(dtypes));
}

Result<DType> frontend::promoteAsPyTorch(std::span<const Promotee> operands) {
  std::optional<DType> common;
  for (Priority priority :
       {Priority::Scalar, Priority::ZeroAxes, Priority::Tensor}) {
    TC_TRY_LET(higher, promoteEquals(operands, priority));
    if (!higher)
      continue;
    if (!common || categoryOf(*common) <= categoryOf(*higher))
      common = higher;
    else if (categoryOf(*higher) == Category::Real)
      common = promoteAsNumPy({{*higher, DType::C64}});
  }
  return *common;
}

DType frontend::resultTypeOf(Promotion kind, DType common) {
  switch (kind) {
  case Promotion::Default:
  case Promotion::NoOpmath:
    break;
  case Promotion::IntToFloat:
    return categoryOf(common) < Category::Real ? DType::F32 : common;
  case Promotion::AlwaysBool:
    return DType::Bool;
  case Promotion::ComplexToFloat:
    return partOf(common);
  case Promotion::BoolToLong:
    return common == DType::Bool ? DType::I64 : common;
  }
  return common;
}

DType frontend::computeTypeOf(Promotion kind, DType common) {
  if (kind == Promotion::NoOpmath)
    return common;
  bool lifts = kind == Promotion::IntToFloat || kind == Promotion::BoolToLong;
  return withoutHalves(lifts ? resultTypeOf(kind, common) : common);
}
