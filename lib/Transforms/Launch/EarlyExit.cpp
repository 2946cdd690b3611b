//===- EarlyExit.cpp - Ending a program at a failed assertion -------------===//

#include "lib/Transforms/Launch/EarlyExit.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace tensorc;

static Value buildZero(ImplicitLocOpBuilder &b, Type type) {
  if (!isa<tile::PointerType>(getElementTypeOrSelf(type)))
    return arith::ConstantOp::create(b, b.getZeroAttr(type));
  return tile::CastPtrOp::create(
      b, type, buildZero(b, tile::withElement(type, b.getI64Type())));
}

/// Any value will do for a program that has ended. A loop's own keeps true what
/// analyses know of it.
static Value buildStandIn(ImplicitLocOpBuilder &b, OpOperand &yielded) {
  if (auto loop = dyn_cast<scf::ForOp>(yielded.getOwner()->getParentOp()))
    return loop.getRegionIterArg(yielded.getOperandNumber());
  return buildZero(b, yielded.get().getType());
}

static void append(Operation *terminator, Value value) {
  terminator->insertOperands(terminator->getNumOperands(), value);
}

namespace {
/// Each function returns whether the program is still running afterwards.
class Exits {
public:
  explicit Exits(tile::KernelOp kernel);

  Value rewriteBlock(Block &block);

private:
  Value rewriteOp(Operation *op);
  Value guard(Block &block, Block::iterator first, Value running);

  /// The assertions, and the ops that hold one.
  DenseSet<Operation *> mayExit;
  Value yes;
  Value no;
};
} // namespace

Exits::Exits(tile::KernelOp kernel) {
  kernel.walk([&](tile::AssertOp assertion) {
    for (Operation *op = assertion; op != kernel; op = op->getParentOp())
      mayExit.insert(op);
  });
  auto b = ImplicitLocOpBuilder::atBlockBegin(kernel.getLoc(), &kernel.front());
  yes = arith::ConstantOp::create(b, b.getBoolAttr(true));
  no = arith::ConstantOp::create(b, b.getBoolAttr(false));
}

/// Has the ops of `block` from `first` on run only if the program does.
Value Exits::guard(Block &block, Block::iterator first, Value running) {
  Operation *terminator = block.getTerminator();
  if (&*first == terminator)
    return running;
  auto *rest = new Block;
  rest->getOperations().splice(rest->end(), block.getOperations(), first,
                               terminator->getIterator());
  SmallVector<OpOperand *> escaping;
  SmallVector<Value> values;
  for (OpOperand &yielded : terminator->getOpOperands()) {
    if (yielded.get().getParentBlock() != rest)
      continue;
    escaping.push_back(&yielded);
    values.push_back(yielded.get());
  }

  ImplicitLocOpBuilder b(running.getLoc(), terminator);
  SmallVector<Type> types(ValueRange(values).getTypes());
  types.push_back(b.getI1Type());
  auto branch = scf::IfOp::create(b, types, running, /*addThenBlock=*/false,
                                  /*addElseBlock=*/true);
  branch.getThenRegion().push_back(rest);
  b.setInsertionPointToEnd(rest);
  auto yield = scf::YieldOp::create(b, values);
  append(yield, rewriteBlock(*rest));

  b.setInsertionPointToEnd(branch.elseBlock());
  for (auto [index, yielded] : llvm::enumerate(escaping)) {
    values[index] = buildStandIn(b, *yielded);
    yielded->set(branch.getResult(index));
  }
  append(scf::YieldOp::create(b, values), no);
  return branch.getResults().back();
}

/// A loop or a branch gains a last result, which a loop also carries.
Value Exits::rewriteOp(Operation *op) {
  mayExit.erase(op);
  if (auto assertion = dyn_cast<tile::AssertOp>(op))
    return assertion.getCondition();

  ImplicitLocOpBuilder b(op->getLoc(), op);
  bool isLoop = !isa<scf::IfOp>(op);
  OperationState state(op->getLoc(), op->getName(), op->getOperands(),
                       op->getResultTypes(), op->getAttrs());
  state.addTypes(b.getI1Type());
  if (isLoop)
    state.addOperands(yes);
  for (Region &region : op->getRegions()) {
    scf::IfOp::ensureTerminator(region, b, op->getLoc());
    state.addRegion()->takeBody(region);
  }
  Operation *wider = b.create(state);
  op->replaceAllUsesWith(wider->getResults().drop_back());

  for (Region &region : wider->getRegions()) {
    Block &body = region.front();
    Value running = isLoop
                        ? guard(body, body.begin(),
                                body.addArgument(b.getI1Type(), op->getLoc()))
                        : rewriteBlock(body);
    append(body.getTerminator(), running);
    if (auto test = dyn_cast<scf::ConditionOp>(body.getTerminator())) {
      b.setInsertionPoint(test);
      test.getConditionMutable().assign(
          arith::AndIOp::create(b, test.getCondition(), running));
    }
  }
  return wider->getResults().back();
}

Value Exits::rewriteBlock(Block &block) {
  auto exit = llvm::find_if(
      block, [&](Operation &op) { return mayExit.contains(&op); });
  if (exit == block.end())
    return yes;
  Block::iterator next = std::next(exit);
  Value running = rewriteOp(&*exit);
  exit->erase();
  return guard(block, next, running);
}

void tile::exitAtAssertions(KernelOp kernel) {
  Exits(kernel).rewriteBlock(kernel.front());
}
