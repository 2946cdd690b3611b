//===- Team.h - Threads that combine their values ---------------*- C++ -*-===//

#ifndef TENSORC_LIB_CODEGEN_KIT_TEAM_H
#define TENSORC_LIB_CODEGEN_KIT_TEAM_H

#include "lib/Codegen/Kit/ThreadBlock.h"

namespace tensorc::codegen {

/// What one reduction carries, such as a maximum and its index.
using Tuple = Values;
using Combine = llvm::function_ref<Tuple(mlir::ValueRange, mlir::ValueRange)>;

/// A power of two of a block's threads that lie `memberStride` apart. Each
/// operation takes several independent tuples, which share its barriers. A team
/// that spans warps needs shared memory for every thread's tuples.
class Team {
public:
  Team(const ThreadBlock &block, int64_t size, int64_t memberStride,
       int64_t sharedStart = 0)
      : size(size), block(block), memberStride(memberStride),
        sharedStart(sharedStart) {}

  const int64_t size;

  /// This thread's number within the team, as an offset.
  Index member() const;

  bool spansWarps() const { return partStride() < span(); }

  /// Gives every member the combination of all members' tuples.
  llvm::SmallVector<Tuple> reduce(llvm::SmallVector<Tuple> tuples,
                                  Combine combine) const;

  struct Prefix {
    /// Over the members before this one, and over all.
    Tuple before, total;
  };
  llvm::SmallVector<Prefix> scan(llvm::SmallVector<Tuple> tuples,
                                 const Tuple &identity, Combine combine) const;

  /// Must come between two operations, which use the same shared memory.
  void release() const;

private:
  int64_t span() const { return size * memberStride; }
  /// The distance in threads between the team's shares of different warps.
  int64_t partStride() const;
  Tuple fromLane(const Tuple &tuple, const Index &lane) const;
  llvm::SmallVector<llvm::SmallVector<Tuple>>
  exchangeParts(llvm::ArrayRef<Tuple> tuples) const;

  const ThreadBlock &block;
  int64_t memberStride, sharedStart;
};

} // namespace tensorc::codegen

#endif // TENSORC_LIB_CODEGEN_KIT_TEAM_H
