//===- Nest.cpp - A nest as a value that passes can edit ------------------===//

#include "lib/Transforms/Plan/Nest.h"

#include "dialects/Plan/Buffers.h"
#include "runtime/LaunchPlan.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;

namespace tensorc::plan {

void Access::advance(int64_t elements) {
  offset += elements;
  alignment = llvm::MinAlign(alignment, elements * getElementBytes(element));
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
              PerMode(attr.getStrides().asArrayRef()), attr.getOffset(),
              attr.getAlignment()};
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
                        builder.getDenseI64ArrayAttr(access.strides),
                        access.offset, access.alignment));
  auto op = NestOp::create(
      builder, location, ArrayRef(extents).take_front(parallelModes),
      ArrayRef(extents).drop_front(parallelModes), getBuffers(factors),
      getBuffers(extras), getBuffers(outputs), identities,
      builder.getArrayAttr(attrs), /*schedule=*/nullptr);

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
        bytes *= extent;
    return bytes;
  };
  const Access *largest =
      llvm::max_element(candidates, [&](const Access &a, const Access &b) {
        return bytesRead(a) < bytesRead(b);
      });
  return largest - candidates.begin();
}

void Nest::insertMode(unsigned position, int64_t extent, bool isParallel) {
  extents.insert(extents.begin() + position, extent);
  for (Access &access : accesses())
    access.strides.insert(access.strides.begin() + position, 0);
  parallelModes += isParallel;
}

void Nest::selectModes(ArrayRef<unsigned> order, unsigned parallel) {
  auto select = [&](PerMode &values) {
    values = PerMode(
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
  PerMode shape(
      llvm::map_range(axes, [&](unsigned mode) { return extents[mode]; }));
  auto type = MemRefType::get(shape, element);
  Access access{.buffer = memref::AllocOp::create(builder, location, type),
                .element = element,
                .strides = PerMode(modes(), 0),
                .alignment = runtime::kWorkspaceAlignment};
  for (auto [mode, stride] : llvm::zip_equal(axes, getStrides(type)))
    access.strides[mode] = stride;
  return access;
}

void sortByStride(MutableArrayRef<unsigned> modes, const Access &access) {
  auto rank = [&](unsigned mode) {
    int64_t stride = access.strides[mode];
    return std::pair(stride == 0, llvm::AbsoluteValue(stride));
  };
  llvm::sort(modes, [&](unsigned a, unsigned b) {
    return rank(a) != rank(b) ? rank(a) > rank(b) : a < b;
  });
}

} // namespace tensorc::plan
