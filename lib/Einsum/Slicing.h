//===- Slicing.h - Fitting an einsum into a memory limit --------*- C++ -*-===//
//
// To cut a mode is to run the steps once for each chunk of its range. A slice
// is one chunk of every cut mode: the same einsum, on views of the operands and
// the output in which those modes are shorter. Slices that differ in an output
// mode write different parts of the output; those that differ only in summed
// modes are added up.
//
// In "nb,cbe,ne->nc" with n = 100,000, b = e = 100 and c = 20, the intermediate
// "nce" takes 800 MB of f32. For a limit of 64 MiB, n is cut into chunks of
// 8,384, which costs no multiply-add, since both steps have that mode.
//
// A step that lacks a cut mode does the same work for each of its chunks. If no
// input below it has any cut mode, it runs only once, before all slices, and
// its result is kept for them.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_EINSUM_SLICING_H
#define TENSORC_LIB_EINSUM_SLICING_H

#include "lib/Einsum/ContractionTree.h"

namespace tensorc::notation {

/// What counts against the limit: the intermediates and the accumulator. The
/// operands and the output do not, nor what a kernel needs for itself.
struct MemoryBudget {
  /// In bytes.
  size_t limit = 0;
  /// For an element of a product, and of a sum over one operand's own modes.
  size_t productBytes = 4, sumBytes = 4;
  /// For an element of the buffer in which slices are added up, which has the
  /// shape of one slice's output and exists if a summed mode is cut. Zero if
  /// they are added up in the output itself.
  size_t accumulatorBytes = 0;
  /// Each buffer's size is rounded up to a multiple of this.
  size_t alignment = 1;
};

struct Cut {
  Mode mode;
  /// Less than the extent. It divides the extent if a size near the largest
  /// that fits does; otherwise the last chunk is shorter.
  int64_t chunk;

  bool operator==(const Cut &) const = default;
};

struct Slicing {
  /// Over the same, uncut network, with the products in the order to run them.
  ContractionTree tree;
  /// One loop for each, outermost first. Output modes precede summed ones, so
  /// that one part of the output is finished before the next is begun. Empty if
  /// the einsum fits as it is.
  std::vector<Cut> cuts;
  /// For each step of planSteps(tree), whether it runs for every slice. The
  /// others all run first, in their order; then these, in theirs. With cuts the
  /// last step always does, and all do if there is no room to keep results.
  std::vector<bool> isRepeated;
  /// The product of the loops' lengths.
  double slices = 1;
  /// The most bytes that are live at once in that order, a step's operands and
  /// its result included. A placement that leaves gaps needs more: ask again
  /// with a lower limit.
  size_t peakBytes = 0;
  /// Of all slices together.
  double multiplyAdds = 0;
};

/// Chooses the cuts that bring a complete tree within the budget in the least
/// estimated time. With `mayReorder`, and if the subscripts have no
/// parentheses, it may change the tree as well. The same arguments give the
/// same result.
///
/// Fails with ErrorCode::OutOfMemory, and the figures, if no cuts fit or if the
/// slices would be too many or too costly to finish; and as checkCost does.
Result<Slicing> chooseSlices(const ContractionTree &tree,
                             const MemoryBudget &budget, bool mayReorder);

} // namespace tensorc::notation

#endif // TENSORC_LIB_EINSUM_SLICING_H
