//===- ThreadBlock.h - What the threads of a GPU block share ----*- C++ -*-===//

#ifndef TENSORC_LIB_CODEGEN_KIT_THREADBLOCK_H
#define TENSORC_LIB_CODEGEN_KIT_THREADBLOCK_H

#include "lib/Codegen/Kit/Pointer.h"

namespace tensorc::codegen {

/// The symbol of dynamic shared memory in the kernels' module.
inline constexpr llvm::StringLiteral kSharedMemorySymbol = "shared";

class ThreadBlock {
public:
  /// `offsetType` is wide enough for offsets into global memory.
  ThreadBlock(KernelBuilder &builder, int64_t threads, mlir::Type offsetType);

  KernelBuilder &builder;
  const int64_t threads;
  const mlir::Type offsetType;
  /// This thread's number, as i32.
  const Index thread;
  /// This block's number, as `offsetType`.
  const Index number;

  /// Holds for the first `count` threads.
  mlir::Value isAmongFirst(int64_t count) const;
  /// Shared memory, from the byte `start` on.
  Pointer shared(mlir::Type element, const Index &start) const;
  Pointer shared(mlir::Type element, int64_t start = 0) const;
  void barrier() const;
  void warpBarrier() const;

  /// The number of this thread's warpgroup, which ptxas knows to be the same
  /// throughout a warp.
  Index warpgroupNumber() const;
  /// That warpgroup as a block of its own, with its own barrier.
  ThreadBlock warpgroup(const Index &role) const;
  /// For a warpgroup: trades registers with the others of its block.
  void growRegisters(int64_t count) const;
  void shrinkRegisters(int64_t count) const;

private:
  ThreadBlock(const ThreadBlock &whole, int64_t threads, mlir::Value barrierId);

  /// Null for a whole block.
  mlir::Value barrierId;
};

} // namespace tensorc::codegen

#endif // TENSORC_LIB_CODEGEN_KIT_THREADBLOCK_H
