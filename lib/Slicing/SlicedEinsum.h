//===- SlicedEinsum.h - The stages of one einsum ----------------*- C++ -*-===//

#ifndef TENSORC_LIB_SLICING_SLICEDEINSUM_H
#define TENSORC_LIB_SLICING_SLICEDEINSUM_H

#include "dialects/Tc/TcOps.h"
#include "lib/Einsum/Slicing.h"
#include "lib/Slicing/StagedFunction.h"

namespace tensorc::slicing {

/// The sizes of the elements of `op`'s intermediates, with no limit yet.
notation::MemoryBudget describeElements(tc::EinsumOp op);

/// The pointwise op, if any, that can finish each part of `op`'s result as soon
/// as it is complete, so that the whole is never stored.
mlir::Operation *findEpilogue(tc::EinsumOp op);

/// Whether a function's results are the sum of the results of its slices.
bool isDivisible(mlir::func::FuncOp function);

/// Adds the sections that compute `op`, and its epilogue.
void addSlices(StagedFunction &function, tc::EinsumOp op,
               const notation::Slicing &slicing);

} // namespace tensorc::slicing

#endif // TENSORC_LIB_SLICING_SLICEDEINSUM_H
