//===- SourceLines.h - The user's lines in the simulator's faul -*- C++ -*-===//
//
// Locations travel through LLVM as debug information, in which line n stands
// for the nth of a list, since one kernel may come from many files.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_TARGET_SOURCELINES_H
#define TENSORC_LIB_TARGET_SOURCELINES_H

#include "mlir/IR/BuiltinOps.h"

namespace llvm {
class Module;
} // namespace llvm

namespace tensorc::target {

class SourceLines {
public:
  /// Numbers the locations in the tile kernels of `program`, before these are
  /// translated.
  explicit SourceLines(mlir::ModuleOp program);

  /// Has the instrumented `module` tell the simulator where each of its global
  /// accesses comes from.
  void announce(llvm::Module &module) const;

private:
  void number(mlir::Operation *function);

  llvm::SmallVector<mlir::FileLineColLoc> places;
};

} // namespace tensorc::target

#endif // TENSORC_LIB_TARGET_SOURCELINES_H
