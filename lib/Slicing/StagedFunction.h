//===- StagedFunction.h - Moving a function's work into stages --*- C++ -*-===//

#ifndef TENSORC_LIB_SLICING_STAGEDFUNCTION_H
#define TENSORC_LIB_SLICING_STAGEDFUNCTION_H

#include "lib/Transforms/Plan/Stages.h"

#include "mlir/IR/IRMapping.h"

namespace tensorc::slicing {

/// Memory that outlives a stage, or a window on such.
struct Place {
  plan::Binding binding;
  mlir::RankedTensorType type;
  llvm::SmallVector<int64_t> strides;
  int64_t alignment = 0;
};

/// The stages so far of a function, whose own ops stay until `finish`.
class StagedFunction {
public:
  explicit StagedFunction(mlir::func::FuncOp function);

  /// Row-major room in the workspace.
  Place reserve(mlir::RankedTensorType type);
  /// Where a tensor of the function lies: in an operand, or else in new room.
  Place placeOf(mlir::Value tensor);

  /// Later stages belong to the new section.
  void addSection(runtime::Section loops = {}, std::string description = {});
  /// A section that runs `ops` once.
  void addOps(llvm::ArrayRef<mlir::Operation *> ops);
  /// A section for the results that no stage has written yet.
  void addCopies();
  /// Empties the function. Gives the reserved bytes that are in use.
  int64_t finish(bool isDivisible);

private:
  friend class Stage;

  Place placeOfResult(unsigned position);

  mlir::func::FuncOp function;
  mlir::SymbolTable symbols;
  llvm::DenseMap<mlir::Value, Place> places;
  llvm::DenseMap<mlir::Value, int64_t> scalars;
  std::vector<plan::SectionCalls> sections;
  int64_t reservedBytes = 0;
};

/// Builds one stage, which is complete when this is destroyed.
class Stage {
public:
  explicit Stage(StagedFunction &whole,
                 runtime::SliceStage::Role role = runtime::SliceStage::Slice,
                 uint64_t shortLoops = 0);
  Stage(const Stage &) = delete;
  ~Stage();

  mlir::Value read(const Place &place);
  void write(mlir::Value tensor, const Place &place);
  /// Copies an op of the whole function. Unless `known` says otherwise, tensors
  /// from outside the stage are read from their places.
  mlir::Operation *clone(mlir::Operation *op);

  mlir::ImplicitLocOpBuilder builder;
  mlir::IRMapping known;

private:
  mlir::Value addArgument(mlir::Type type, mlir::DictionaryAttr attributes);
  void import(mlir::Value value);

  StagedFunction &whole;
  plan::StageCall call;
  llvm::SmallVector<mlir::Value> results;
  llvm::SmallVector<mlir::DictionaryAttr> argumentAttributes, resultAttributes;
};

} // namespace tensorc::slicing

#endif // TENSORC_LIB_SLICING_STAGEDFUNCTION_H
