//===- Homes.h - The layout that each tile is computed in -------*- C++ -*-===//
//
// Loads and products fix layouts, and what is computed from them inherits
// those: such a tile has a home. Ranges, splats and broadcasts have none. They
// are cheap to compute again in whichever layout a user wants.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_TRANSFORMS_SIMT_HOMES_H
#define TENSORC_LIB_TRANSFORMS_SIMT_HOMES_H

#include "dialects/Simt/SimtOps.h"
#include "lib/Transforms/Simt/Runs.h"

namespace tensorc::simt {

/// A load, a store or an atomic. Its first operand is its pointer.
bool isAccess(mlir::Operation *op);

class Homes {
public:
  Homes(tile::KernelOp kernel, const schedule::DeviceInfo &device);

  std::optional<schedule::BitLayout> find(mlir::Value value) const;
  /// The best home among tiles of one shape, or else a layout that other tiles
  /// of that shape are likely to have.
  schedule::BitLayout among(mlir::ValueRange tiles) const;

  /// The layout in which an access runs.
  schedule::BitLayout ofAccess(mlir::Operation *access) const;
  /// What one instruction of it moves in `layout`.
  VectorAttr vectorOf(mlir::Operation *access,
                      const schedule::BitLayout &layout) const;

  schedule::TileProduct productOf(tile::DotOp dot) const;
  /// The axis along which a factor is best put in shared memory.
  unsigned contiguousAxis(mlir::Value factor) const;

private:
  struct Home {
    schedule::BitLayout layout;
    /// Sums are large, and dear to move in a loop.
    bool isOfProduct = false;
  };
  /// What memory allows an access.
  struct Reach {
    unsigned axis = 0;
    /// Elements that lie in a row, and how many of them make a vector.
    int64_t run = 1, width = 1;
  };

  Reach reachOf(mlir::Operation *access) const;
  schedule::BitLayout coalesced(llvm::ArrayRef<int64_t> shape,
                                unsigned axis) const;
  std::optional<Home> best(mlir::ValueRange values) const;
  std::optional<Home> infer(mlir::Operation *op) const;
  void visit(mlir::Region &region);
  void visitControlFlow(mlir::Operation *op);

  const schedule::DeviceInfo &device;
  int64_t threads;
  RunAnalysis runs;
  bool chainsProducts = false;
  /// By shape and axis, the widest vector of any access. All of them use it for
  /// their layouts, so that they agree.
  llvm::DenseMap<std::pair<llvm::ArrayRef<int64_t>, unsigned>, int64_t> widths;
  llvm::DenseMap<mlir::Value, Home> homes;
  /// Inner loops then get one round, or each level would double the work.
  bool isSecondRound = false;
};

} // namespace tensorc::simt

#endif // TENSORC_LIB_TRANSFORMS_SIMT_HOMES_H
