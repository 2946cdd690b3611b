//===- AxisOrder.h - Laying out intermediates -------------------*- C++ -*-===//
//
// A kernel takes any strides. It is fastest when modes that are adjacent in one
// of its tensors are adjacent in the others, so that they merge, and when each
// tensor's unit-stride mode is long and is not a batch mode. An intermediate's
// neighbours are the other tensors of the two kernels that write and read it.
// From its innermost axis outwards:
//
//  1. It has the modes of the neighbour that spans most of it (the larger of
//     two that tie), in that neighbour's order; then those of the next.
//     Where the writer applies a small matrix to a far larger tensor, that
//     tensor counts as having the matrix's modes in place of the summed ones:
//     each tile is then written in runs as long as those in which it was read.
//  2. Batch modes of a matrix product come after all others.
//  3. For a matrix product, if the first run of modes that can merge is short,
//     a long run takes its place.
//
// In "pi,ijkl,qj->pqkl" with a large second operand, the intermediate is
// "pjkl": j, k and l are one mode to the first kernel, and k and l are one to
// the second. In "rk,ijkl,sl->ijrs" it is "ijrl".
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_EINSUM_AXISORDER_H
#define TENSORC_LIB_EINSUM_AXISORDER_H

#include "lib/Einsum/Steps.h"

namespace tensorc::notation {

/// Orders each intermediate's axes, and each product's operands so that the
/// result's innermost mode comes from the second, as in "mk,kn->mn".
void chooseAxisOrders(const Network &network, const Layouts &layouts,
                      llvm::MutableArrayRef<Step> steps);

} // namespace tensorc::notation

#endif // TENSORC_LIB_EINSUM_AXISORDER_H
