//===- Api.cpp - Checking the arguments of Sparse.h -----------------------===//

#include "runtime/Signature.h"
#include "runtime/Sparse/Host.h"
#include "runtime/Sparse/Operations.h"

using namespace tensorc;
using namespace tensorc::sparse;

static Result<Number> toNumber(const Scalar &scalar, DType dtype,
                               const char *name) {
  Number number =
      std::visit([](auto value) { return Number(value); }, scalar.value());
  if (number.imag() != 0 && !isComplex(dtype))
    return makeError(ErrorCode::InvalidType, name, " is the complex number ",
                     number, ", but the matrix is ", toString(dtype));
  return number;
}

static Status checkAlike(const View &a, DType dtype, Device device,
                         const char *name) {
  if (dtype != a.dtype)
    return makeError(ErrorCode::InvalidType, name, " is ", toString(dtype),
                     ", but the matrix is ", toString(a.dtype));
  if (device != a.device)
    return invalidArgument(name, " is on ", runtime::toString(device),
                           ", but the matrix is on ",
                           runtime::toString(a.device));
  return {};
}

/// An extent of -1 may be anything.
static Status checkShape(const char *name, std::array<int64_t, 2> shape,
                         std::array<int64_t, 2> expected) {
  for (int axis : {0, 1})
    if (expected[axis] >= 0 && shape[axis] != expected[axis])
      return invalidArgument(name, " must have ", expected[axis],
                             axis == 0 ? " rows" : " columns", ", but has ",
                             shape[axis]);
  return {};
}

/// A dense operand that goes with `a`.
static Result<Dense> readDense(const View &a, const TensorView &view,
                               const char *name, std::array<int64_t, 2> shape) {
  TC_TRY(checkAlike(a, view.dtype, view.device, name));
  TC_TRY_LET(x, Dense::of(view, name));
  TC_TRY(checkShape(name, {x.rows, x.columns}, shape));
  return std::move(x);
}

static Status checkSparse(const View &a, const View &b, const char *name,
                          std::array<int64_t, 2> shape) {
  TC_TRY(checkAlike(a, b.dtype, b.device, name));
  return checkShape(name, b.shape, shape);
}

static Status checkSquare(const View &a) {
  if (a.shape[0] == a.shape[1])
    return {};
  return invalidArgument("the matrix must be square, but has the shape ",
                         formatList(a.shape));
}

static Status checkFormat(Format format) {
  return checkHeader({format}, Order::Any);
}

Result<Matrix> Matrix::vouchFor(const View &view, Order order) {
  TC_TRY(checkHeader(view, order));
  return Matrix(std::make_shared<Stored>(Stored{view, order}));
}

Result<Matrix> Matrix::check(const View &view, const RunOptions &run) {
  TC_TRY(checkHeader(view, Order::Any));
  TC_TRY_LET(context, Context::enter(view.device, run));
  TC_TRY(context.refuseCapture("checking a sparse matrix"));
  TC_TRY_LET(local, context.fetch({view}, /*arrays=*/2));
  TC_TRY_LET(order, host::inspect(local));
  return vouchFor(view, order);
}

const View &Matrix::view() const { return *stored; }

Order Matrix::order() const { return stored->order; }

Matrix Matrix::transposed() const {
  return Matrix(std::make_shared<Stored>(stored->transposed()));
}

Result<Matrix> sparse::convert(const Matrix &a, Format format,
                               const RunOptions &run) {
  TC_TRY(checkFormat(format));
  TC_TRY_LET(context, Context::enter(a.view().device, run));
  return release(context, arrange(context, Stored::of(a), format));
}

