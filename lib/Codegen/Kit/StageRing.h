//===- StageRing.h - Stages that TMA fills and threads read -----*- C++ -*-===//
//
// Step s uses the stage s % stages, which has two mbarriers. One completes a
// phase when the step's bytes have arrived, and the other when every reader has
// released the stage. Both are waited for by the parity of s / stages.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_CODEGEN_KIT_STAGERING_H
#define TENSORC_LIB_CODEGEN_KIT_STAGERING_H

#include "lib/Codegen/Kit/ThreadBlock.h"

namespace tensorc::codegen {

class StageRing {
public:
  /// The barriers take schedule::ringBytes from `start` on. The whole block
  /// must come here.
  StageRing(const ThreadBlock &block, int64_t stages, int64_t start,
            int64_t readers);

  /// Waits until the stage of `step` is free, and returns the barrier that
  /// copies of `bytes` in all must signal. For one thread.
  mlir::Value beginFill(Index step, int64_t bytes) const;
  void awaitFill(Index step) const;
  /// For one thread of each reader.
  void release(Index step) const;
  /// Before the barriers' memory is used for anything else. The whole block
  /// must come here.
  void close() const;

private:
  enum Barrier { Filled, Released };

  mlir::Value address(Barrier barrier, Index step) const;
  void awaitPhase(mlir::Value barrier, Index phase) const;

  const ThreadBlock &block;
  int64_t stages, start;
};

} // namespace tensorc::codegen

#endif // TENSORC_LIB_CODEGEN_KIT_STAGERING_H
