//===- BindExtents.cpp - Replaces each `?` with a stand-in ----------------===//
//
// Extents.h says what each `?` is, and dialects/Tc/Formulas.h how that is kept.
//
//===----------------------------------------------------------------------===//

#include "lib/Transforms/Tc/Extents.h"
#include "lib/Transforms/Tc/Passes.h"
#include "runtime/Binding.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

#include <map>

namespace tensorc {
#define GEN_PASS_DEF_BINDEXTENTS
#include "lib/Transforms/Tc/Passes.h.inc"
} // namespace tensorc

using namespace mlir;
using namespace tensorc;
using namespace tensorc::tc;

/// Schedules are chosen for tensors of about so many elements: enough to fill a
/// GPU. A kernel that suits those costs little on small ones.
static constexpr int64_t kTypicalElements = 1 << 24;

/// Primes, so that no tile looks like a better fit than the rest. Each is just
/// below a power of two, so that none looks wasteful.
static constexpr int64_t kTypicalExtents[] = {
    16777213, 4194301, 1048573, 262139, 65521, 16381,
    4093,     1021,    251,     61,     13,    3};

namespace {

class Binder {
public:
  Binder(func::FuncOp function, Extents extents)
      : function(function), builder(function), extents(std::move(extents)) {}

  void run();

private:
  void chooseTypicalExtent();
  int64_t standInFor(const Size &extent);
  SmallVector<int64_t> standInsFor(const SizeList &shape);
  SizeList bindStrides(const SizeList &shape, ArrayRef<int64_t> declared);
  DictionaryAttr bindLayout(Value tensor, DictionaryAttr attributes);
  void bindSignature();
  void bindSlice(SliceOp op);
  void lowerCount(CountOp op, const Size &count);
  void recordSymbols();

  int64_t typicalOf(const Size &size) const {
    return size.evaluate(typical).value_or(kTypicalElements);
  }

  func::FuncOp function;
  OpBuilder builder;
  Extents extents;
  /// For each symbol.
  SmallVector<int64_t> typical;
  /// The static extents, and the stand-ins with their formulas.
  std::map<int64_t, Size> taken;
};

} // namespace

void Binder::chooseTypicalExtent() {
  for (int64_t extent : kTypicalExtents) {
    typical.assign(extents.symbols, extent);
    // A tiny extent would mislead more than a large tensor does.
    int64_t limit = extent > 61 ? kTypicalElements : int64_t(1) << 40;
    if (llvm::all_of(extents.getTensors(), [&](Value tensor) {
          Size elements = extents.getShape(tensor).product();
          return elements.isStatic() ||
                 elements.evaluate(typical).value_or(INT64_MAX) <= limit;
        }))
      return;
  }
}

int64_t Binder::standInFor(const Size &extent) {
  if (extent.isStatic())
    return extent.typical();
  // Passes treat 0 and 1 specially.
  int64_t number = std::max<int64_t>(typicalOf(extent), 2);
  while (taken.try_emplace(number, extent).first->second != extent)
    ++number;
  return number;
}

SmallVector<int64_t> Binder::standInsFor(const SizeList &shape) {
  return llvm::map_to_vector(
      shape, [&](const Size &extent) { return standInFor(extent); });
}

/// Each dynamic stride gets a symbol. So does a zero along a dynamic axis,
/// which would let a kernel read a tensor that has turned out empty.
SizeList Binder::bindStrides(const SizeList &shape,
                             ArrayRef<int64_t> declared) {
  SizeList strides = declared;
  SmallVector<int64_t> known(declared);
  for (size_t axis = shape.size(); axis-- > 0;) {
    if (known[axis] != kDynamic && (known[axis] != 0 || shape[axis].isStatic()))
      continue;
    known[axis] = std::max<int64_t>(
        runtime::nextDenseStride(standInsFor(shape), known), 2);
    strides[axis] = Size::symbol(typical.size());
    typical.push_back(known[axis]);
  }
  return strides;
}

/// `order` has the slowest axis first.
static SizeList denseStrides(const SizeList &shape, ArrayRef<int64_t> order) {
  SizeList strides(shape.size());
  Size stride = 1;
  for (int64_t axis : llvm::reverse(order))
    strides[axis] = std::exchange(stride, stride * shape[axis]);
  return strides;
}

DictionaryAttr Binder::bindLayout(Value tensor, DictionaryAttr attributes) {
  if (!isa<RankedTensorType>(tensor.getType()))
    return attributes;
  NamedAttrList bound(attributes);
  SizeList shape = extents.getShape(tensor), strides = shape.rowMajorStrides();
  if (auto order =
          cast_if_present<DenseI64ArrayAttr>(bound.erase(TcDialect::kOrder)))
    strides = denseStrides(shape, order);
  else if (Attribute declared = bound.get(TcDialect::kStrides))
    strides = bindStrides(shape, *getDeclaredStrides(declared));

  SizeList all = shape;
  all.append(strides);
  if (!all.isStatic()) {
    bound.set(kFormulasAttr, toFormulas(builder.getContext(), all));
    // All that passes on tensors ask of strides is their order.
    auto order = llvm::to_vector(llvm::seq<int64_t>(shape.size()));
    std::ranges::stable_sort(order, std::greater(), [&](int64_t axis) {
      return llvm::AbsoluteValue(typicalOf(strides[axis]));
    });
    strides = denseStrides(standInsFor(shape), order);
  }
  bound.set(TcDialect::kStrides,
            builder.getDenseI64ArrayAttr(strides.typical()));
  return bound.getDictionary(builder.getContext());
}

