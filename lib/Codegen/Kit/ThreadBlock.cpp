//===- ThreadBlock.cpp - What the threads of a GPU block share ------------===//

#include "lib/Codegen/Kit/ThreadBlock.h"

#include "lib/Schedule/Problem.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace tensorc::codegen;
using tensorc::schedule::kWarpSize;

template <typename Op>
static Index readId(KernelBuilder &b) {
  return {b, arith::IndexCastOp::create(b, b.getI32Type(),
                                        Op::create(b, gpu::Dimension::x))};
}

ThreadBlock::ThreadBlock(KernelBuilder &builder, int64_t threads,
                         Type offsetType)
    : builder(builder), threads(threads), offsetType(offsetType),
      thread(readId<gpu::ThreadIdOp>(builder)),
      number(readId<gpu::BlockIdOp>(builder).widenedTo(offsetType)) {}

Value ThreadBlock::isAmongFirst(int64_t count) const {
  return count < threads ? thread < count : Value();
}

Pointer ThreadBlock::shared(Type element, const Index &start) const {
  auto type = LLVM::LLVMPointerType::get(
      builder.getContext(),
      static_cast<unsigned>(NVVM::NVVMMemorySpace::Shared));
  Value base = builder.reuse<LLVM::AddressOfOp>(type, {}, {}, [&] {
    return LLVM::AddressOfOp::create(builder, type, kSharedMemorySymbol);
  });
  return (Pointer(builder, base, builder.getI8Type()) + start).as(element);
}

Pointer ThreadBlock::shared(Type element, int64_t start) const {
  return shared(element, Index(builder, builder.getI32Type(), start));
}

void ThreadBlock::barrier() const { gpu::BarrierOp::create(builder); }

/// The instruction moves 32 bits, so other types are cut up or widened.
Value ThreadBlock::shuffleXor(Value value, int64_t laneMask) const {
  KernelBuilder &b = builder;
  Type type = value.getType(), word = b.getI32Type();
  if (isa<ComplexType>(type)) {
    Value real = shuffleXor(complex::ReOp::create(b, value), laneMask);
    Value imaginary = shuffleXor(complex::ImOp::create(b, value), laneMask);
    return complex::CreateOp::create(b, type, real, imaginary);
  }
  unsigned bits = type.getIntOrFloatBitWidth();
  if (bits == 64) {
    auto pair = VectorType::get(2, word);
    Values words =
        vector::ToElementsOp::create(b, b.convert<LLVM::BitcastOp>(pair, value))
            .getElements();
    for (Value &each : words)
      each = shuffleXor(each, laneMask);
    return b.convert<LLVM::BitcastOp>(
        type, vector::FromElementsOp::create(b, pair, words));
  }
  Type integer = b.getIntegerType(bits);
  value = b.convert<arith::ExtUIOp>(
      word, b.convert<arith::BitcastOp>(integer, value));
  value = NVVM::ShflOp::create(b, word, b.i32(-1), value, b.i32(laneMask),
                               b.i32(kWarpSize - 1), NVVM::ShflKind::bfly,
                               UnitAttr());
  return b.convert<arith::BitcastOp>(
      type, b.convert<arith::TruncIOp>(integer, value));
}

Values ThreadBlock::reduce(Values values, int64_t team, int64_t memberStride,
                           function_ref<Value(Value, Value)> combine) const {
  int64_t teamSpan = team * memberStride;
  int64_t stride = memberStride;
  for (; stride < std::min(teamSpan, kWarpSize); stride *= 2)
    for (Value &value : values)
      value = combine(value, shuffleXor(value, stride));
  if (stride == teamSpan)
    return values;

  // Each warp now has its part of the sum, in every member's lane.
  Pointer scratch = shared(values.front().getType());
  for (auto [position, value] : llvm::enumerate(values))
    (scratch + thread + position * threads).store(value);
  barrier();
  Pointer first =
      scratch + thread / teamSpan * teamSpan + thread % memberStride;
  for (auto [position, value] : llvm::enumerate(values))
    for (int64_t other = stride; other < teamSpan; other += stride)
      value = combine(value, (first + (position * threads + other)).load(1)[0]);
  return values;
}
