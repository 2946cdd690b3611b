//===- HoistViews.cpp - Views above pointwise ops -------------------------===//

#include "lib/Transforms/Plan/HoistViews.h"

#include "dialects/Tc/TcOps.h"
#include "lib/Transforms/Plan/Lineage.h"
#include "lib/Transforms/Plan/Views.h"
#include "lib/Transforms/Plan/Workspace.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using linalg::GenericOp;

namespace tensorc::plan {

/// Bounds the depth of recursion, and keeps the total work linear.
static constexpr size_t kMaxMovedOps = 128;
/// How many times over a costly tensor's elements may be computed.
static constexpr double kMaxCostlyRepeats = 2;

namespace {
/// A slice or, if it has no steps, a reshape.
struct View {
  SmallVector<int64_t> shape;
  SmallVector<int64_t> steps;
  SizeList offsets;

  bool operator==(const View &) const = default;
};

/// How a moved op reads an input: through a map, from a view of it.
struct Reading {
  View view;
  AffineMap map;
};

/// Moves one view. It builds on trial, and leaves no trace if it fails.
class Hoister {
public:
  Hoister(Operation *root, Lineages &lineages,
          const DenseMap<Value, Access> &arguments)
      : root(root), builder(root), lineages(lineages), arguments(arguments) {}

  void run();

private:
  bool isMovable(GenericOp op) const;
  bool mayRepeat(Operation *op) const;
  bool selectOps();
  Access predictLayout(Value tensor) const;
  Value build(Value tensor, const View &view);
  Value buildLeaf(Value tensor, const View &view);
  Operation *buildMoved(GenericOp op, const View &view);

