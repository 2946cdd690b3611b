//===- Runs.cpp - How integers and pointers run along a tile --------------===//

#include "lib/Transforms/Simt/Runs.h"

#include "lib/Transforms/Simt/Channels.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::simt;

/// More is of no use, and two of these multiply without overflow.
static constexpr int64_t kLargestMultiple = 1 << 30;

static int64_t multipleOf(int64_t number) {
  return int64_t(1) << std::countr_zero<uint64_t>(number | kLargestMultiple);
}

AxisRuns AxisRuns::cutTo(int64_t length) const {
  return {std::min(counting, length), multipleAt(length), equal};
}

static ArrayRef<int64_t> axesOf(Type type) {
  static constexpr int64_t kScalar = 1;
  return isa<RankedTensorType>(type) ? tile::getShape(type) : kScalar;
}

static Runs unknown(Type type) {
  return {SmallVector<AxisRuns, 3>(axesOf(type).size()),
          /*mayBeNegative=*/true};
}

static Runs uniform(Type type, int64_t multiple) {
  Runs runs;
  for (int64_t extent : axesOf(type))
    runs.axes.push_back({1, multiple, extent});
  return runs;
}

/// What every element is a multiple of.
static int64_t commonMultiple(const Runs &runs) {
  int64_t multiple = 1;
  for (const AxisRuns &axis : runs.axes)
    multiple = std::max(multiple, axis.multipleAt(1));
  return multiple;
}

/// One for an integer.
static int64_t unitBytes(Type type) {
  return isa<tile::PointerType>(getElementTypeOrSelf(type))
             ? tile::getElementBytes(tile::getPointeeType(type))
             : 1;
}

static int64_t multipleFromBytes(int64_t bytes, Type type) {
  return std::max<int64_t>(multipleOf(bytes) / unitBytes(type), 1);
}

/// What holds of both.
static AxisRuns meet(AxisRuns x, AxisRuns y) {
  int64_t counting = std::min(x.counting, y.counting);
  return {counting, std::min(x.multipleAt(counting), y.multipleAt(counting)),
          std::min(x.equal, y.equal)};
}

/// The runs of `x` that cross no multiple of `y`.
static int64_t betweenMultiples(AxisRuns x, AxisRuns y) {
  return std::min({x.counting, x.multiple, y.multipleAt(1), y.equal});
}

static AxisRuns combine(Operation *op, AxisRuns x, AxisRuns y,
                        bool mayBeNegative) {
  AxisRuns result = {.equal = std::min(x.equal, y.equal)};
  auto countIn = [&](int64_t length) {
    result.counting = length;
    result.multiple = std::min(x.multipleAt(length), y.multipleAt(length));
  };
  int64_t shifted = std::min(x.counting, y.equal);
  int64_t undivided = mayBeNegative ? 1 : betweenMultiples(x, y);
  APInt shift;
  if (isa<arith::AddIOp, tile::AddPtrOp>(op)) {
    countIn(std::max(shifted, std::min(y.counting, x.equal)));
  } else if (isa<arith::SubIOp>(op)) {
    countIn(shifted);
  } else if (isa<arith::MulIOp>(op)) {
    result.multiple = multipleOf(x.multipleAt(1) * y.multipleAt(1));
  } else if (isa<arith::ShLIOp>(op) &&
             matchPattern(op->getOperand(1), m_ConstantInt(&shift))) {
    result.multiple = multipleOf(x.multipleAt(1) << shift.getLimitedValue(30));
  } else if (isa<arith::RemSIOp, arith::RemUIOp>(op)) {
    countIn(undivided);
  } else if (isa<arith::DivSIOp, arith::DivUIOp>(op)) {
    result.equal = std::max(result.equal, undivided);
  } else if (isa<arith::MinSIOp, arith::MaxSIOp, arith::MinUIOp,
                 arith::MaxUIOp>(op)) {
    countIn(1);
  } else if (auto compare = dyn_cast<arith::CmpIOp>(op)) {
    using enum arith::CmpIPredicate;
    if (llvm::is_contained({slt, ult, sge, uge}, compare.getPredicate()))
      result.equal = std::max(result.equal, betweenMultiples(x, y));
    if (llvm::is_contained({sgt, ugt, sle, ule}, compare.getPredicate()))
      result.equal = std::max(result.equal, betweenMultiples(y, x));
  }
  return result;
}

