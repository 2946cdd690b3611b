//===- SlicedEinsum.cpp - The stages of one einsum ------------------------===//
//
// If a summed mode is cut, the slices of a part are added up in the
// accumulator's type: in the result itself if it has that type, and else in the
// workspace.
//
//===----------------------------------------------------------------------===//

#include "lib/Slicing/SlicedEinsum.h"

#include "dialects/Plan/Buffers.h"
#include "lib/Einsum/AxisOrder.h"
#include "lib/Transforms/Tc/Scalars.h"
#include "lib/Transforms/Tc/StepBuilder.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::slicing;
using notation::Cut;
using notation::Mode;
using notation::Modes;
using notation::Network;
using runtime::SliceStage;
using tc::EinsumOp;

/// Each loop with a short last chunk doubles the kernels.
static constexpr size_t kMaxShortLoops = 2;

static int64_t bytesOf(Type element) {
  return plan::getElementBytes(tc::toSignless(element));
}

/// Integers wrap, so a result that has their type holds all that matters.
static Type sumElement(EinsumOp op) {
  Type compute = op.getComputeType();
  return compute.isInteger() && compute == op.getType().getElementType()
             ? compute
             : tc::accumulatorType(compute);
}

static bool hasDiagonal(const Modes &modes) {
  return notation::toSet(modes).size() != modes.size();
}

static bool isPointwise(Operation *op) {
  auto generic = dyn_cast<linalg::GenericOp>(op);
  return isa<tc::PointwiseOp>(op) ||
         (generic && generic.isAllParallelLoops() &&
          !generic.hasIndexSemantics() &&
          llvm::all_of(generic.getIndexingMapsArray(),
                       std::mem_fn(&AffineMap::isIdentity)));
}

Operation *slicing::findEpilogue(EinsumOp op) {
  if (!op->hasOneUse() || hasDiagonal(op.getNetwork().output))
    return nullptr;
  Operation *user = *op->user_begin();
  if (!isPointwise(user) || user->getNumResults() != 1 ||
      cast<ShapedType>(user->getResult(0).getType()).getShape() !=
          op.getType().getShape())
    return nullptr;
  bool isReady = llvm::all_of(user->getOperands(), [&](Value operand) {
    return operand == op.getResult() || isa<BlockArgument>(operand) ||
           !isa<RankedTensorType>(operand.getType()) ||
           operand.getDefiningOp<tensor::EmptyOp>();
  });
  return isReady ? user : nullptr;
}

static bool sumsInResult(EinsumOp op) {
  return sumElement(op) == op.getType().getElementType() && !findEpilogue(op);
}

notation::MemoryBudget slicing::describeElements(EinsumOp op) {
  auto size = [](Type element) { return size_t(bytesOf(element)); };
  return {.productBytes = size(tc::intermediateElement(op, /*isSum=*/false)),
          .sumBytes = size(tc::intermediateElement(op, /*isSum=*/true)),
          .accumulatorBytes = sumsInResult(op) ? 0 : size(sumElement(op))};
}

bool slicing::isDivisible(func::FuncOp function) {
  Block &body = function.front();
  auto op = dyn_cast<EinsumOp>(body.front());
  if (!op || op->getNextNode() != body.getTerminator() ||
      !llvm::equal(body.getTerminator()->getOperands(), op->getResults()))
    return false;
  // Of a conversion to an integer or to bool, only wrapping commutes with sums.
  Type compute = op.getComputeType(), result = op.getType().getElementType();
  if (compute.isInteger())
    return compute == result || (result.isInteger() && !result.isInteger(1) &&
                                 !compute.isInteger(1) &&
                                 bytesOf(result) <= bytesOf(sumElement(op)));
  return !result.isInteger();
}

static int64_t largestDivisor(int64_t extent, int64_t atMost) {
  int64_t best = 1;
  for (int64_t low = 1; low <= atMost && low <= extent / low; ++low)
    if (extent % low == 0)
      best = std::max(best, extent / low <= atMost ? extent / low : low);
  return best;
}

/// Makes chunks divide their extents, except where that would cost most.
static void limitShortLoops(const Network &network, MutableArrayRef<Cut> cuts) {
  SmallVector<std::tuple<double, int64_t, Cut *>> uneven;
  for (Cut &cut : cuts) {
    if (network.extents[cut.mode] % cut.chunk == 0)
      continue;
    int64_t divisor = largestDivisor(network.extents[cut.mode], cut.chunk);
    uneven.emplace_back(double(divisor) / cut.chunk, divisor, &cut);
  }
  llvm::sort(uneven);
  for (size_t index = kMaxShortLoops; index < uneven.size(); ++index)
    std::get<Cut *>(uneven[index])->chunk = std::get<int64_t>(uneven[index]);
}

static Value createZeros(ImplicitLocOpBuilder &b, RankedTensorType type) {
  Type element = type.getElementType();
  auto zero = tc::PointwiseOp::create(
      b, ValueRange(), element,
      [&](ImplicitLocOpBuilder &body, ValueRange) -> SmallVector<Value> {
        return {tc::createZero(body, tc::toSignless(element))};
      });
  return tc::BroadcastOp::create(b, type, zero.getResult(0));
}

