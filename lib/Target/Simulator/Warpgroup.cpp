//===- Warpgroup.cpp - Four warps and their wgmma -------------------------===//
//
// See "Shared Memory Matrix Layout" and "Register Fragments" under wgmma in the
// PTX ISA.
//
//===----------------------------------------------------------------------===//

#include "lib/Target/Simulator/Warpgroup.h"

#include "lib/Target/Simulator/Block.h"
#include "lib/Target/Simulator/Numbers.h"

#include "llvm/Support/Endian.h"
#include "llvm/Support/FormatVariadic.h"

using namespace tensorc::sim;

static constexpr unsigned kRows = 64;
static constexpr unsigned kDepthBytes = 32;

void Warpgroup::meet(const char *instruction, uint32_t site,
                     Registers &registers, llvm::function_ref<void()> execute) {
  if (arrived > 0 && site != meetingSite)
    block.fail("reaches ", instruction,
               " while others of its warpgroup wait elsewhere, at ",
               meetingInstruction);
  meetingSite = site;
  meetingInstruction = instruction;
  members[block.threadIndex() % kWarpgroupSize] = &registers;
  uint32_t meeting = meetings;
  if (++arrived == kWarpgroupSize) {
    execute();
    arrived = 0;
    ++meetings;
  }
  block.waitUntil(
      instruction, [&] { return meetings != meeting; },
      [&]() -> std::string {
        return llvm::formatv("its warpgroup, of which {0} of {1} threads came",
                             arrived, kWarpgroupSize);
      });
}

namespace {
/// An operand lies in shared memory as 8 rows at a time, each as long as the
/// swizzle. The rows run along K, or along M or N if it is transposed.
struct Descriptor {
  explicit Descriptor(uint64_t bits)
      : start(field(bits, 0)), leading(field(bits, 16)),
        stride(field(bits, 32)),
        swizzleBytes(bits >> 62 ? 256 >> (bits >> 62) : 0) {}

  static unsigned field(uint64_t bits, unsigned position) {
    return (bits >> position & 0x3fff) * kChunkBytes;
  }

  unsigned addressOf(unsigned row, unsigned chunk, bool transposed) const {
    unsigned rowBytes = std::max(swizzleBytes, kChunkBytes);
    unsigned byte = chunk * kChunkBytes;
    bool swapped = transposed && swizzleBytes == 0;
    unsigned down = row / 8 * (swapped ? leading : stride);
    unsigned across = byte / rowBytes * (swapped ? stride : leading);
    return swizzle(start + down + across + row % 8 * rowBytes + byte % rowBytes,
                   swizzleBytes);
  }

  unsigned start, leading, stride, swizzleBytes;
};
} // namespace

static unsigned sizeOf(WgmmaType type) {
  if (type == WgmmaType::Tf32)
    return 4;
  return type == WgmmaType::F16 || type == WgmmaType::Bf16 ? 2 : 1;
}

static float decode(WgmmaType type, const std::byte *element) {
  using namespace llvm::support::endian;
  switch (type) {
  case WgmmaType::F16:
    return fromF16(read16le(element));
  case WgmmaType::Bf16:
    return fromBf16(read16le(element));
  case WgmmaType::Tf32:
    return fromTf32(read32le(element));
  case WgmmaType::E4M3:
    return fromE4M3(static_cast<uint8_t>(*element));
  case WgmmaType::E5M2:
    return fromE5M2(static_cast<uint8_t>(*element));
  case WgmmaType::S8:
    return static_cast<int8_t>(*element);
  case WgmmaType::U8:
    break;
  }
  return static_cast<uint8_t>(*element);
}

/// Indexed by K first. A float also holds any sum of 32 products of bytes.
struct Warpgroup::Operand {
  float at[kDepthBytes][kMaxWgmmaColumns];
};

const std::byte *Warpgroup::readChunk(unsigned address) {
  const std::byte *chunk =
      block.sharedBase() + (int64_t{address} - kSharedAddress);
  block.checkShared(AccessKind::WarpgroupRead, chunk, kChunkBytes, kChunkBytes);
  reads.push_back({address - kSharedAddress, groups});
  return chunk;
}

void Warpgroup::load(Operand &operand, WgmmaType type, uint64_t descriptor,
                     bool transposed, unsigned rows) {
  size_t size = sizeOf(type);
  if (descriptor >> 49 & 7)
    block.fail("the simulator does not model a descriptor's base offset");
  Descriptor layout(descriptor);
  unsigned depth = kDepthBytes / size;
  unsigned perChunk = kChunkBytes / size;
  for (unsigned row = 0; row < (transposed ? depth : rows); ++row)
    for (unsigned first = 0; first < (transposed ? rows : depth);
         first += perChunk) {
      const std::byte *chunk =
          readChunk(layout.addressOf(row, first / perChunk, transposed));
      for (unsigned part = 0; part < perChunk; ++part)
        (transposed ? operand.at[row][first + part]
                    : operand.at[first + part][row]) =
            decode(type, chunk + part * size);
    }
}

