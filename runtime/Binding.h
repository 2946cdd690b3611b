//===- Binding.h - Giving a dynamic plan the sizes of one run ---*- C++ -*-===//
//
// A dynamic plan has kDynamic for some of its numbers, and a formula for each
// of those. For `y = x + x` on ?x64 they are
//
//   input 0, axis 0: s0    output 0, axis 0: s0    blocks: div(s0 + 15, 16)
//
// A symbol takes its value from the first operand that has it for an extent, or
// else for a stride. The formulas then give a plan like any static one.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_RUNTIME_BINDING_H
#define TENSORC_RUNTIME_BINDING_H

#include "runtime/LaunchPlan.h"

namespace tensorc::runtime {

/// Visits the numbers of `plan` that may be dynamic, in the order of its
/// formulas.
void forEachNumber(LaunchPlan &plan,
                   const std::function<void(int64_t &)> &visit);

/// An operand's shape, and its strides unless they are row-major.
struct OperandSizes {
  std::vector<Size> shape, strides;
};

/// Those of the inputs and then the outputs.
std::vector<OperandSizes> operandSizes(const LaunchPlan &plan);
Size workspaceSize(const LaunchPlan &plan);

/// The static plan for these values of the symbols.
Result<LaunchPlan> bindSymbols(const LaunchPlan &plan,
                               std::span<const int64_t> symbols);

/// The static plan for these operands. `outputs` may be empty, unless they
/// alone give some extent. A stride that is not given is made dense.
Result<LaunchPlan> bindOperands(const LaunchPlan &plan,
                                std::span<const TensorType> inputs,
                                std::span<const TensorType> outputs);

/// The stride that keeps a tensor dense when it gains a slower axis.
/// `strides` has kDynamic for the axes that have no place yet.
int64_t nextDenseStride(std::span<const int64_t> shape,
                        std::span<const int64_t> strides);

} // namespace tensorc::runtime

#endif // TENSORC_RUNTIME_BINDING_H
