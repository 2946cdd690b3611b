//===- Operations.cpp - Sparse operations on any device -------------------===//

#include "runtime/Sparse/Operations.h"

#include "runtime/Sparse/Host.h"

using namespace tensorc;
using namespace tensorc::sparse;

static Result<Stored> align(const Context &context, Stored a) {
  for (int array = 0; array < Stored::kArrays && context.onGpu(); ++array)
    if (!gpu::isAligned(a.array(array)))
      TC_TRY(context.duplicate(a, array));
  return a;
}

static Stored makeEmpty(const Context &context, DType dtype, DType indexType,
                        std::array<int64_t, 2> shape, Format format) {
  return Stored{
      {format, dtype, indexType, shape, 0, {}, nullptr, context.device},
      naturalOrder(format)};
}

Result<Stored> sparse::arrange(Context &context, const Stored &a,
                               Format format) {
  if (a.entries == 0)
    return makeEmpty(context, a.dtype, a.indexType, a.shape, format);
  if (a.format == format && a.order == naturalOrder(format))
    return align(context, a);
  if (context.onGpu() && a.order != Order::Any && gpu::fitsInt(a)) {
    TC_TRY_LET(aligned, align(context, a));
    return gpu::arrange(context, aligned, format);
  }
  TC_TRY_LET(local, context.fetch(a));
  return context.place(host::arrange(
      context, local, format, naturalOrder(format), /*sumDuplicates=*/true));
}

/// In whichever order takes no work.
static Result<Stored> arrangeInPlace(Context &context, const Stored &a) {
  return a.order == Order::Any ? arrange(context, a, a.format)
                               : align(context, a);
}

/// With offsets, along whichever axis takes the least work.
static Result<Stored> compress(Context &context, const Stored &a) {
  return arrange(context, a, a.major() == 0 ? Format::Csr : Format::Csc);
}

Result<Stored> sparse::retype(Context &context, const Stored &a, DType dtype,
                              DType indexType) {
  if (a.dtype == dtype && a.indexType == indexType)
    return a;
  TC_TRY_LET(local, context.fetch(a));
  return context.place(host::retype(context, local, dtype, indexType));
}

Result<Stored> sparse::sort(Context &context, const Stored &a, Order order) {
  if (a.order == order)
    return a;
  if (order == Order::ByColumns) {
    TC_TRY_LET(flipped, sort(context, a.transposed(), Order::ByRows));
    return flipped.transposed();
  }
  if (context.onGpu() && gpu::fitsInt(a)) {
    TC_TRY_LET(aligned, align(context, a));
    return gpu::sort(context, aligned);
  }
  TC_TRY_LET(local, context.fetch(a));
  return context.place(
      host::arrange(context, local, a.format, order, /*sumDuplicates=*/false));
}

Result<Stored> sparse::dropSmall(Context &context, const Stored &a,
                                 double tolerance) {
  TC_TRY_LET(local, context.fetch(a));
  TC_TRY_LET(summed,
             a.order == Order::Any
                 ? host::arrange(context, local, a.format,
                                 naturalOrder(a.format), /*sumDuplicates=*/true)
                 : local);
  return context.place(host::dropSmall(context, summed, tolerance));
}

Result<Stored> sparse::fromDense(Context &context, const Dense &x,
                                 Format format) {
  if (x.isEmpty())
    return makeEmpty(context, x.dtype, indexTypeFor(x), {x.rows, x.columns},
                     format);
  Dense lines = format == Format::Csc ? x.transposed() : x;
  TC_TRY_LET(a, context.onGpu() ? gpu::fromDense(context, lines)
                                : host::fromDense(context, lines));
  return arrange(context, format == Format::Csc ? a.transposed() : a, format);
}

static Status scale(Context &context, Number beta, const Dense &y) {
  if (context.onGpu())
    return gpu::scale(context, beta, y);
  host::scale(beta, y);
  return {};
}

static bool overlaps(const void *memory, size_t bytes, const Dense &y) {
  return overlap(memory, bytes, y.data, y.bytes());
}

/// `a`, with copies of the arrays that writing `y` might change.
static Result<Stored> protect(const Context &context, Stored a,
                              const Dense &y) {
  for (int array = 0; array < Stored::kArrays; ++array)
    if (overlaps(a.array(array), a.bytes(array), y))
      TC_TRY(context.duplicate(a, array));
  return a;
}

Status sparse::toDense(Context &context, const Stored &a, const Dense &y) {
  if (a.entries == 0)
    return scale(context, 0, y);
  TC_TRY_LET(safe, protect(context, a, y));
  if (!context.onGpu()) {
    host::toDense(safe, y);
    return {};
  }
  TC_TRY_LET(sorted, arrangeInPlace(context, safe));
  return gpu::toDense(context, sorted, y);
}

