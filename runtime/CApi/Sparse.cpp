//===- Sparse.cpp - Sparse matrices, for C --------------------------------===//

#include "tensorc/Sparse.h"

#include "runtime/CApi/Convert.h"
#include "tensorc/tensorc_sparse.h"

#include <cstring>

using namespace tensorc;
using namespace tensorc::capi;
using sparse::Matrix;

struct tensorc_sparse {
  Matrix matrix;
};

struct tensorc_sparse_prepared {
  sparse::Prepared prepared;
};

static Result<Matrix> readMatrix(const tensorc_sparse *a) {
  TC_TRY(require(a, "a matrix"));
  return a->matrix;
}

static Result<TensorView> readDense(const tensorc_view *view) {
  TC_TRY(require(view, "a dense operand"));
  std::vector<TensorView> room;
  TC_TRY(readViews(view, 1, "dense operand", room).status());
  return std::move(room[0]);
}

/// Formats and orders both number three.
template <typename Enum>
static Result<Enum> readEnum(int32_t number, const char *name) {
  if (number < 0 || number > 2)
    return invalidArgument("there is no ", name, " with the number ", number);
  return static_cast<Enum>(number);
}

static Result<sparse::View> readView(const tensorc_sparse_view *view) {
  TC_TRY(require(view, "the view"));
  TC_TRY_LET(format, readEnum<sparse::Format>(view->format, "sparse format"));
  TC_TRY_LET(dtype, readDType(view->dtype));
  TC_TRY_LET(indexType, readDType(view->index_type));
  TC_TRY_LET(device, readDevice(view->device));
  return sparse::View{format,        dtype,
                      indexType,     std::to_array(view->shape),
                      view->entries, std::to_array(view->indices),
                      view->values,  device};
}

static Status checkFlags(tensorc_sparse_flags flags,
                         tensorc_sparse_flags allowed) {
  if (flags & ~allowed)
    return invalidArgument("this function does not take the flags ",
                           flags & ~allowed);
  return {};
}

static Result<sparse::ProductOptions>
readProductFlags(tensorc_sparse_flags flags) {
  TC_TRY(checkFlags(flags, TENSORC_CONJUGATE_LEFT | TENSORC_CONJUGATE_RIGHT |
                               TENSORC_REPEATABLE));
  return sparse::ProductOptions{bool(flags & TENSORC_CONJUGATE_LEFT),
                                bool(flags & TENSORC_CONJUGATE_RIGHT),
                                bool(flags & TENSORC_REPEATABLE)};
}

static Result<sparse::SolveOptions> readSolveFlags(tensorc_sparse_flags flags) {
  TC_TRY(checkFlags(flags, TENSORC_CONJUGATE_LEFT | TENSORC_UPPER |
                               TENSORC_UNIT_DIAGONAL));
  return sparse::SolveOptions{!(flags & TENSORC_UPPER),
                              bool(flags & TENSORC_UNIT_DIAGONAL),
                              bool(flags & TENSORC_CONJUGATE_LEFT)};
}

/// Sets `*handle` to what `make` gives for the options.
template <typename Handle, typename Make>
static tensorc_status give(const tensorc_run_options *run, Handle **handle,
                           Make make) {
  return guard([&]() -> Status {
    TC_TRY(clearResult(handle, "the place for the result"));
    TC_TRY_LET(options, readRunOptions(run));
    TC_TRY_LET(made, make(options));
    *handle = new Handle{std::move(made)};
    return {};
  });
}

/// Likewise, for a function of one matrix.
template <typename Handle, typename Make>
static tensorc_status derive(const tensorc_sparse *a,
                             const tensorc_run_options *run, Handle **handle,
                             Make make) {
  return give(
      run, handle,
      [&](const RunOptions &options) -> decltype(make(a->matrix, options)) {
        TC_TRY_LET(matrix, readMatrix(a));
        return make(matrix, options);
      });
}

tensorc_status tensorc_sparse_check(const tensorc_sparse_view *view,
                                    const tensorc_run_options *run,
                                    tensorc_sparse **matrix) {
  return give(run, matrix, [&](const RunOptions &options) -> Result<Matrix> {
    TC_TRY_LET(arrays, readView(view));
    return Matrix::check(arrays, options);
  });
}

