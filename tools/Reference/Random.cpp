//===- Random.cpp - Seeded random data ------------------------------------===//

#include "tools/Reference/Random.h"

#include "tools/Reference/Array.h"
#include "tools/Reference/Loops.h"

#include <cstring>
#include <numbers>

using namespace tensorc;
using namespace tensorc::reference;

/// The sum of four uniform numbers, with mean 0 and variance 1. The irrational
/// scale fills all of a double's digits.
static double toNormal(uint64_t bits) {
  int64_t sum = (bits & 0xffff) + (bits >> 16 & 0xffff) +
                (bits >> 32 & 0xffff) + (bits >> 48);
  return (sum - 2 * 0xffff) * (std::numbers::sqrt3 / 0x10000);
}

static int64_t toSmall(uint64_t bits) { return int64_t(bits % 7) - 3; }

/// Sets each `width` bytes of a view to the low bytes of `make(bits)`.
template <typename Make>
static void fill(const TensorView &view, uint64_t seed, size_t width,
                 Make make) {
  auto *parts = static_cast<std::byte *>(view.data);
  int64_t count = countElements(view.shape) * byteWidth(view.dtype) / width;
  uint64_t sequence = randomBits(seed, 0);
  parallelFor(count, 1 << 18, [=](int64_t begin, int64_t end) {
    for (int64_t n = begin; n < end; ++n) {
      auto value = make(randomBits(sequence, n));
      // A constant size makes the copy one store.
      if (width == sizeof(value))
        std::memcpy(parts + n * width, &value, sizeof(value));
      else
        std::memcpy(parts + n * width, &value, width);
    }
  });
}

void reference::fillRandom(const TensorView &view, uint64_t seed,
                           Values values) {
  size_t width = byteWidth(partOf(view.dtype));
  auto real = [=](uint64_t bits) -> double {
    return values == Values::Small ? toSmall(bits) : toNormal(bits);
  };
  auto with = [&](auto make) { fill(view, seed, width, make); };
  switch (partOf(view.dtype)) {
  case DType::Bool:
    return with([](uint64_t bits) -> uint8_t { return bits % 4 == 0; });
  case DType::F8E4M3:
    return with([=](uint64_t bits) { return encodeE4M3(real(bits)); });
  case DType::F8E5M2:
    return with([=](uint64_t bits) { return encodeE5M2(real(bits)); });
  case DType::F16:
    return with([=](uint64_t bits) { return encodeF16(real(bits)); });
  case DType::BF16:
    return with([=](uint64_t bits) { return encodeBF16(real(bits)); });
  case DType::F32:
    return with([=](uint64_t bits) -> float { return real(bits); });
  case DType::F64:
    return with(real);
  default:
    if (values == Values::Wide)
      return with([](uint64_t bits) { return bits; });
    if (kindOf(view.dtype) == Kind::Unsigned)
      return with([](uint64_t bits) { return bits % 4; });
    return with(toSmall);
  }
}
