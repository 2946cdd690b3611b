//===- EquateAxes.cpp - The axes that each op makes equal -----------------===//

#include "lib/Transforms/Tc/Extents.h"

#include "dialects/Tc/CallOp.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::tc;

void Extents::equate(Axis first, Axis second) {
  unsigned kept = findClass(first), merged = findClass(second);
  if (classes[kept].members.size() < classes[merged].members.size())
    std::swap(kept, merged);
  if (kept == merged)
    return;
  Class &into = classes[kept], &from = classes[merged];
  if (into.size && from.size && into.size != from.size && !conflict)
    conflict = {sizeOf(first)->typical(), sizeOf(second)->typical()};
  if (!into.size)
    into.size = from.size;
  into.members.append(from.members);
  from.parent = kept;
}

void Extents::equateShapes(Value first, Value second) {
  for (unsigned axis = 0; axis < shapeOf(first).size(); ++axis)
    equate({first, axis}, {second, axis});
}

/// Only a static 1 is repeated.
void Extents::equateBroadcast(Value from, Value to) {
  unsigned added = shapeOf(to).size() - shapeOf(from).size();
  for (unsigned axis = 0; axis < shapeOf(from).size(); ++axis)
    if (shapeOf(from)[axis] != 1)
      equate({from, axis}, {to, added + axis});
}

void Extents::equateEinsum(EinsumOp op) {
  notation::Network network = op.getNetwork();
  DenseMap<notation::Mode, Axis> firstAxes;
  auto add = [&](Value tensor, const notation::Modes &modes) {
    for (unsigned axis = 0; axis < modes.size(); ++axis)
      equate(
          firstAxes.try_emplace(modes[axis], Axis{tensor, axis}).first->second,
          {tensor, axis});
  };
  for (auto [input, modes] : llvm::zip_equal(op.getInputs(), network.inputs))
    add(input, modes);
  add(op.getResult(), network.output);
}

void Extents::equatePointwise(PointwiseOp op) {
  Value result = op.getResult(0);
  unsigned rank = shapeOf(result).size();
  for (unsigned axis = 0; axis < rank; ++axis) {
    auto repeats = [&](Value input) {
      ArrayRef<int64_t> shape = shapeOf(input);
      return shape.size() < rank - axis ||
             shape[shape.size() - rank + axis] == 1;
    };
    if (llvm::all_of(op.getInputs(), repeats))
      sizeOf({result, axis}) = 1;
  }
  for (Value input : op.getInputs())
    equateBroadcast(input, result);
  for (Value other : op.getResults())
    equateShapes(result, other);
}

void Extents::equateReduce(ReduceOp op) {
  Value first = op.getInputs().front();
  for (auto [input, result] :
       llvm::zip_equal(op.getInputs(), op.getResults())) {
    equateShapes(first, input);
    for (unsigned axis = 0, kept = 0; axis < shapeOf(input).size(); ++axis)
      if (!llvm::is_contained(op.getAxes(), axis))
        equate({input, axis}, {result, kept++});
  }
}

/// A reshape that only regroups static axes keeps the dynamic ones.
void Extents::equateReshape(ReshapeOp op) {
  auto split = [](Value tensor) {
    std::pair<SmallVector<Axis>, Size> parts = {{}, 1};
    for (auto [axis, extent] : llvm::enumerate(shapeOf(tensor))) {
      if (extent == kDynamic)
        parts.first.push_back({tensor, unsigned(axis)});
      else
        parts.second *= extent;
    }
    return parts;
  };
  auto [from, before] = split(op.getInput());
  auto [to, after] = split(op.getResult());
  if (from.size() == to.size() && before == after)
    for (auto [first, second] : llvm::zip_equal(from, to))
      equate(first, second);
}

void Extents::equateSlice(SliceOp op) {
  for (unsigned axis = 0; axis < op.getSizes().size(); ++axis) {
    int64_t offset = op.getOffsets()[axis], step = op.getSteps()[axis];
    bool takesAll = (offset == 0 && step == 1) || (offset == -1 && step == -1);
    if (op.getSizes()[axis] == kDynamic && takesAll)
      equate({op.getInput(), axis}, {op.getResult(), axis});
  }
}

void Extents::equateLoops(Operation *op) {
  auto structured = cast<linalg::LinalgOp>(op);
  DenseMap<AffineExpr, Axis> firstAxes;
  for (OpOperand &operand : op->getOpOperands()) {
    AffineMap map = structured.getMatchingIndexingMap(&operand);
    for (auto [position, index] : llvm::enumerate(map.getResults())) {
      Axis axis = {operand.get(), unsigned(position)};
      if (isa<AffineDimExpr>(index))
        equate(firstAxes.try_emplace(index, axis).first->second, axis);
    }
  }
  for (OpResult result : op->getResults())
    equateShapes(result, structured.getTiedOpOperand(result)->get());
}

/// False unless each of its sizes is a tensor.dim of a constant axis.
bool Extents::equateEmpty(Operation *op) {
  Value result = op->getResult(0);
  ArrayRef<int64_t> shape = shapeOf(result);
  unsigned axis = 0;
  for (Value size : op->getOperands()) {
    auto dim = size.getDefiningOp<tensor::DimOp>();
    std::optional<uint64_t> from = dim ? dim.getConstantIndex() : std::nullopt;
    if (!from || *from >= shapeOf(dim.getSource()).size())
      return false;
    axis = llvm::find(shape.drop_front(axis), kDynamic) - shape.begin();
    equate({dim.getSource(), unsigned(*from)}, {result, axis++});
  }
  return true;
}

static bool isStatic(Value value) {
  return !llvm::is_contained(shapeOf(value), kDynamic);
}

LogicalResult Extents::equateAxes(Operation *op) {
  if (llvm::all_of(op->getOperands(), isStatic) &&
      llvm::all_of(op->getResults(), isStatic))
    return success();
  bool isKnown = true;
  llvm::TypeSwitch<Operation *>(op)
      .Case([&](EinsumOp einsum) { equateEinsum(einsum); })
      .Case([&](PointwiseOp pointwise) { equatePointwise(pointwise); })
      .Case([&](ReduceOp reduce) { equateReduce(reduce); })
      .Case([&](ReshapeOp reshape) { equateReshape(reshape); })
      .Case([&](SliceOp slice) { equateSlice(slice); })
      .Case([&](BroadcastOp view) { equateBroadcast(view.getInput(), view); })
      .Case([&](TransposeOp view) {
        for (auto [to, from] : llvm::enumerate(view.getAxes()))
          equate({view.getInput(), unsigned(from)}, {view, unsigned(to)});
      })
      .Case([&](ScanOp) {
        for (auto [input, result] :
             llvm::zip_equal(op->getOperands(), op->getResults())) {
          equateShapes(op->getOperand(0), input);
          equateShapes(input, result);
        }
      })
      .Case([&](linalg::LinalgOp structured) {
        isKnown = structured.hasPureTensorSemantics();
        if (isKnown)
          equateLoops(op);
      })
      .Case([&](CallOp call) {
        for (OpResult result : call.getResults())
          equateShapes(call.getDestination(result), result);
      })
      .Case([&](tensor::EmptyOp) { isKnown = equateEmpty(op); })
      .Default([&](Operation *) {
        isKnown = isa<IotaOp, CountOp, tensor::DimOp, func::ReturnOp>(op);
      });
  if (!isKnown)
    return op->emitOpError("cannot be compiled with dynamic extents");
  if (conflict)
    return op->emitOpError(
               "needs two extents to be equal, but the program makes them ")
           << conflict->first << " and " << conflict->second;
  return success();
}
