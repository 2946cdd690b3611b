//===- ThreadBlock.cpp - What the threads of a GPU block share ------------===//

#include "lib/Codegen/Kit/ThreadBlock.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

using namespace mlir;
using namespace tensorc::codegen;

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
