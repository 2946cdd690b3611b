//===- ExtractPlan.cpp - From plan.launch to the runtime's data -----------===//

#include "lib/Transforms/Plan/ExtractPlan.h"

#include "dialects/Plan/Buffers.h"
#include "dialects/Plan/PlanOps.h"
#include "dialects/Tc/ElementTypes.h"
#include "dialects/Tc/TcOps.h"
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

static TensorType describeBuffer(func::FuncOp function, unsigned index) {
  auto buffer = cast<MemRefType>(function.getArgumentTypes()[index]);
  auto alignment =
      function.getArgAttrOfType<IntegerAttr>(index, kAlignmentAttr);
  return {.dtype = getDType(function, index),
          .shape = buffer.getShape().vec(),
          .strides = ArrayRef<int64_t>(getStrides(buffer)).vec(),
          .alignment = alignment ? static_cast<unsigned>(alignment.getInt())
                                 : kDefaultAlignment};
}

static std::optional<ByteRange> getBufferRange(Value value) {
  auto type = dyn_cast<MemRefType>(value.getType());
  return type ? getByteRange(type) : std::nullopt;
}

static runtime::TensorMap describeMap(TensorMapAttr map) {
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

  runtime::LaunchPlan plan;

private:
  KernelArgument addArgument(func::FuncOp function, unsigned index);
  LogicalResult addIntermediate(memref::AllocOp alloc);
  LogicalResult addLaunch(LaunchOp op);

  DenseMap<Value, KernelArgument> arguments;
};
} // namespace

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
  auto offset = alloc->getAttrOfType<IntegerAttr>(kOffsetAttr);
  std::optional<ByteRange> range = getBufferRange(alloc);
  if (!offset || !range)
    return alloc.emitError(
        "this buffer has no place in the workspace; run -tc-plan-buffers");
  arguments[alloc] = {KernelArgument::Workspace, offset.getInt(),
                      range->size()};
  plan.workspaceBytes =
      std::max(plan.workspaceBytes, offset.getInt() + range->size());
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
  return std::move(extractor.plan);
}

} // namespace tensorc::plan