tensorc_status tensorc_sparse_vouch_for(const tensorc_sparse_view *view,
                                        tensorc_sparse_order order,
                                        tensorc_sparse **matrix) {
  return give(nullptr, matrix, [&](const RunOptions &) -> Result<Matrix> {
    TC_TRY_LET(arrays, readView(view));
    TC_TRY_LET(known, readEnum<sparse::Order>(order, "order"));
    return Matrix::vouchFor(arrays, known);
  });
}

tensorc_status tensorc_sparse_get_view(const tensorc_sparse *matrix,
                                       tensorc_sparse_view *view,
                                       tensorc_sparse_order *order) {
  return guard([&]() -> Status {
    TC_TRY(clearResult(view, "the place for the view"));
    TC_TRY_LET(a, readMatrix(matrix));
    const sparse::View &arrays = a.view();
    *view = {static_cast<tensorc_sparse_format>(arrays.format),
             static_cast<tensorc_dtype>(arrays.dtype),
             static_cast<tensorc_dtype>(arrays.indexType),
             {arrays.shape[0], arrays.shape[1]},
             arrays.entries,
             {arrays.indices[0], arrays.indices[1]},
             arrays.values,
             {arrays.device.kind, arrays.device.ordinal}};
    if (order)
      *order = static_cast<tensorc_sparse_order>(a.order());
    return {};
  });
}

tensorc_status tensorc_sparse_transpose(const tensorc_sparse *a,
                                        tensorc_sparse **result) {
  return derive(a, nullptr, result,
                [](const Matrix &matrix, const RunOptions &) -> Result<Matrix> {
                  return matrix.transposed();
                });
}

void tensorc_sparse_destroy(tensorc_sparse *matrix) { delete matrix; }

tensorc_status tensorc_sparse_convert(const tensorc_sparse *a,
                                      tensorc_sparse_format format,
                                      const tensorc_run_options *run,
                                      tensorc_sparse **result) {
  return derive(
      a, run, result,
      [&](const Matrix &matrix, const RunOptions &options) -> Result<Matrix> {
        TC_TRY_LET(wanted, readEnum<sparse::Format>(format, "sparse format"));
        return convert(matrix, wanted, options);
      });
}

// NOLINTBEGIN(readability-identifier-naming): as in the header.
tensorc_status tensorc_sparse_copy(const tensorc_sparse *a,
                                   tensorc_device device, tensorc_dtype dtype,
                                   tensorc_dtype index_type,
                                   const tensorc_run_options *run,
                                   tensorc_sparse **result) {
  // NOLINTEND(readability-identifier-naming)
  return derive(
      a, run, result,
      [&](const Matrix &matrix, const RunOptions &options) -> Result<Matrix> {
        TC_TRY_LET(where, readDevice(device));
        TC_TRY_LET(values, readDType(dtype));
        TC_TRY_LET(indices, readDType(index_type));
        return copy(matrix, where, values, indices, options);
      });
}

tensorc_status tensorc_sparse_sort(const tensorc_sparse *a,
                                   tensorc_sparse_order order,
                                   const tensorc_run_options *run,
                                   tensorc_sparse **result) {
  return derive(
      a, run, result,
      [&](const Matrix &matrix, const RunOptions &options) -> Result<Matrix> {
        TC_TRY_LET(wanted, readEnum<sparse::Order>(order, "order"));
        return sort(matrix, wanted, options);
      });
}

tensorc_status tensorc_sparse_drop_small(const tensorc_sparse *a,
                                         double tolerance,
                                         const tensorc_run_options *run,
                                         tensorc_sparse **result) {
  return derive(a, run, result,
                [&](const Matrix &matrix, const RunOptions &options) {
                  return dropSmall(matrix, tolerance, options);
                });
}

tensorc_status tensorc_sparse_from_dense(const tensorc_view *x,
                                         tensorc_sparse_format format,
                                         const tensorc_run_options *run,
                                         tensorc_sparse **result) {
  return give(run, result, [&](const RunOptions &options) -> Result<Matrix> {
    TC_TRY_LET(dense, readDense(x));
    TC_TRY_LET(wanted, readEnum<sparse::Format>(format, "sparse format"));
    return fromDense(dense, wanted, options);
  });
}

tensorc_status tensorc_sparse_to_dense(const tensorc_sparse *a,
                                       const tensorc_view *y,
                                       const tensorc_run_options *run) {
  return guard([&]() -> Status {
    TC_TRY_LET(matrix, readMatrix(a));
    TC_TRY_LET(output, readDense(y));
    TC_TRY_LET(options, readRunOptions(run));
    return toDense(matrix, output, options);
  });
}

