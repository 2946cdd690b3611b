//===- Steps.h - An einsum as steps of one or two operands ------*- C++ -*-===//

#ifndef TENSORC_LIB_EINSUM_STEPS_H
#define TENSORC_LIB_EINSUM_STEPS_H

#include "lib/Einsum/ContractionTree.h"

namespace tensorc::notation {

/// The work of one kernel.
struct Step {
  /// The network's n inputs are tensors 0 to n - 1, and step s gives n + s.
  llvm::SmallVector<unsigned, 2> operands;
  /// The axes of each operand.
  llvm::SmallVector<Modes, 2> inputs;
  Modes output;
};

/// The strides of the tensors that the compiler does not lay out. Empty ones
/// mean row-major.
struct Layouts {
  /// One entry for each input.
  std::vector<llvm::ArrayRef<int64_t>> inputs;
  llvm::ArrayRef<int64_t> output;
};

/// One step for each product of a complete tree, each preceded by the steps
/// that sum the modes private to its operands. An empty network needs none.
std::vector<Step> planSteps(const ContractionTree &tree,
                            const Layouts &layouts);

/// planSteps without the layouts: an intermediate's modes are in ascending
/// order.
std::vector<Step> listSteps(const ContractionTree &tree);

/// The modes of all a step's operands, as a set.
Modes loopsOf(const Step &step);

/// Hours even at an H100's peak rate for f64, and months on a CPU.
constexpr double kMaxMultiplyAdds = 0x1p58;

/// Refuses steps that take more multiply-adds than that.
Status checkCost(const Network &network, llvm::ArrayRef<Step> steps);

/// Refuses an intermediate whose size in bytes could overflow.
Status checkIntermediates(const Network &network, llvm::ArrayRef<Step> steps);

} // namespace tensorc::notation

#endif // TENSORC_LIB_EINSUM_STEPS_H
