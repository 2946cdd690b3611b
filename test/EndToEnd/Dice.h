//===- Dice.h - Seeded choices for random tests -----------------*- C++ -*-===//
//
// Random tests take two variables from the environment. TENSORC_TEST_SCALE
// multiplies the number of cases, and TENSORC_TEST_SEED, which every failure
// prints, runs that case alone; 100-199 runs those hundred.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_TEST_ENDTOEND_DICE_H
#define TENSORC_TEST_ENDTOEND_DICE_H

#include "tools/Reference/Random.h"

#include <cmath>
#include <cstring>

namespace tensorc::test {

/// Seeded choices, the same with every standard library.
class Dice {
public:
  explicit Dice(uint64_t seed) : seed(reference::randomBits(seed, 0)) {}

  int64_t between(int64_t low, int64_t high) {
    return low + reference::randomBits(seed, rolls++) % (high - low + 1);
  }
  bool percent(int chance) { return between(1, 100) <= chance; }

  template <typename Range>
  auto pick(const Range &range) {
    return std::data(range)[between(0, std::size(range) - 1)];
  }
  template <typename T>
  T pick(std::initializer_list<T> list) {
    return pick<std::initializer_list<T>>(list);
  }

  template <typename Range>
  Range shuffled(Range range) {
    for (size_t i = 1; i < range.size(); ++i)
      std::swap(range[i], range[between(0, i)]);
    return range;
  }

private:
  uint64_t seed;
  uint64_t rolls = 0;
};

/// The first seed of a test of `count` cases, and the one after its last.
inline std::pair<uint64_t, uint64_t> chooseSeeds(int count) {
  if (const char *seeds = std::getenv("TENSORC_TEST_SEED")) {
    const char *dash = std::strchr(seeds, '-');
    return {std::stoull(seeds), std::stoull(dash ? dash + 1 : seeds) + 1};
  }
  const char *scale = std::getenv("TENSORC_TEST_SCALE");
  return {0, scale ? std::ceil(count * std::stod(scale)) : count};
}

} // namespace tensorc::test

#endif // TENSORC_TEST_ENDTOEND_DICE_H
