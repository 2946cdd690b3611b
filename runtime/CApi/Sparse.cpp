//===- Sparse.cpp - Making and converting sparse matrices, for C ----------===//

#include "runtime/CApi/Sparse.h"

#include <cstring>

using namespace tensorc;
using namespace tensorc::capi;
using sparse::Matrix;

Result<Matrix> capi::readMatrix(const tensorc_sparse *a) {
  TC_TRY(require(a, "a matrix"));
  return a->matrix;
}

Result<TensorView> capi::readDense(const tensorc_view *view) {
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