static Runs applyHint(tile::HintOp hint, Runs runs) {
  for (auto [position, extent, axis] :
       llvm::enumerate(axesOf(hint.getType()), runs.axes)) {
    auto promised = [&](std::optional<ArrayRef<int64_t>> list) {
      return list ? multipleOf((*list)[position]) : 1;
    };
    axis.multiple = std::max(
        axis.multiple,
        multipleFromBytes(promised(hint.getMultipleOf()), hint.getType()));
    axis.counting =
        std::clamp(promised(hint.getMaxContiguous()), axis.counting, extent);
    axis.equal =
        std::clamp(promised(hint.getMaxConstancy()), axis.equal, extent);
  }
  return runs;
}

Runs RunAnalysis::inferElementwise(Operation *op) const {
  Type type = op->getResult(0).getType();
  Runs result = uniform(type, 1);
  result.mayBeNegative =
      isa<arith::SubIOp, arith::FPToSIOp, arith::BitcastOp, tile::LoadOp>(op);
  for (Value operand : op->getOperands())
    result.mayBeNegative |= of(operand).mayBeNegative;
  // A divisor is taken to be positive, or no grouped order of tiles would have
  // vectors.
  if (isa<arith::DivSIOp, arith::RemSIOp>(op))
    result.mayBeNegative = of(op->getOperand(0)).mayBeNegative;
  else if (isa<arith::CmpIOp>(op))
    result.mayBeNegative = false;

  for (auto [position, axis] : llvm::enumerate(result.axes)) {
    SmallVector<AxisRuns, 3> in;
    for (Value operand : op->getOperands())
      in.push_back(of(operand).axes[position]);
    int64_t equal = axis.equal;
    for (const AxisRuns &operand : in)
      equal = std::min(equal, operand.equal);

    if (in.size() == 2)
      axis = combine(op, in[0], in[1], result.mayBeNegative);
    else if (isa<arith::SelectOp>(op))
      axis = meet(in[1], in[2]).cutTo(in[0].equal);
    else if (isa<arith::ExtSIOp, arith::TruncIOp>(op))
      axis = in[0];
    else if (isa<arith::ExtUIOp>(op))
      axis = in[0].cutTo(in[0].multiple);
    else if (isa<tile::CastPtrOp>(op))
      axis.multiple = multipleFromBytes(
          in[0].multipleAt(1) * unitBytes(op->getOperand(0).getType()), type);
    if (in.size() != 2)
      axis.equal = equal;
    // Narrow integers wrap around within a tile.
    if (Type element = getElementTypeOrSelf(type);
        element.isInteger() && element.getIntOrFloatBitWidth() < 32)
      axis = axis.cutTo(1);
  }
  return result;
}

static Runs inferShapeOp(Operation *op, const Runs &source) {
  ArrayRef<int64_t> from = axesOf(op->getOperand(0).getType());
  ArrayRef<int64_t> to = axesOf(op->getResult(0).getType());
  Runs result = source;
  AxisRuns added = {.multiple = commonMultiple(source)};
  if (auto expand = dyn_cast<tile::ExpandDimsOp>(op)) {
    result.axes.insert(result.axes.begin() + expand.getAxis(), added);
  } else if (auto permute = dyn_cast<tile::PermuteOp>(op)) {
    for (auto [axis, position] : llvm::zip(result.axes, permute.getOrder()))
      axis = source.axes[position];
  } else if (isa<tile::ReshapeOp>(op)) {
    result.axes.assign(to.size(), added);
    result.axes.back() = source.axes.back().cutTo(to.back());
    result.axes.back().equal = std::min(source.axes.back().equal, to.back());
  } else {
    for (auto [axis, before, after] : llvm::zip(result.axes, from, to))
      if (before != after)
        axis = {1, added.multiple, after};
  }
  return result;
}

