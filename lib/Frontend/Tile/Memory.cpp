//===- Memory.cpp - Loads, stores and atomics -----------------------------===//

#include "lib/Frontend/Promotion.h"
#include "lib/Frontend/Tile/State.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace tensorc;
using namespace tensorc::tl;

// The public enums list their cases in the dialect's order.
static tile::Cache lower(Cache cache) {
  return static_cast<tile::Cache>(cache);
}
static tile::Eviction lower(Eviction eviction) {
  return static_cast<tile::Eviction>(eviction);
}
static tile::Ordering lower(Ordering ordering) {
  return static_cast<tile::Ordering>(ordering);
}
static tile::Scope lower(Scope scope) {
  return static_cast<tile::Scope>(scope);
}

static Type findPointee(const Value &pointer) {
  return {pointer.dtype(), pointer.shape()};
}

/// `value`, as what `pointer` points to.
static Value toPointee(const Value &value, const Value &pointer,
                       std::string_view what) {
  return stretch(cast(value, pointer.dtype()), pointer.shape(), what);
}

static void checkWritable(std::string_view op, const Value &pointer) {
  if (pointer.type().isConst)
    refuseType(op, " cannot write through ", pointer);
}

static void checkKind(std::string_view op, const Value &x, Type::Kind kind,
                      std::string_view what) {
  if (x.type().kind != kind)
    refuseType(op, " needs ", what, ", but got ", x);
}

//===----------------------------------------------------------------------===//
// Block pointers and descriptors
//===----------------------------------------------------------------------===//

namespace {
/// The operands of tile.load_block and tile.store_block.
struct Window {
  Window(const Parts &parts, size_t rank)
      : base(parts.front()), shape(llvm::ArrayRef(parts).slice(1, rank)),
        strides(llvm::ArrayRef(parts).slice(1 + rank, rank)),
        offsets(llvm::ArrayRef(parts).drop_front(1 + 2 * rank)) {}

  mlir::Value base;
  mlir::ValueRange shape, strides, offsets;
};
} // namespace

/// An integer for each axis of `block`, as `dtype`.
static Parts useIndices(std::string_view what, const Values &indices,
                        const Shape &block, DType dtype) {
  if (indices.size() != block.size())
    refuse("a block of shape ", block, " needs as many ", what,
           " as axes, but got ", indices.size());
  Parts parts;
  for (const Value &index : indices) {
    if (!isInteger(index) || !isScalar(index) ||
        bitWidth(index.dtype()) > bitWidth(dtype))
      refuseType("a block's ", what, " must be scalar integers of at most ",
                 bitWidth(dtype), " bits, but one is ", index);
    parts.push_back(use(cast(index, dtype)));
  }
  return parts;
}

Value tl::makeDescriptor(const Operand &base, const Values &shape,
                         const Values &strides, const Shape &blockShape) {
  Call call(base);
  if (!isPointer(base) || !isScalar(base))
    return refuseType("a block's base must be one pointer, but is ", base);
  if (blockShape.empty())
    return refuse("a block needs at least one axis");
  checkShape(blockShape);
  Parts parts = {use(base)};
  parts.append(useIndices("extents", shape, blockShape, DType::I64));
  parts.append(useIndices("strides", strides, blockShape, DType::I64));
  return define(
      {base.dtype(), blockShape, Type::Descriptor, base.type().isConst}, parts);
}

/// The block pointer to `offsets` in the tensor of `descriptor`.
static Value pointAt(const Value &descriptor, const Values &offsets) {
  Type type = descriptor.type();
  type.kind = Type::BlockPointer;
  Parts parts = useParts(descriptor);
  parts.append(useIndices("offsets", offsets, type.shape, DType::I32));
  return define(type, parts);
}

Value tl::makeBlockPtr(const Operand &base, const Values &shape,
                       const Values &strides, const Values &offsets,
                       const Shape &blockShape,
                       const std::vector<int64_t> &order) {
  Call call(base);
  if (!isPermutation(order, blockShape.size()))
    return refuse("the order of a block of shape ", blockShape,
                  " must name each axis once, but is ", order);
  return pointAt(makeDescriptor(base, shape, strides, blockShape), offsets);
}

Value tl::advance(const Operand &blockPointer, const Values &offsets) {
  Call call(blockPointer);
  checkKind("advance", blockPointer, Type::BlockPointer, "a block pointer");
  Parts parts = useParts(blockPointer);
  Parts steps =
      useIndices("offsets", offsets, blockPointer.shape(), DType::I32);
  if (!isBuilding())
    return {};
  // Folded, so that a loop is seen to leave an offset alone.
  for (auto [offset, step] :
       llvm::zip(llvm::reverse(parts), llvm::reverse(steps)))
    offset = builder().createOrFold<mlir::arith::AddIOp>(offset, step);
  return define(blockPointer.type(), parts);
}

