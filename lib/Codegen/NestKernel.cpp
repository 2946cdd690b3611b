//===- NestKernel.cpp - A nest as seen from inside its kernel -------------===//

#include "lib/Codegen/NestKernel.h"

#include "dialects/Plan/Buffers.h"
#include "dialects/Plan/ChainOp.h"
#include "lib/Transforms/Plan/ChainAnalysis.h"
#include "lib/Transforms/Plan/Nest.h"
#include "lib/Transforms/Plan/NestAnalysis.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::codegen;
using schedule::Operand;

SmallVector<plan::NestOp> codegen::collectNests(Operation *root) {
  SmallVector<plan::NestOp> nests;
  root->walk([&](plan::NestOp nest) { nests.push_back(nest); });
  return nests;
}

static SetVector<Value> capturedValues(plan::NestOp nest) {
  SetVector<Value> captured;
  getUsedValuesDefinedAbove(nest->getRegions(), captured);
  captured.insert_range(nest.getIdentities());
  return captured;
}

SetVector<Value> codegen::kernelArguments(Operation *work) {
  SetVector<Value> arguments;
  for (plan::NestOp nest : collectNests(work)) {
    for (Value buffer : nest.getBuffers())
      if (!buffer.getDefiningOp<plan::IotaOp>() &&
          buffer.getParentBlock() == plan::getKernelOp(nest)->getBlock())
        arguments.insert(buffer);
    for (Value value : capturedValues(nest))
      if (isa<BlockArgument>(value))
        arguments.insert(value);
  }
  return arguments;
}

SmallVector<Type> codegen::parameterTypes(Operation *work,
                                          unsigned addressSpace) {
  Type pointer = LLVM::LLVMPointerType::get(work->getContext(), addressSpace);
  return llvm::map_to_vector(kernelArguments(work), [&](Value argument) {
    return isa<MemRefType>(argument.getType()) ? pointer : argument.getType();
  });
}

static bool hasArgumentAttr(Value buffer, StringRef name) {
  auto argument = dyn_cast<BlockArgument>(buffer);
  return argument &&
         cast<FunctionOpInterface>(argument.getOwner()->getParentOp())
             .getArgAttr(argument.getArgNumber(), name);
}

/// Whether the caller may pass the memory of `buffer` as another of the nest's.
static bool mayBeShared(plan::NestOp nest, Value buffer) {
  auto isInPlace = [](Value extra) {
    return hasArgumentAttr(extra, plan::kInPlaceAttr);
  };
  auto isResult = [](Value output) {
    return hasArgumentAttr(output, plan::kOutputAttr);
  };
  return (isInPlace(buffer) && llvm::any_of(nest.getOutputs(), isResult)) ||
         (isResult(buffer) && llvm::any_of(nest.getExtras(), isInPlace));
}

void codegen::annotateBuffers(Operation *work, Operation *kernel,
                              unsigned first) {
  // Of the nests of a chain, only the last writes to global memory.
  plan::NestOp nest = collectNests(work).back();
  auto function = cast<FunctionOpInterface>(kernel);
  auto present = UnitAttr::get(nest.getContext());
  for (auto [position, argument] : llvm::enumerate(kernelArguments(work))) {
    if (!isa<MemRefType>(argument.getType()))
      continue;
    if (!mayBeShared(nest, argument))
      function.setArgAttr(first + position,
                          LLVM::LLVMDialect::getNoAliasAttrName(), present);
    if (!llvm::is_contained(nest.getOutputs(), argument))
      function.setArgAttr(first + position,
                          LLVM::LLVMDialect::getReadonlyAttrName(), present);
  }
}

/// Makes `maps`, which view the nest's operands, view its kernel's arguments.
static ArrayAttr bindTensorMaps(plan::NestOp nest,
                                ArrayRef<runtime::TensorMap> maps) {
  SetVector<Value> arguments = kernelArguments(nest);
  SmallVector<Attribute> bound;
  for (const runtime::TensorMap &map : maps)
    bound.push_back(plan::TensorMapAttr::get(
        nest.getContext(),
        llvm::find(arguments, nest.getBuffers()[map.argument]) -
            arguments.begin(),
        nest.getAccess(map.argument).getOffset() * map.elementBytes,
        map.elementBytes, map.roundsToTf32, map.extents, map.strideBytes,
        map.box, map.swizzleBytes));
  return bound.empty() ? nullptr : ArrayAttr::get(nest.getContext(), bound);
}

