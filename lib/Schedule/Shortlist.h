//===- Shortlist.h - The best few of each size ------------------*- C++ -*-===//

#ifndef TENSORC_LIB_SCHEDULE_SHORTLIST_H
#define TENSORC_LIB_SCHEDULE_SHORTLIST_H

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <vector>

namespace tensorc::schedule {

template <typename T>
struct Scored {
  T value;
  double cost;
};

/// Keeps the cheapest few values of each size class.
template <typename T>
class Shortlist {
public:
  explicit Shortlist(size_t perClass) : perClass(perClass) {}

  void offer(int64_t sizeClass, const T &value, double cost) {
    std::vector<Scored<T>> &kept = classes[sizeClass];
    auto place = std::ranges::upper_bound(kept, cost, {}, &Scored<T>::cost);
    if (size_t(place - kept.begin()) == perClass)
      return;
    kept.insert(place, {value, cost});
    if (kept.size() > perClass)
      kept.pop_back();
  }

  /// The cheapest first.
  std::vector<Scored<T>> take() {
    std::vector<Scored<T>> all;
    for (auto &[sizeClass, kept] : classes)
      std::ranges::move(kept, std::back_inserter(all));
    std::ranges::stable_sort(all, {}, &Scored<T>::cost);
    return all;
  }

private:
  size_t perClass;
  std::map<int64_t, std::vector<Scored<T>>> classes;
};

/// Sizes within a factor of about `2^(1 / steps)` share a class.
inline int64_t sizeClass(int64_t size, int64_t steps) {
  return std::lround(steps * std::log2(size));
}

} // namespace tensorc::schedule

#endif // TENSORC_LIB_SCHEDULE_SHORTLIST_H
