//===- Accesses.cpp - Loads, stores and atomics ---------------------------===//

#include "lib/Codegen/Simt/Threads.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::codegen;

static void forEachVector(const Threads &threads, Operation *access,
                          function_ref<void(ArrayRef<int64_t>)> visit) {
  forEachVector(threads, access->getOperand(0),
                access->getAttrOfType<simt::VectorAttr>(simt::kVectorAttr),
                visit);
}

void codegen::emit(Threads &threads, tile::LoadOp op) {
  Value other = op.getOther();
  bool padsWithZeros = !other || matchPattern(other, m_Zero()) ||
                       matchPattern(other, m_PosZeroFloat());
  Held result = threads.blank(op);
  ::forEachVector(threads, op, [&](ArrayRef<int64_t> vector) {
    Value mask = threads.get(op.getMask(), vector[0]);
    Values loaded = threads.program.load(
        op, threads.get(op.getPointer(), vector[0]), vector.size(), mask);
    for (auto [element, value] : llvm::zip_equal(vector, loaded))
      result.at(element) =
          padsWithZeros ? value
                        : threads.builder.select(mask, value,
                                                 threads.get(other, element));
  });
  // Another program may write between two threads' reads, and copies must
  // agree.
  if (op.getIsVolatile() && result.layout.copyMask() != 0)
    result = exchange(threads, result, result.layout,
                      getElementTypeOrSelf(op.getType()));
  threads.held[op] = std::move(result);
}

/// Calls `write` with `op`, and each vector's address, values and condition.
static void writeVectors(const Threads &threads, auto op, auto write) {
  const Held &values = threads.get(op.getValue());
  Value isOwner = threads.isOwner(values.layout);
  ::forEachVector(threads, op, [&](ArrayRef<int64_t> vector) {
    write(op, threads.get(op.getPointer(), vector[0]),
          llvm::map_to_vector(vector,
                              [&](int64_t each) { return values.at(each); }),
          threads.builder.both(isOwner, threads.get(op.getMask(), vector[0])));
  });
}

void codegen::emit(Threads &threads, tile::StoreOp op) {
  writeVectors(threads, op, std::bind_front(&Program::store, &threads.program));
}

/// Of the threads with equal copies one acts, and tells the others.
static void emitAtomic(Threads &threads, Operation *op, ValueRange operands,
                       Value mask) {
  Value result = op->getResult(0);
  Held old = threads.blank(result);
  Value isOwner = threads.isOwner(old.layout);
  for (int64_t element : old.elements())
    old.at(element) = threads.program.atomic(
        op, threads.get(op->getOperand(0), element),
        llvm::map_to_vector(
            operands,
            [&](Value operand) { return threads.get(operand, element); }),
        threads.builder.both(isOwner, threads.get(mask, element)));
  if (isOwner && !result.use_empty())
    old = exchange(threads, old, old.layout, getElementTypeOrSelf(result));
  threads.held[result] = std::move(old);
}

void codegen::emit(Threads &threads, tile::AtomicRmwOp op) {
  constexpr int kFirstWithVectorAtomics = 90;
  auto vector = op->getAttrOfType<simt::VectorAttr>(simt::kVectorAttr);
  Type element = getElementTypeOrSelf(op.getType());
  if (!vector || vector.getWidth() == 1 ||
      threads.device.capability < kFirstWithVectorAtomics ||
      op.getKind() != tile::AtomicKind::Add ||
      !(element.isF16() || element.isF32()) || !op->use_empty())
    return emitAtomic(threads, op, op.getValue(), op.getMask());
  writeVectors(threads, op,
               std::bind_front(&Program::addVector, &threads.program));
}

void codegen::emit(Threads &threads, tile::AtomicCasOp op) {
  emitAtomic(threads, op, {op.getExpected(), op.getValue()}, /*mask=*/{});
}