  Operation *root;
  OpBuilder builder;
  Lineages &lineages;
  const DenseMap<Value, Access> &arguments;
  /// The root and the ops that it moves above, last first.
  SetVector<Operation *> moved;
  DenseMap<Value, SmallVector<std::pair<View, Value>, 1>> built;
  size_t builtOps = 0;
};
} // namespace

static View describeView(Operation *op) {
  View view{llvm::to_vector(getShape(op->getResult(0)))};
  if (auto slice = dyn_cast<tc::SliceOp>(op)) {
    view.steps = llvm::to_vector(slice.getSteps());
    view.offsets = tc::getFormulas(op, slice.getOffsets());
  }
  return view;
}

static bool changesNothing(const View &view, Value tensor) {
  return llvm::equal(view.shape, getShape(tensor)) &&
         llvm::all_of(view.steps, [](int64_t step) { return step == 1; }) &&
         llvm::all_of(view.offsets, [](const Size &at) { return at == 0; });
}

static Access assumeRowMajor(Value tensor) {
  return {.element = getElementTypeOrSelf(tensor),
          .strides = getSizes(tensor).rowMajorStrides()};
}

static Reading sliceInput(GenericOp op, OpOperand &input, const View &view) {
  Reading reading{.map = op.getMatchingIndexingMap(&input)};
  for (AffineExpr index : reading.map.getResults()) {
    auto loop = dyn_cast<AffineDimExpr>(index);
    reading.view.shape.push_back(loop ? view.shape[loop.getPosition()] : 1);
    reading.view.steps.push_back(loop ? view.steps[loop.getPosition()] : 1);
    reading.view.offsets.push_back(loop ? view.offsets[loop.getPosition()] : 0);
  }
  return reading;
}

/// Reshapes the strides with which `op` would walk a row-major `input`. The new
/// axes along which those move, slowest first, are the input's new shape.
static std::optional<Reading> reshapeInput(GenericOp op, OpOperand &input,
                                           const View &view) {
  Modes loops = llvm::to_vector<4>(llvm::seq<int>(op.getNumLoops()));
  Modes axes = getAxisModes(input, loops);
  for (auto [mode, extent] : llvm::zip_equal(axes, getShape(input.get())))
    if (extent != 1 && (mode == kNoMode || llvm::count(axes, mode) > 1))
      return std::nullopt;
  SizeList shape = tc::resolveExtents(view.shape, op);
  std::optional<Access> walk =
      reshape(followModes(assumeRowMajor(input.get()), axes, loops.size()),
              getSizes(op->getResult(0)), shape);
  if (!walk)
    return std::nullopt;

  SmallVector<unsigned> order = modeRange(0, shape.size());
  llvm::erase_if(order, [&](unsigned axis) {
    return shape[axis] == 1 || walk->strides[axis] == 0;
  });
  sortByStride(order, *walk);
  Reading reading{.map = AffineMap::getMultiDimMapWithTargets(
                      shape.size(), order, op.getContext())};
  // Typical strides can tie where the true ones do not.
  Size stride = 1;
  for (unsigned axis : llvm::reverse(order))
    if (walk->strides[axis] != std::exchange(stride, stride * shape[axis]))
      return std::nullopt;
  for (unsigned axis : order)
    reading.view.shape.push_back(view.shape[axis]);
  return reading;
}

bool Hoister::isMovable(GenericOp op) const {
  Lineage lineage = lineages.of(op);
  if (lineage.isInMemory || lineage.reduction || lineage.needsRows)
    return false;
  return llvm::all_of(op->getOpOperands(), [&](OpOperand &operand) {
    if (op.isDpsInput(&operand))
      return !getUniformValue(operand.get());
    return op.getMatchingIndexingMap(&operand).isIdentity() &&
           !op.payloadUsesValueFromOperand(&operand);
  });
}

/// Whether the ops that stay behind, if any, can have an `op` of their own.
bool Hoister::mayRepeat(Operation *op) const {
  auto countElements = [](Operation *owner) -> double {
    return cast<ShapedType>(owner->getResultTypes()[0]).getNumElements();
  };
  llvm::SmallPtrSet<Operation *, 4> others;
  for (Operation *user : op->getUsers())
    if (!moved.contains(user))
      others.insert(user);
  if (others.empty())
    return true;
  Lineage lineage = lineages.of(op);
  if (!lineage.isRecomputable() ||
      others.contains(op->getBlock()->getTerminator()))
    return false;
  double repeats =
      countElements(root) / countElements(root->getOperand(0).getDefiningOp());
  for (Operation *user : others)
    repeats +=
        isa<tc::SliceOp>(user) ? countElements(user) / countElements(op) : 1;
  return lineage.isCheap() || repeats <= kMaxCostlyRepeats;
}

/// Goes backwards, so that all users of an op are decided before it is.
bool Hoister::selectOps() {
  SetVector<Operation *> pending;
  auto select = [&](Operation *op) {
    moved.insert(op);
    for (Value operand : op->getOperands())
      if (auto producer = operand.getDefiningOp<GenericOp>())
        pending.insert(producer);
  };
  select(root);
  while (!pending.empty() && moved.size() <= kMaxMovedOps) {
    Operation *last =
        *llvm::max_element(pending, std::mem_fn(&Operation::isBeforeInBlock));
    pending.remove(last);
    if (isMovable(cast<GenericOp>(last)) && mayRepeat(last))
      select(last);
  }
  return moved.size() > 1 && moved.size() <= kMaxMovedOps;
}

/// A wrong guess, as for a result with strides of its own, only costs a copy.
Access Hoister::predictLayout(Value tensor) const {
  SmallVector<Operation *> views;
  for (Operation *op = tensor.getDefiningOp();
       op && lineages.of(op).isInMemory && isView(op);
       op = tensor.getDefiningOp()) {
    views.push_back(op);
    tensor = op->getOperand(0);
  }
  Access layout = arguments.lookup_or(tensor, assumeRowMajor(tensor));
  for (Operation *view : llvm::reverse(views))
    layout =
        applyView(view, layout).value_or(assumeRowMajor(view->getResult(0)));
  return layout;
}

Value Hoister::buildLeaf(Value tensor, const View &view) {
  if (!view.steps.empty()) {
    auto slice =
        tc::SliceOp::create(builder, root->getLoc(), tensor,
                            view.offsets.typical(), view.shape, view.steps);
    tc::setFormulas(slice, view.offsets);
    return slice;
  }
  if (!reshape(predictLayout(tensor), getSizes(tensor),
               tc::resolveExtents(view.shape, root)))
    return nullptr;
  return tc::ReshapeOp::create(builder, root->getLoc(), tensor, view.shape);
}

Operation *Hoister::buildMoved(GenericOp op, const View &view) {
  if (++builtOps > kMaxMovedOps)
    return nullptr;
  SmallVector<Value> inputs, inits;
  SmallVector<AffineMap> maps;
  for (OpOperand *input : op.getDpsInputOperands()) {
    std::optional<Reading> reading = view.steps.empty()
                                         ? reshapeInput(op, *input, view)
                                         : sliceInput(op, *input, view);
    Value viewed = reading ? build(input->get(), reading->view) : nullptr;
    if (!viewed)
      return nullptr;
    inputs.push_back(viewed);
    maps.push_back(reading->map);
  }
  for (Value result : op.getResults())
    inits.push_back(tensor::EmptyOp::create(builder, op.getLoc(), view.shape,
                                            getElementTypeOrSelf(result)));
  size_t rank = view.shape.size();
  maps.append(inits.size(), builder.getMultiDimIdentityMap(rank));
  auto copy = GenericOp::create(
      builder, op.getLoc(), ValueRange(inits).getTypes(), inputs, inits, maps,
      SmallVector<utils::IteratorType>(rank, utils::IteratorType::parallel));
  IRMapping mapping;
  op.getRegion().cloneInto(&copy.getRegion(), mapping);
  return copy;
}

/// Null if strides cannot express `view` of some input.
Value Hoister::build(Value tensor, const View &view) {
  if (changesNothing(view, tensor))
    return tensor;
  for (const auto &[known, viewed] : built[tensor])
    if (known == view)
      return viewed;

  auto op = tensor.getDefiningOp<GenericOp>();
  if (!op || !moved.contains(op))
    return built[tensor].emplace_back(view, buildLeaf(tensor, view)).second;
  Operation *copy = buildMoved(op, view);
  if (!copy)
    return nullptr;
  for (OpResult result : op->getResults())
    built[result].emplace_back(view, copy->getResult(result.getResultNumber()));
  return built[tensor].back().second;
}

void Hoister::run() {
  if (llvm::is_contained(getShape(root->getResult(0)), 0) || !selectOps())
    return;
  Operation *before = root->getPrevNode();
  Value viewed = build(root->getOperand(0), describeView(root));
  if (!viewed)
    return eraseBetween(before, root);
  for (Operation *op = before->getNextNode(); op != root;
       op = op->getNextNode())
    lineages.add(*op);
  root->getResult(0).replaceAllUsesWith(viewed);
  for (Operation *op : moved) {
    if (op->use_empty()) {
      lineages.remove(*op);
      op->erase();
    }
  }
}

void hoistViews(Block &body, const DenseMap<Value, Access> &arguments) {
  Lineages lineages;
  for (Operation &op : llvm::make_early_inc_range(body)) {
    lineages.add(op);
    if (isa<tc::SliceOp, tc::ReshapeOp>(op))
      Hoister(&op, lineages, arguments).run();
  }
}

} // namespace tensorc::plan