/// Both as sorted Csr, with the wider of their index types.
static Result<std::pair<Stored, Stored>>
unify(Context &context, const Stored &a, const Stored &b) {
  DType indexType = std::max(a.indexType, b.indexType);
  TC_TRY_LET(sortedA, arrange(context, a, Format::Csr));
  TC_TRY_LET(sortedB, arrange(context, b, Format::Csr));
  TC_TRY_LET(left, retype(context, sortedA, a.dtype, indexType));
  TC_TRY_LET(right, retype(context, sortedB, b.dtype, indexType));
  return std::pair(std::move(left), std::move(right));
}

Result<Stored> sparse::add(Context &context, Number alpha, const Stored &a,
                           Number beta, const Stored &b) {
  TC_TRY_LET(operands, unify(context, a, b));
  auto &[left, right] = operands;
  // The host finds out whether the count of entries really overflows.
  if (context.onGpu() && gpu::fitsInt(left) && gpu::fitsInt(right) &&
      left.entries + right.entries <= INT32_MAX)
    return gpu::add(context, alpha, left, beta, right);
  TC_TRY_LET(localLeft, context.fetch(left));
  TC_TRY_LET(localRight, context.fetch(right));
  return context.place(host::add(context, alpha, localLeft, beta, localRight));
}

Result<Stored> sparse::multiply(Context &context, Number alpha, const Stored &a,
                                const Stored &b) {
  if (a.entries == 0 || b.entries == 0)
    return makeEmpty(context, a.dtype, std::max(a.indexType, b.indexType),
                     {a.shape[0], b.shape[1]}, Format::Csr);
  TC_TRY_LET(operands, unify(context, a, b));
  auto &[left, right] = operands;
  return context.onGpu() ? gpu::multiply(context, alpha, left, right)
                         : host::multiply(context, alpha, left, right);
}

Result<Stored> sparse::incompleteLu(Context &context, const Stored &a) {
  TC_TRY_LET(sorted, arrange(context, a, Format::Csr));
  if (context.onGpu() && gpu::fitsInt(sorted))
    return gpu::incompleteLu(context, sorted);
  TC_TRY_LET(local, context.fetch(sorted));
  return context.place(host::incompleteLu(context, local));
}

/// The runtime has no kernels of its own, so this is a product with the
/// identity. The result has the other order, as gpu::multiply needs.
static Result<Dense> conjugate(Context &context, const Dense &x) {
  if (x.rows > x.columns) {
    TC_TRY_LET(wide, conjugate(context, x.transposed()));
    return wide.transposed();
  }
  if (x.columns == 1) {
    // cuSPARSE conjugates no single column, so a lone number gets a neighbour.
    TC_TRY_LET(pair, context.zeros(2 * x.bytes()));
    TC_TRY(context.copy(pair.get(), x.data, x.bytes()));
    TC_TRY_LET(both, conjugate(context, {{x.dtype, 1, 2, true}, pair.get()}));
    return both.sliceColumns(0, 1);
  }
  TC_TRY_LET(identity, context.place(host::identity(context, x.dtype, x.rows)));
  TC_TRY_LET(result,
             context.allocate({x.dtype, x.rows, x.columns, !x.rowMajor}));
  TC_TRY(
      multiply(context, 1, identity, x, 0, result, {.conjugateDense = true}));
  return result;
}

/// For the same reason, a product of elements is one with a diagonal matrix.
static Result<Stored> makeDiagonal(Context &context, const Dense &values) {
  int64_t size = values.rows;
  Stored a{{Format::Csr,
            values.dtype,
            DType::I32,
            {size, size},
            size,
            {},
            nullptr,
            context.device},
           Order::ByRows};
  if (context.onGpu() && size < INT32_MAX) {
    TC_TRY_LET(counting, gpu::iota(context, size + 1));
    a.hold(0, counting);
    a.hold(1, counting);
  } else {
    TC_TRY_LET(identity,
               context.place(host::identity(context, values.dtype, size)));
    a = std::move(identity);
  }
  a.values = values.data;
  return a;
}

/// Adds alpha X Y to the values of `c`, which is sorted.
static Status addSamples(Context &context, Number alpha, const Dense &x,
                         const Dense &y, const Stored &c) {
  if (!context.onGpu()) {
    host::addSamples(alpha, x, y, c);
    return {};
  }
  if (c.major() == 1)
    return addSamples(context, alpha, y.transposed(), x.transposed(),
                      c.transposed());
  // Compressing leaves the values in their order.
  TC_TRY_LET(csr, arrange(context, c, Format::Csr));
  TC_TRY(gpu::addSamples(context, alpha, x, y, csr));
  return csr.values == c.values
             ? Status()
             : context.copy(c.values, csr.values, c.bytes(Stored::kValues));
}