tensorc_status tensorc_sparse_add(tensorc_scalar alpha, const tensorc_sparse *a,
                                  tensorc_scalar beta, const tensorc_sparse *b,
                                  const tensorc_run_options *run,
                                  tensorc_sparse **result) {
  return derive(
      a, run, result,
      [&](const Matrix &left, const RunOptions &options) -> Result<Matrix> {
        TC_TRY_LET(right, readMatrix(b));
        TC_TRY_LET(first, readScalar(alpha));
        TC_TRY_LET(second, readScalar(beta));
        return add(first, left, second, right, options);
      });
}

tensorc_status
tensorc_sparse_multiply(tensorc_scalar alpha, const tensorc_sparse *a,
                        const tensorc_sparse *b, tensorc_scalar beta,
                        const tensorc_sparse *d, const tensorc_run_options *run,
                        tensorc_sparse **result) {
  return derive(
      a, run, result,
      [&](const Matrix &left, const RunOptions &options) -> Result<Matrix> {
        TC_TRY_LET(right, readMatrix(b));
        TC_TRY_LET(first, readScalar(alpha));
        if (!d)
          return multiply(first, left, right, options);
        TC_TRY_LET(second, readScalar(beta));
        return multiply(first, left, right, second, d->matrix, options);
      });
}

tensorc_status
tensorc_sparse_sample(tensorc_scalar alpha, const tensorc_view *x,
                      const tensorc_view *y, tensorc_scalar beta,
                      const tensorc_sparse *c, tensorc_sparse_flags flags,
                      const tensorc_run_options *run, tensorc_sparse **result) {
  return derive(
      c, run, result,
      [&](const Matrix &pattern, const RunOptions &options) -> Result<Matrix> {
        TC_TRY(checkFlags(flags, TENSORC_CONJUGATE_LEFT |
                                     TENSORC_CONJUGATE_RIGHT |
                                     TENSORC_WEIGHTED));
        TC_TRY_LET(left, readDense(x));
        TC_TRY_LET(right, readDense(y));
        TC_TRY_LET(first, readScalar(alpha));
        TC_TRY_LET(second, readScalar(beta));
        return sample(first, left, right, second, pattern,
                      {bool(flags & TENSORC_CONJUGATE_LEFT),
                       bool(flags & TENSORC_CONJUGATE_RIGHT),
                       bool(flags & TENSORC_WEIGHTED)},
                      options);
      });
}

tensorc_status tensorc_sparse_incomplete_lu(const tensorc_sparse *a,
                                            const tensorc_run_options *run,
                                            tensorc_sparse **result) {
  return derive(a, run, result,
                [](const Matrix &matrix, const RunOptions &options) {
                  return incompleteLu(matrix, options);
                });
}

tensorc_status
tensorc_sparse_multiply_dense(tensorc_scalar alpha, const tensorc_sparse *a,
                              const tensorc_view *x, tensorc_scalar beta,
                              const tensorc_view *y, tensorc_sparse_flags flags,
                              const tensorc_run_options *run) {
  return guard([&]() -> Status {
    TC_TRY_LET(matrix, readMatrix(a));
    TC_TRY_LET(input, readDense(x));
    TC_TRY_LET(output, readDense(y));
    TC_TRY_LET(first, readScalar(alpha));
    TC_TRY_LET(second, readScalar(beta));
    TC_TRY_LET(how, readProductFlags(flags));
    TC_TRY_LET(options, readRunOptions(run));
    return multiply(first, matrix, input, second, output, how, options);
  });
}

tensorc_status tensorc_sparse_solve(tensorc_scalar alpha,
                                    const tensorc_sparse *a,
                                    const tensorc_view *x,
                                    const tensorc_view *y,
                                    tensorc_sparse_flags flags,
                                    const tensorc_run_options *run) {
  return guard([&]() -> Status {
    TC_TRY_LET(matrix, readMatrix(a));
    TC_TRY_LET(input, readDense(x));
    TC_TRY_LET(output, readDense(y));
    TC_TRY_LET(factor, readScalar(alpha));
    TC_TRY_LET(how, readSolveFlags(flags));
    TC_TRY_LET(options, readRunOptions(run));
    return solve(factor, matrix, input, output, how, options);
  });
}

