//===- AdaptLinalg.cpp - The companions of linalg, as tc ops --------------===//
//
// A reshape needs its operand in memory, so one after a linalg op would part it
// from the pointwise ops that follow. But strides can always split an axis, so
// these can work in the shape before a collapse:
//
//   collapse(y, 4x2x3 to 4x6) * b   becomes   collapse(y * reshape(b, 2x3))
//
//===----------------------------------------------------------------------===//

#include "dialects/Tc/TcOps.h"
#include "lib/Extension/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/TypeSwitch.h"

namespace tensorc {
#define GEN_PASS_DEF_ADAPTLINALG
#include "lib/Extension/Passes.h.inc"
} // namespace tensorc

using namespace mlir;
using namespace tensorc;
using tc::shapeOf;

static void replace(Operation *op, ValueRange values) {
  op->replaceAllUsesWith(values);
  op->erase();
}

static bool isDense(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor && !tensor.getEncoding();
}

/// Views move above generics alone, and fusion knows no linalg.index.
static bool needsGeneralizing(linalg::LinalgOp op) {
  bool isNamedPointwise = !isa<linalg::GenericOp, linalg::FillOp>(op) &&
                          op.getNumReductionLoops() == 0;
  return op.hasPureTensorSemantics() &&
         (isNamedPointwise || op.hasIndexSemantics());
}

/// Rebuilds `op` as a generic that also reads an iota for each loop whose index
/// it uses.
static void generalize(linalg::LinalgOp op) {
  if (!needsGeneralizing(op))
    return;
  ImplicitLocOpBuilder b(op.getLoc(), op);
  SmallVector<Value> inputs = op.getDpsInputs();
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  SmallVector<int64_t> extents = op.getStaticLoopRanges();
  Block &body = *op.getBlock();
  SmallVector<Value> indices(extents.size());
  body.walk([&](linalg::IndexOp index) {
    if (index->getParentOp() != op)
      return;
    Value &element = indices[index.getDim()];
    if (!element) {
      element = body.insertArgument(inputs.size(), b.getI64Type(), op.getLoc());
      maps.insert(maps.begin() + inputs.size(),
                  AffineMap::get(extents.size(), 0,
                                 b.getAffineDimExpr(index.getDim())));
      inputs.push_back(tc::IotaOp::create(b, ArrayRef(extents[index.getDim()]),
                                          ArrayRef<int64_t>{0}));
    }
    ImplicitLocOpBuilder inside(index.getLoc(), index);
    replace(index, arith::IndexCastOp::create(inside, index.getType(), element)
                       ->getResults());
  });
  auto generic = linalg::GenericOp::create(b, op->getResultTypes(), inputs,
                                           op.getDpsInits(), maps,
                                           op.getIteratorTypesArray());
  generic.getRegion().takeBody(op->getRegion(0));
  replace(op, generic.getResults());
}

/// A dynamic axis must be taken whole, by the tensor.dim of that very axis.
static bool takesWholeAxis(tensor::ExtractSliceOp op, unsigned axis) {
  auto dim = op.getDynamicSize(axis).getDefiningOp<tensor::DimOp>();
  return dim && dim.getSource() == op.getSource() &&
         dim.getConstantIndex() == axis && op.getStaticOffsets()[axis] == 0 &&
         op.getStaticStrides()[axis] == 1;
}

static void adaptSlice(tensor::ExtractSliceOp op) {
  if (!isDense(op.getSourceType()) || !op.getOffsets().empty() ||
      !op.getStrides().empty() || llvm::is_contained(op.getStaticStrides(), 0))
    return;
  for (unsigned axis = 0; axis < op.getStaticSizes().size(); ++axis)
    if (op.getStaticOffsets()[axis] < 0 ||
        (op.isDynamicSize(axis) && !takesWholeAxis(op, axis)))
      return;
  ImplicitLocOpBuilder b(op.getLoc(), op);
  Value slice = tc::SliceOp::create(b, op.getSource(), op.getStaticOffsets(),
                                    op.getStaticSizes(), op.getStaticStrides());
  if (slice.getType() != op.getType())
    slice = tc::ReshapeOp::create(b, slice, shapeOf(op));
  replace(op, slice);
}

