//===- Team.cpp - Threads that combine their values -----------------------===//

#include "lib/Codegen/Kit/Team.h"

#include "lib/Codegen/Kit/MemoryInstruction.h"
#include "lib/Schedule/Problem.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace tensorc::codegen;
using tensorc::schedule::kWarpSize;

/// The instruction moves 32 bits, so other types are cut up or widened.
static Value shuffle(KernelBuilder &b, NVVM::ShflKind kind, Value value,
                     Value lane) {
  Type type = value.getType(), word = b.getI32Type();
  if (isa<ComplexType>(type)) {
    Value real = shuffle(b, kind, complex::ReOp::create(b, value), lane);
    Value imaginary = shuffle(b, kind, complex::ImOp::create(b, value), lane);
    return complex::CreateOp::create(b, type, real, imaginary);
  }
  if (isa<LLVM::LLVMPointerType>(type))
    return fromBits(b, shuffle(b, kind, toBits(b, value), lane), type);
  unsigned bits = type.getIntOrFloatBitWidth();
  if (bits == 64) {
    auto pair = VectorType::get(2, word);
    Values words =
        vector::ToElementsOp::create(b, b.convert<LLVM::BitcastOp>(pair, value))
            .getElements();
    for (Value &each : words)
      each = shuffle(b, kind, each, lane);
    return b.convert<LLVM::BitcastOp>(
        type, vector::FromElementsOp::create(b, pair, words));
  }
  Type integer = b.getIntegerType(bits);
  value = b.convert<arith::ExtUIOp>(
      word, b.convert<arith::BitcastOp>(integer, value));
  value = NVVM::ShflOp::create(b, word, b.i32(-1), value, lane,
                               b.i32(kWarpSize - 1), kind, UnitAttr());
  return b.convert<arith::BitcastOp>(
      type, b.convert<arith::TruncIOp>(integer, value));
}

static Tuple shuffle(KernelBuilder &b, NVVM::ShflKind kind, const Tuple &tuple,
                     Value lane) {
  return llvm::map_to_vector(
      tuple, [&](Value value) { return shuffle(b, kind, value, lane); });
}

Index Team::member() const {
  return (block.thread / memberStride % size).widenedTo(block.offsetType);
}

int64_t Team::partStride() const {
  return std::clamp(kWarpSize, memberStride, span());
}

Tuple Team::fromLane(const Tuple &tuple, const Index &lane) const {
  return shuffle(block.builder, NVVM::ShflKind::idx, tuple,
                 (lane % kWarpSize).value());
}

/// For each tuple, what the last member in each of the team's warps has of it.
SmallVector<SmallVector<Tuple>>
Team::exchangeParts(ArrayRef<Tuple> tuples) const {
  SmallVector<SmallVector<Pointer>> arrays(tuples.size());
  int64_t bytes = sharedStart;
  for (auto [tuple, array] : llvm::zip_equal(tuples, arrays)) {
    for (Value value : tuple) {
      array.push_back(block.shared(value.getType(), bytes));
      (array.back() + block.thread).store(value);
      bytes += block.threads * storageBytes(value.getType());
    }
  }
  block.barrier();

  Index first = block.thread / span() * span() + block.thread % memberStride;
  SmallVector<SmallVector<Tuple>> parts(tuples.size());
  for (auto [array, each] : llvm::zip_equal(arrays, parts))
    for (int64_t last = partStride() - memberStride; last < span();
         last += partStride())
      each.push_back(llvm::map_to_vector(array, [&](const Pointer &values) {
        return (values + first + last).load(1)[0];
      }));
  return parts;
}

SmallVector<Tuple> Team::reduce(SmallVector<Tuple> tuples,
                                Combine combine) const {
  KernelBuilder &b = block.builder;
  for (int64_t stride = memberStride; stride < partStride(); stride *= 2)
    for (Tuple &tuple : tuples)
      tuple = combine(tuple,
                      shuffle(b, NVVM::ShflKind::bfly, tuple, b.i32(stride)));
  if (!spansWarps())
    return tuples;
  return llvm::map_to_vector(exchangeParts(tuples), [&](ArrayRef<Tuple> parts) {
    Tuple total = parts.front();
    for (const Tuple &part : parts.drop_front())
      total = combine(total, part);
    return total;
  });
}

SmallVector<Team::Prefix> Team::scan(SmallVector<Tuple> tuples,
                                     const Tuple &identity,
                                     Combine combine) const {
  KernelBuilder &b = block.builder;
  Index place = block.thread % partStride();
  auto earlierBy = [&](const Tuple &tuple, int64_t stride) {
    return b.select(place < stride, identity,
                    fromLane(tuple, block.thread + (kWarpSize - stride)));
  };
  SmallVector<Prefix> prefixes(tuples.size(), {identity, {}});
  for (auto [tuple, prefix] : llvm::zip_equal(tuples, prefixes)) {
    for (int64_t stride = memberStride; stride < partStride(); stride *= 2)
      tuple = combine(earlierBy(tuple, stride), tuple);
    if (memberStride < partStride())
      prefix.before = earlierBy(tuple, memberStride);
    prefix.total = tuple;
    if (size > 1 && !spansWarps())
      prefix.total = fromLane(tuple, block.thread / span() * span() +
                                         block.thread % memberStride +
                                         (span() - memberStride));
  }
  if (!spansWarps())
    return prefixes;

  Index ownPart = block.thread % span() / partStride();
  for (auto [parts, prefix] :
       llvm::zip_equal(exchangeParts(tuples), prefixes)) {
    Tuple earlierParts = identity;
    prefix.total = parts.front();
    for (size_t part = 1; part < parts.size(); ++part) {
      earlierParts = b.select(ownPart < part, earlierParts, prefix.total);
      prefix.total = combine(prefix.total, parts[part]);
    }
    prefix.before = combine(earlierParts, prefix.before);
  }
  return prefixes;
}

void Team::release() const {
  if (spansWarps())
    block.barrier();
}
