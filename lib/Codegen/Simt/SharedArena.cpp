//===- SharedArena.cpp - Shared memory and its barriers -------------------===//

#include "lib/Codegen/Simt/SharedArena.h"

#include "lib/Schedule/TensorBox.h"

using namespace tensorc::codegen;
using namespace tensorc::schedule;

int64_t SharedArena::borrow(int64_t bytes) {
  if (mayBeRead)
    barrier();
  int64_t start = 0;
  for (auto [begin, end] : taken)
    if (start + bytes > begin)
      start = roundUp(end, kSwizzleRows * kMaxSwizzleBytes);
    else
      break;
  peak = std::max(peak, start + bytes);
  return start;
}

int64_t SharedArena::allocate(int64_t bytes) {
  int64_t start = borrow(bytes);
  taken[start] = start + bytes;
  return start;
}

int64_t SharedArena::spareBytes() const {
  constexpr int64_t kLittle = 16 << 10;
  return std::max(kLittle, peak - (taken.empty() ? 0 : taken.rbegin()->second));
}

void SharedArena::beginRead() {
  if (hasUnseenWrites)
    block.barrier();
  noteRead();
}

void SharedArena::noteRead() {
  hasUnseenWrites = false;
  mayBeRead = true;
}

void SharedArena::barrier() {
  block.barrier();
  noteBarrier();
}
