//===- SplitScans.cpp - Long scans in pieces ------------------------------===//

#include "lib/Transforms/Plan/SplitScans.h"

#include "dialects/Plan/Buffers.h"
#include "lib/Transforms/Plan/SimplifyModes.h"
#include "lib/Transforms/Plan/Workspace.h"
#include "runtime/LaunchPlan.h"

#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::plan;

using Accesses = SmallVector<Access, 2>;

static constexpr int64_t kPiece = 4096;
/// A shorter row is done sooner than the further launches would be.
static constexpr int64_t kLongRow = 16 * kPiece;
/// The host adds in sequence, so it splits rows of this length however many.
static constexpr int64_t kLongHostRow = 1 << 20;
static constexpr int64_t kFewHostRows = 16;
/// So many neighbouring columns share a block.
static constexpr int64_t kColumnsPerBlock = 32;

static bool commutes(ScanOp scan) {
  Block &combine = scan.getCombine().front();
  Operation *op = combine.getTerminator()->getOperand(0).getDefiningOp();
  return scan.getNumResults() == 1 && op &&
         (op->hasTrait<OpTrait::IsCommutative>() ||
          isa<complex::AddOp, complex::MulOp>(op)) &&
         llvm::equal(op->getOperands(), combine.getArguments());
}

/// Whether `combine` uses a value of its nest, which the carries' nest lacks.
static bool capturesValues(ScanOp scan) {
  auto visit = [&](Operation *op) {
    for (Value operand : op->getOperands())
      if (operand.getParentBlock() == scan->getBlock())
        return WalkResult::interrupt();
    return WalkResult::advance();
  };
  return scan.getCombine().walk(visit).wasInterrupted();
}

/// A reduction, or an output for the row as a whole, needs all of the row.
static bool canSplit(NestOp op, const Nest &nest) {
  return op.getReduced().size() == 1 && !nest.extras.empty() &&
         op.getFinish().getOps<ReduceOp>().empty() &&
         llvm::none_of(op.getFinish().getOps<ScanOp>(), capturesValues) &&
         llvm::all_of(nest.outputs, [](const Access &output) {
           return output.strides.back() != 0;
         });
}

static bool gainsBySplitting(NestOp op, const Nest &nest,
                             const schedule::DeviceInfo *gpu) {
  int64_t length = op.getReduced()[0];
  int64_t rows = llvm::product_of(op.getParallel());
  if (length < kLongRow)
    return false;
  if (!gpu)
    return rows < kFewHostRows || length >= kLongHostRow;
  const Access &largest = nest.extras[nest.findLargest(nest.extras)];
  bool byRows = std::abs(largest.strides.back().typical()) == 1;
  return (byRows ? rows : rows / kColumnsPerBlock) < gpu->multiprocessors;
}

static double countWorkspaceBytes(NestOp op) {
  int64_t pieces = op.getReduced()[0] / kPiece;
  double rows = llvm::product_of(op.getParallel()), bytes = 0;
  for (ScanOp scan : op.getFinish().getOps<ScanOp>()) {
    double totals = commutes(scan) ? pieces : pieces * kPiece;
    for (Type type : scan.getResultTypes())
      bytes += rows * (totals + pieces + 1) * getElementBytes(type) +
               2.0 * runtime::kWorkspaceAlignment;
  }
  return bytes;
}

/// Copies the ops of `finish`, with what `replace` gives for each scan's values
/// in the place of its results.
static IRMapping copyFinish(OpBuilder &builder, Block &finish,
                            ValueRange arguments,
                            function_ref<Values(ScanOp, Values)> replace) {
  IRMapping mapping;
  mapping.map(finish.getArguments(), arguments);
  for (Operation &op : finish.without_terminator()) {
    auto scan = dyn_cast<ScanOp>(op);
    if (!scan) {
      builder.clone(op, mapping);
      continue;
    }
    Values values;
    for (Value value : scan.getValues())
      values.push_back(mapping.lookupOrDefault(value));
    mapping.map(scan.getResults(), replace(scan, values));
  }
  return mapping;
}

static Values lookUp(const IRMapping &mapping, ValueRange values) {
  return llvm::map_to_vector<2>(
      values, [&](Value value) { return mapping.lookupOrDefault(value); });
}

static Values copyIdentities(OpBuilder &builder, ScanOp scan) {
  return llvm::map_to_vector<2>(scan.getIdentities(), [&](Value x) -> Value {
    return builder.clone(*x.getDefiningOp())->getResult(0);
  });
}

/// The body that gives the values of `scan`, from the extras of its nest.
static Body valuesOf(ScanOp scan) {
  return [scan](OpBuilder &builder, ValueRange extras) mutable {
    return lookUp(copyFinish(builder, *scan->getBlock(), extras,
                             [](ScanOp, Values values) { return values; }),
                  scan.getResults());
  };
}

