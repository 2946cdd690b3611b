//===- Host.h - Sparse operations in host memory ----------------*- C++ -*-===//
//
// Operands have been checked against each other, and no output overlaps an
// input. "Sorted" means any order but Order::Any. The context only allocates.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_RUNTIME_SPARSE_HOST_H
#define TENSORC_RUNTIME_SPARSE_HOST_H

#include "runtime/Sparse/Context.h"

namespace tensorc::sparse::host {

/// Refuses wrong indices. It reads no values.
Result<Order> inspect(const Stored &a);

/// Sorts the entries into `format`. Unless it sums duplicates, the result is
/// not known to be free of them.
Result<Stored> arrange(const Context &context, const Stored &a, Format format,
                       Order order, bool sumDuplicates);
Result<Stored> retype(const Context &context, const Stored &a, DType dtype,
                      DType indexType);
/// Of a sorted matrix.
Result<Stored> dropSmall(const Context &context, const Stored &a,
                         double tolerance);
/// Gives Csr.
Result<Stored> fromDense(const Context &context, const Dense &x);
void toDense(const Stored &a, const Dense &y);
/// Gives Csr.
Result<Stored> identity(const Context &context, DType dtype, int64_t size);

// These take and give sorted Csr.
Result<Stored> add(const Context &context, Number alpha, const Stored &a,
                   Number beta, const Stored &b);
Result<Stored> multiply(const Context &context, Number alpha, const Stored &a,
                        const Stored &b);
Result<Stored> incompleteLu(const Context &context, const Stored &a);

Status missingPivot(int64_t row);
Status zeroPivot(int64_t row);
/// Of sorted Csr or Csc.
Status checkPivots(const Stored &a);

/// With a beta of zero, `y` is not read.
void scale(Number beta, const Dense &y);
Status multiply(Number alpha, const Stored &a, const Dense &x, Number beta,
                const Dense &y, const ProductOptions &options);
/// Of sorted Csr whose pivots have been checked.
void solve(Number alpha, const Stored &a, const Dense &x, const Dense &y,
           const SolveOptions &options);
/// Adds alpha X Y to the values of `c`.
void addSamples(Number alpha, const Dense &x, const Dense &y, const Stored &c);

} // namespace tensorc::sparse::host

#endif // TENSORC_RUNTIME_SPARSE_HOST_H
