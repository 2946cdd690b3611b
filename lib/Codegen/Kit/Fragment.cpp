//===- Fragment.cpp - Register fragments of shared tiles ------------------===//

#include "lib/Codegen/Kit/Fragment.h"

#include "lib/Schedule/TensorBox.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace tensorc::codegen;
using namespace tensorc::schedule;

std::vector<Slot> tensorc::codegen::slotsOf(const FragmentLayout &layout) {
  int64_t rows = layout.axes[1].elements(), columns = layout.axes[2].elements();
  std::vector<Slot> slots(layout.elementsPerThread());
  for (int64_t flat = 0; flat < layout.elementsPerThread(); ++flat)
    slots[flat] = {flat / columns / rows, flat / columns % rows,
                   flat % columns};
  return slots;
}

Fragment::Fragment(const ThreadBlock &block, const FragmentLayout &layout,
                   const SharedTile &shared, Pointer tile, unsigned innerAxis)
    : Factor(layout.axes), block(block), layout(layout), shared(shared),
      tile(tile), innerAxis(innerAxis) {}

template <typename Start>
Index Fragment::offsetAlong(unsigned axis, Slot shape, Start start,
                            int64_t element) {
  const FragmentAxis &along = layout.axes[axis];
  auto entry = offsets.try_emplace({axis, shape}, block, block.threads, start,
                                   along.digits, shared.strides,
                                   block.builder.getI32Type());
  return entry.first->second.at(along.distance(element));
}

Pointer Fragment::addressOf(ArrayRef<Index> parts) const {
  if (shared.swizzleBytes == 0)
    return tile + parts[0] + parts[1] + parts[2];
  // Whole patterns stay constants, which fold into the instruction.
  Index bytes = (parts[0] + parts[1] + parts[2]) * shared.elementBytes;
  int64_t whole = bytes.constantPart() -
                  bytes.constantPart() % (kSwizzleRows * kMaxSwizzleBytes);
  Index within = shared.swizzled(bytes + -whole);
  return (tile.as(block.builder.getI8Type()) + within + whole)
      .as(tile.elementType());
}

Value Fragment::exists(Slot slot) const {
  Value inside;
  for (auto [element, along] : llvm::zip_equal(slot, layout.axes)) {
    int64_t limit = volume(along.digits) - along.distance(element);
    if (along.threadStart(block.threads - 1) >= limit)
      inside =
          block.builder.both(inside, along.threadStart(block.thread) < limit);
  }
  return inside;
}

Fragment::Access Fragment::vectorHolding(Slot slot) {
  const FragmentAccess &how = layout.access;
  slot[how.axis] -= slot[how.axis] / how.step % how.width * how.step;

  SmallVector<Index, 3> parts;
  for (auto [axis, along] : llvm::enumerate(layout.axes)) {
    auto start = [&](auto thread) { return along.threadStart(thread); };
    parts.push_back(offsetAlong(axis, {}, start, slot[axis]));
  }
  Access access = {addressOf(parts)};
  for (int64_t i = 0; i < how.width; ++i, slot[how.axis] += how.step)
    access.slots.push_back(slot);
  return access;
}

/// Up to two by two matrices. Lane `l` names row `l % 8` of matrix `l / 8`.
Fragment::Access Fragment::matricesHolding(Slot slot) {
  Slot shape = {1, 1, 1};
  for (unsigned axis : {1, 2}) {
    int64_t pack = layout.axes[axis].cut.pack;
    slot[axis] -= slot[axis] % (2 * pack);
    shape[axis] = std::min<int64_t>(2, (size(axis) - slot[axis]) / pack);
  }
  auto matrixAlong = [&](unsigned axis, auto matrix) {
    return matrix / (axis == innerAxis ? 1 : shape[innerAxis]) % shape[axis];
  };

  SmallVector<Index, 3> parts;
  for (auto [axis, along] : llvm::enumerate(layout.axes)) {
    int64_t rows = axis != 0 && axis != layout.access.axis ? kMatrixSide : 1;
    auto start = [&](auto thread) {
      return along.warpStart(thread) + thread % rows +
             matrixAlong(axis, thread / kMatrixSide) * kMatrixSide;
    };
    parts.push_back(offsetAlong(axis, shape, start, slot[axis]));
  }
  Access access = {addressOf(parts)};
  for (int64_t matrix = 0; matrix < shape[1] * shape[2]; ++matrix)
    access.slots.push_back({slot[0], slot[1] + matrixAlong(1, matrix),
                            slot[2] + 2 * matrixAlong(2, matrix)});
  return access;
}

Fragment::Access Fragment::accessHolding(Slot slot) {
  return layout.access.isMatrix ? matricesHolding(slot) : vectorHolding(slot);
}

static NVVM::MMALayout matrixLayout(const FragmentAccess &access) {
  return access.axis == 2 ? NVVM::MMALayout::row : NVVM::MMALayout::col;
}

static NVVM::LdStMatrixShapeAttr matrixShape(KernelBuilder &b) {
  return NVVM::LdStMatrixShapeAttr::get(b.getContext(), kMatrixSide,
                                        kMatrixSide);
}

static Values loadMatrices(KernelBuilder &b, Value address, int64_t count,
                           const FragmentAccess &access) {
  Type type = b.getI32Type();
  if (count > 1)
    type = LLVM::LLVMStructType::getLiteral(b.getContext(),
                                            SmallVector<Type>(count, type));
  Value result =
      NVVM::LdMatrixOp::create(b, type, address, count, matrixLayout(access),
                               matrixShape(b), NVVM::LdStMatrixEltType::B16);
  if (count == 1)
    return {result};
  Values words;
  for (int64_t i = 0; i < count; ++i)
    words.push_back(LLVM::ExtractValueOp::create(b, result, i));
  return words;
}

Value Fragment::element(Slot slot) {
  if (!registers.contains(slot)) {
    auto [address, slots] = accessHolding(slot);
    Values values = layout.access.isMatrix
                        ? loadMatrices(block.builder, address.address(),
                                       slots.size(), layout.access)
                        : address.load(slots.size(), exists(slot));
    for (auto [each, value] : llvm::zip_equal(slots, values))
      registers[each] = value;
  }
  return registers[slot];
}

Value tensorc::codegen::packHalves(KernelBuilder &b, Value low, Value high) {
  return b.reuse<vector::FromElementsOp>({}, low, high, [&] {
    Value both = vector::FromElementsOp::create(
        b, VectorType::get(2, low.getType()), ValueRange{low, high});
    return LLVM::BitcastOp::create(b, b.getI32Type(), both);
  });
}

Value Fragment::pair(Slot slot) {
  Value first = element(slot);
  if (layout.access.isMatrix)
    return first;
  return packHalves(block.builder, first,
                    element({slot[0], slot[1], slot[2] + 1}));
}

void Fragment::store(function_ref<Value(Slot)> valueAt) {
  bool isMatrix = layout.access.isMatrix;
  for (Slot slot : slotsOf(layout)) {
    auto [address, slots] = accessHolding(slot);
    if (slots.front() != slot)
      continue;
    Values values;
    for (Slot each : slots) {
      values.push_back(valueAt(each));
      if (isMatrix)
        values.back() = packHalves(block.builder, values.back(),
                                   valueAt({each[0], each[1], each[2] + 1}));
    }
    if (isMatrix)
      NVVM::StMatrixOp::create(
          block.builder, address.address(), values, matrixLayout(layout.access),
          matrixShape(block.builder), NVVM::LdStMatrixEltType::B16);
    else
      block.builder.ifThen(exists(slot), [&] { address.store(values); });
  }
}
