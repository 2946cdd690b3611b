//===- Nest.cpp - A nest as a value that passes can edit ------------------===//

#include "lib/Transforms/Plan/Nest.h"

#include "dialects/Plan/Buffers.h"
#include "runtime/LaunchPlan.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;

namespace tensorc::plan {

void Access::advance(const Size &elements) {
  offset += elements;
  alignment =
      llvm::MinAlign(alignment, elements.divisor() * getElementBytes(element));
}

BufferSizes BufferSizes::of(Value buffer) {
  auto type = cast<MemRefType>(buffer.getType());
  Operation *owner = buffer.getDefiningOp();
  Attribute formulas;
  if (owner) {
    formulas = owner->getDiscardableAttr(tc::kFormulasAttr);
  } else {
    owner = buffer.getParentBlock()->getParentOp();
    formulas = cast<FunctionOpInterface>(owner).getArgAttr(
        cast<BlockArgument>(buffer).getArgNumber(), tc::kFormulasAttr);
  }
  return fromFormulas(type, formulas, owner);
}

BufferSizes BufferSizes::fromFormulas(MemRefType type, Attribute formulas,
                                      Operation *owner) {
  std::optional<SizeList> sizes = tc::parseFormulas(formulas, owner);
  if (!sizes || std::ssize(*sizes) != 2 * type.getRank())
    return {type.getShape(), getStrides(type)};
  const Size *middle = sizes->begin() + type.getRank();
  return {{std::as_const(*sizes).begin(), middle},
          {middle, std::as_const(*sizes).end()}};
}

Value allocateBuffer(OpBuilder &builder, Location location, Type element,
                     const SizeList &shape) {
  auto alloc = memref::AllocOp::create(
      builder, location, MemRefType::get(shape.typical(), element));
  SizeList sizes = shape;
  sizes.append(shape.rowMajorStrides());
  tc::setFormulas(alloc, sizes);
  return alloc;
}

Size getAllocatedBytes(Value intermediate) {
  return BufferSizes::of(intermediate).shape.product() *
         getElementBytes(
             cast<MemRefType>(intermediate.getType()).getElementType());
}

Values passThrough(OpBuilder &, ValueRange arguments) { return arguments; }

Body copyOf(Region &region) {
  return [&region](OpBuilder &builder, ValueRange arguments) {
    IRMapping mapping;
    mapping.map(region.getArguments(), arguments);
    for (Operation &op : region.front().without_terminator())
      builder.clone(op, mapping);
    Values results;
    for (Value yielded : region.front().getTerminator()->getOperands())
      results.push_back(mapping.lookupOrDefault(yielded));
    return results;
  };
}

static Value recompute(OpBuilder &builder, Block *block, Value value,
                       IRMapping &known) {
  if (known.contains(value) || value.getParentBlock() != block)
    return known.lookupOrDefault(value);
  Operation *op = value.getDefiningOp();
  for (Value operand : op->getOperands())
    recompute(builder, block, operand, known);
  builder.clone(*op, known);
  return known.lookup(value);
}

Body recomputing(Value result, ValueRange sources) {
  return [result, sources = Values(sources)](OpBuilder &builder,
                                             ValueRange arguments) {
    IRMapping known;
    known.map(sources, arguments);
    return Values{
        recompute(builder, Value(result).getParentBlock(), result, known)};
  };
}

/// Visits the sizes of `nest` in the order of its op's formulas.
static void forEachSize(auto &nest, auto visit) {
  llvm::for_each(nest.extents, visit);
  for (auto &access : nest.accesses()) {
    llvm::for_each(access.strides, visit);
    visit(access.offset);
  }
}

static SizeList listSizes(const Nest &nest) {
  SizeList sizes;
  forEachSize(nest, [&](const Size &size) { sizes.push_back(size); });
  return sizes;
}

Nest Nest::read(NestOp op) {
  Nest nest;
  llvm::append_range(nest.extents, op.getParallel());
  llvm::append_range(nest.extents, op.getReduced());
  nest.parallelModes = op.getParallel().size();
  nest.factors.resize(op.getFactors().size());
  nest.extras.resize(op.getExtras().size());
  nest.outputs.resize(op.getOutputs().size());
  for (auto [index, access] : llvm::enumerate(nest.accesses())) {
    AccessAttr attr = op.getAccess(index);
    access = {op.getBuffers()[index], attr.getElement(),
              attr.getStrides().asArrayRef(), attr.getOffset(),
              attr.getAlignment()};
  }
  if (!isStatic(op)) {
    SizeList sizes = tc::getFormulas(op, listSizes(nest).typical());
    const Size *next = sizes.begin();
    forEachSize(nest, [&](Size &size) { size = *next++; });
  }
  nest.identities = op.getIdentities();
  nest.hasScan = op.hasScan();
  nest.term = copyOf(op.getTerm());
  nest.combine = copyOf(op.getCombine());
  nest.finish = copyOf(op.getFinish());
  return nest;
}

void buildRegion(Region &region, TypeRange arguments, const Body &body) {
  Location location = region.getLoc();
  OpBuilder builder(location.getContext());
  Block *block =
      builder.createBlock(&region, {}, arguments,
                          SmallVector<Location>(arguments.size(), location));
  YieldOp::create(builder, location, body(builder, block->getArguments()));
}

void buildCombine(Region &region, ValueRange sums, const Body &body) {
  SmallVector<Type> arguments(sums.getTypes());
  llvm::append_range(arguments, sums.getTypes());
  buildRegion(region, arguments, body);
}

static SmallVector<Value> getBuffers(ArrayRef<Access> accesses) {
  return llvm::to_vector_of<Value>(
      llvm::map_range(accesses, std::mem_fn(&Access::buffer)));
}

static SmallVector<Type> getElements(ArrayRef<Access> accesses) {
  return llvm::to_vector_of<Type>(
      llvm::map_range(accesses, std::mem_fn(&Access::element)));
}

NestOp Nest::build(OpBuilder &builder, Location location) const {
  SmallVector<Attribute> attrs;
  for (const Access &access : accesses())
    attrs.push_back(
        AccessAttr::get(builder.getContext(), access.element,
                        builder.getDenseI64ArrayAttr(access.strides.typical()),
                        access.offset.typical(), access.alignment));
  PerMode numbers = extents.typical();
  auto op = NestOp::create(
      builder, location, ArrayRef(numbers).take_front(parallelModes),
      ArrayRef(numbers).drop_front(parallelModes), getBuffers(factors),
      getBuffers(extras), getBuffers(outputs), identities,
      builder.getArrayAttr(attrs), /*schedule=*/nullptr);
  tc::setFormulas(op, listSizes(*this));

  if (isReduction()) {
    buildRegion(op.getTerm(), getElements(factors), term);
    buildCombine(op.getCombine(), identities, combine);
  }
  SmallVector<Type> finishing(op.getIdentities().getTypes());
  finishing.append(getElements(extras));
  buildRegion(op.getFinish(), finishing, finish);
  return op;
}

unsigned Nest::findLargest(ArrayRef<Access> candidates) const {
  auto bytesRead = [&](const Access &access) {
    if (access.buffer.getDefiningOp<IotaOp>())
      return 0.0;
    double bytes = getElementBytes(access.element);
    for (auto [extent, stride] : llvm::zip_equal(extents, access.strides))
      if (stride != 0)
        bytes *= extent.typical();
    return bytes;
  };
  const Access *largest =
      llvm::max_element(candidates, [&](const Access &a, const Access &b) {
        return bytesRead(a) < bytesRead(b);
      });
  return largest - candidates.begin();
}

void Nest::insertMode(unsigned position, const Size &extent, bool isParallel) {
  extents.insert(extents.begin() + position, extent);
  for (Access &access : accesses())
    access.strides.insert(access.strides.begin() + position, 0);
  parallelModes += isParallel;
}

void Nest::selectModes(ArrayRef<unsigned> order, unsigned parallel) {
  auto select = [&](SizeList &values) {
    values = SizeList(
        llvm::map_range(order, [&](unsigned mode) { return values[mode]; }));
  };
  select(extents);
  for (Access &access : accesses())
    select(access.strides);
  parallelModes = parallel;
}

Nest Nest::finishFrom(const Access &sums) const {
  Nest nest{.extents = extents,
            .extras = extras,
            .outputs = outputs,
            .finish = finish};
  nest.extras.insert(nest.extras.begin(), sums);
  nest.selectModes(modeRange(0, parallelModes), parallelModes);
  return nest;
}

Access Nest::allocate(OpBuilder &builder, Location location, Type element,
                      ArrayRef<unsigned> axes) const {
  SizeList shape(
      llvm::map_range(axes, [&](unsigned mode) { return extents[mode]; }));
  Access access{.buffer = allocateBuffer(builder, location, element, shape),
                .element = element,
                .strides = SizeList(modes(), 0),
                .alignment = runtime::kWorkspaceAlignment};
  for (auto [mode, stride] : llvm::zip_equal(axes, shape.rowMajorStrides()))
    access.strides[mode] = stride;
  return access;
}

void sortByStride(MutableArrayRef<unsigned> modes, const Access &access) {
  auto rank = [&](unsigned mode) {
    const Size &stride = access.strides[mode];
    return std::pair(stride == 0, llvm::AbsoluteValue(stride.typical()));
  };
  llvm::sort(modes, [&](unsigned a, unsigned b) {
    return rank(a) != rank(b) ? rank(a) > rank(b) : a < b;
  });
}

} // namespace tensorc::plan