/// Whether `op` splits or merges no dynamic axis of its `expanded` tensor. Only
/// then does a tc.reshape know the extents.
template <typename Reshape>
static bool regroupsStaticAxes(Reshape op, Value expanded) {
  return isDense(expanded.getType()) &&
         llvm::all_of(op.getReassociationIndices(), [&](const auto &group) {
           return group.size() == 1 ||
                  !ShapedType::isDynamicShape(
                      shapeOf(expanded).slice(group.front(), group.size()));
         });
}

template <typename Reshape>
static void adaptReshape(Reshape op, Value expanded) {
  if (!regroupsStaticAxes(op, expanded))
    return;
  ImplicitLocOpBuilder b(op.getLoc(), op);
  replace(op, tc::ReshapeOp::create(b, op.getSrc(), shapeOf(op))->getResults());
}

/// `input`, which broadcasts to the result of `collapse`, with its axes split
/// as in the operand.
static Value expandLike(ImplicitLocOpBuilder &b, Value input,
                        tensor::CollapseShapeOp collapse) {
  ArrayRef<int64_t> shape = shapeOf(input), whole = shapeOf(collapse.getSrc());
  if (shape.empty())
    return input;
  auto own = input.getDefiningOp<tensor::CollapseShapeOp>();
  if (own && shapeOf(own.getSrc()) == whole && shape == shapeOf(collapse))
    return own.getSrc();
  SmallVector<int64_t> expanded;
  auto groups = collapse.getReassociationIndices();
  for (auto [extent, group] :
       llvm::zip_equal(shape, ArrayRef(groups).take_back(shape.size())))
    for (int64_t axis : group)
      expanded.push_back(extent == 1 || group.size() == 1 ? extent
                                                          : whole[axis]);
  return tc::ReshapeOp::create(b, input, expanded);
}

static void sinkCollapse(tc::PointwiseOp op) {
  auto isSinkable = [&](Value input) {
    auto collapse = input.getDefiningOp<tensor::CollapseShapeOp>();
    return collapse && !op.getShape().empty() &&
           shapeOf(collapse) == op.getShape() &&
           isa_and_present<linalg::LinalgOp, tc::PointwiseOp>(
               collapse.getSrc().getDefiningOp()) &&
           regroupsStaticAxes(collapse, collapse.getSrc());
  };
  auto found = llvm::find_if(op.getInputs(), isSinkable);
  if (found == op.getInputs().end())
    return;
  auto collapse = (*found).getDefiningOp<tensor::CollapseShapeOp>();
  ImplicitLocOpBuilder b(op.getLoc(), op);
  for (OpOperand &input : op->getOpOperands())
    input.set(expandLike(b, input.get(), collapse));
  b.setInsertionPointAfter(op);
  for (Value result : op.getResults()) {
    auto type = cast<RankedTensorType>(result.getType());
    result.setType(type.clone(shapeOf(collapse.getSrc())));
    auto sunk = tensor::CollapseShapeOp::create(
        b, type, result, collapse.getReassociationIndices());
    result.replaceAllUsesExcept(sunk, sunk);
  }
}

static void adapt(Block &body) {
  for (auto op : llvm::make_early_inc_range(body.getOps<tc::PointwiseOp>()))
    sinkCollapse(op);
  // From the bottom up, so that what only dead ops use is dead in its turn.
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(body))) {
    if (isa<tensor::DimOp, tensor::CollapseShapeOp>(op) && op.use_empty()) {
      op.erase();
      continue;
    }
    llvm::TypeSwitch<Operation *>(&op)
        .Case([](linalg::LinalgOp structured) { generalize(structured); })
        .Case([](tensor::ExtractSliceOp slice) { adaptSlice(slice); })
        .Case([](tensor::ExpandShapeOp view) { adaptReshape(view, view); })
        .Case([](tensor::CollapseShapeOp view) {
          adaptReshape(view, view.getSrc());
        });
  }
}

namespace {
struct AdaptLinalg : tensorc::impl::AdaptLinalgBase<AdaptLinalg> {
  void runOnOperation() override {
    for (auto function : getOperation().getOps<func::FuncOp>()) {
      llvm::for_each(function.getBody(), adapt);
      // MLIR lets a slice leave its tensor by a negative or a huge step.
      for (auto slice : function.getOps<tc::SliceOp>())
        if (failed(slice.verify()))
          return signalPassFailure();
    }
  }
};
} // namespace
