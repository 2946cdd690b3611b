//===- Random.h - Random numbers that a seed fixes --------------*- C++ -*-===//

#ifndef TENSORC_LIB_EINSUM_RANDOM_H
#define TENSORC_LIB_EINSUM_RANDOM_H

#include <cmath>
#include <cstdint>

namespace tensorc::notation {

/// SplitMix64. The standard library's distributions differ among its makers.
class Random {
public:
  explicit Random(uint64_t seed) : state(seed) {}

  uint64_t bits() {
    uint64_t mixed = state += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111eb;
    return mixed ^ (mixed >> 31);
  }

  uint64_t below(uint64_t bound) { return bits() % bound; }
  /// Strictly between 0 and 1.
  double uniform() {
    return (static_cast<double>(bits() >> 12) + 0.5) * 0x1p-52;
  }
  double logUniform(double low, double high) {
    return low * std::pow(high / low, uniform());
  }
  /// Subtracting this from scores and taking the lowest draws each with a
  /// probability in proportion to exp(-score).
  double gumbel() { return -std::log(-std::log(uniform())); }

private:
  uint64_t state;
};

} // namespace tensorc::notation

#endif // TENSORC_LIB_EINSUM_RANDOM_H