static Value createSum(ImplicitLocOpBuilder &b, Value first, Value second) {
  auto sum = tc::PointwiseOp::create(
      b, ValueRange{first, second}, getElementTypeOrSelf(first),
      [](ImplicitLocOpBuilder &body, ValueRange terms) -> SmallVector<Value> {
        return {tc::createAdd(body, terms[0], terms[1])};
      });
  return sum.getResult(0);
}

namespace {
class EinsumSlicer {
public:
  EinsumSlicer(StagedFunction &function, EinsumOp op,
               const notation::Slicing &slicing);

  void addSections();

private:
  Network sliceAt(uint64_t shortLoops) const;
  Place window(Place place, ArrayRef<Mode> axes, const Network &slice) const;
  Place sumsOf(const Network &slice) const;
  std::string describe() const;
  Value addSteps(Stage &stage, const Network &slice, bool repeated);
  void addSlice(uint64_t shortLoops);
  void finishPart(Stage &stage, Value part, const Network &slice);
  void clear(const Place &place, SliceStage::Role role, uint64_t shortLoops);

  bool cutsSum() const { return loops.outputLoops < std::ssize(cuts); }

  StagedFunction &function;
  EinsumOp op;
  Operation *epilogue;
  const Network &network;
  std::vector<Cut> cuts;
  const std::vector<bool> &isRepeated;
  std::vector<notation::Step> steps;
  runtime::Section loops;

  Place result;
  /// Where the slices of a part are added up, unless that is in the result.
  std::optional<Place> accumulator;
  /// By their numbers as tensors, the results that the slices share.
  DenseMap<unsigned, Place> kept;
};
} // namespace

EinsumSlicer::EinsumSlicer(StagedFunction &function, EinsumOp op,
                           const notation::Slicing &slicing)
    : function(function), op(op), epilogue(findEpilogue(op)),
      network(slicing.tree.network()), cuts(slicing.cuts),
      isRepeated(slicing.isRepeated), steps(notation::listSteps(slicing.tree)),
      result(function.placeOf(epilogue ? epilogue->getResult(0)
                                       : op->getResult(0))) {
  limitShortLoops(network, cuts);
  for (auto [loop, cut] : llvm::enumerate(cuts)) {
    int64_t extent = network.extents[cut.mode];
    loops.counts.push_back(llvm::divideCeil(extent, cut.chunk));
    loops.outputLoops += llvm::is_contained(network.output, cut.mode);
    loops.shortLoops |= uint64_t(extent % cut.chunk != 0) << loop;
  }

  Network slice = sliceAt(0);
  auto inputs = llvm::map_to_vector<0>(
      op.getInputs(), [&](Value input) { return function.placeOf(input); });
  notation::Layouts layouts{.output = result.strides};
  for (const Place &input : inputs)
    layouts.inputs.emplace_back(input.strides);
  notation::chooseAxisOrders(slice, layouts, steps);
  if (cutsSum() && !sumsInResult(op))
    accumulator = function.reserve(
        RankedTensorType::get(slice.shapeOf(slice.output), sumElement(op)));
}

Network EinsumSlicer::sliceAt(uint64_t shortLoops) const {
  Network slice = network;
  for (auto [loop, cut] : llvm::enumerate(cuts)) {
    int64_t &extent = slice.extents[cut.mode];
    extent = (shortLoops >> loop & 1) ? extent % cut.chunk : cut.chunk;
  }
  return slice;
}

/// `axes` are the modes of the place's axes, but for those that broadcast.
Place EinsumSlicer::window(Place place, ArrayRef<Mode> axes,
                           const Network &slice) const {
  SmallVector<int64_t> shape(place.type.getShape());
  int64_t bytes = bytesOf(place.type.getElementType());
  std::vector<int64_t> moves(cuts.size());
  for (auto [loop, cut] : llvm::enumerate(cuts)) {
    for (auto [mode, extent, stride] : llvm::zip(axes, shape, place.strides)) {
      if (mode != cut.mode || extent == 1)
        continue;
      extent = slice.extents[mode];
      moves[loop] += cut.chunk * stride * bytes;
    }
    place.alignment = llvm::MinAlign(place.alignment, moves[loop]);
  }
  if (llvm::any_of(moves, [](int64_t move) { return move != 0; }))
    place.binding.steps = std::move(moves);
  place.type = place.type.clone(shape);
  return place;
}

Place EinsumSlicer::sumsOf(const Network &slice) const {
  if (!accumulator)
    return window(result, network.output, slice);
  Place sums = *accumulator;
  sums.type = sums.type.clone(slice.shapeOf(slice.output));
  return sums;
}

