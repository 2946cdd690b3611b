//===- PlanCache.cpp - Plans that have been compiled before ---------------===//

#include "lib/Jit/PlanCache.h"

#include <mutex>

using namespace tensorc;
using namespace tensorc::jit;

std::optional<Plan> PlanCache::find(llvm::StringRef key) const {
  std::shared_lock lock(mutex);
  auto found = entries.find(key);
  if (found == entries.end())
    return std::nullopt;
  found->second.used.store(true, std::memory_order_relaxed);
  return found->second.plan;
}

Plan PlanCache::evict() {
  while (queue.front()->second.used.exchange(false)) {
    queue.push_back(queue.front());
    queue.pop_front();
  }
  Plan plan = std::move(queue.front()->second.plan);
  entries.erase(queue.front()->first());
  queue.pop_front();
  return plan;
}

Plan PlanCache::insert(llvm::StringRef key, const Plan &plan) {
  // Unloading code is slow, so this outlives the lock.
  std::optional<Plan> evicted;
  std::lock_guard lock(mutex);
  auto [entry, isNew] = entries.try_emplace(key, plan);
  if (!isNew)
    return entry->second.plan;
  llvm::StringMapEntry<Entry> *added = &*entry;
  if (queue.size() == capacity)
    evicted = evict();
  queue.push_back(added);
  return plan;
}