/// In increasing order, and counted from the start.
static Shape resolveBoundaryCheck(const Value &pointer, const Shape &given) {
  Shape axes;
  axes.reserve(given.size());
  for (int64_t axis : given)
    axes.push_back(resolveAxis("boundary_check", pointer, axis).value_or(0));
  llvm::sort(axes);
  if (llvm::adjacent_find(axes) != axes.end())
    refuse("boundary_check needs distinct axes of ", pointer, ", but got ",
           given);
  return axes;
}

static Value loadBlock(const Value &pointer, const LoadOptions &options,
                       bool isOfDescriptor = false) {
  if (options.mask || options.other)
    return refuse("a load from ", pointer,
                  " takes boundary_check and padding, not mask or other");
  bool isNan = options.padding == Padding::Nan;
  if (isNan && !isFloat(pointer.dtype()))
    return refuseType("a load from ", pointer, " cannot pad with NaN");
  Shape checked = resolveBoundaryCheck(pointer, options.boundaryCheck);
  Parts parts = useParts(pointer);
  if (!isBuilding())
    return {};
  Window window(parts, pointer.shape().size());
  Value block = create<tile::LoadBlockOp>(
      findPointee(pointer), window.base, window.shape, window.strides,
      window.offsets, llvm::ArrayRef(checked), isNan, lower(options.cache),
      lower(options.eviction), options.isVolatile);
  if (isOfDescriptor && isBuilding())
    use(block).getDefiningOp()->setAttr(tile::kDescriptorAttr,
                                        builder().getUnitAttr());
  return block;
}

static void storeBlock(const Value &pointer, const Value &value,
                       const StoreOptions &options) {
  if (options.mask)
    refuse("a store to ", pointer, " takes boundary_check, not mask");
  Value block = isScalar(value) ? stretch(value, pointer.shape()) : value;
  if (block.type() != findPointee(pointer))
    refuseType("a store to ", pointer, " needs ", findPointee(pointer),
               ", but got ", value);
  Shape checked = resolveBoundaryCheck(pointer, options.boundaryCheck);
  Parts parts = useParts(pointer);
  mlir::Value stored = use(block);
  if (!isBuilding())
    return;
  Window window(parts, pointer.shape().size());
  tile::StoreBlockOp::create(builder(), window.base, window.shape,
                             window.strides, window.offsets, stored, checked,
                             lower(options.cache), lower(options.eviction));
}

static Shape listAxes(const Value &x) {
  auto axes = llvm::seq<int64_t>(std::ssize(x.shape()));
  return {axes.begin(), axes.end()};
}

Value tl::loadDescriptor(const Operand &descriptor, const Values &offsets) {
  Call call(descriptor);
  checkKind("a descriptor load", descriptor, Type::Descriptor, "a descriptor");
  return loadBlock(pointAt(descriptor, offsets),
                   {.boundaryCheck = listAxes(descriptor)},
                   /*isOfDescriptor=*/true);
}

void tl::storeDescriptor(const Operand &descriptor, const Values &offsets,
                         const Operand &value) {
  Call call(descriptor);
  checkKind("a descriptor store", descriptor, Type::Descriptor, "a descriptor");
  checkWritable("store", descriptor);
  if (value.shape() != descriptor.shape())
    refuseType("a store to ", descriptor, " needs ", findPointee(descriptor),
               ", but got ", value);
  storeBlock(pointAt(descriptor, offsets), cast(value, descriptor.dtype()),
             {.boundaryCheck = listAxes(descriptor)});
}

//===----------------------------------------------------------------------===//
// Loads and stores
//===----------------------------------------------------------------------===//

Value tl::load(const Operand &pointer, const LoadOptions &options) {
  Call call(pointer);
  if (!tile::suitsLoad(lower(options.cache)))
    return refuse("a load from ", pointer,
                  " takes the cache modifier .ca or .cg, but got .",
                  stringifyCache(lower(options.cache)).str());
  if (pointer.type().kind == Type::BlockPointer)
    return loadBlock(pointer, options);
  checkKind("load", pointer, Type::Pointer, "a pointer");
  if (!options.boundaryCheck.empty() || options.padding)
    return refuse("a load from ", pointer,
                  " takes mask and other, not boundary_check or padding");
  if (options.other && !options.mask)
    return refuse("a load from ", pointer, " has other, but no mask");
  std::optional<Value> other;
  if (options.other)
    other = toPointee(*options.other, pointer, "other");
  return create<tile::LoadOp>(
      findPointee(pointer), pointer, stretchMask(options.mask, pointer.shape()),
      other, lower(options.cache), lower(options.eviction), options.isVolatile);
}

