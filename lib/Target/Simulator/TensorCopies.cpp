//===- TensorCopies.cpp - TMA loads and stores ----------------------------===//

#include "lib/Target/Simulator/TensorCopies.h"

#include "lib/Target/Simulator/Block.h"
#include "lib/Target/Simulator/Numbers.h"

#include <algorithm>
#include <numeric>

using namespace tensorc::sim;
using tensorc::runtime::kTensorMapAlignment;
using tensorc::runtime::TensorMap;

static constexpr size_t kBoxAlignment = 128;

static int64_t bytesOf(const Box &box) {
  const TensorMap &map = *box.tensor->map;
  return std::reduce(map.box.begin(), map.box.end(), map.elementBytes,
                     std::multiplies());
}

/// The address of the `index`th element of a box; null outside the tensor.
static std::byte *globalAddress(const Box &box, int64_t index) {
  const TensorMap &map = *box.tensor->map;
  int64_t offset = 0;
  for (unsigned axis = 0; axis < box.rank; index /= map.box[axis++]) {
    int64_t position = box.origin[axis] + index % map.box[axis];
    if (position < 0 || position >= map.extents[axis])
      return nullptr;
    offset += position * map.strideBytes[axis];
  }
  return box.tensor->first + offset;
}

/// Calls `visit(shared, global, bytes)` on each chunk of a box, of which the
/// first `bytes` lie inside the tensor. If none do, `global` is null.
template <typename Visit>
static void forEachChunk(Block &block, const Box &box, Visit visit) {
  const TensorMap &map = *box.tensor->map;
  size_t start = block.sharedOffset(box.shared);
  for (int64_t offset = 0, end = bytesOf(box); offset < end;
       offset += kChunkBytes) {
    int64_t index = offset / map.elementBytes;
    std::byte *global = globalAddress(box, index);
    int64_t restOfRow = map.extents[0] - box.origin[0] - index % map.box[0];
    int64_t bytes =
        std::min<int64_t>(kChunkBytes, restOfRow * map.elementBytes);
    visit(block.sharedBase() + swizzle(start + offset, map.swizzleBytes),
          global, global ? bytes : 0);
  }
}

static void roundChunkToTf32(std::byte *chunk) {
  std::array<uint32_t, kChunkBytes / sizeof(float)> words;
  std::memcpy(words.data(), chunk, kChunkBytes);
  for (uint32_t &word : words)
    word = roundToTf32(word, Ties::ToEven);
  std::memcpy(chunk, words.data(), kChunkBytes);
}

void TensorCopies::checkShape(const Box &box) {
  const TensorMap &map = *box.tensor->map;
  if (box.rank != map.extents.size())
    block.fail("a TMA copy has ", box.rank,
               " coordinates, but its map has the rank ", map.extents.size());
  if (int64_t start = box.origin[0] * map.elementBytes;
      start % kTensorMapAlignment != 0)
    block.fail("misaligned TMA copy: its rows must start at a multiple of ",
               kTensorMapAlignment, " bytes, but start at ", start);
  if (int64_t rowBytes = map.box[0] * map.elementBytes;
      rowBytes < map.swizzleBytes)
    block.fail("the simulator does not model rows of ", rowBytes,
               " bytes under a swizzle of ", map.swizzleBytes);
}

void TensorCopies::checkGlobal(const Box &box, bool writes) {
  forEachChunk(block, box, [&](std::byte *, std::byte *global, size_t bytes) {
    if (global)
      block.checkGlobal(writes ? AccessKind::Write : AccessKind::Read, global,
                        writes ? kChunkBytes : bytes, kTensorMapAlignment);
  });
}

void TensorCopies::startLoad(const Box &box, const void *mbarrier) {
  checkShape(box);
  block.checkShared(AccessKind::AsyncWrite, box.shared, bytesOf(box),
                    kBoxAlignment);
  checkGlobal(box, /*writes=*/false);
  block.barriers().addLoad(mbarrier, block.sharedOffset(box.shared),
                           bytesOf(box));
  // Nobody may look at the bytes before they land, so they can move now.
  forEachChunk(block, box,
               [&](std::byte *shared, std::byte *global, size_t bytes) {
                 std::fill_n(shared, kChunkBytes, std::byte{0});
                 std::copy_n(global, bytes, shared);
                 if (box.tensor->map->roundsToTf32)
                   roundChunkToTf32(shared);
               });
}

void TensorCopies::startStore(const Box &box) {
  checkShape(box);
  if (int32_t least = std::ranges::min(box.origin); least < 0)
    block.fail("a TMA store has the negative coordinate ", least);
  block.checkShared(AccessKind::AsyncRead, box.shared, bytesOf(box),
                    kBoxAlignment);
  checkGlobal(box, /*writes=*/true);
  Queue &queue = queues[block.threadIndex()];
  queue.stores.push_back({box, queue.groups});
}

void TensorCopies::commitStores() { ++queues[block.threadIndex()].groups; }

void TensorCopies::waitForStores(uint32_t pending) {
  unsigned thread = block.threadIndex();
  auto &[stores, groups] = queues[thread];
  for (; !stores.empty() && groups - stores.front().group > pending;
       stores.pop_front()) {
    const Box &box = stores.front().box;
    // A store is clipped in whole chunks, even where a row ends inside one.
    forEachChunk(block, box, [](std::byte *shared, std::byte *global, size_t) {
      if (global)
        std::copy_n(shared, kChunkBytes, global);
    });
    block.sharedMemory().endAsyncRead(thread / kWarpgroupSize, thread,
                                      block.sharedOffset(box.shared),
                                      bytesOf(box));
  }
}

std::optional<std::string> TensorCopies::unfinishedWork() const {
  for (const auto &[thread, queue] : queues)
    if (!queue.stores.empty())
      return "a TMA store that thread " + std::to_string(thread) +
             " has not waited for";
  return std::nullopt;
}