void codegen::replaceWithLaunch(Operation *work, Operation *kernel,
                                const schedule::LaunchShape &shape,
                                StringRef scheduleText,
                                ArrayRef<Size> sizeParameters) {
  OpBuilder b(work);
  auto symbol =
      SymbolRefAttr::get(SymbolTable::getSymbolName(kernel->getParentOp()),
                         FlatSymbolRefAttr::get(kernel));
  auto launch = plan::LaunchOp::create(
      b, work->getLoc(), symbol, shape.blocks, shape.threads, shape.sharedBytes,
      kernelArguments(work).getArrayRef(), plan::summarizeWork(work),
      scheduleText,
      bindTensorMaps(collectNests(work).back(), shape.tensorMaps));
  SizeList sizes = {shape.exactBlocks.value_or(shape.blocks),
                    shape.exactThreads.value_or(shape.threads)};
  llvm::append_range(sizes, sizeParameters);
  if (!sizes.isStatic() || !sizeParameters.empty())
    launch->setAttr(tc::kFormulasAttr, tc::toFormulas(b.getContext(), sizes));
  work->erase();
}

NestKernel::NestKernel(plan::NestOp nest, const schedule::Problem &problem,
                       KernelBuilder &builder, ValueRange parameters)
    : problem(problem), builder(builder), nest(nest),
      multiplicands(plan::matchProduct(nest)) {
  IRMapping known;
  SetVector<Value> arguments = kernelArguments(plan::getKernelOp(nest));
  known.map(arguments, parameters);
  tensorMaps = parameters.drop_front(arguments.size());
  plan::Nest parts = plan::Nest::read(nest);
  for (const plan::Access &access : parts.accesses()) {
    Value address = known.lookupOrNull(access.buffer);
    Pointer first(builder, address, access.element, access.alignment);
    Index zero(builder, builder.getI64Type(), 0);
    pointers.push_back(address ? first + (zero + access.offset) : first);
    offsets.push_back(access.offset);
  }
  for (Value value : capturedValues(nest))
    captures.map(value, evaluate(value, known));
}

Type NestKernel::offsetType(ArrayRef<int64_t> tile) const {
  if (problem.isDynamic)
    return builder.getI64Type();
  // Leaves room for the indices that a last, partial block runs past the end.
  constexpr double kLimit = INT32_MAX - (1 << 24);
  auto paddedExtent = [&](unsigned mode) -> double {
    return schedule::roundUp(problem.extents[mode],
                             tile.empty() ? 1 : tile[mode]);
  };
  double points[2] = {1, 1}, reach = 0;
  for (unsigned mode : llvm::seq(problem.modes()))
    points[problem.isReduced(mode)] *= paddedExtent(mode);
  for (const Operand *operand : problem.operands()) {
    double span = 0;
    for (auto [mode, stride] : llvm::enumerate(operand->strides))
      span += std::abs(stride) * (paddedExtent(mode) - 1);
    reach = std::max(reach, span);
  }
  return builder.getIntegerType(
      std::max({points[0], points[1], reach}) < kLimit ? 32 : 64);
}

size_t NestKernel::positionOf(const Operand &operand) const {
  SmallVector<const Operand *> operands = problem.operands();
  return llvm::find(operands, &operand) - operands.begin();
}

Pointer NestKernel::pointerTo(const Operand &operand) const {
  return pointers[positionOf(operand)];
}

int64_t NestKernel::accessWidth(const Operand &operand,
                                const Strip &strip) const {
  return strip.mode ? problem.accessWidth(operand, *strip.mode, strip.width)
                    : 1;
}

/// The distance of a strip's element from its first.
static Index offsetWithin(const Index &first, const Operand &operand,
                          const Strip &strip, int64_t element) {
  Index steps = first * 0 + element;
  return strip.mode ? steps * operand.strides.exact(*strip.mode) : first * 0;
}