/// The body that applies `scan` to what `values` gives.
static Body scanning(ScanOp scan, Body values) {
  return [scan, values = std::move(values)](OpBuilder &builder,
                                            ValueRange arguments) {
    Values operands = values(builder, arguments);
    operands.append(copyIdentities(builder, scan));
    Operation *copy = builder.clone(*scan);
    copy->setOperands(operands);
    return Values(copy->getResults());
  };
}

/// The nest's `finish`, with the carries of its scans as further arguments.
static Body finishBehindCarries(Block &finish) {
  return [&finish](OpBuilder &builder, ValueRange arguments) {
    ValueRange carries = arguments.drop_front(finish.getNumArguments());
    auto carry = [&](ScanOp scan, const Values &values) {
      Values operands(carries.take_front(values.size()));
      carries = carries.drop_front(values.size());
      operands.append(scanning(scan, passThrough)(builder, values));
      return copyOf(scan.getCombine())(builder, operands);
    };
    return lookUp(copyFinish(builder, finish, arguments, carry),
                  finish.getTerminator()->getOperands());
  };
}

/// The last two modes of `pieces` count the pieces and run along them.
static Accesses buildTotals(OpBuilder &builder, ScanOp scan,
                            const Nest &pieces) {
  bool reduces = commutes(scan);
  SmallVector<unsigned> axes =
      modeRange(0, reduces ? pieces.parallelModes : pieces.modes());
  sortByStride(axes, pieces.outputs.front());
  Accesses totals;
  for (Type type : scan.getResultTypes())
    totals.push_back(pieces.allocate(builder, scan.getLoc(), type, axes));

  Nest nest{.extents = pieces.extents, .parallelModes = pieces.parallelModes};
  nest.outputs.append(totals);
  if (reduces) {
    nest.factors = pieces.extras;
    nest.identities = copyIdentities(builder, scan);
    nest.term = valuesOf(scan);
    nest.combine = copyOf(scan.getCombine());
  } else {
    nest.extras = pieces.extras;
    nest.finish = scanning(scan, valuesOf(scan));
    nest.hasScan = true;
  }
  buildSimplified(builder, scan.getLoc(), std::move(nest));
  for (Access &last : totals)
    last.advance(std::exchange(last.strides.back(), 0) * (kPiece - 1));
  return totals;
}

/// For each piece and for the rest, the combination of all that comes before.
static Accesses buildCarries(OpBuilder &builder, ScanOp scan,
                             const Nest &pieces) {
  unsigned count = pieces.parallelModes - 1;
  SmallVector<unsigned> axes = modeRange(0, count + 1);
  Nest later{.extents = pieces.extents,
             .extras = buildTotals(builder, scan, pieces),
             .finish = scanning(scan, passThrough),
             .hasScan = true};
  Nest first{.extents = pieces.extents,
             .finish = [&](OpBuilder &body, ValueRange) {
               return copyIdentities(body, scan);
             }};
  first.extents[count] += 1;
  Accesses carries;
  for (Type type : scan.getResultTypes())
    carries.push_back(first.allocate(builder, scan.getLoc(), type, axes));

  first.outputs.append(carries);
  later.outputs = first.outputs;
  first.selectModes(modeRange(0, count), count);
  buildSimplified(builder, scan.getLoc(), std::move(first));
  for (Access &output : later.outputs)
    output.advance(1);
  later.selectModes(axes, count);
  buildSimplified(builder, scan.getLoc(), std::move(later));
  return carries;
}

void plan::splitLongScans(NestOp op, const schedule::DeviceInfo *gpu,
                          int64_t memoryLimit) {
  Nest nest = Nest::read(op);
  if (!canSplit(op, nest) || !gainsBySplitting(op, nest, gpu) ||
      countWorkspaceBytes(op) > findSpareWorkspace(op, memoryLimit))
    return;

  unsigned count = nest.parallelModes, along = count + 1;
  Size length = nest.extents.back(), pieces = length.over(kPiece);
  nest.insertMode(count, pieces, /*isParallel=*/true);
  nest.extents[along] = kPiece;
  for (Access &access : nest.accesses())
    access.strides[count] = access.strides[along] * kPiece;

  OpBuilder builder(op);
  Accesses carries;
  for (ScanOp scan : op.getFinish().getOps<ScanOp>())
    carries.append(buildCarries(builder, scan, nest));
  nest.extras.append(carries);
  nest.finish = finishBehindCarries(op.getFinish().front());
  buildSimplified(builder, op.getLoc(), nest);

  nest.extents[count] = 1;
  nest.extents[along] = length - pieces * kPiece;
  for (Access &access : nest.accesses())
    access.advance(access.strides[count] * pieces);
  buildSimplified(builder, op.getLoc(), std::move(nest));
  op.erase();
}
