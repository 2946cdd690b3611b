//===- Operations.h - Sparse operations on any device -----------*- C++ -*-===//
//
// These bring checked operands into the form that Host.h or Gpu.h needs. What
// cuSPARSE cannot do, such as summing duplicates, is done on the host. Results
// may share arrays with operands.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_RUNTIME_SPARSE_OPERATIONS_H
#define TENSORC_RUNTIME_SPARSE_OPERATIONS_H

#include "runtime/Sparse/Gpu.h"

#include <mutex>

namespace tensorc::sparse {

/// Sorted, in `format`, and fit for cuSPARSE.
Result<Stored> arrange(Context &context, const Stored &a, Format format);
Result<Stored> retype(Context &context, const Stored &a, DType dtype,
                      DType indexType);
Result<Stored> sort(Context &context, const Stored &a, Order order);
Result<Stored> dropSmall(Context &context, const Stored &a, double tolerance);
Result<Stored> fromDense(Context &context, const Dense &x, Format format);
Status toDense(Context &context, const Stored &a, const Dense &y);

Result<Stored> add(Context &context, Number alpha, const Stored &a, Number beta,
                   const Stored &b);
Result<Stored> multiply(Context &context, Number alpha, const Stored &a,
                        const Stored &b);
Result<Stored> sample(Context &context, Number alpha, const Dense &x,
                      const Dense &y, Number beta, const Stored &c,
                      const SampleOptions &options);
Result<Stored> incompleteLu(Context &context, const Stored &a);
Status multiply(Context &context, Number alpha, const Stored &a, const Dense &x,
                Number beta, const Dense &y, const ProductOptions &options);

/// A result that shares no array with anything.
Result<Matrix> release(const Context &context, Result<Stored> result);

/// A product or a solve, with the matrix in the form that it needs.
struct Action {
  Status prepare(Context &context, const Stored &a, ProductOptions options);
  Status prepare(Context &context, const Stored &a, SolveOptions options);
  Status run(Context &context, Number alpha, const Dense &x, Number beta,
             const Dense &y);

  Stored matrix;
  ProductOptions product;
  std::optional<SolveOptions> solve;
  /// Only for an action that is repeated.
  std::optional<gpu::Analyses> analyses;
  std::mutex running;
};

} // namespace tensorc::sparse

#endif // TENSORC_RUNTIME_SPARSE_OPERATIONS_H
