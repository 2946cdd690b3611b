//===- SparseArithmetic.cpp - Computing with sparse matrices, for C -------===//

#include "runtime/CApi/Sparse.h"

using namespace tensorc;
using namespace tensorc::capi;
using sparse::Matrix;

struct tensorc_sparse_prepared {
  sparse::Prepared prepared;
};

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
