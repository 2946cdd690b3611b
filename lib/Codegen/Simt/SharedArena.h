//===- SharedArena.h - Shared memory and its barriers -----------*- C++ -*-===//

#ifndef TENSORC_LIB_CODEGEN_SIMT_SHAREDARENA_H
#define TENSORC_LIB_CODEGEN_SIMT_SHAREDARENA_H

#include "lib/Codegen/Kit/ThreadBlock.h"

#include <map>

namespace tensorc::codegen {

/// Hands out shared memory as a kernel is emitted, from its first op to its
/// last, and emits the barriers that reuse calls for.
class SharedArena {
public:
  explicit SharedArena(const ThreadBlock &block) : block(block) {}

  /// Memory that this thread may write at once, until `release`.
  int64_t allocate(int64_t bytes);
  void release(int64_t start) { taken.erase(start); }
  /// The same, until the next call of either.
  int64_t borrow(int64_t bytes);
  /// How much can be borrowed at no cost in occupancy, or at little.
  int64_t spareBytes() const;
  int64_t peakBytes() const { return peak; }

  /// Notes writes that other threads are to read after `beginRead`.
  void noteWrite() { hasUnseenWrites = true; }
  void beginRead();
  /// Notes reads that follow a barrier of the caller's own.
  void noteRead();
  void noteBarrier() { hasUnseenWrites = mayBeRead = false; }
  void barrier();
  /// For wherever control flow parts or meets.
  void endBlock() { beginRead(); }

private:
  const ThreadBlock &block;
  /// From start to end.
  std::map<int64_t, int64_t> taken;
  int64_t peak = 0;
  bool hasUnseenWrites = false, mayBeRead = false;
};

} // namespace tensorc::codegen

#endif // TENSORC_LIB_CODEGEN_SIMT_SHAREDARENA_H