Result<Matrix> sparse::copy(const Matrix &a, Device device, DType dtype,
                            DType indexType, const RunOptions &run) {
  TC_TRY(checkHeader({Format::Coo, dtype, indexType}, Order::Any));
  const Stored &from = Stored::of(a);
  if (isComplex(from.dtype) && !isComplex(dtype))
    return makeError(ErrorCode::InvalidType, "converting ",
                     toString(from.dtype), " to ", toString(dtype),
                     " would lose the imaginary part");
  if (from.device == device) {
    TC_TRY_LET(context, Context::enter(device, run));
    return release(context, retype(context, from, dtype, indexType));
  }
  if (from.device.kind == device.kind)
    return invalidArgument(
        "a matrix goes from one GPU to another only by way of the host");
  bool isUpload = device.kind == Device::Cuda;
  TC_TRY_LET(gpu, Context::enter(isUpload ? device : from.device, run));
  Context heap;
  TC_TRY_LET(local, isUpload ? from : gpu.fetch(from));
  Result<Stored> typed = retype(heap, local, dtype, indexType);
  local = {};
  return isUpload ? release(gpu, gpu.place(typed))
                  : release(heap, std::move(typed));
}

Result<Matrix> sparse::sort(const Matrix &a, Order order,
                            const RunOptions &run) {
  TC_TRY(checkHeader(a.view(), order));
  if (order == Order::Any)
    return invalidArgument("a matrix is sorted by rows or by columns");
  TC_TRY_LET(context, Context::enter(a.view().device, run));
  return release(context, sort(context, Stored::of(a), order));
}

Result<Matrix> sparse::dropSmall(const Matrix &a, double tolerance,
                                 const RunOptions &run) {
  if (!(tolerance >= 0))
    return invalidArgument("the tolerance must be 0 or more, but is ",
                           tolerance);
  TC_TRY_LET(context, Context::enter(a.view().device, run));
  return release(context, dropSmall(context, Stored::of(a), tolerance));
}

Result<Matrix> sparse::fromDense(const TensorView &x, Format format,
                                 const RunOptions &run) {
  TC_TRY(checkFormat(format));
  TC_TRY_LET(dense, Dense::of(x, "the dense matrix"));
  TC_TRY_LET(context, Context::enter(x.device, run));
  return release(context, fromDense(context, dense, format));
}

Status sparse::toDense(const Matrix &a, const TensorView &y,
                       const RunOptions &run) {
  TC_TRY_LET(output, readDense(a.view(), y, "the output", a.view().shape));
  TC_TRY_LET(context, Context::enter(y.device, run));
  return toDense(context, Stored::of(a), output);
}

Result<Matrix> sparse::add(const Scalar &alpha, const Matrix &a,
                           const Scalar &beta, const Matrix &b,
                           const RunOptions &run) {
  const Stored &left = Stored::of(a);
  TC_TRY(checkSparse(left, b.view(), "the second matrix", left.shape));
  TC_TRY_LET(first, toNumber(alpha, left.dtype, "alpha"));
  TC_TRY_LET(second, toNumber(beta, left.dtype, "beta"));
  TC_TRY_LET(context, Context::enter(left.device, run));
  return release(context, add(context, first, left, second, Stored::of(b)));
}

Result<Matrix> sparse::multiply(const Scalar &alpha, const Matrix &a,
                                const Matrix &b, const RunOptions &run) {
  const Stored &left = Stored::of(a);
  TC_TRY(checkSparse(left, b.view(), "the second matrix", {left.shape[1], -1}));
  TC_TRY_LET(factor, toNumber(alpha, left.dtype, "alpha"));
  TC_TRY_LET(context, Context::enter(left.device, run));
  return release(context, multiply(context, factor, left, Stored::of(b)));
}

Result<Matrix> sparse::multiply(const Scalar &alpha, const Matrix &a,
                                const Matrix &b, const Scalar &beta,
                                const Matrix &d, const RunOptions &run) {
  TC_TRY(checkSparse(a.view(), d.view(), "the matrix to add",
                     {a.view().shape[0], b.view().shape[1]}));
  // So that the product can be freed without entering the context again.
  Result<Context> context = Context::enter(a.view().device, run);
  TC_TRY(context.status());
  TC_TRY_LET(product, multiply(alpha, a, b, run));
  return add(1, product, beta, d, run);
}

