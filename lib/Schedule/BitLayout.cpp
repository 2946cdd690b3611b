//===- BitLayout.cpp - Which thread holds which element -------------------===//

#include "lib/Schedule/BitLayout.h"

#include "lib/Schedule/TensorBox.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace tensorc;
using namespace tensorc::schedule;
using llvm::ArrayRef;
using llvm::SmallVector;

AxisBits::AxisBits(ArrayRef<int64_t> shape, unsigned axis)
    : low(bitsOf(llvm::product_of(shape.drop_front(axis + 1)))),
      count(bitsOf(shape[axis])) {}

BitMap schedule::selectAxes(ArrayRef<int64_t> shape, ArrayRef<int64_t> order) {
  BitMap map(bitsOf(llvm::product_of(shape)), kNoBit);
  int64_t next = 0;
  for (int64_t axis : llvm::reverse(order)) {
    AxisBits bits(shape, axis);
    for (int64_t bit : llvm::seq(bits.low, bits.end()))
      map[bit] = next++;
  }
  return map;
}

BitMap schedule::invert(const BitMap &map, int bits) {
  BitMap inverse(bits, kNoBit);
  for (auto [from, to] : llvm::enumerate(map))
    if (to != kNoBit)
      inverse[to] = from;
  return inverse;
}

int64_t schedule::mapElement(const BitMap &map, int64_t element) {
  int64_t image = 0;
  for (auto [from, to] : llvm::enumerate(map))
    if (to != kNoBit)
      image |= (element >> from & 1) << to;
  return image;
}

BitLayout BitLayout::blocked(ArrayRef<int64_t> shape, unsigned axis,
                             int64_t width, int64_t threadCount) {
  AxisBits lead(shape, axis);
  BitLayout layout;
  llvm::append_range(layout.threads,
                     llvm::seq(lead.low + bitsOf(width), lead.end()));
  for (int64_t bit : llvm::seq(bitsOf(llvm::product_of(shape))))
    if (!lead.contains(bit))
      layout.threads.push_back(bit);
  layout.threads.resize(bitsOf(threadCount), kNoBit);
  return layout;
}

BitLayout BitLayout::everywhere(int64_t threadCount) {
  return {SmallVector<int64_t, 10>(bitsOf(threadCount), kNoBit)};
}

int64_t BitLayout::threadMask() const {
  int64_t mask = 0;
  for (int64_t bit : threads)
    if (bit != kNoBit)
      mask |= int64_t(1) << bit;
  return mask;
}

int64_t BitLayout::copyMask() const {
  int64_t mask = 0;
  for (auto [position, bit] : llvm::enumerate(threads))
    mask |= int64_t(bit == kNoBit) << position;
  return mask;
}

SmallVector<int64_t> BitLayout::elements(int64_t count) const {
  SmallVector<int64_t> own;
  int64_t skipped = threadMask();
  for (int64_t element = 0; element < count;
       element = ((element | skipped) + 1) & ~skipped)
    own.push_back(element);
  return own;
}

int64_t BitLayout::registerOf(int64_t element) const {
  int64_t number = 0, place = 1;
  for (int64_t skipped = threadMask(); element != 0;
       element /= 2, skipped /= 2) {
    if (skipped % 2 != 0)
      continue;
    number += element % 2 * place;
    place *= 2;
  }
  return number;
}

int64_t BitLayout::width(AxisBits axis) const {
  int64_t firstThread = bitsOf(threadMask() >> axis.low);
  return int64_t(1) << std::min(firstThread, axis.count);
}

int64_t BitLayout::warpWidth(AxisBits axis) const {
  int64_t bit = axis.low + bitsOf(width(axis));
  while (bit < axis.end() &&
         llvm::is_contained(ArrayRef(threads).take_front(kLaneBits), bit))
    ++bit;
  return int64_t(1) << (bit - axis.low);
}

BitLayout BitLayout::mapped(const BitMap &map) const {
  BitLayout image = *this;
  for (int64_t &bit : image.threads)
    if (bit != kNoBit)
      bit = map[bit];
  return image;
}

int64_t SharedBits::offsetOf(int64_t element) const {
  int64_t offset = 0;
  for (auto [bit, part] : llvm::enumerate(offsets))
    offset ^= (element >> bit & 1) * part;
  return offset;
}

SmallVector<int64_t, 16> SharedBits::vector(const BitLayout &layout) const {
  SmallVector<int64_t, 16> elements = {0};
  for (int64_t bytes = elementBytes; bytes < kVectorBytes; bytes *= 2) {
    auto moves = [&](int64_t offset) { return (offset & bytes) != 0; };
    const int64_t *part = llvm::find(offsets, bytes);
    int64_t next = int64_t(1) << (part - offsets.begin());
    if (part == offsets.end() || (layout.threadMask() & next) != 0 ||
        llvm::count_if(offsets, moves) > 1)
      break;
    for (size_t position : llvm::seq(elements.size()))
      elements.push_back(elements[position] | next);
  }
  return elements;
}

/// The bits that the first `count` lanes' bits give.
static SmallVector<int64_t> laneBits(const BitLayout &layout, int count) {
  SmallVector<int64_t> bits(
      ArrayRef(layout.threads).take_front(std::min(count, kLaneBits)));
  llvm::erase(bits, kNoBit);
  return bits;
}

Exchange schedule::planExchange(const BitLayout &from, const BitLayout &to,
                                int bits, int64_t elementBytes, int64_t room) {
  Exchange exchange = {{elementBytes}, elementBytes << bits};
  SmallVector<int64_t> order;
  for (int64_t bit : llvm::seq(bits)) {
    if ((from.threadMask() | to.threadMask()) >> bit & 1)
      continue;
    if (elementBytes << order.size() < kVectorBytes) {
      order.push_back(bit);
    } else if (exchange.bytes > room) {
      exchange.roundMask |= int64_t(1) << bit;
      exchange.bytes /= 2;
    }
  }

  // So many lanes are served together, and readers find their vectors in a row.
  int together = bitsOf(kMaxSwizzleBytes / elementBytes) - order.size();
  SmallVector<int64_t> readers = laneBits(to, together);
  SmallVector<int64_t> writers = laneBits(from, together);
  size_t firstBank = order.size();
  order.append(readers);
  for (int64_t bit : llvm::seq(bits))
    if (!llvm::is_contained(order, bit) && !(exchange.roundMask >> bit & 1))
      order.push_back(bit);
  SmallVector<int64_t, 20> &offsets = exchange.shared.offsets;
  offsets.resize(bits);
  for (auto [position, bit] : llvm::enumerate(order))
    offsets[bit] = elementBytes << position;

  // Writers that would meet in a bank move to one that the others leave idle.
  SmallVector<int64_t> idle;
  for (int64_t bit : ArrayRef(order).drop_front(firstBank).take_front(together))
    if (!llvm::is_contained(writers, bit))
      idle.push_back(offsets[bit]);
  for (int64_t bit : writers)
    if (offsets[bit] >= kMaxSwizzleBytes && !idle.empty())
      offsets[bit] |= idle.pop_back_val();
  return exchange;
}
