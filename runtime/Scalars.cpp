//===- Scalars.cpp - Numbers as kernel parameters -------------------------===//

#include "runtime/Scalars.h"

#include "runtime/Errors.h"
#include "runtime/NarrowFloat.h"

#include <cmath>
#include <cstring>
#include <limits>

using namespace tensorc;
using namespace tensorc::runtime;

/// Holds every 64-bit integer and every double, so nothing is rounded twice.
using Real = long double;
static_assert(std::numeric_limits<Real>::digits >= 64);

using Packed = std::optional<PackedScalar>;

template <typename T>
static PackedScalar bytesOf(T value) {
  PackedScalar packed;
  std::memcpy(packed.bytes.data(), &value, sizeof(value));
  return packed;
}

template <typename T>
static Packed packInteger(Real number) {
  using Limits = std::numeric_limits<T>;
  if (number >= Limits::min() && number <= Limits::max() &&
      static_cast<T>(number) == number)
    return bytesOf(static_cast<T>(number));
  return std::nullopt;
}

template <typename T>
static bool overflows(Real number) {
  return std::isinf(static_cast<T>(number)) && !std::isinf(number);
}

template <typename T>
static Packed packFloat(Real number) {
  return overflows<T>(number) ? Packed() : bytesOf(static_cast<T>(number));
}

template <typename T>
static Packed packComplex(std::complex<Real> number) {
  if (overflows<T>(number.real()) || overflows<T>(number.imag()))
    return std::nullopt;
  return bytesOf(std::complex<T>(number));
}

static Packed packNarrow(Real number, NarrowFloat format) {
  int sign = std::signbit(number) ? format.signBit() : 0;
  if (std::isnan(number))
    return bytesOf<uint16_t>(sign | (format.signBit() - 1));
  if (std::isinf(number))
    return format.hasInfinity ? bytesOf<uint16_t>(sign | format.firstSpecial())
                              : Packed();

  int exponent = std::max(std::ilogb(number), format.leastExponent());
  // The leading one, and any carry from rounding, add to the exponent's field.
  auto significand = static_cast<int>(
      std::rint(std::ldexp(std::abs(number), format.fractionBits - exponent)));
  int bits = ((exponent - format.leastExponent()) << format.fractionBits) +
             significand;
  return bits < format.firstSpecial() ? bytesOf<uint16_t>(sign | bits)
                                      : Packed();
}

static Packed pack(std::complex<Real> number, DType dtype) {
  Real real = number.real();
  switch (dtype) {
  case DType::Bool:
    return packInteger<bool>(real);
  case DType::I8:
    return packInteger<int8_t>(real);
  case DType::I16:
    return packInteger<int16_t>(real);
  case DType::I32:
    return packInteger<int32_t>(real);
  case DType::I64:
    return packInteger<int64_t>(real);
  case DType::U8:
    return packInteger<uint8_t>(real);
  case DType::U16:
    return packInteger<uint16_t>(real);
  case DType::U32:
    return packInteger<uint32_t>(real);
  case DType::U64:
    return packInteger<uint64_t>(real);
  case DType::F8E4M3:
  case DType::F8E5M2:
  case DType::F16:
  case DType::BF16:
    return packNarrow(real, *NarrowFloat::of(dtype));
  case DType::F32:
    return packFloat<float>(real);
  case DType::F64:
    return packFloat<double>(real);
  case DType::C64:
    return packComplex<float>(number);
  case DType::C128:
    return packComplex<double>(number);
  }
  return std::nullopt;
}

std::string runtime::spell(const Scalar &scalar) {
  std::ostringstream text;
  text.precision(std::numeric_limits<double>::max_digits10);
  std::visit([&](auto number) { text << number; }, scalar.value());
  return text.str();
}

Result<PackedScalar> runtime::packScalar(const Scalar &scalar, DType dtype,
                                         size_t position) {
  if (std::holds_alternative<std::complex<double>>(scalar.value()) &&
      dtype != DType::C64 && dtype != DType::C128)
    return makeError(ErrorCode::InvalidType, "scalar ", position,
                     " is the complex number ", spell(scalar),
                     ", but the plan expects ", toString(dtype));
  auto widen = [](auto number) { return std::complex<Real>(number); };
  if (Packed packed = pack(std::visit(widen, scalar.value()), dtype))
    return *packed;
  return invalidArgument("scalar ", position, " is ", spell(scalar),
                         ", but the plan expects ", toString(dtype),
                         ", which cannot hold it");
}

template <typename T>
static T load(const void *address) {
  T value;
  std::memcpy(static_cast<void *>(&value), address, sizeof(T));
  return value;
}

static double widen(int bits, NarrowFloat format) {
  double sign = bits & format.signBit() ? -1 : 1;
  int magnitude = bits & (format.signBit() - 1);
  if (magnitude >= format.firstSpecial())
    return format.hasInfinity && magnitude == format.firstSpecial()
               ? sign * INFINITY
               : NAN;
  // One unit of the exponent's field stands for the leading one.
  int doublings = std::max((magnitude >> format.fractionBits) - 1, 0);
  return sign *
         std::ldexp(magnitude - (doublings << format.fractionBits),
                    format.leastExponent() + doublings - format.fractionBits);
}

Scalar runtime::loadScalar(DType dtype, const void *value) {
  switch (dtype) {
  case DType::Bool:
    return load<uint8_t>(value) != 0;
  case DType::I8:
    return load<int8_t>(value);
  case DType::I16:
    return load<int16_t>(value);
  case DType::I32:
    return load<int32_t>(value);
  case DType::I64:
    return load<int64_t>(value);
  case DType::U8:
    return load<uint8_t>(value);
  case DType::U16:
    return load<uint16_t>(value);
  case DType::U32:
    return load<uint32_t>(value);
  case DType::U64:
    return load<uint64_t>(value);
  case DType::F8E4M3:
  case DType::F8E5M2:
    return widen(load<uint8_t>(value), *NarrowFloat::of(dtype));
  case DType::F16:
  case DType::BF16:
    return widen(load<uint16_t>(value), *NarrowFloat::of(dtype));
  case DType::F32:
    return load<float>(value);
  case DType::F64:
    return load<double>(value);
  case DType::C64:
    return load<std::complex<float>>(value);
  case DType::C128:
    return load<std::complex<double>>(value);
  }
  __builtin_unreachable();
}
