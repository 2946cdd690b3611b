//===- Views.cpp - Views and contractions of expressions ------------------===//

#include "lib/Einsum/Network.h"
#include "lib/Frontend/EinsumProgram.h"
#include "lib/Frontend/Node.h"
#include "runtime/Errors.h"
#include "runtime/Layout.h"

#include "llvm/ADT/STLExtras.h"

using namespace tensorc;
using namespace tensorc::expr;

static Expr createView(Operation view, const Expr &x, Shape shape) {
  return Node::create(
      {std::move(view), {asTensor(x)}, x.dtype(), std::move(shape)});
}

Expr expr::transpose(const Expr &x, const std::vector<int64_t> &permutation) {
  return checked("transpose", {x}, [&]() -> Result<Expr> {
    auto refuse = [&] {
      return invalidArgument(formatList(permutation),
                             " is not a permutation of the axes of ", spell(x));
    };
    if (permutation.size() != x.shape().size())
      return refuse();
    std::vector<int64_t> axes;
    Shape shape;
    for (int64_t given : permutation) {
      TC_TRY_LET(axis, resolveAxis(given, x));
      if (llvm::is_contained(axes, axis))
        return refuse();
      axes.push_back(axis);
      shape.push_back(x.shape()[axis]);
    }
    return llvm::is_sorted(axes) ? asTensor(x)
                                 : createView(Transpose{axes}, x, shape);
  });
}

/// `shape`, with a value for its extent of -1 if one fits.
static Shape inferExtent(Shape shape, int64_t count) {
  if (llvm::count(shape, -1) != 1)
    return shape;
  int64_t &unknown = *llvm::find(shape, -1);
  unknown = 1;
  int64_t known = runtime::elementCount(shape).value_or(0);
  unknown = known > 0 ? count / known : -1;
  return shape;
}

Expr expr::reshape(const Expr &x, const std::vector<int64_t> &shape) {
  return checked("reshape", {x}, [&]() -> Result<Expr> {
    int64_t count = *runtime::elementCount(x.shape());
    Shape inferred = inferExtent(shape, count);
    if (llvm::any_of(inferred, [](int64_t extent) { return extent < 0; }) ||
        runtime::elementCount(inferred) != count)
      return invalidArgument("the ", count, " elements of ", spell(x),
                             " do not make the shape ", formatList(shape));
    TC_TRY(notation::checkShape(inferred, "the result"));
    return inferred == x.shape() ? asTensor(x)
                                 : createView(Reshape{}, x, inferred);
  });
}

Expr expr::broadcast(const Expr &x, const std::vector<int64_t> &shape) {
  return checked("broadcast", {x}, [&]() -> Result<Expr> {
    TC_TRY(notation::checkShape(shape, "the result"));
    TC_TRY(checkBroadcast(x, shape));
    return shape == x.shape() ? asTensor(x) : createView(Broadcast{}, x, shape);
  });
}

Expr expr::slice(const Expr &x, int64_t axis, std::optional<int64_t> start,
                 std::optional<int64_t> stop, int64_t step) {
  return checked("slice", {x}, [&]() -> Result<Expr> {
    if (x.shape().empty())
      return invalidArgument(spell(x), " has no axes");
    if (step == 0)
      return invalidArgument("the step is 0");
    TC_TRY_LET(along, resolveAxis(axis, x));
    int64_t extent = x.shape()[along];
    int64_t low = step > 0 ? 0 : -1, high = low + extent;
    auto place = [&](std::optional<int64_t> index, int64_t otherwise) {
      if (!index)
        return otherwise;
      return std::clamp(*index < 0 ? *index + extent : *index, low, high);
    };
    int64_t first = place(start, step > 0 ? low : high);
    int64_t distance = place(stop, step > 0 ? high : low) - first;
    bool isEmpty = step > 0 ? distance <= 0 : distance >= 0;
    int64_t size = isEmpty ? 0 : (distance + (step > 0 ? -1 : 1)) / step + 1;

    Shape shape = x.shape();
    Slice view{Shape(shape.size(), 0), Shape(shape.size(), 1)};
    shape[along] = size;
    view.offsets[along] = isEmpty ? 0 : first;
    view.steps[along] = size > 1 ? step : 1;
    return createView(view, x, shape);
  });
}

Expr expr::einsum(const Expression &expression,
                  const std::vector<Expr> &operands,
                  const EinsumOptions &options) {
  return checked("einsum", operands, [&]() -> Result<Expr> {
    if (options.accumulate)
      return invalidArgument("an expression has no output to accumulate into");
    std::vector<Expr> tensors;
    std::vector<TensorType> types;
    for (const Expr &operand : operands) {
      // To NumPy, a scalar is an i64 or an f64.
      tensors.push_back(expr::cast(operand, Node::of(operand).dtype));
      types.push_back({tensors.back().dtype(), operand.shape()});
    }
    if (options.dtype)
      TC_TRY(checkDType(*options.dtype));
    TC_TRY_LET(bound, frontend::bindEinsum(expression, types, options));
    return Node::create({Contraction{bound.subscripts, bound.path}, tensors,
                         bound.result.dtype, bound.result.shape});
  });
}
