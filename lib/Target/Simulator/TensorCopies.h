//===- TensorCopies.h - TMA loads and stores --------------------*- C++ -*-===//

#ifndef TENSORC_LIB_TARGET_SIMULATOR_TENSORCOPIES_H
#define TENSORC_LIB_TARGET_SIMULATOR_TENSORCOPIES_H

#include "runtime/TensorMap.h"

#include <array>
#include <deque>
#include <map>
#include <optional>
#include <string>

namespace tensorc::sim {

class Block;

/// What one cp.async.bulk.tensor moves. In shared memory the box is dense,
/// innermost axis first, and then swizzled.
struct Box {
  const runtime::BoundTensorMap *tensor = nullptr;
  std::byte *shared = nullptr;
  unsigned rank = 0;
  std::array<int32_t, runtime::kMaxTensorMapRank> origin = {};
};

/// All but unfinishedWork() is for the thread that is running.
class TensorCopies {
public:
  explicit TensorCopies(Block &block) : block(block) {}

  void startLoad(const Box &box, const void *mbarrier);
  /// The store happens once its group has been waited for.
  void startStore(const Box &box);
  void commitStores();
  /// Completes all committed groups but the `pending` latest.
  void waitForStores(uint32_t pending);

  std::optional<std::string> unfinishedWork() const;

private:
  struct Store {
    Box box;
    uint32_t group;
  };
  struct Queue {
    std::deque<Store> stores;
    uint32_t groups = 0;
  };

  void checkShape(const Box &box);
  void checkGlobal(const Box &box, bool writes);

  Block &block;
  /// By thread.
  std::map<unsigned, Queue> queues;
};

} // namespace tensorc::sim

#endif // TENSORC_LIB_TARGET_SIMULATOR_TENSORCOPIES_H