Result<Stored> sparse::sample(Context &context, Number alpha, const Dense &x,
                              const Dense &y, Number beta, const Stored &c,
                              const SampleOptions &options) {
  TC_TRY_LET(sorted, arrangeInPlace(context, c));
  Stored result = sorted;
  TC_TRY(context.duplicate(result, Stored::kValues));
  TC_TRY(scale(context, beta, valuesOf(result)));
  if (sorted.entries == 0 || x.isEmpty())
    return result;

  TC_TRY_LET(left, options.conjugateX && isComplex(c.dtype)
                       ? conjugate(context, x)
                       : x);
  TC_TRY_LET(right, options.conjugateY && isComplex(c.dtype)
                        ? conjugate(context, y)
                        : y);
  if (!options.weighted) {
    TC_TRY(addSamples(context, alpha, left, right, result));
    return result;
  }
  Stored samples = sorted;
  TC_TRY_LET(zeros, context.zeros(sorted.bytes(Stored::kValues)));
  samples.hold(Stored::kValues, zeros);
  TC_TRY(addSamples(context, 1, left, right, samples));
  TC_TRY_LET(weights, makeDiagonal(context, valuesOf(sorted)));
  TC_TRY(multiply(context, alpha, weights, valuesOf(samples), 1,
                  valuesOf(result), {}));
  return result;
}

/// cuSPARSE conjugates a matrix only as it transposes it.
static Status conjugateBeforehand(Context &context, Stored &a, bool &isWanted) {
  isWanted &= isComplex(a.dtype) && a.entries > 0;
  if (!isWanted || !context.onGpu() || a.major() == 1)
    return {};
  TC_TRY_LET(values, conjugate(context, valuesOf(a)));
  a.hold(Stored::kValues, values.block);
  isWanted = false;
  return {};
}

Status Action::prepare(Context &context, const Stored &a,
                       ProductOptions options) {
  options.conjugateDense &= isComplex(a.dtype);
  product = options;
  matrix = a;
  if (context.onGpu()) {
    // Only offsets let a vast matrix be cut into bands.
    TC_TRY_LET(sorted, options.repeatable ? arrange(context, a, Format::Csr)
                       : a.entries > INT32_MAX ? compress(context, a)
                                               : arrangeInPlace(context, a));
    matrix = std::move(sorted);
  }
  return conjugateBeforehand(context, matrix, product.conjugateMatrix);
}

Status Action::prepare(Context &context, const Stored &a,
                       SolveOptions options) {
  TC_TRY_LET(sorted, context.onGpu() ? compress(context, a)
                                     : arrange(context, a, Format::Csr));
  if (!options.unitDiagonal) {
    TC_TRY_LET(local, context.fetch(sorted));
    TC_TRY(host::checkPivots(local));
  }
  TC_TRY_LET(usable,
             a.entries == 0
                 ? context.place(host::identity(context, a.dtype, a.shape[0]))
                 : sorted);
  matrix = std::move(usable);
  solve = options;
  return conjugateBeforehand(context, matrix, solve->conjugateMatrix);
}

Status Action::run(Context &context, Number alpha, const Dense &x, Number beta,
                   const Dense &y) {
  if (y.isEmpty() || matrix.entries == 0)
    return scale(context, beta, y);
  TC_TRY_LET(a, protect(context, matrix, y));
  TC_TRY_LET(input, overlaps(x.data, x.bytes(), y) ? context.duplicate(x) : x);
  if (!context.onGpu()) {
    if (!solve)
      return host::multiply(alpha, a, input, beta, y, product);
    host::solve(alpha, a, input, y, *solve);
    return {};
  }

  std::lock_guard lock(running);
  bool isKept =
      analyses && a.values == matrix.values && a.indices == matrix.indices;
  gpu::Analyses *kept = isKept ? &*analyses : nullptr;
  if (solve)
    return gpu::solve(context, alpha, a, input, y, *solve, kept);
  if (!product.conjugateDense ||
      (x.rowMajor != y.rowMajor && x.columns > 1 && !product.repeatable))
    return gpu::multiply(context, alpha, a, input, beta, y, product, kept);
  TC_TRY_LET(conjugated, conjugate(context, input));
  return gpu::multiply(context, alpha, a, conjugated, beta, y,
                       {product.conjugateMatrix, false, product.repeatable},
                       nullptr);
}

Status sparse::multiply(Context &context, Number alpha, const Stored &a,
                        const Dense &x, Number beta, const Dense &y,
                        const ProductOptions &options) {
  Action action;
  TC_TRY(action.prepare(context, a, options));
  return action.run(context, alpha, x, beta, y);
}

Result<Matrix> sparse::release(const Context &context, Result<Stored> result) {
  TC_TRY_LET(a, std::move(result));
  for (int array = 0; array < Stored::kArrays; ++array)
    if (!a.array(array) || a.blocks[array].use_count() != 1)
      TC_TRY(context.duplicate(a, array));
  return Matrix(std::make_shared<Stored>(std::move(a)));
}
