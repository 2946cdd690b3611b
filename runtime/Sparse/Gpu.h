//===- Gpu.h - Sparse operations by cuSPARSE --------------------*- C++ -*-===//
//
// As in Host.h, operands have been checked and do not overlap outputs. Unless
// it is said otherwise, a matrix is sorted, has entries, and is aligned.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_RUNTIME_SPARSE_GPU_H
#define TENSORC_RUNTIME_SPARSE_GPU_H

#include "runtime/Sparse/Context.h"

namespace tensorc::sparse::gpu {

/// Whether cuSPARSE's older routines, which count in `int`, can take `a`.
inline bool fitsInt(const Stored &a) {
  return a.indexType == DType::I32 && a.entries > 0;
}

/// cuSPARSE has faulted on arrays that are not aligned to 16 bytes.
inline bool isAligned(const void *address) {
  return reinterpret_cast<uintptr_t>(address) % 16 == 0;
}

// These need fitsInt.
Result<Stored> arrange(Context &context, const Stored &a, Format format);
/// Sorts Csr or Coo, in any order, by rows. It keeps duplicates.
Result<Stored> sort(Context &context, const Stored &a);
Result<Stored> add(Context &context, Number alpha, const Stored &a, Number beta,
                   const Stored &b);
Result<Stored> incompleteLu(Context &context, const Stored &a);

/// 0, 1, 2 and so on, as i32.
Result<Block> iota(Context &context, int count);
/// Gives Csr. `x` is not empty.
Result<Stored> fromDense(Context &context, const Dense &x);
Status toDense(Context &context, const Stored &a, const Dense &y);
/// Of Csr.
Result<Stored> multiply(Context &context, Number alpha, const Stored &a,
                        const Stored &b);
/// Adds alpha X Y to the values of `c`, which is Csr.
Status addSamples(Context &context, Number alpha, const Dense &x,
                  const Dense &y, const Stored &c);

/// What cuSPARSE keeps for one matrix, and one layout of X and of Y.
struct Analysis;
using Analyses = std::vector<std::shared_ptr<Analysis>>;

/// With a beta of zero, `y` is not read.
Status scale(Context &context, Number beta, const Dense &y);

/// These reuse and add to `kept`, unless it is null. They conjugate a matrix
/// only if its major axis is the columns, and X only if it has several columns
/// and not Y's order. A repeatable product takes Csr, and conjugates nothing.
Status multiply(Context &context, Number alpha, const Stored &a, const Dense &x,
                Number beta, const Dense &y, const ProductOptions &options,
                Analyses *kept);
/// Of Csr or Csc.
Status solve(Context &context, Number alpha, const Stored &a, const Dense &x,
             const Dense &y, const SolveOptions &options, Analyses *kept);

} // namespace tensorc::sparse::gpu

#endif // TENSORC_RUNTIME_SPARSE_GPU_H