void Binder::bindSignature() {
  SmallVector<DictionaryAttr> arguments, results;
  for (auto [index, result] :
       llvm::enumerate(function.front().getTerminator()->getOperands()))
    results.push_back(bindLayout(result, function.getResultAttrDict(index)));
  for (auto [index, argument] : llvm::enumerate(function.getArguments())) {
    std::optional<unsigned> result = getOldResult(function, index);
    if (!result) {
      arguments.push_back(bindLayout(argument, function.getArgAttrDict(index)));
      continue;
    }
    NamedAttrList attributes = results[*result];
    attributes.set(TcDialect::kOldResult, builder.getI64IntegerAttr(*result));
    arguments.push_back(attributes.getDictionary(builder.getContext()));
  }
  function.setAllArgAttrs(arguments);
  function.setAllResultAttrs(results);
}

void Binder::bindSlice(SliceOp op) {
  SizeList starts = extents.getStarts(op);
  setFormulas(op, starts);
  op.setOffsets(llvm::map_to_vector(
      starts, [&](const Size &start) { return typicalOf(start); }));
  op.setSizes(standInsFor(extents.getShape(op)));
}

/// An iota holds any number at the position of that number.
void Binder::lowerCount(CountOp op, const Size &count) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  Value number;
  if (count.isStatic()) {
    number =
        PointwiseOp::create(
            b, ValueRange(), b.getI64Type(),
            [&](ImplicitLocOpBuilder &body, ValueRange) -> SmallVector<Value> {
              return {arith::ConstantOp::create(
                  body, body.getI64IntegerAttr(count.typical()))};
            })
            .getResult(0);
  } else {
    ArrayRef<int64_t> none;
    SmallVector<int64_t> zero = {0}, one = {1};
    auto slice =
        SliceOp::create(b, IotaOp::create(b, one, zero), zero, one, one);
    setFormulas(slice, {count});
    number = ReshapeOp::create(b, slice, none);
  }
  op.replaceAllUsesWith(number);
  op.erase();
}

void Binder::recordSymbols() {
  if (typical.empty())
    return;
  NamedAttrList standIns;
  for (const auto &[number, extent] : taken)
    if (!extent.isStatic())
      standIns.append(std::to_string(number),
                      builder.getStringAttr(extent.toString()));
  function->setAttr(kTypicalAttr, builder.getDenseI64ArrayAttr(typical));
  function->setAttr(kStandInsAttr,
                    standIns.getDictionary(builder.getContext()));
  setRequirements(function, extents.requirements);
}

/// A static type leaves no need for them.
static void dropSizeOperands(Block &body) {
  for (auto empty : body.getOps<tensor::EmptyOp>())
    empty.getDynamicSizesMutable().clear();
  for (auto dim : llvm::make_early_inc_range(body.getOps<tensor::DimOp>()))
    if (dim.use_empty())
      dim.erase();
}

void Binder::run() {
  chooseTypicalExtent();
  for (Value tensor : extents.getTensors())
    for (const Size &extent : extents.getShape(tensor))
      if (extent.isStatic())
        taken.try_emplace(extent.typical(), extent);
  bindSignature();

  Block &body = function.front();
  for (auto slice : body.getOps<SliceOp>())
    bindSlice(slice);
  for (Value tensor : extents.getTensors())
    tensor.setType(cast<RankedTensorType>(tensor.getType())
                       .clone(standInsFor(extents.getShape(tensor))));
  function.setType(builder.getFunctionType(
      body.getArgumentTypes(), body.getTerminator()->getOperandTypes()));
  dropSizeOperands(body);
  recordSymbols();

  for (auto op : llvm::make_early_inc_range(body.getOps<CountOp>())) {
    SizeList shape = resolveExtents(shapeOf(op.getInput()), op), counted;
    for (int64_t axis : op.getAxes())
      counted.push_back(shape[axis]);
    lowerCount(op, counted.product());
  }
}

static bool hasOpenLayout(DictionaryAttr attributes) {
  if (!attributes)
    return false;
  Attribute strides = attributes.get(TcDialect::kStrides);
  return attributes.contains(TcDialect::kOrder) ||
         isa_and_present<StridedLayoutAttr>(strides) ||
         (strides &&
          llvm::is_contained(*getDeclaredStrides(strides), kDynamic));
}

static bool needsBinding(func::FuncOp function) {
  auto isDynamic = [](Value value) {
    return llvm::is_contained(shapeOf(value), kDynamic);
  };
  for (unsigned index = 0; index < function.getNumArguments(); ++index)
    if (isDynamic(function.getArgument(index)) ||
        hasOpenLayout(function.getArgAttrDict(index)))
      return true;
  for (unsigned index = 0; index < function.getNumResults(); ++index)
    if (hasOpenLayout(function.getResultAttrDict(index)))
      return true;
  return llvm::any_of(function.front(), [&](Operation &op) {
    return isa<CountOp>(op) || llvm::any_of(op.getResults(), isDynamic);
  });
}

namespace {

struct BindExtents : tensorc::impl::BindExtentsBase<BindExtents> {
  void runOnOperation() override {
    for (auto function : getOperation().getOps<func::FuncOp>()) {
      if (!function.getBody().hasOneBlock() || !needsBinding(function))
        continue;
      FailureOr<Extents> extents = Extents::infer(function);
      if (failed(extents))
        return signalPassFailure();
      Binder(function, *std::move(extents)).run();
    }
  }
};

} // namespace
