//===- PlanCache.h - Plans that have been compiled before -------*- C++ -*-===//

#ifndef TENSORC_LIB_JIT_PLANCACHE_H
#define TENSORC_LIB_JIT_PLANCACHE_H

#include "tensorc/Plan.h"

#include "llvm/ADT/StringMap.h"

#include <atomic>
#include <deque>
#include <shared_mutex>

namespace tensorc::jit {

/// A bounded map from keys to plans, for any number of threads. When full it
/// drops the oldest plan that has not been used since its last turn to go: that
/// is close to least recently used, and lets hits share the lock.
class PlanCache {
public:
  explicit PlanCache(size_t capacity) : capacity(capacity) {}

  std::optional<Plan> find(llvm::StringRef key) const;

  /// Returns the plan now under `key`, which is another thread's if that thread
  /// came first.
  Plan insert(llvm::StringRef key, const Plan &plan);

private:
  struct Entry {
    explicit Entry(Plan plan) : plan(std::move(plan)) {}

    Plan plan;
    mutable std::atomic<bool> used = false;
  };

  Plan evict();

  const size_t capacity;
  mutable std::shared_mutex mutex;
  llvm::StringMap<Entry> entries;
  /// Oldest first.
  std::deque<llvm::StringMapEntry<Entry> *> queue;
};

} // namespace tensorc::jit

#endif // TENSORC_LIB_JIT_PLANCACHE_H
