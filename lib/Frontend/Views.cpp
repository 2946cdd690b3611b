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

/// Whether the counts agree is left to each run.
static Result<Expr> reshapeDynamic(const Expr &x, Shape shape) {
  if (llvm::count(shape, -1) == 1)
    *llvm::find(shape, -1) = kDynamic;
  TC_TRY(notation::checkShape(shape, "the result"));
  return shape == x.shape() ? x : createView(Reshape{}, x, shape);
}

Expr expr::reshape(const Expr &x, const std::vector<int64_t> &shape) {
  return checked("reshape", {x}, [&]() -> Result<Expr> {
    if (llvm::is_contained(x.shape(), kDynamic))
      return reshapeDynamic(x, shape);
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

static Expr createSlice(const Expr &x, int64_t axis, int64_t offset,
                        int64_t size, int64_t step) {
  Shape shape = x.shape();
  Slice view{Shape(shape.size(), 0), Shape(shape.size(), 1)};
  shape[axis] = size;
  view.offsets[axis] = size == 0 ? 0 : offset;
  view.steps[axis] = size == 0 || size == 1 ? 1 : step;
  return createView(view, x, shape);
}

/// A dynamic size runs to the end of the axis, so other slices are made by
/// turning the axis round.
static Result<Expr> sliceDynamic(Expr x, int64_t axis,
                                 std::optional<int64_t> start,
                                 std::optional<int64_t> stop, int64_t step) {
  auto reverse = [&](const Expr &y) {
    return createSlice(y, axis, -1, kDynamic, -1);
  };
  // No axis is longer, and within these bounds nothing below overflows.
  auto bounded = [](int64_t number) {
    return std::clamp(number, -(int64_t(1) << 60), int64_t(1) << 60);
  };
  auto forwards = [&](int64_t index) {
    return bounded(step < 0 ? -1 - index : index);
  };
  if (step < 0)
    x = reverse(x);
  int64_t first = start ? forwards(*start) : 0,
          stride = std::abs(bounded(step));
  int64_t end = stop ? forwards(*stop) : 0;
  if (stop && first < 0 && end >= 0)
    return invalidArgument(
        "a slice along a dynamic axis cannot start at a distance from the end "
        "that it goes towards, and stop at one from the other");
  if (first < 0 || (stop && end >= 0))
    return createSlice(
        x, axis, first,
        (std::max<int64_t>(end - first, 0) + stride - 1) / stride, stride);
  if (stop)
    x = reverse(createSlice(reverse(x), axis, -end, kDynamic, 1));
  return createSlice(x, axis, first, kDynamic, stride);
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
    if (extent == kDynamic)
      return sliceDynamic(x, along, start, stop, step);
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

    return createSlice(x, along, first, size, step);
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
    return Node::create(
        {Contraction{bound.subscripts, bound.path, bound.result.dtype}, tensors,
         bound.result.dtype, bound.result.shape});
  });
}
