//===- Fusion.cpp - A group of ops as one nest ----------------------------===//
//
// Each output is evaluated on demand: an op of the group by copying its body
// after those of its operands, and any other tensor by a load.
//
//===----------------------------------------------------------------------===//

#include "lib/Transforms/Plan/Fusion.h"

#include "dialects/Plan/Buffers.h"
#include "dialects/Tc/TcOps.h"
#include "lib/Transforms/Plan/Legality.h"
#include "lib/Transforms/Plan/Views.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

#include <map>

using namespace mlir;
using linalg::LinalgOp;

namespace tensorc::plan {

/// The argument of the body that stands for `operand`; null if there is none.
static Value getElement(OpOperand &operand) {
  Block *body = cast<LinalgOp>(operand.getOwner()).getBlock();
  unsigned index = operand.getOperandNumber();
  return index < body->getNumArguments() ? body->getArgument(index) : nullptr;
}

static bool isConstant(Value value, Attribute expected) {
  Attribute actual;
  return value && matchPattern(value, m_Constant(&actual)) &&
         actual == expected;
}

static Value buildConstant(OpBuilder &builder, Location location, Type type,
                           Attribute value) {
  if (auto parts = dyn_cast<ArrayAttr>(value))
    return complex::ConstantOp::create(builder, location, type, parts);
  return arith::ConstantOp::create(builder, location, cast<TypedAttr>(value));
}

/// Copies the body of `op`, but for `skipped`.
static void cloneBody(OpBuilder &builder, LinalgOp op, IRMapping &mapping,
                      Operation *skipped = nullptr) {
  for (Operation &scalar : op.getBlock()->without_terminator())
    if (&scalar != skipped)
      builder.clone(scalar, mapping);
}

namespace {
/// `term` or `finish` while it is written. It gains an argument with each load.
struct Draft {
  explicit Draft(MLIRContext *context) : builder(context) {
    builder.createBlock(&region);
  }

  Body complete(Location location, ValueRange results) {
    YieldOp::create(builder, location, results);
    return copyOf(region);
  }

  Region region;
  OpBuilder builder;
  SmallVector<Access, 2> loads;
  /// By the address of a loaded tensor and its axes, or an op and its loops.
  std::map<std::pair<const void *, Modes>, Values> known;
};

class Fuser {
public:
  Fuser(OpBuilder &builder, const Group &group, BufferLookup lookUp)
      : builder(builder), location(group.getRoot()->getLoc()), group(group),
        lookUp(lookUp), term(builder.getContext()),
        finish(builder.getContext()) {}

  void build();

private:
  Value evaluate(Draft &draft, Value tensor, const Modes &axes);
  Value evaluate(Draft &draft, OpOperand &operand, const Modes &loops);
  Value load(Draft &draft, const Access &access);
  Values compute(Draft &draft, Operation *op, const Modes &loops);
  Values computePointwise(Draft &draft, LinalgOp op, const Modes &loops);
  Values computeScan(tc::ScanOp op, const Modes &loops);
  Values computeCombiner(LinalgOp op, const Modes &loops);
  Value computeReduction(LinalgOp op, const Modes &loops);
  template <typename RowOp>
  Values buildRowOp(Operation *op, ValueRange values, ValueRange identities);
  Values addSums(ValueRange values, ValueRange identities, Body combine);
  void completeReduction();
  void orderModes();

