//===- ExtractPlan.cpp - From plan.launch to the runtime's data -----------===//

#include "lib/Transforms/Plan/ExtractPlan.h"

#include "dialects/Plan/Buffers.h"
#include "dialects/Plan/PlanOps.h"
#include "dialects/Tc/ElementTypes.h"
#include "dialects/Tc/TcOps.h"
#include "lib/Transforms/Plan/Nest.h"
#include "lib/Transforms/Plan/Stages.h"
#include "lib/Transforms/Plan/Workspace.h"
#include "runtime/Binding.h"
#include "runtime/ModuleVerifier.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using tensorc::runtime::KernelArgument;

namespace tensorc::plan {

static DType getDType(func::FuncOp function, unsigned index) {
  Type element = getElementTypeOrSelf(function.getArgumentTypes()[index]);
  if (function.getArgAttr(index, kUnsignedAttr) && element.isInteger() &&
      !element.isInteger(1))
    element =
        IntegerType::get(element.getContext(), element.getIntOrFloatBitWidth(),
                         IntegerType::Unsigned);
  return *tc::toDType(element);
}

static std::optional<ByteRange> getBufferRange(Value value) {
  auto type = dyn_cast<MemRefType>(value.getType());
  return type ? getByteRange(type) : std::nullopt;
}

runtime::TensorMap describeMap(TensorMapAttr map) {
  return {map.getArgument(),      map.getOffsetBytes(),
          map.getElementBytes(),  map.getRoundsToTf32(),
          map.getExtents().vec(), map.getStrideBytes().vec(),
          map.getBox().vec(),     map.getSwizzleBytes()};
}

namespace {
class PlanExtractor {
public:
  LogicalResult addArguments(func::FuncOp function);
  LogicalResult add(Operation &op);

  LogicalResult finish(func::FuncOp function);

  runtime::LaunchPlan plan;

private:
  int64_t hold(const Size &size);
  TensorType describeBuffer(func::FuncOp function, unsigned index);
  KernelArgument addArgument(func::FuncOp function, unsigned index);
  LogicalResult addIntermediate(memref::AllocOp alloc);
  LogicalResult addLaunch(LaunchOp op);

