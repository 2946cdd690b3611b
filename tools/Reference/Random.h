//===- Random.h - Seeded random data ----------------------------*- C++ -*-===//

#ifndef TENSORC_TOOLS_REFERENCE_RANDOM_H
#define TENSORC_TOOLS_REFERENCE_RANDOM_H

#include "tensorc/Tensor.h"

namespace tensorc::reference {

/// The `n`th number of the sequence `seed`, by SplitMix64. It needs no state,
/// so any number of threads give the same data.
inline uint64_t randomBits(uint64_t seed, uint64_t n) {
  uint64_t bits = seed + (n + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

enum class Values {
  /// Floats close to standard normal, and small integers.
  Normal,
  /// Whole numbers from -3 to 3, or from 0 if unsigned, in every type.
  Small,
  /// Floats as for Normal, and integers over their whole range.
  Wide,
};

/// Fills a row-major view.
void fillRandom(const TensorView &view, uint64_t seed,
                Values values = Values::Normal);

} // namespace tensorc::reference

#endif // TENSORC_TOOLS_REFERENCE_RANDOM_H