void tl::store(const Operand &pointer, const Operand &value,
               const StoreOptions &options) {
  Call call(pointer);
  checkWritable("store", pointer);
  if (!tile::suitsStore(lower(options.cache)))
    refuse("a store to ", pointer,
           " takes the cache modifier .wb, .cg, .cs or .wt, but got .",
           stringifyCache(lower(options.cache)).str());
  if (pointer.type().kind == Type::BlockPointer)
    return storeBlock(pointer, value, options);
  checkKind("store", pointer, Type::Pointer, "a pointer");
  if (!options.boundaryCheck.empty())
    refuse("a store to ", pointer, " takes mask, not boundary_check");
  std::optional<Value> mask = stretchMask(options.mask, pointer.shape());
  Parts parts = {use(pointer), use(toPointee(value, pointer, "the value")),
                 mask ? use(*mask) : nullptr};
  if (isBuilding())
    tile::StoreOp::create(builder(), parts[0], parts[1], parts[2],
                          lower(options.cache), lower(options.eviction));
}

//===----------------------------------------------------------------------===//
// Atomics
//===----------------------------------------------------------------------===//

static Value update(tile::AtomicKind kind, const Value &pointer,
                    const Value &value, const AtomicOptions &options) {
  return create<tile::AtomicRmwOp>(value.type(), kind, pointer, value,
                                   options.mask, lower(options.ordering),
                                   lower(options.scope));
}

/// Floats without a sign are ordered as their bits are, read as signed; and
/// those with one in the opposite order of their bits, read as unsigned.
static Value updateBits(tile::AtomicKind kind, const Value &pointer,
                        const Value &value, AtomicOptions options) {
  DType integer = integerType(bitWidth(value.dtype()), /*hasSign=*/true);
  Value address = cast(pointer, pointerTo(integer));
  Value bits = bitcast(value, integer);
  if (kind != tile::AtomicKind::Min && kind != tile::AtomicKind::Max)
    return bitcast(update(kind, address, bits, options), value.dtype());

  std::optional<Value> mask = options.mask;
  Value hasSign = bits < 0;
  options.mask = mask ? *mask & ~hasSign : ~hasSign;
  Value ifPositive = update(kind, address, bits, options);
  options.mask = mask ? *mask & hasSign : hasSign;
  Value ifNegative =
      update(kind == tile::AtomicKind::Min ? tile::AtomicKind::UMax
                                           : tile::AtomicKind::UMin,
             address, bits, options);
  return bitcast(where(hasSign, ifNegative, ifPositive), value.dtype());
}

static tile::AtomicKind lower(Atomic kind, DType dtype) {
  bool isUnsigned = frontend::isUnsigned(dtype);
  switch (kind) {
  case Atomic::Add:
    return tile::AtomicKind::Add;
  case Atomic::Min:
    return isUnsigned ? tile::AtomicKind::UMin : tile::AtomicKind::Min;
  case Atomic::Max:
    return isUnsigned ? tile::AtomicKind::UMax : tile::AtomicKind::Max;
  case Atomic::And:
    return tile::AtomicKind::And;
  case Atomic::Or:
    return tile::AtomicKind::Or;
  case Atomic::Xor:
    return tile::AtomicKind::Xor;
  case Atomic::Exchange:
    break;
  }
  return tile::AtomicKind::Exchange;
}

Value tl::atomic(Atomic kind, const Operand &pointer, const Operand &value,
                 const AtomicOptions &options) {
  Call call(pointer);
  std::string op =
      "atomic_" + stringifyAtomicKind(lower(kind, DType::I32)).str();
  checkKind(op, pointer, Type::Pointer, "a pointer");
  checkWritable(op, pointer);
  DType dtype = pointer.dtype();
  if (bitWidth(dtype) < 32 && (kind != Atomic::Add || dtype != DType::F16))
    return refuseType(op, " needs elements of 32 or 64 bits",
                      kind == Atomic::Add ? ", or f16" : "", ", but got ",
                      pointer);
  Value operand = toPointee(value, pointer, "the value");
  AtomicOptions stretched = options;
  stretched.mask = stretchMask(options.mask, pointer.shape());
  if (isFloat(dtype) && kind != Atomic::Add)
    return updateBits(lower(kind, dtype), pointer, operand, stretched);
  return update(lower(kind, dtype), pointer, operand, stretched);
}

Value tl::atomicCas(const Operand &pointer, const Operand &expected,
                    const Operand &value, Ordering ordering, Scope scope) {
  Call call(pointer);
  checkKind("atomic_cas", pointer, Type::Pointer, "a pointer");
  checkWritable("atomic_cas", pointer);
  if (bitWidth(pointer.dtype()) < 16)
    return refuseType(
        "atomic_cas needs elements of 16, 32 or 64 bits, but got ", pointer);
  Value old = toPointee(expected, pointer, "the expected value");
  return create<tile::AtomicCasOp>(findPointee(pointer), pointer, old,
                                   toPointee(value, pointer, "the value"),
                                   lower(ordering), lower(scope));
}