Runs RunAnalysis::infer(Operation *op) const {
  Value value = op->getResult(0);
  Type type = value.getType();
  if (APInt number; matchPattern(value, m_ConstantInt(&number)))
    return {uniform(type, multipleOf(number.getSExtValue())).axes,
            number.isNegative()};
  if (auto range = dyn_cast<tile::ArangeOp>(op)) {
    int64_t start = range.getStartAttr().getInt();
    return {{{tile::countElements(type), multipleOf(start)}}, start < 0};
  }
  if (isa<tile::ProgramIdOp, tile::NumProgramsOp>(op))
    return uniform(type, 1);
  if (auto splat = dyn_cast<tile::SplatOp>(op)) {
    const Runs &scalar = of(splat.getValue());
    return {uniform(type, commonMultiple(scalar)).axes, scalar.mayBeNegative};
  }
  if (auto window = dyn_cast<WindowOp>(op))
    return of(window.getBase());
  if (auto hint = dyn_cast<tile::HintOp>(op))
    return applyHint(hint, of(hint.getSource()));
  if (isa<tile::ExpandDimsOp, tile::PermuteOp, tile::ReshapeOp,
          tile::BroadcastOp>(op))
    return inferShapeOp(op, of(op->getOperand(0)));
  if (op->hasTrait<OpTrait::Elementwise>() || isa<tile::LoadOp>(op))
    return inferElementwise(op);
  return unknown(type);
}

/// Starts from what holds on entry, and weakens that until it lasts.
void RunAnalysis::visitControlFlow(Operation *op) {
  if (auto loop = dyn_cast<scf::ForOp>(op)) {
    const Runs &first = of(loop.getLowerBound());
    Runs counter = {{meet(first.axes[0], of(loop.getStep()).axes[0])},
                    first.mayBeNegative};
    known[loop.getInductionVar()] = counter;
  }
  auto pass = [&](const Channel &channel, Runs runs) {
    if (auto old = known.find(channel.targets[0]); old != known.end()) {
      for (auto [axis, before] : llvm::zip(runs.axes, old->second.axes))
        axis = meet(axis, before);
      runs.mayBeNegative |= old->second.mayBeNegative;
      if (runs == old->second)
        return false;
    }
    for (Value target : channel.targets)
      known[target] = runs;
    return true;
  };
  SmallVector<Channel> channels = findChannels(op);
  auto passAll = [&] {
    bool changed = false;
    for (const Channel &channel : channels)
      for (OpOperand *source : channel.sources)
        if (known.contains(source->get()))
          changed |= pass(channel, of(source->get()));
    return changed;
  };
  passAll();
  for (bool changed = true; std::exchange(changed, false);)
    for (Region &region : op->getRegions()) {
      visit(region);
      changed |= passAll() && !isa<scf::IfOp>(op);
    }
}

void RunAnalysis::visit(Region &region) {
  for (Operation &op : region.getOps()) {
    if (isControlFlow(&op))
      visitControlFlow(&op);
    else
      for (Value result : op.getResults()) {
        Runs runs =
            op.getNumResults() == 1 ? infer(&op) : unknown(result.getType());
        known[result] = std::move(runs);
      }
  }
}

RunAnalysis::RunAnalysis(tile::KernelOp kernel) {
  for (BlockArgument parameter : kernel.getArguments()) {
    auto promised = kernel.getArgAttrOfType<IntegerAttr>(
        parameter.getArgNumber(), tile::kMultipleOfAttr);
    Type type = parameter.getType();
    known[parameter] = uniform(
        type, promised ? multipleFromBytes(promised.getInt(), type) : 1);
    known[parameter].mayBeNegative = true;
  }
  visit(kernel.getBody());
}
