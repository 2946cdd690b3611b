//===- SparseEinsum.h - Einsums with sparse operands ------------*- C++ -*-===//

#ifndef TENSORC_INCLUDE_TENSORC_SPARSEEINSUM_H
#define TENSORC_INCLUDE_TENSORC_SPARSEEINSUM_H

#include "tensorc/Einsum.h"
#include "tensorc/Sparse.h"

namespace tensorc::sparse {

using Operand = std::variant<TensorView, Matrix>;

struct OperandType {
  /// Of a sparse matrix, only the dtype and the shape count.
  TensorType type;
  bool isSparse = false;
};

/// Compiles an einsum, for sparse::run. With `output`, the result is dense and
/// has that type and layout. Without, it is a Csr matrix if it has only the
/// entries of a sparse operand or of a product of them, and else row-major. Of
/// the options, `dtype` and `compile` apply.
TENSORC_API Result<Plan>
prepareEinsum(const Expression &expression,
              std::span<const OperandType> operands,
              const std::optional<TensorType> &output = std::nullopt,
              const EinsumOptions &options = {});

/// Compiles an einsum with a dense result, unless it has been seen before, and
/// runs it.
TENSORC_API Status einsum(const Expression &expression,
                          std::span<const Operand> operands,
                          const TensorView &output,
                          const EinsumOptions &options = {},
                          const RunOptions &run = {});

/// The same for an einsum whose result is sparse.
TENSORC_API Result<Matrix> einsum(const Expression &expression,
                                  std::span<const Operand> operands,
                                  const EinsumOptions &options = {},
                                  const RunOptions &run = {});

} // namespace tensorc::sparse

#endif // TENSORC_INCLUDE_TENSORC_SPARSEEINSUM_H
