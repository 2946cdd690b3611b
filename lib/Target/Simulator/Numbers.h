//===- Numbers.h - The tensor cores' number formats -------------*- C++ -*-===//

#ifndef TENSORC_LIB_TARGET_SIMULATOR_NUMBERS_H
#define TENSORC_LIB_TARGET_SIMULATOR_NUMBERS_H

#include <bit>
#include <cstdint>
#include <limits>

namespace tensorc::sim {

/// The bits of an f32 that a tf32 keeps.
inline constexpr uint32_t kTf32Bits = 0xffffe000;

inline float fromTf32(uint32_t bits) {
  return std::bit_cast<float>(bits & kTf32Bits);
}

inline float fromBf16(uint32_t bits) {
  return std::bit_cast<float>(bits << 16);
}

inline float fromF16(uint32_t bits) {
  // In a float's fields the exponent is 112 too small, unless it is all ones.
  uint32_t fields = (bits & 0x8000) << 16 | (bits & 0x7fff) << 13;
  if ((bits & 0x7c00) == 0x7c00)
    return std::bit_cast<float>(fields | 0x7f800000);
  return std::bit_cast<float>(fields) * 0x1p112F;
}

inline float fromE5M2(uint32_t bits) { return fromF16(bits << 8); }

inline float fromE4M3(uint32_t bits) {
  if ((bits & 0x7f) == 0x7f)
    return std::numeric_limits<float>::quiet_NaN();
  return fromF16((bits & 0x80) << 8 | (bits & 0x7f) << 7) * 0x1p8F;
}

enum class Ties { ToEven, AwayFromZero };

inline uint32_t roundToTf32(uint32_t bits, Ties ties) {
  if ((bits & 0x7fffffff) > 0x7f800000)
    return 0x7fffffff & kTf32Bits;
  bool tieRoundsUp = ties == Ties::AwayFromZero || bits & 0x2000;
  return (bits + 0xfff + tieRoundsUp) & kTf32Bits;
}

} // namespace tensorc::sim

#endif // TENSORC_LIB_TARGET_SIMULATOR_NUMBERS_H