/// A warp holds 16 rows as it would for mma.sync.
void Warpgroup::gather(Operand &operand, WgmmaType type) {
  for (unsigned member = 0; member < kWarpgroupSize; ++member)
    for (unsigned word = 0; word < kWgmmaWords; ++word)
      for (unsigned part = 0; part < 2; ++part) {
        auto half = members[member]->get<uint16_t>(kWordsOfA + word, part);
        unsigned lane = member % kWarpSize;
        operand.at[word / 2 * 8 + lane % 4 * 2 + part]
                  [member / kWarpSize * 16 + word % 2 * 8 + lane / 4] =
            decode(type, reinterpret_cast<const std::byte *>(&half));
      }
}

void Warpgroup::checkUniform() {
  for (const Registers *member : members)
    if (member->get<uint64_t>(kDescriptorA) !=
            members[0]->get<uint64_t>(kDescriptorA) ||
        member->get<uint64_t>(kDescriptorB) !=
            members[0]->get<uint64_t>(kDescriptorB) ||
        member->get<bool>(kAccumulates) != members[0]->get<bool>(kAccumulates))
      block.fail("the threads of a warpgroup differ in a wgmma's operands");
}

/// Adds `product` to the accumulator `index` of one thread.
static void accumulate(const Registers &thread, unsigned index, float product) {
  bool accumulates = thread.get<bool>(kAccumulates);
  auto type = thread.get<WgmmaType>(kTypeA);
  if (type != WgmmaType::S8 && type != WgmmaType::U8) {
    float &sum = thread.get<float *>(kAccumulators)[index];
    sum = accumulates ? sum + product : product;
    return;
  }
  int32_t &sum = thread.get<int32_t *>(kAccumulators)[index];
  int64_t exact = static_cast<int64_t>(product) + (accumulates ? sum : 0);
  if (thread.get<bool>(kSaturates))
    exact = std::clamp<int64_t>(exact, INT32_MIN, INT32_MAX);
  sum = static_cast<int32_t>(exact);
}

void Warpgroup::multiply() {
  if (!fenced)
    block.fail("a warpgroup's first wgmma needs a wgmma.fence before it");
  checkUniform();
  const Registers &form = *members[0];
  auto columns = form.get<uint32_t>(kColumns);
  unsigned depth = kDepthBytes / sizeOf(form.get<WgmmaType>(kTypeA));
  int sign = form.get<int32_t>(kScaleA) * form.get<int32_t>(kScaleB);
  Operand a;
  Operand b;
  if (form.get<uint64_t>(kDescriptorA) == kInRegisters)
    gather(a, form.get<WgmmaType>(kTypeA));
  else
    load(a, form.get<WgmmaType>(kTypeA), form.get<uint64_t>(kDescriptorA),
         form.get<int32_t>(kTransposesA), kRows);
  load(b, form.get<WgmmaType>(kTypeB), form.get<uint64_t>(kDescriptorB),
       form.get<int32_t>(kTransposesB), columns);

  for (unsigned row = 0; row < kRows; ++row) {
    float products[kMaxWgmmaColumns] = {};
    for (unsigned k = 0; k < depth; ++k) {
      float factor = sign < 0 ? -a.at[k][row] : a.at[k][row];
      for (unsigned column = 0; column < columns; ++column)
        products[column] += factor * b.at[k][column];
    }
    // A warp holds 16 rows, as mma.sync's tiles side by side.
    unsigned firstLane = row / 16 * kWarpSize + row % 8 * 4;
    for (unsigned column = 0; column < columns; ++column)
      accumulate(*members[firstLane + column % 8 / 2],
                 column / 8 * 4 + row % 16 / 8 * 2 + column % 2,
                 products[column]);
  }
}

void Warpgroup::wait(uint32_t pending) {
  SharedMemory &shared = block.sharedMemory();
  unsigned agent = shared.order.tensorCore(index);
  for (; !reads.empty() && groups - reads.front().group > pending;
       reads.pop_front())
    shared.endAsyncRead(index, agent, reads.front().offset, kChunkBytes);
  Clock finished;
  finished.advance(agent, shared.order.tick());
  for (unsigned member = 0; member < kWarpgroupSize; ++member)
    shared.order.acquire(index * kWarpgroupSize + member, finished);
}
