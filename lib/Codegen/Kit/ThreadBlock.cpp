//===- ThreadBlock.cpp - What the threads of a GPU block share ------------===//

#include "lib/Codegen/Kit/ThreadBlock.h"

#include "lib/Schedule/Warpgroup.h"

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

ThreadBlock::ThreadBlock(const ThreadBlock &whole, int64_t threads,
                         Value barrierId)
    : builder(whole.builder), threads(threads), offsetType(whole.offsetType),
      thread(whole.thread % threads), number(whole.number),
      barrierId(barrierId) {}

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

void ThreadBlock::barrier() const {
  if (!barrierId)
    gpu::BarrierOp::create(builder);
  else
    NVVM::BarrierOp::create(builder, Type(), barrierId, builder.i32(threads),
                            /*reductionOp=*/{}, /*reductionPredicate=*/{});
}

void ThreadBlock::warpBarrier() const {
  NVVM::SyncWarpOp::create(builder, builder.i32(-1));
}

Index ThreadBlock::warpgroupNumber() const {
  return {builder,
          NVVM::ShflOp::create(
              builder, builder.getI32Type(), builder.i32(-1),
              (thread / schedule::kWarpgroupThreads).value(), builder.i32(0),
              builder.i32(schedule::kWarpSize - 1), NVVM::ShflKind::idx, {})};
}

ThreadBlock ThreadBlock::warpgroup(const Index &role) const {
  // Barrier zero is the whole block's.
  return {*this, schedule::kWarpgroupThreads, (role + 1).value()};
}

void ThreadBlock::growRegisters(int64_t count) const {
  NVVM::SetMaxRegisterOp::create(builder, count,
                                 NVVM::SetMaxRegisterAction::increase);
}

void ThreadBlock::shrinkRegisters(int64_t count) const {
  NVVM::SetMaxRegisterOp::create(builder, count,
                                 NVVM::SetMaxRegisterAction::decrease);
}