tensorc_status tensorc_sparse_prepare_product(
    const tensorc_sparse *a, tensorc_sparse_flags flags,
    const tensorc_run_options *run, tensorc_sparse_prepared **prepared) {
  return derive(a, run, prepared,
                [&](const Matrix &matrix,
                    const RunOptions &options) -> Result<sparse::Prepared> {
                  TC_TRY_LET(how, readProductFlags(flags));
                  return sparse::Prepared::product(matrix, how, options);
                });
}

tensorc_status tensorc_sparse_prepare_solve(
    const tensorc_sparse *a, tensorc_sparse_flags flags,
    const tensorc_run_options *run, tensorc_sparse_prepared **prepared) {
  return derive(a, run, prepared,
                [&](const Matrix &matrix,
                    const RunOptions &options) -> Result<sparse::Prepared> {
                  TC_TRY_LET(how, readSolveFlags(flags));
                  return sparse::Prepared::solve(matrix, how, options);
                });
}

tensorc_status
tensorc_sparse_prepared_run(const tensorc_sparse_prepared *prepared,
                            tensorc_scalar alpha, const tensorc_view *x,
                            tensorc_scalar beta, const tensorc_view *y,
                            const tensorc_run_options *run) {
  return guard([&]() -> Status {
    TC_TRY(require(prepared, "the prepared operation"));
    TC_TRY_LET(input, readDense(x));
    TC_TRY_LET(output, readDense(y));
    TC_TRY_LET(first, readScalar(alpha));
    TC_TRY_LET(second, readScalar(beta));
    TC_TRY_LET(options, readRunOptions(run));
    return prepared->prepared.run(first, input, second, output, options);
  });
}

void tensorc_sparse_prepared_destroy(tensorc_sparse_prepared *prepared) {
  delete prepared;
}

tensorc_status
tensorc_sparse_run(const tensorc_plan *plan,
                   const tensorc_sparse *const *matrices, size_t matrix_count,
                   const tensorc_view *inputs, size_t input_count,
                   const tensorc_view *outputs, size_t output_count,
                   const tensorc_scalar *scalars, size_t scalar_count,
                   const tensorc_run_options *options, tensorc_sparse **results,
                   size_t result_count) {
  return guard([&]() -> Status {
    TC_TRY(requireArray(results, result_count, "the place for the results"));
    std::fill_n(results, result_count, nullptr);
    TC_TRY(require(plan, "the plan"));
    TC_TRY(requireArray(matrices, matrix_count, "the array of matrices"));
    TC_TRY(requireArray(scalars, scalar_count, "the array of scalars"));
    if (size_t count = sparse::resultsOf(planOf(*plan)).size();
        count != result_count)
      return invalidArgument("the plan has ", count, " sparse results, not ",
                             result_count);
    std::vector<Matrix> arguments;
    for (const tensorc_sparse *given : std::span(matrices, matrix_count)) {
      TC_TRY_LET(matrix, readMatrix(given));
      arguments.push_back(matrix);
    }
    std::vector<Scalar> numbers;
    for (tensorc_scalar given : std::span(scalars, scalar_count)) {
      TC_TRY_LET(number, readScalar(given));
      numbers.push_back(number);
    }
    std::vector<TensorView> inputRoom, outputRoom;
    TC_TRY_LET(from, readViews(inputs, input_count, "input", inputRoom));
    TC_TRY_LET(to, readViews(outputs, output_count, "output", outputRoom));
    TC_TRY_LET(run, readRunOptions(options));
    TC_TRY_LET(made,
               sparse::run(planOf(*plan), arguments, from, numbers, to, run));
    for (size_t index = 0; index < result_count; ++index)
      results[index] = new tensorc_sparse{made[index]};
    return {};
  });
}

tensorc_status tensorc_sparse_from_matrix_market(const char *text, size_t size,
                                                 tensorc_sparse **result) {
  return give(nullptr, result, [&](const RunOptions &) -> Result<Matrix> {
    TC_TRY(requireArray(text, size, "the text"));
    TC_TRY_LET(file, sparse::readMatrixMarket({text, size}));
    return file.matrix;
  });
}

tensorc_status tensorc_sparse_to_matrix_market(const tensorc_sparse *a,
                                               char **text) {
  return guard([&]() -> Status {
    TC_TRY(clearResult(text, "the place for the text"));
    TC_TRY_LET(matrix, readMatrix(a));
    TC_TRY_LET(written, writeMatrixMarket(matrix));
    *text = strdup(written.c_str());
    return *text ? Status()
                 : Status(ErrorCode::OutOfMemory, "out of host memory");
  });
}
