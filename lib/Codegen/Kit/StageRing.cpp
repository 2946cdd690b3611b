//===- StageRing.cpp - Stages that TMA fills and threads read -------------===//

#include "lib/Codegen/Kit/StageRing.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace tensorc::codegen;

StageRing::StageRing(const ThreadBlock &block, int64_t stages, int64_t start,
                     int64_t readers)
    : block(block), stages(stages), start(start) {
  KernelBuilder &b = block.builder;
  b.ifThen(block.isAmongFirst(stages), [&] {
    for (auto [barrier, arrivals] :
         {std::pair<Barrier, int64_t>(Filled, 1), {Released, readers}})
      NVVM::MBarrierInitOp::create(b, address(barrier, block.thread),
                                   b.i32(arrivals), /*predicate=*/{});
    NVVM::FenceMbarrierInitOp::create(b);
  });
  block.barrier();
}

Value StageRing::address(Barrier barrier, Index step) const {
  return (block.shared(block.builder.getI64Type(), start) +
          (step % stages + barrier * stages))
      .address();
}

/// The op that loops by itself is no barrier to LLVM's ordinary loads.
void StageRing::awaitPhase(Value barrier, Index phase) const {
  KernelBuilder &b = block.builder;
  Value parity =
      b.convert<arith::TruncIOp>(b.getI32Type(), (phase % 2).value());
  Value no = b.zero(b.getI1Type());
  scf::WhileOp::create(
      b, TypeRange(), ValueRange(),
      [&](OpBuilder &test, Location location, ValueRange) {
        Value isOver = NVVM::MBarrierTryWaitOp::create(
            test, location, b.getI1Type(), barrier, parity, /*ticks=*/{});
        Value again = arith::CmpIOp::create(
            test, location, arith::CmpIPredicate::eq, isOver, no);
        scf::ConditionOp::create(test, location, again, ValueRange());
      },
      [](OpBuilder &body, Location location, ValueRange) {
        scf::YieldOp::create(body, location);
      });
}

Value StageRing::beginFill(Index step, int64_t bytes) const {
  KernelBuilder &b = block.builder;
  // On a new barrier, the phase before the first counts as complete.
  awaitPhase(address(Released, step), step / stages + 1);
  Value filled = address(Filled, step);
  NVVM::MBarrierArriveExpectTxOp::create(b, b.getI64Type(), filled,
                                         b.i32(bytes), NVVM::MemScopeKind::CTA,
                                         /*relaxed=*/false, /*predicate=*/{});
  return filled;
}

void StageRing::awaitFill(Index step) const {
  awaitPhase(address(Filled, step), step / stages);
}

void StageRing::release(Index step) const {
  KernelBuilder &b = block.builder;
  NVVM::MBarrierArriveOp::create(b, b.getI64Type(), address(Released, step),
                                 /*count=*/Value());
}

void StageRing::close() const {
  block.barrier();
  block.builder.ifThen(block.isAmongFirst(stages), [&] {
    for (Barrier barrier : {Filled, Released})
      NVVM::MBarrierInvalOp::create(block.builder,
                                    address(barrier, block.thread));
  });
}
