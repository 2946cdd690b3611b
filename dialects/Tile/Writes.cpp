//===- Writes.cpp - The arrays that a kernel may change -------------------===//

#include "dialects/Tile/Writes.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::tile;

using Values = SmallVector<Value, 4>;

/// What the loop or branch that owns `value` may give it.
static Values getIncoming(Operation *owner, Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  unsigned index = argument ? argument.getArgNumber()
                            : cast<OpResult>(value).getResultNumber();
  if (auto branch = dyn_cast<scf::IfOp>(owner))
    return {branch.thenYield().getOperand(index),
            branch.elseYield().getOperand(index)};
  if (auto loop = dyn_cast<scf::WhileOp>(owner)) {
    if (value.getParentBlock() == loop.getBeforeBody())
      return {loop.getInits()[index], loop.getYieldOp().getOperand(index)};
    return {loop.getConditionOp().getArgs()[index]};
  }
  auto loop = cast<scf::ForOp>(owner);
  if (value == loop.getInductionVar())
    return {loop.getLowerBound()};
  index -= argument ? 1 : 0;
  return {loop.getInitArgs()[index], loop.getYieldedValues()[index]};
}

/// The values that the address in `value` may be computed from. One that is
/// read from memory may be any that the kernel has `stored`.
static Values getSources(Value value, ArrayRef<Value> stored) {
  Operation *owner = isa<OpResult>(value)
                         ? value.getDefiningOp()
                         : value.getParentBlock()->getParentOp();
  return llvm::TypeSwitch<Operation *, Values>(owner)
      .Case<scf::ForOp, scf::IfOp, scf::WhileOp>(
          [&](auto) { return getIncoming(owner, value); })
      .Case([](AddPtrOp add) { return Values{add.getPointer()}; })
      .Case([&](LoadOp load) {
        Values sources(stored);
        if (Value other = load.getOther())
          sources.push_back(other);
        return sources;
      })
      .Case<LoadBlockOp, AtomicRmwOp, AtomicCasOp>(
          [&](auto) { return Values(stored); })
      .Default([](Operation *op) {
        Values sources(op->getOperands());
        for (Region &combiner : op->getRegions())
          for (YieldOp yield : combiner.getOps<YieldOp>())
            llvm::append_range(sources, yield.getValues());
        return sources;
      });
}

llvm::BitVector tile::findWrittenParameters(KernelOp kernel) {
  SetVector<Value> addresses;
  SmallVector<Value> stored;
  kernel.walk([&](Operation *op) {
    llvm::TypeSwitch<Operation *>(op)
        .Case<StoreOp, StoreBlockOp, AtomicRmwOp, AtomicCasOp>([&](auto write) {
          addresses.insert(write->getOperand(0));
          if (getElementBytes(write.getValue().getType()) == sizeof(uint64_t))
            stored.push_back(write.getValue());
        });
  });

  llvm::BitVector written(kernel.getNumArguments());
  for (size_t next = 0; next < addresses.size(); ++next) {
    Value address = addresses[next];
    auto parameter = dyn_cast<BlockArgument>(address);
    if (parameter && parameter.getOwner() == &kernel.front())
      written[parameter.getArgNumber()] = isa<PointerType>(address.getType());
    else
      addresses.insert_range(getSources(address, stored));
  }
  return written;
}