Values NestKernel::load(const Operand &operand, const Strip &strip) const {
  Index offset = strip.offset(operand.strides);
  Values values;
  if (operand.isIota) {
    Index first =
        offset.widenedTo(builder.getI64Type()) + offsets[positionOf(operand)];
    for (int64_t i = 0; i < strip.width; ++i)
      values.push_back(
          (first + offsetWithin(first, operand, strip, i)).value());
    return values;
  }
  Pointer first = pointerTo(operand) + offset;
  if (!strip.mode || operand.strides[*strip.mode] == 0)
    return Values(strip.width, first.load(1)[0]);
  int64_t width = accessWidth(operand, strip);
  for (int64_t i = 0; i < strip.width; i += width)
    values.append(
        (first + offsetWithin(offset, operand, strip, i)).load(width));
  return values;
}

void NestKernel::store(const Operand &operand, const Strip &strip,
                       ArrayRef<Value> values) const {
  Index offset = strip.offset(operand.strides);
  Pointer first = pointerTo(operand) + offset;
  int64_t width = accessWidth(operand, strip);
  for (int64_t i = 0; i < strip.width; i += width)
    (first + offsetWithin(offset, operand, strip, i))
        .store(values.slice(i, width));
}

Value NestKernel::evaluate(Value value, IRMapping &known) const {
  if (Value mapped = known.lookupOrNull(value))
    return mapped;
  Operation *op = value.getDefiningOp();
  op->walk([&](Operation *nested) {
    for (Value operand : nested->getOperands())
      if (!op->isAncestor(operand.getParentRegion()->getParentOp()))
        evaluate(operand, known);
  });
  builder.clone(*op, known);
  return known.lookup(value);
}

Values NestKernel::evaluate(Region &region, ValueRange first, ValueRange second,
                            IRMapping known) const {
  known.map(region.getArguments().take_front(first.size()), first);
  known.map(region.getArguments().take_back(second.size()), second);
  for (Operation &op : region.front().without_terminator())
    builder.clone(op, known);
  return llvm::map_to_vector(region.front().getTerminator()->getOperands(),
                             [&](Value value) { return known.lookup(value); });
}

Values NestKernel::identities() const {
  return llvm::map_to_vector(nest.getIdentities(), [&](Value value) {
    return captures.lookup(value);
  });
}

Values NestKernel::combine(ValueRange sums, ValueRange terms) const {
  return evaluate(nest.getCombine(), sums, terms, captures);
}

static Values elementsAt(ArrayRef<Values> strips, size_t position) {
  return llvm::map_to_vector(
      strips, [&](const Values &strip) { return strip[position]; });
}

SmallVector<Values> NestKernel::terms(ArrayRef<Values> factors) const {
  SmallVector<Values> results;
  for (size_t i = 0; i < factors.front().size(); ++i)
    results.push_back(
        evaluate(nest.getTerm(), elementsAt(factors, i), {}, captures));
  return results;
}

Values NestKernel::finish(ValueRange inputs) const {
  return evaluate(nest.getFinish(), inputs, {}, captures);
}

void NestKernel::finishAndStore(const Strip &strip,
                                ArrayRef<Values> inputs) const {
  SmallVector<Values> results;
  for (int64_t i = 0; i < strip.width; ++i)
    results.push_back(finish(elementsAt(inputs, i)));
  for (auto [position, output] : llvm::enumerate(problem.outputs))
    store(output, strip, elementsAt(results, position));
}

Type NestKernel::multiplicandType() const {
  return multiplicands->front().getType();
}

Value NestKernel::multiplicand(unsigned factor, Value element) const {
  IRMapping known = captures;
  known.map(nest.getTerm().getArgument(factor), element);
  return evaluate((*multiplicands)[factor], known);
}

Value NestKernel::multiply(Value first, Value second) const {
  IRMapping known = captures;
  known.map(*multiplicands, std::array{first, second});
  return evaluate(nest.getTerm().front().getTerminator()->getOperand(0), known);
}
