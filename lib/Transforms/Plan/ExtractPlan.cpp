//===- ExtractPlan.cpp - From plan.launch to the runtime's data -----------===//

#include "lib/Transforms/Plan/ExtractPlan.h"

#include "dialects/Plan/Buffers.h"
#include "dialects/Plan/PlanOps.h"
#include "dialects/Tc/ElementTypes.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using tensorc::runtime::KernelArgument;

namespace tensorc::plan {

static TensorType describeArgument(func::FuncOp function, unsigned index) {
  auto buffer = cast<MemRefType>(function.getArgumentTypes()[index]);
  Type element = buffer.getElementType();
  if (function.getArgAttr(index, kUnsignedAttr) && element.isInteger() &&
      !element.isInteger(1))
    element =
        IntegerType::get(element.getContext(), element.getIntOrFloatBitWidth(),
                         IntegerType::Unsigned);
  auto alignment =
      function.getArgAttrOfType<IntegerAttr>(index, kAlignmentAttr);
  return {.dtype = *tc::toDType(element),
          .shape = buffer.getShape().vec(),
          .strides = ArrayRef<int64_t>(getStrides(buffer)).vec(),
          .alignment = alignment ? static_cast<unsigned>(alignment.getInt())
                                 : kDefaultAlignment};
}

static std::optional<ByteRange> getBufferRange(Value value) {
  auto type = dyn_cast<MemRefType>(value.getType());
  return type ? getByteRange(type) : std::nullopt;
}

namespace {
class PlanExtractor {
public:
  LogicalResult addArguments(func::FuncOp function);
  LogicalResult add(Operation &op);

  runtime::LaunchPlan plan;

private:
  LogicalResult addIntermediate(memref::AllocOp alloc);
  LogicalResult addLaunch(LaunchOp op);

  DenseMap<Value, KernelArgument> buffers;
};
} // namespace

LogicalResult PlanExtractor::addArguments(func::FuncOp function) {
  for (auto [index, argument] : llvm::enumerate(function.getArguments())) {
    if (!getBufferRange(argument))
      return function.emitError("argument ")
             << index << " must be a static buffer, but is "
             << argument.getType();
    bool isOutput = function.getArgAttr(index, kOutputAttr) != nullptr;
    std::vector<TensorType> &types = isOutput ? plan.outputs : plan.inputs;
    buffers[argument] = {isOutput ? KernelArgument::Output
                                  : KernelArgument::Input,
                         std::ssize(types)};
    types.push_back(describeArgument(function, index));
  }
  return success();
}

LogicalResult PlanExtractor::addIntermediate(memref::AllocOp alloc) {
  auto offset = alloc->getAttrOfType<IntegerAttr>(kOffsetAttr);
  std::optional<ByteRange> range = getBufferRange(alloc);
  if (!offset || !range)
    return alloc.emitError(
        "this buffer has no place in the workspace; run -tc-plan-buffers");
  buffers[alloc] = {KernelArgument::Workspace, offset.getInt(), range->size()};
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
    auto found = buffers.find(argument);
    if (found == buffers.end())
      return op.emitOpError("argument ")
             << index << " must be an input, an output or an intermediate";
    launch.arguments.push_back(found->second);
  }
  return success();
}

LogicalResult PlanExtractor::add(Operation &op) {
  if (auto alloc = dyn_cast<memref::AllocOp>(op))
    return addIntermediate(alloc);
  if (auto launch = dyn_cast<LaunchOp>(op))
    return addLaunch(launch);
  if (op.hasTrait<OpTrait::ConstantLike>() || isa<func::ReturnOp>(op))
    return success();
  return op.emitOpError("has not been emitted as a kernel");
}

FailureOr<runtime::LaunchPlan> extractLaunchPlan(func::FuncOp function) {
  if (function.isExternal())
    return function.emitError("a function without a body has no launch plan");
  PlanExtractor extractor;
  extractor.plan.name = function.getName();
  if (failed(extractor.addArguments(function)))
    return failure();
  for (Operation &op : function.front())
    if (failed(extractor.add(op)))
      return failure();
  return std::move(extractor.plan);
}

} // namespace tensorc::plan
