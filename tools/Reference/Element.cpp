//===- Element.cpp - Single elements of every type ------------------------===//

#include "tools/Reference/Element.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

using namespace tensorc;
using namespace tensorc::reference;

static_assert(std::numeric_limits<long double>::digits >= 64);
static_assert(std::endian::native == std::endian::little);

Kind reference::kindOf(DType dtype) {
  if (dtype == DType::Bool)
    return Kind::Bool;
  if (dtype <= DType::I64)
    return Kind::Signed;
  if (dtype <= DType::U64)
    return Kind::Unsigned;
  return partOf(dtype) == dtype ? Kind::Real : Kind::Complex;
}

DType reference::partOf(DType dtype) {
  if (dtype == DType::C64)
    return DType::F32;
  return dtype == DType::C128 ? DType::F64 : dtype;
}

int reference::digitsOf(DType dtype) {
  switch (partOf(dtype)) {
  case DType::Bool:
    return 1;
  case DType::F8E4M3:
    return 4;
  case DType::F8E5M2:
    return 3;
  case DType::F16:
    return 11;
  case DType::BF16:
    return 8;
  case DType::F32:
    return 24;
  case DType::F64:
    return 53;
  default:
    return 8 * byteWidth(dtype) - (kindOf(dtype) == Kind::Signed);
  }
}

/// NumPy's safe casting, by which f64 is deemed to hold any integer.
static bool holds(DType wide, DType narrow) {
  if (wide == narrow || narrow == DType::Bool)
    return true;
  if (!isFloating(wide))
    return !isFloating(narrow) && digitsOf(wide) > digitsOf(narrow) &&
           (kindOf(wide) == Kind::Signed || kindOf(narrow) == Kind::Unsigned);
  if (kindOf(wide) < kindOf(narrow))
    return false;
  return partOf(wide) == DType::F64 || partOf(wide) == narrow ||
         byteWidth(partOf(wide)) > byteWidth(partOf(narrow));
}

DType reference::promote(std::span<const DType> dtypes) {
  return *std::find_if(kDTypes.begin(), kDTypes.end(), [&](DType wide) {
    return std::all_of(dtypes.begin(), dtypes.end(),
                       [&](DType narrow) { return holds(wide, narrow); });
  });
}

namespace {
/// A format of at most 16 bits. Without an infinity it saturates, and its one
/// NaN has every bit set.
template <int Bits, int Fraction, bool HasInfinity = true>
struct Narrow {
  static constexpr int kBias = (1 << (Bits - 2 - Fraction)) - 1;
  static constexpr uint64_t kSign = 1 << (Bits - 1), kNan = kSign - 1;
  static constexpr uint64_t kGreatest =
      HasInfinity ? (2 * kBias + 1) << Fraction : kNan - 1;

  static uint16_t encode(double value) {
    uint64_t sign = std::signbit(value) ? kSign : 0;
    if (std::isnan(value))
      return sign | kNan;
    auto bits = std::bit_cast<uint64_t>(std::abs(value));
    constexpr uint64_t rebias = uint64_t(1023 - kBias) << 52;
    if (bits < rebias + (uint64_t(1) << 52))
      return sign |
             std::lrint(std::ldexp(std::abs(value), kBias - 1 + Fraction));
    // A carry out of the fraction rightly raises the exponent.
    constexpr int dropped = 52 - Fraction;
    bits += (uint64_t(1) << (dropped - 1)) - 1 + (bits >> dropped & 1);
    return sign | std::min((bits - rebias) >> dropped, kGreatest);
  }

  static double decode(uint16_t bits) {
    uint64_t rest = bits & kNan;
    double magnitude = rest > kGreatest ? NAN : INFINITY;
    if (rest < (1U << Fraction))
      magnitude = std::ldexp(rest, 1 - kBias - Fraction);
    else if (rest < kGreatest + !HasInfinity)
      magnitude = std::bit_cast<double>((rest << (52 - Fraction)) +
                                        (uint64_t(1023 - kBias) << 52));
    return bits & kSign ? -magnitude : magnitude;
  }
};

using E4M3 = Narrow<8, 3, /*HasInfinity=*/false>;
using E5M2 = Narrow<8, 2>;
using Half = Narrow<16, 10>;
using Brain = Narrow<16, 7>;
} // namespace

uint8_t reference::encodeE4M3(double value) { return E4M3::encode(value); }
uint8_t reference::encodeE5M2(double value) { return E5M2::encode(value); }
uint16_t reference::encodeF16(double value) { return Half::encode(value); }
uint16_t reference::encodeBF16(double value) { return Brain::encode(value); }

uint64_t reference::wrap(Number value) {
  return value.real() < 0 ? -static_cast<uint64_t>(-value.real())
                          : static_cast<uint64_t>(value.real());
}

template <typename T>
static T read(const void *address) {
  T value;
  std::memcpy(&value, address, sizeof(T));
  return value;
}

template <typename T>
static void write(void *address, T value) {
  std::memcpy(address, &value, sizeof(T));
}

Number reference::load(DType dtype, const void *address) {
  switch (dtype) {
  case DType::F8E4M3:
    return E4M3::decode(read<uint8_t>(address));
  case DType::F8E5M2:
    return E5M2::decode(read<uint8_t>(address));
  case DType::F16:
    return Half::decode(read<uint16_t>(address));
  case DType::BF16:
    return Brain::decode(read<uint16_t>(address));
  case DType::F32:
    return read<float>(address);
  case DType::F64:
    return read<double>(address);
  case DType::C64:
    return read<std::complex<float>>(address);
  case DType::C128:
    return read<std::complex<double>>(address);
  default:
    uint64_t bits = 0;
    std::memcpy(&bits, address, byteWidth(dtype));
    if (kindOf(dtype) != Kind::Signed)
      return bits;
    size_t unused = 64 - 8 * byteWidth(dtype);
    return static_cast<int64_t>(bits << unused) >> unused;
  }
}

void reference::store(DType dtype, void *address, Number value) {
  switch (dtype) {
  case DType::Bool:
    return write<uint8_t>(address, value != Number());
  case DType::F8E4M3:
    return write(address, encodeE4M3(value.real()));
  case DType::F8E5M2:
    return write(address, encodeE5M2(value.real()));
  case DType::F16:
    return write(address, encodeF16(value.real()));
  case DType::BF16:
    return write(address, encodeBF16(value.real()));
  case DType::F32:
    return write<float>(address, value.real());
  case DType::F64:
    return write<double>(address, value.real());
  case DType::C64:
    return write(address, std::complex<float>(value));
  case DType::C128:
    return write(address, std::complex<double>(value));
  default:
    uint64_t bits = wrap(value);
    std::memcpy(address, &bits, byteWidth(dtype));
  }
}

Number reference::convert(DType dtype, Number value) {
  std::array<std::byte, 16> element{};
  store(dtype, element.data(), value);
  return load(dtype, element.data());
}
