//===- Loosen.cpp - A static program with `?` in place of some sizes ------===//

#include "lib/Jit/Loosen.h"

#include "lib/Transforms/Tc/Extents.h"

using namespace mlir;
using namespace tensorc;
using tc::TcDialect;

/// The order of the axes, the slowest first, if the layout is dense. Axes that
/// have no use for a stride stay where they are.
static std::optional<SmallVector<int64_t>>
findDenseOrder(ArrayRef<int64_t> shape, ArrayRef<int64_t> strides) {
  auto order = llvm::to_vector(llvm::seq<int64_t>(shape.size()));
  if (llvm::is_contained(shape, 0))
    return order;
  auto moves = [&](int64_t axis) { return shape[axis] > 1; };
  SmallVector<int64_t> moving = llvm::filter_to_vector(order, moves);
  llvm::sort(moving,
             [&](int64_t a, int64_t b) { return strides[a] > strides[b]; });
  int64_t expected = 1;
  for (int64_t &axis : llvm::reverse(order)) {
    if (!moves(axis))
      continue;
    axis = moving.pop_back_val();
    if (strides[axis] != std::exchange(expected, expected * shape[axis]))
      return std::nullopt;
  }
  return order;
}

/// Replaces the attributes of each argument and result with what `change` makes
/// of them.
static void changeLayouts(func::FuncOp function,
                          function_ref<void(Value, NamedAttrList &)> change) {
  auto changeAll = [&](ValueRange values, SmallVector<DictionaryAttr> &all) {
    for (auto [value, dictionary] : llvm::zip_equal(values, all)) {
      NamedAttrList attributes = dictionary;
      change(value, attributes);
      dictionary = attributes.getDictionary(function.getContext());
    }
  };
  SmallVector<DictionaryAttr> arguments, results;
  function.getAllArgAttrs(arguments);
  function.getAllResultAttrs(results);
  changeAll(function.getArguments(), arguments);
  changeAll(function.front().getTerminator()->getOperands(), results);
  function.setAllArgAttrs(arguments);
  function.setAllResultAttrs(results);
}

/// A backward slice must count from the end of an axis whose end moves.
static void loosenSlice(tc::SliceOp op, ArrayRef<int64_t> staticShape) {
  SmallVector<int64_t> offsets(op.getOffsets());
  for (auto [offset, step, before, after] : llvm::zip_equal(
           offsets, op.getSteps(), staticShape, tc::shapeOf(op.getInput())))
    if (step < 0 && after == kDynamic)
      offset -= before;
  op.setOffsets(offsets);
  op.setSizes(tc::shapeOf(op));
}

void jit::loosen(func::FuncOp function, function_ref<bool(int64_t)> isDynamic) {
  Builder builder(function);
  auto pick = [&](ArrayRef<int64_t> sizes) {
    return llvm::map_to_vector(
        sizes, [&](int64_t size) { return isDynamic(size) ? kDynamic : size; });
  };
  changeLayouts(function, [&](Value tensor, NamedAttrList &attributes) {
    Attribute declared = attributes.erase(TcDialect::kStrides);
    if (!declared)
      return;
    ArrayRef<int64_t> strides = *tc::getDeclaredStrides(declared);
    auto order = findDenseOrder(tc::shapeOf(tensor), strides);
    if (!order)
      attributes.set(TcDialect::kStrides,
                     builder.getDenseI64ArrayAttr(pick(strides)));
    else if (!llvm::is_sorted(*order))
      attributes.set(TcDialect::kOrder, builder.getDenseI64ArrayAttr(*order));
  });

  DenseMap<Value, ArrayRef<int64_t>> staticShapes;
  auto loosenType = [&](Value value) {
    if (auto type = dyn_cast<RankedTensorType>(value.getType())) {
      staticShapes[value] = type.getShape();
      value.setType(type.clone(pick(type.getShape())));
    }
  };
  Block &body = function.front();
  llvm::for_each(body.getArguments(), loosenType);
  for (Operation &op : body) {
    llvm::for_each(op.getResults(), loosenType);
    if (auto slice = dyn_cast<tc::SliceOp>(op))
      loosenSlice(slice, staticShapes[slice.getInput()]);
  }
  function.setType(builder.getFunctionType(
      body.getArgumentTypes(), body.getTerminator()->getOperandTypes()));
}

std::optional<std::vector<Size>> jit::inferSizes(func::FuncOp function) {
  ScopedDiagnosticHandler quiet(function.getContext(), [](Diagnostic &) {});
  FailureOr<tc::Extents> extents = tc::Extents::infer(function);
  if (failed(extents))
    return std::nullopt;
  std::vector<Size> sizes;
  changeLayouts(function, [&](Value, NamedAttrList &attributes) {
    if (Attribute declared = attributes.get(TcDialect::kStrides))
      for (int64_t stride :
           tc::getDeclaredStrides(declared).value_or(ArrayRef<int64_t>()))
        sizes.push_back(stride == kDynamic ? Size::symbol(extents->symbols++)
                                           : stride);
  });
  for (Value tensor : extents->getTensors())
    llvm::append_range(sizes, extents->getShape(tensor));
  return sizes;
}

bool jit::admits(ArrayRef<Size> formulas, ArrayRef<int64_t> sizes) {
  // Each symbol stands alone somewhere, so there are no more of them than
  // sizes.
  std::vector<int64_t> symbols(sizes.size());
  for (auto [formula, size] : llvm::zip_equal(formulas, sizes))
    if (std::optional<unsigned> symbol = formula.asSymbol())
      symbols[*symbol] = size;
  return llvm::equal(formulas, sizes, [&](const Size &formula, int64_t size) {
    return formula.evaluate(symbols) == size;
  });
}