  DenseMap<Value, KernelArgument> arguments;
  /// Until `finish`, the plan has kDynamic + i in place of the formula i.
  SizeList formulas;
  /// Of the intermediates.
  SizeList ends;
};
} // namespace

int64_t PlanExtractor::hold(const Size &size) {
  if (size.isStatic())
    return size.typical();
  formulas.push_back(size);
  return kDynamic + std::ssize(formulas) - 1;
}

TensorType PlanExtractor::describeBuffer(func::FuncOp function,
                                         unsigned index) {
  auto [shape, strides] = BufferSizes::of(function.getArgument(index));
  if (!shape.isStatic() && strides == shape.rowMajorStrides())
    strides.clear();
  auto alignment =
      function.getArgAttrOfType<IntegerAttr>(index, kAlignmentAttr);
  TensorType type{.dtype = getDType(function, index),
                  .alignment = alignment
                                   ? static_cast<unsigned>(alignment.getInt())
                                   : kDefaultAlignment};
  for (const Size &extent : shape)
    type.shape.push_back(hold(extent));
  for (const Size &stride : strides)
    type.strides.push_back(hold(stride));
  return type;
}

KernelArgument PlanExtractor::addArgument(func::FuncOp function,
                                          unsigned index) {
  if (isStorable(function.getArgumentTypes()[index])) {
    plan.scalars.push_back(getDType(function, index));
    return {KernelArgument::Scalar, std::ssize(plan.scalars) - 1};
  }
  if (function.getArgAttr(index, kOutputAttr)) {
    plan.outputs.push_back(describeBuffer(function, index));
    return {KernelArgument::Output, std::ssize(plan.outputs) - 1};
  }
  int64_t input = std::ssize(plan.inputs) + std::ssize(plan.hiddenInputs);
  if (auto old = function.getArgAttrOfType<IntegerAttr>(index, kOldOutputAttr))
    plan.hiddenInputs.push_back(old.getInt());
  else
    plan.inputs.push_back(describeBuffer(function, index));
  if (auto outputs =
          function.getArgAttrOfType<DenseI64ArrayAttr>(index, kInPlaceAttr))
    for (int64_t output : outputs.asArrayRef())
      plan.inPlace.push_back({input, output});
  return {KernelArgument::Input, input};
}

LogicalResult PlanExtractor::addArguments(func::FuncOp function) {
  // The hidden inputs are numbered last.
  SmallVector<BlockArgument> ordered(function.getArguments());
  std::ranges::stable_partition(ordered, [&](BlockArgument argument) {
    return !function.getArgAttr(argument.getArgNumber(), kOldOutputAttr);
  });
  for (BlockArgument argument : ordered) {
    if (!getBufferRange(argument) && !isStorable(argument.getType()))
      return function.emitError("argument ")
             << argument.getArgNumber()
             << " must be a static buffer or a scalar, but is "
             << argument.getType();
    arguments[argument] = addArgument(function, argument.getArgNumber());
  }
  return success();
}

LogicalResult PlanExtractor::addIntermediate(memref::AllocOp alloc) {
  std::optional<SizeList> offset =
      tc::parseFormulas(alloc->getAttr(kOffsetAttr), alloc);
  if (auto number = alloc->getAttrOfType<IntegerAttr>(kOffsetAttr))
    offset = SizeList(1, number.getInt());
  if (!offset || offset->size() != 1 || !getBufferRange(alloc))
    return alloc.emitError(
        "this buffer has no place in the workspace; run -tc-plan-buffers");
  Size start = offset->front(), bytes = getAllocatedBytes(alloc);
  arguments[alloc] = {KernelArgument::Workspace, hold(start), hold(bytes)};
  ends.push_back(start + bytes);
  return success();
}

LogicalResult PlanExtractor::addLaunch(LaunchOp op) {
  runtime::Launch &launch = plan.launches.emplace_back();
  launch.kernel = {.name = op.getKernel().getLeafReference().str(),
                   .problem = op.getProblem().str(),
                   .schedule = op.getSchedule().str(),
                   .blocks = op.getBlocksAttr().getInt(),
                   .threads = op.getThreadsAttr().getInt(),
                   .sharedBytes = op.getSharedBytesAttr().getInt()};
  for (auto [index, argument] : llvm::enumerate(op.getArguments())) {
    auto found = arguments.find(argument);
    if (found == arguments.end())
      return op.emitOpError("argument ")
             << index
             << " must be an input, a scalar, an output or an intermediate";
    launch.arguments.push_back(found->second);
  }
  if (ArrayAttr maps = op.getTensorMapsAttr())
    for (TensorMapAttr map : maps.getAsRange<TensorMapAttr>())
      launch.tensorMaps.push_back(describeMap(map));
  if (Status status = runtime::verifyTensorMaps(launch); !status.ok())
    return op.emitError(status.message());
  Attribute listed = op->getAttr(tc::kFormulasAttr);
  if (!listed)
    return success();
  std::optional<SizeList> sizes = tc::parseFormulas(listed, op);
  if (!sizes || sizes->size() < 2)
    return op.emitOpError("needs formulas for its blocks and threads, but has ")
           << listed;
  launch.kernel.blocks = hold((*sizes)[0]);
  launch.kernel.threads = hold((*sizes)[1]);
  for (const Size &size : llvm::drop_begin(*sizes, 2))
    launch.arguments.push_back({KernelArgument::Number, hold(size)});
  return success();
}

LogicalResult PlanExtractor::add(Operation &op) {
  if (auto alloc = dyn_cast<memref::AllocOp>(op))
    return addIntermediate(alloc);
  if (auto launch = dyn_cast<LaunchOp>(op))
    return addLaunch(launch);
  if (op.hasTrait<OpTrait::ConstantLike>() || isa<IotaOp, func::ReturnOp>(op))
    return success();
  return op.emitOpError("has not been emitted as a kernel");
}

LogicalResult PlanExtractor::finish(func::FuncOp function) {
  plan.workspaceBytes = hold(largestOf(ends));
  runtime::Formulas ordered{tc::getTypicalValues(function).size()};
  if (ordered.symbols == 0)
    return success();
  runtime::forEachNumber(plan, [&](int64_t &number) {
    if (number < kDynamic + std::ssize(formulas))
      ordered.numbers.push_back(
          formulas[std::exchange(number, kDynamic) - kDynamic]);
  });
  auto requirements = tc::parseRequirements(function);
  if (!requirements)
    return function.emitError("the function's requirements are malformed");
  ordered.requirements = *std::move(requirements);
  plan.formulas = std::make_shared<runtime::Formulas>(std::move(ordered));
  return success();
}

FailureOr<runtime::LaunchPlan> extractLaunchPlan(func::FuncOp function) {
  if (function.isExternal())
    return function.emitError("a function without a body has no launch plan");
  PlanExtractor extractor;
  extractor.plan.name = function.getName();
  if (auto steps = function->getAttrOfType<ArrayAttr>(tc::TcDialect::kSteps))
    for (Attribute step : steps)
      if (auto text = dyn_cast<StringAttr>(step))
        extractor.plan.steps.push_back(text.str());
  if (failed(extractor.addArguments(function)))
    return failure();
  for (Operation &op : function.front())
    if (failed(extractor.add(op)))
      return failure();
  if (failed(extractor.finish(function)) ||
      failed(joinStages(function, extractor.plan)))
    return failure();
  return std::move(extractor.plan);
}

} // namespace tensorc::plan