Result<Matrix> sparse::sample(const Scalar &alpha, const TensorView &x,
                              const TensorView &y, const Scalar &beta,
                              const Matrix &c, const SampleOptions &options,
                              const RunOptions &run) {
  const Stored &pattern = Stored::of(c);
  TC_TRY_LET(left,
             readDense(pattern, x, "the left factor", {pattern.shape[0], -1}));
  TC_TRY_LET(right, readDense(pattern, y, "the right factor",
                              {left.columns, pattern.shape[1]}));
  TC_TRY_LET(first, toNumber(alpha, pattern.dtype, "alpha"));
  TC_TRY_LET(second, toNumber(beta, pattern.dtype, "beta"));
  TC_TRY_LET(context, Context::enter(pattern.device, run));
  return release(context,
                 sample(context, first, left, right, second, pattern, options));
}

Result<Matrix> sparse::incompleteLu(const Matrix &a, const RunOptions &run) {
  TC_TRY(checkSquare(a.view()));
  TC_TRY_LET(context, Context::enter(a.view().device, run));
  return release(context, incompleteLu(context, Stored::of(a)));
}

/// Checks the operands of a product or a solve, and then calls `work`.
template <typename Work>
static Status apply(const Scalar &alpha, const View &a, const TensorView &x,
                    const Scalar &beta, const TensorView &y,
                    const RunOptions &run, Work work) {
  TC_TRY_LET(input, readDense(a, x, "the dense operand", {a.shape[1], -1}));
  TC_TRY_LET(output,
             readDense(a, y, "the output", {a.shape[0], input.columns}));
  TC_TRY_LET(first, toNumber(alpha, a.dtype, "alpha"));
  TC_TRY_LET(second, toNumber(beta, a.dtype, "beta"));
  TC_TRY_LET(context, Context::enter(a.device, run));
  return work(context, first, input, second, output);
}

Status sparse::multiply(const Scalar &alpha, const Matrix &a,
                        const TensorView &x, const Scalar &beta,
                        const TensorView &y, const ProductOptions &options,
                        const RunOptions &run) {
  return apply(alpha, a.view(), x, beta, y, run,
               [&](Context &context, Number first, const Dense &input,
                   Number second, const Dense &output) {
                 return multiply(context, first, Stored::of(a), input, second,
                                 output, options);
               });
}

Status sparse::solve(const Scalar &alpha, const Matrix &a, const TensorView &x,
                     const TensorView &y, const SolveOptions &options,
                     const RunOptions &run) {
  // So that the analysis can be freed without entering the context again.
  Result<Context> context = Context::enter(a.view().device, run);
  TC_TRY(context.status());
  TC_TRY_LET(prepared, Prepared::solve(a, options, run));
  return prepared.run(alpha, x, 0, y, run);
}

template <typename Options>
static Result<std::shared_ptr<Action>>
prepare(const Matrix &a, const Options &options, const RunOptions &run) {
  TC_TRY_LET(context, Context::enter(a.view().device, run));
  TC_TRY(context.refuseCapture("preparing a sparse operation"));
  auto action = std::make_shared<Action>();
  action->analyses.emplace();
  TC_TRY(action->prepare(context, Stored::of(a), options));
  return action;
}

Result<Prepared> Prepared::product(const Matrix &a,
                                   const ProductOptions &options,
                                   const RunOptions &run) {
  TC_TRY_LET(action, prepare(a, options, run));
  return Prepared(std::move(action));
}

Result<Prepared> Prepared::solve(const Matrix &a, const SolveOptions &options,
                                 const RunOptions &run) {
  TC_TRY(checkSquare(a.view()));
  TC_TRY_LET(action, prepare(a, options, run));
  return Prepared(std::move(action));
}

Status Prepared::run(const Scalar &alpha, const TensorView &x,
                     const Scalar &beta, const TensorView &y,
                     const RunOptions &options) const {
  return apply(alpha, action->matrix, x, beta, y, options,
               [&](Context &context, Number first, const Dense &input,
                   Number second, const Dense &output) {
                 if (action->solve && second != 0.0)
                   return invalidArgument("a solve takes a beta of 0, not ",
                                          second);
                 return action->run(context, first, input, second, output);
               });
}
