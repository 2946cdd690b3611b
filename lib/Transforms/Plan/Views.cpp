//===- Views.cpp - Ops that only re-address a tensor ----------------------===//

#include "lib/Transforms/Plan/Views.h"

#include "dialects/Tc/TcOps.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using linalg::LinalgOp;

namespace tensorc::plan {

bool isView(Operation *op) {
  auto copy = dyn_cast<LinalgOp>(op);
  if (!copy)
    return isa<tc::ReshapeOp, tc::SliceOp>(op);
  Block &body = *copy.getBlock();
  return copy.getNumDpsInputs() == 1 && op->getNumResults() == 1 &&
         isa<linalg::YieldOp>(body.front()) &&
         body.front().getOperand(0) == body.getArgument(0) &&
         isLoaded(op->getOpOperand(0)) && !isReduction(op) &&
         !hasBackground(op);
}

static SmallVector<unsigned> getNonUnitAxes(const SizeList &shape) {
  SmallVector<unsigned> axes;
  for (auto [axis, extent] : llvm::enumerate(shape))
    if (extent != 1)
      axes.push_back(axis);
  return axes;
}

static void expandIfUnit(tc::ReshapeOp op) {
  ArrayRef<int64_t> from = getShape(op.getInput()), to = getShape(op);
  auto isNotUnit = [](int64_t extent) { return extent != 1; };
  if (!llvm::equal(llvm::make_filter_range(from, isNotUnit),
                   llvm::make_filter_range(to, isNotUnit)))
    return;

  OpBuilder builder(op);
  SmallVector<AffineExpr> indices(from.size(),
                                  builder.getAffineConstantExpr(0));
  for (auto [axis, loop] :
       llvm::zip_equal(getNonUnitAxes(from), getNonUnitAxes(to)))
    indices[axis] = builder.getAffineDimExpr(loop);
  SmallVector<AffineMap> maps = {
      AffineMap::get(to.size(), 0, indices, op.getContext()),
      builder.getMultiDimIdentityMap(to.size())};
  Value init = tensor::EmptyOp::create(builder, op.getLoc(), to,
                                       op.getType().getElementType());
  op->replaceAllUsesWith(linalg::GenericOp::create(
      builder, op.getLoc(), init.getType(), op.getInput(), init, maps,
      SmallVector<utils::IteratorType>(to.size(),
                                       utils::IteratorType::parallel),
      [](OpBuilder &body, Location location, ValueRange elements) {
        linalg::YieldOp::create(body, location, elements.front());
      }));
  op.erase();
}

void expandUnitReshapes(Block &body) {
  for (auto op : llvm::make_early_inc_range(body.getOps<tc::ReshapeOp>()))
    expandIfUnit(op);
}

Access followModes(Access whole, const Modes &axes, unsigned modes) {
  SizeList strides(modes, 0);
  for (auto [mode, stride] : llvm::zip_equal(axes, whole.strides))
    if (mode != kNoMode)
      strides[mode] += stride;
  whole.strides = strides;
  return whole;
}

bool continues(const Size &outer, const Size &inner, const Size &extent) {
  int64_t span = 0;
  return !llvm::MulOverflow(inner.typical(), extent.typical(), span) &&
         inner * extent == outer;
}

/// Dynamic extents need not visibly divide each other. That is no matter if all
/// the elements are one run.
static std::optional<Access> reshapeRun(Access whole, const SizeList &from,
                                        const SizeList &to) {
  SmallVector<unsigned> axes = getNonUnitAxes(from);
  for (auto [outer, inner] :
       llvm::zip(axes, llvm::drop_begin(axes, !axes.empty())))
    if (!continues(whole.strides[outer], whole.strides[inner], from[inner]))
      return std::nullopt;
  Size step = axes.empty() ? 1 : whole.strides[axes.back()];
  whole.strides = to.rowMajorStrides();
  for (Size &stride : whole.strides)
    stride *= step;
  return whole;
}

std::optional<Access> reshape(Access whole, const SizeList &from,
                              const SizeList &to) {
  if (llvm::is_contained(from, 0) || llvm::is_contained(to, 0)) {
    whole.strides.assign(to.size(), 0);
    return whole;
  }
  if (!from.isStatic() || !to.isStatic())
    if (std::optional<Access> run = reshapeRun(whole, from, to))
      return run;
  SizeList old = std::exchange(whole.strides, SizeList(to.size(), 0));

  // From the last axis on, each new one is cut from a run of `length` evenly
  // spaced elements, which old axes extend as needed.
  SmallVector<unsigned> unused = getNonUnitAxes(from);
  Size length = 1, stride = 0;
  auto nonUnitAxes = getNonUnitAxes(to);
  for (unsigned axis : llvm::reverse(nonUnitAxes)) {
    while (!length.exactlyOver(to[axis])) {
      if (unused.empty())
        return std::nullopt;
      unsigned next = unused.pop_back_val();
      if (length == 1)
        stride = old[next];
      else if (!continues(old[next], stride, length))
        return std::nullopt;
      length *= from[next];
    }
    whole.strides[axis] = stride;
    length = *length.exactlyOver(to[axis]);
    if (length != 1)
      stride *= to[axis];
  }
  return whole;
}

static Access slice(Access whole, tc::SliceOp op) {
  bool isEmpty = llvm::is_contained(op.getSizes(), 0);
  SizeList offsets = tc::getFormulas(op, op.getOffsets());
  for (auto [stride, offset, size, step] :
       llvm::zip_equal(whole.strides, offsets, op.getSizes(), op.getSteps())) {
    if (!isEmpty)
      whole.advance(offset * stride);
    stride = isEmpty || size == 1 ? 0 : stride * step;
  }
  return whole;
}

std::optional<Access> applyView(Operation *view, Access whole) {
  OpResult result = view->getResult(0);
  if (auto op = dyn_cast<tc::SliceOp>(view))
    return slice(std::move(whole), op);
  if (isa<tc::ReshapeOp>(view))
    return reshape(std::move(whole), getSizes(view->getOperand(0)),
                   getSizes(result));

  Modes axes(getShape(result).size(), kNoMode);
  for (unsigned axis : getNonUnitAxes(getShape(result)))
    axes[axis] = axis;
  return followModes(
      std::move(whole),
      getAxisModes(view->getOpOperand(0), getLoopModes(result, axes)),
      axes.size());
}

} // namespace tensorc::plan
