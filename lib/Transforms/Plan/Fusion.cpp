//===- Fusion.cpp - A group of linalg ops as one nest ---------------------===//

#include "lib/Transforms/Plan/Fusion.h"

#include "lib/Transforms/Plan/Legality.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using linalg::LinalgOp;

namespace tensorc::plan {

/// For each loop of an op, the mode of the nest that runs it.
using LoopModes = SmallVector<unsigned>;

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
class Fuser {
public:
  Fuser(const Group &group, BufferLookup lookUp)
      : group(group), root(group.front()), lookUp(lookUp) {}

  void build(OpBuilder &builder);

private:
  LoopModes addModes();
  static LoopModes followResult(LinalgOp producer, const LoopModes &modes,
                                LinalgOp consumer);
  Access getAccess(Value tensor, OpOperand &operand, const LoopModes &modes);
  void addOperand(OpOperand &operand, const LoopModes &modes, bool isFactor);
  void addReduction(OpBuilder &builder, const LoopModes &modes);
  Values buildFinish(OpBuilder &builder, ValueRange arguments);

  const Group &group;
  LinalgOp root;
  BufferLookup lookUp;
  Nest nest;
  /// The arguments of linalg bodies that the factors and the extras stand for.
  SmallVector<Value> factorElements, extraElements;
  /// The arguments of linalg bodies that are the same at every point.
  IRMapping constants;
  /// Whether the root starts from something other than the neutral element.
  bool addsInit = false;
};
} // namespace

LoopModes Fuser::addModes() {
  SmallVector<unsigned> loops;
  root.getParallelDims(loops);
  nest.parallelModes = loops.size();
  SmallVector<unsigned> reduced;
  root.getReductionDims(reduced);
  loops.append(reduced);

  SmallVector<int64_t> extents = root.getStaticLoopRanges();
  LoopModes modes(loops.size());
  for (unsigned loop : loops) {
    modes[loop] = nest.modes();
    nest.extents.push_back(extents[loop]);
  }
  return modes;
}

/// The modes of `consumer`, which reads the result of `producer` through a
/// permutation. A unit axis may have no mode, and then needs none.
LoopModes Fuser::followResult(LinalgOp producer, const LoopModes &modes,
                              LinalgOp consumer) {
  OpResult result = producer->getResult(0);
  OpOperand *use = llvm::find_if(consumer->getOpOperands(), [&](OpOperand &o) {
    return o.get() == result && isLoaded(o);
  });
  AffineMap written = producer.getIndexingMapMatchingResult(result);
  AffineMap read = consumer.getMatchingIndexingMap(use);
  LoopModes followed(consumer.getNumLoops());
  for (auto [axis, index] : llvm::enumerate(written.getResults()))
    if (auto loop = dyn_cast<AffineDimExpr>(index))
      followed[read.getDimPosition(axis)] = modes[loop.getPosition()];
  return followed;
}

/// The access to `tensor` through the indexing map of `operand`.
Access Fuser::getAccess(Value tensor, OpOperand &operand,
                        const LoopModes &modes) {
  auto op = cast<LinalgOp>(operand.getOwner());
  Access access = lookUp(tensor);
  PerMode strides(nest.modes(), 0);
  for (auto [index, size, stride] :
       llvm::zip_equal(op.getMatchingIndexingMap(&operand).getResults(),
                       op.getShape(&operand), access.strides))
    if (auto loop = dyn_cast<AffineDimExpr>(index); loop && size > 1)
      strides[modes[loop.getPosition()]] += stride;
  access.strides = strides;
  return access;
}

void Fuser::addOperand(OpOperand &operand, const LoopModes &modes,
                       bool isFactor) {
  Value element = getElement(operand);
  if (isLoaded(operand)) {
    Access access = getAccess(operand.get(), operand, modes);
    (isFactor ? nest.factors : nest.extras).push_back(access);
    (isFactor ? factorElements : extraElements).push_back(element);
  } else if (element && !element.use_empty()) {
    constants.map(element, getUniformValue(operand.get()));
  }
}

void Fuser::addReduction(OpBuilder &builder, const LoopModes &modes) {
  for (OpOperand *input : root.getDpsInputOperands())
    addOperand(*input, modes, /*isFactor=*/true);

  // Emitters start many partial results from the identity, so any other
  // initial value must join the result once, at the end.
  Combiner combiner = *matchCombiner(root);
  OpOperand &init = *root.getDpsInitOperand(0);
  nest.identities = {getUniformValue(init.get())};
  addsInit = !isConstant(nest.identities[0], combiner.neutral);
  if (addsInit) {
    nest.identities[0] = buildConstant(
        builder, root.getLoc(), combiner.term.getType(), combiner.neutral);
    addOperand(init, modes, /*isFactor=*/false);
  }

  nest.term = [this, combiner](OpBuilder &body, ValueRange elements) {
    IRMapping mapping = constants;
    mapping.map(factorElements, elements);
    cloneBody(body, root, mapping, combiner.op);
    return Values{mapping.lookupOrDefault(combiner.term)};
  };
  nest.combine = [combiner](OpBuilder &body, ValueRange sums) {
    Operation *combined = body.clone(*combiner.op);
    combined->setOperands(sums);
    return Values{combined->getResult(0)};
  };
}

Values Fuser::buildFinish(OpBuilder &builder, ValueRange arguments) {
  IRMapping mapping = constants;
  mapping.map(extraElements, arguments.take_back(extraElements.size()));
  Values results;
  for (auto [position, member] : llvm::enumerate(group)) {
    LinalgOp op = member;
    if (position == 0 && nest.isReduction()) {
      results = {arguments.front()};
      if (addsInit) {
        Value init = mapping.lookup(getElement(*op.getDpsInitOperand(0)));
        results = nest.combine(builder, {init, arguments.front()});
      }
      continue;
    }
    for (OpOperand &operand : op->getOpOperands())
      if (position > 0 && operand.get() == group[position - 1]->getResult(0) &&
          isLoaded(operand))
        mapping.map(getElement(operand), results.front());
    cloneBody(builder, op, mapping);
    results.clear();
    for (Value yielded : op.getBlock()->getTerminator()->getOperands())
      results.push_back(mapping.lookupOrDefault(yielded));
  }
  return results;
}

void Fuser::build(OpBuilder &builder) {
  LoopModes modes = addModes();
  LinalgOp last = root;
  if (root.getNumReductionLoops() != 0)
    addReduction(builder, modes);
  else
    for (OpOperand &operand : root->getOpOperands())
      addOperand(operand, modes, /*isFactor=*/false);

  for (LinalgOp consumer : llvm::drop_begin(group)) {
    modes = followResult(last, modes, consumer);
    for (OpOperand &operand : consumer->getOpOperands())
      if (operand.get() != last->getResult(0))
        addOperand(operand, modes, /*isFactor=*/false);
    last = consumer;
  }
  for (OpOperand &init : last.getDpsInitsMutable())
    nest.outputs.push_back(getAccess(last.getTiedOpResult(&init), init, modes));

  nest.finish = std::bind_front(&Fuser::buildFinish, this);
  nest.build(builder, root.getLoc());
}

void fuseGroup(OpBuilder &builder, const Group &group, BufferLookup lookUp) {
  Fuser(group, lookUp).build(builder);
}

} // namespace tensorc::plan
