//===- SparseOrder.h - Einsums of sparse matrices, in steps -----*- C++ -*-===//
//
// A sparse matrix is never made dense. It takes part in three kinds of product,
// and dense einsums bring the other operands into shape for them. For
// "ij,ik,jk,jbl->bil", where only the first operand is sparse:
//
//   Sample    ij, ik, jk -> ij    still sparse
//   Product   ij, jbl -> ibl      dense
//
// What remains, here "ibl->bil", is an ordinary einsum.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_EINSUM_SPARSEORDER_H
#define TENSORC_LIB_EINSUM_SPARSEORDER_H

#include "lib/Einsum/Network.h"

namespace tensorc::notation {

struct SparseOrder {
  struct Term {
    enum Kind {
      Input,
      /// A dense vector of ones, which stands in for a missing factor.
      Ones,
      /// An einsum of dense terms.
      Dense,
      /// A matrix times a dense term. The summed mode is the latter's first or
      /// last, and the matrix's other mode is the result's first or last.
      Product,
      /// A matrix times the product of two dense terms. Each of those has one
      /// of its modes first or last, and the summed modes in the same order.
      Sample,
      /// A matrix times a matrix.
      SparseProduct,
    };

    Kind kind = Input;
    Modes modes;
    bool isSparse = false;
    llvm::SmallVector<unsigned, 3> operands;
  };

  bool isSparse() const { return terms[remaining.front()].isSparse; }

  /// The inputs come first, and each term follows its operands.
  std::vector<Term> terms;
  /// Dense terms whose einsum is the result, or else one matrix with the
  /// output's modes in some order.
  llvm::SmallVector<unsigned> remaining;
};

/// `isSparse` has an entry for each input.
Result<SparseOrder> orderSparse(const Network &network,
                                llvm::ArrayRef<bool> isSparse);

} // namespace tensorc::notation

#endif // TENSORC_LIB_EINSUM_SPARSEORDER_H