  OpBuilder &builder;
  Location location;
  const Group &group;
  BufferLookup lookUp;
  Nest nest;
  Draft term, finish;
  /// What `term` yields, and for each run of those, how long it is and how it
  /// is combined.
  Values terms;
  SmallVector<std::pair<size_t, Body>, 1> combiners;
  bool hasRowOp = false;
};
} // namespace

Value Fuser::load(Draft &draft, const Access &access) {
  draft.loads.push_back(access);
  return draft.region.addArgument(access.element, location);
}

Value Fuser::evaluate(Draft &draft, Value tensor, const Modes &axes) {
  auto result = dyn_cast<OpResult>(tensor);
  if (!result || !group.ops.contains(result.getOwner())) {
    Values &loaded = draft.known[{tensor.getAsOpaquePointer(), axes}];
    if (loaded.empty())
      loaded = {load(draft, followModes(lookUp(tensor), axes, nest.modes()))};
    return loaded.front();
  }
  Modes loops = getLoopModes(result, axes);
  Values &results = draft.known[{result.getOwner(), loops}];
  if (results.empty())
    results = compute(draft, result.getOwner(), loops);
  return results[result.getResultNumber()];
}

/// Gives null for a tensor whose elements go unused.
Value Fuser::evaluate(Draft &draft, OpOperand &operand, const Modes &loops) {
  if (!isLoaded(operand))
    return getUniformValue(operand.get());
  return evaluate(draft, operand.get(), getAxisModes(operand, loops));
}

Values Fuser::compute(Draft &draft, Operation *op, const Modes &loops) {
  if (auto scan = dyn_cast<tc::ScanOp>(op))
    return computeScan(scan, loops);
  auto structured = cast<LinalgOp>(op);
  if (!isReduction(op))
    return computePointwise(draft, structured, loops);
  if (isCombiner(op))
    return computeCombiner(structured, group.addReducedLoops(op, loops));
  return {computeReduction(structured, group.addReducedLoops(op, loops))};
}

Values Fuser::computePointwise(Draft &draft, LinalgOp op, const Modes &loops) {
  IRMapping mapping;
  for (OpOperand &operand : op->getOpOperands())
    if (Value element = getElement(operand))
      mapping.map(element, evaluate(draft, operand, loops));
  cloneBody(draft.builder, op, mapping);
  Values results;
  for (Value yielded : op.getBlock()->getTerminator()->getOperands())
    results.push_back(mapping.lookupOrDefault(yielded));
  return results;
}

template <typename RowOp>
Values Fuser::buildRowOp(Operation *op, ValueRange values,
                         ValueRange identities) {
  hasRowOp = true;
  auto rowOp = RowOp::create(finish.builder, op->getLoc(), values.getTypes(),
                             values, identities);
  buildCombine(rowOp.getCombine(), values, copyOf(op->getRegion(0)));
  return rowOp.getResults();
}

Values Fuser::computeScan(tc::ScanOp op, const Modes &loops) {
  Values values, identities;
  for (auto [input, identity] :
       llvm::zip_equal(op.getInputs(), op.getIdentities())) {
    values.push_back(evaluate(finish, input, loops));
    identities.push_back(
        buildConstant(builder, op.getLoc(), values.back().getType(), identity));
  }
  return buildRowOp<ScanOp>(op, values, identities);
}

/// Adds to the nest's own sums, and returns the totals inside `finish`.
Values Fuser::addSums(ValueRange values, ValueRange identities, Body combine) {
  Values totals;
  for (auto [value, identity] : llvm::zip_equal(values, identities)) {
    totals.push_back(finish.region.front().insertArgument(
        terms.size(), value.getType(), location));
    terms.push_back(value);
    nest.identities.push_back(identity);
  }
  combiners.emplace_back(values.size(), std::move(combine));
  return totals;
}

Values Fuser::computeCombiner(LinalgOp op, const Modes &loops) {
  Values values, identities;
  for (OpOperand *input : op.getDpsInputOperands())
    values.push_back(
        evaluate(group.isRowwise() ? finish : term, *input, loops));
  for (Value init : op.getDpsInits())
    identities.push_back(getUniformValue(init));
  if (group.isRowwise())
    return buildRowOp<ReduceOp>(op, values, identities);
  return addSums(values, identities, copyOf(op->getRegion(0)));
}

Value Fuser::computeReduction(LinalgOp op, const Modes &loops) {
  IRMapping mapping;
  for (OpOperand *input : op.getDpsInputOperands()) {
    // A tensor times itself is still a product of two factors.
    term.known.clear();
    mapping.map(getElement(*input), evaluate(term, *input, loops));
  }
  Combiner combiner = *matchCombiner(op);
  cloneBody(term.builder, op, mapping, combiner.op);
  Value value = mapping.lookupOrDefault(combiner.term);
  Body combine = [combiner](OpBuilder &body, ValueRange sums) {
    Operation *combined = body.clone(*combiner.op);
    combined->setOperands(sums);
    return Values{combined->getResult(0)};
  };

  Value init = evaluate(finish, *op.getDpsInitOperand(0), loops);
  if (isConstant(init, combiner.neutral))
    return addSums(value, init, combine).front();
  // Emitters start many partial results from the identity, so any other
  // initial value must join the result once, at the end.
  Value neutral =
      buildConstant(builder, op.getLoc(), value.getType(), combiner.neutral);
  Value total = addSums(value, neutral, combine).front();
  return combine(finish.builder, {init, total}).front();
}

void Fuser::completeReduction() {
  // A reduction needs a factor even if its terms are all the same.
  if (term.loads.empty()) {
    Type element = builder.getI64Type();
    load(term, {.buffer = IotaOp::create(builder, location,
                                         MemRefType::get({}, element)),
                .element = element,
                .strides = SizeList(nest.modes(), 0),
                .alignment = kDefaultAlignment});
  }
  nest.factors = term.loads;
  nest.term = term.complete(location, terms);
  nest.combine = [this](OpBuilder &body, ValueRange sums) {
    Values combined;
    for (const auto &[count, combine] : combiners) {
      Values arguments = sums.slice(combined.size(), count);
      llvm::append_range(arguments,
                         sums.slice(terms.size() + combined.size(), count));
      combined.append(combine(body, arguments));
    }
    return combined;
  };
}

/// Puts the parallel modes first. The group may have made room for a reduction
/// that an earlier one then took.
void Fuser::orderModes() {
  ArrayRef<unsigned> reduced = group.getReducedModes();
  SmallVector<unsigned> order = modeRange(0, nest.modes());
  llvm::erase_if(
      order, [&](unsigned mode) { return llvm::is_contained(reduced, mode); });
  unsigned parallel = order.size();
  if (nest.isReduction() || group.isRowwise())
    llvm::append_range(order, reduced);

  auto movesAlongRow = [&](const Access &output) {
    return llvm::any_of(
        reduced, [&](unsigned mode) { return output.strides[mode] != 0; });
  };
  if (!hasRowOp && llvm::all_of(nest.outputs, movesAlongRow))
    parallel = order.size();
  nest.selectModes(order, parallel);
}

void Fuser::build() {
  nest.extents = tc::resolveExtents(group.getExtents(), group.getRoot());
  Values results;
  for (const auto &[tensor, axes] : group.outputs)
    results.push_back(evaluate(finish, tensor, axes));
  for (const auto &[tensor, axes] : group.outputs)
    nest.outputs.push_back(followModes(lookUp(tensor), axes, nest.modes()));
  nest.extras = finish.loads;
  nest.finish = finish.complete(location, results);
  if (nest.isReduction())
    completeReduction();
  orderModes();
  nest.build(builder, location);
}

void fuseGroup(OpBuilder &builder, const Group &group, BufferLookup lookUp) {
  Fuser(builder, group, lookUp).build();
}

} // namespace tensorc::plan
