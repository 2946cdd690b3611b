//===- Stages.h - A sliced function, and its stages -------------*- C++ -*-===//
//
// -tc-slice-contractions leaves a function with its signature alone, and moves
// its work to private functions, one for each stage of runtime/Slices.h. All
// other passes take those for ordinary programs. Attributes say how they fit
// together.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_TRANSFORMS_PLAN_STAGES_H
#define TENSORC_LIB_TRANSFORMS_PLAN_STAGES_H

#include "runtime/Slices.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace tensorc::plan {

/// On a stage: the bytes at the start of the workspace that pass tensors from
/// one stage to another. Its own intermediates follow them.
inline constexpr llvm::StringLiteral kReservedAttr = "plan.reserved";

/// On a function whose nests fit in a memory limit as they stand: that limit.
inline constexpr llvm::StringLiteral kFittedAttr = "plan.fitted";

inline int64_t getReservedBytes(mlir::Operation *function) {
  auto bytes = function->getAttrOfType<mlir::IntegerAttr>(kReservedAttr);
  return bytes ? bytes.getInt() : 0;
}

/// What the sliced function passes to a stage.
struct Binding {
  runtime::KernelArgument argument;
  /// In bytes, for each loop. Empty if it does not move.
  std::vector<int64_t> steps;
};

struct StageCall {
  mlir::func::FuncOp callee;
  runtime::SliceStage::Role role = runtime::SliceStage::Slice;
  uint64_t shortLoops = 0;
  std::vector<Binding> inputs, scalars, outputs;
};

struct SectionCalls {
  /// Without its stages.
  runtime::Section loops;
  /// For people to read.
  std::string description;
  std::vector<StageCall> calls;
};

void setSections(mlir::func::FuncOp function,
                 llvm::ArrayRef<SectionCalls> sections, bool isDivisible);

/// Gives `plan`, which was extracted from `function`, the launches of that
/// function's stages, if it has any.
mlir::LogicalResult joinStages(mlir::func::FuncOp function,
                               runtime::LaunchPlan &plan);

} // namespace tensorc::plan

#endif // TENSORC_LIB_TRANSFORMS_PLAN_STAGES_H
