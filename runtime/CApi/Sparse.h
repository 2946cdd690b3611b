//===- Sparse.h - Passing sparse matrices to and from C ---------*- C++ -*-===//

#ifndef TENSORC_RUNTIME_CAPI_SPARSE_H
#define TENSORC_RUNTIME_CAPI_SPARSE_H

#include "runtime/CApi/Convert.h"
#include "tensorc/Sparse.h"
#include "tensorc/tensorc_sparse.h"

struct tensorc_sparse {
  tensorc::sparse::Matrix matrix;
};

namespace tensorc::capi {

Result<sparse::Matrix> readMatrix(const tensorc_sparse *a);
Result<TensorView> readDense(const tensorc_view *view);

/// Sets `*handle` to what `make` gives for the options.
template <typename Handle, typename Make>
tensorc_status give(const tensorc_run_options *run, Handle **handle,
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
tensorc_status derive(const tensorc_sparse *a, const tensorc_run_options *run,
                      Handle **handle, Make make) {
  return give(
      run, handle,
      [&](const RunOptions &options) -> decltype(make(a->matrix, options)) {
        TC_TRY_LET(matrix, readMatrix(a));
        return make(matrix, options);
      });
}

} // namespace tensorc::capi

#endif // TENSORC_RUNTIME_CAPI_SPARSE_H