std::string EinsumSlicer::describe() const {
  std::string text = "for each of " +
                     std::to_string(llvm::product_of(loops.counts)) + " slices";
  for (const Cut &cut : cuts) {
    std::string label = network.spell({}, cut.mode);
    text += ", " + label.substr(label.find('>') + 1) + " by " +
            std::to_string(cut.chunk);
  }
  return text + ":";
}

/// Builds the steps that are `repeated`, or else those that are not. Gives the
/// last one's result.
Value EinsumSlicer::addSteps(Stage &stage, const Network &slice,
                             bool repeated) {
  size_t inputs = network.inputs.size();
  tc::StepBuilder builder(op, slice, stage.builder, {});
  builder.tensors.resize(inputs);
  for (auto [index, step] : llvm::enumerate(steps)) {
    if (isRepeated[index] != repeated) {
      for (unsigned tensor : step.operands) {
        if (Value shared = builder.tensors[tensor]; shared && !repeated) {
          kept[tensor] =
              function.reserve(cast<RankedTensorType>(shared.getType()));
          stage.write(shared, kept[tensor]);
        }
      }
      builder.tensors.emplace_back();
      continue;
    }
    for (unsigned tensor : step.operands)
      if (!builder.tensors[tensor])
        builder.tensors[tensor] = stage.read(
            tensor >= inputs ? kept[tensor]
                             : window(function.placeOf(op.getInputs()[tensor]),
                                      network.inputs[tensor], slice));
    RankedTensorType type = builder.intermediateType(step);
    if (index + 1 == steps.size())
      type = type.clone(cutsSum() ? sumElement(op)
                                  : op.getType().getElementType());
    builder.add(step, type);
  }
  return builder.tensors.back();
}

/// Takes one complete part of the einsum's result to its place.
void EinsumSlicer::finishPart(Stage &stage, Value part, const Network &slice) {
  Place destination = window(result, network.output, slice);
  auto type = op.getType().clone(destination.type.getShape());
  if (part.getType() != type)
    part = EinsumOp::create(stage.builder, type, "...->...", part,
                            getElementTypeOrSelf(part));
  if (!epilogue)
    return stage.write(part, destination);

  stage.known.map(op.getResult(), part);
  for (Value operand : epilogue->getOperands()) {
    auto tensor = dyn_cast<RankedTensorType>(operand.getType());
    if (!tensor || stage.known.contains(operand))
      continue;
    if (operand.getDefiningOp())
      stage.known.map(operand,
                      tensor::EmptyOp::create(stage.builder, type.getShape(),
                                              tensor.getElementType()));
    else
      stage.known.map(
          operand,
          stage.read(window(
              function.placeOf(operand),
              ArrayRef(network.output).take_back(tensor.getRank()), slice)));
  }
  Value finished = stage.clone(epilogue)->getResult(0);
  finished.setType(destination.type);
  stage.write(finished, destination);
}

void EinsumSlicer::addSlice(uint64_t shortLoops) {
  Network slice = sliceAt(shortLoops);
  Stage stage(function, SliceStage::Slice, shortLoops);
  Value term = addSteps(stage, slice, /*repeated=*/true);
  if (!cutsSum())
    return finishPart(stage, term, slice);
  Place sums = sumsOf(slice);
  stage.write(createSum(stage.builder, stage.read(sums), term), sums);
}

void EinsumSlicer::clear(const Place &place, SliceStage::Role role,
                         uint64_t shortLoops) {
  Stage stage(function, role, shortLoops);
  stage.write(createZeros(stage.builder, place.type), place);
}

static SmallVector<uint64_t> subsetsOf(uint64_t bits) {
  SmallVector<uint64_t> subsets = {0};
  while (subsets.back() != bits)
    subsets.push_back((subsets.back() - bits) & bits);
  return subsets;
}

void EinsumSlicer::addSections() {
  function.addSection();
  // No part covers what lies far from a diagonal.
  if (hasDiagonal(network.output))
    clear(result, SliceStage::Slice, 0);
  if (llvm::is_contained(isRepeated, false)) {
    Stage stage(function);
    addSteps(stage, network, /*repeated=*/false);
  }

  function.addSection(loops, describe());
  if (loops.outputLoops > 0 && isDivisible(op->getParentOfType<func::FuncOp>()))
    clear(result, SliceStage::Blank, 0);
  SmallVector<uint64_t> parts = subsetsOf(
      loops.shortLoops & llvm::maskTrailingOnes<uint64_t>(loops.outputLoops));
  if (cutsSum())
    for (uint64_t part : parts)
      clear(sumsOf(sliceAt(part)), SliceStage::Opening, part);
  for (uint64_t shortLoops : subsetsOf(loops.shortLoops))
    addSlice(shortLoops);
  if (!accumulator)
    return;
  for (uint64_t part : parts) {
    Network slice = sliceAt(part);
    Stage stage(function, SliceStage::Closing, part);
    finishPart(stage, stage.read(sumsOf(slice)), slice);
  }
}

void slicing::addSlices(StagedFunction &function, EinsumOp op,
                        const notation::Slicing &slicing) {
  EinsumSlicer(function, op, slicing).addSections();
}
