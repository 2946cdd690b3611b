//===- TileCursor.h - One thread's share of a tile --------------*- C++ -*-===//

#ifndef TENSORC_LIB_CODEGEN_KIT_TILECURSOR_H
#define TENSORC_LIB_CODEGEN_KIT_TILECURSOR_H

#include "lib/Codegen/Kit/ThreadOffsets.h"
#include "lib/Schedule/SharedTile.h"

namespace tensorc::codegen {

/// Where a tile lies in its problem: flat indices over disjoint sets of modes.
class TileOrigin {
public:
  TileOrigin(const schedule::DigitList &digits, Index index)
      : parts({{&digits, index}}) {}

  TileOrigin with(const schedule::DigitList &digits, Index index) const;
  Index offset(const schedule::Hinted &strides) const;

private:
  llvm::SmallVector<std::pair<const schedule::DigitList *, Index>, 2> parts;
};

/// The vectors that a TileWalk gives to this thread, round by round. Whatever
/// depends on the thread alone is computed where the cursor was made.
class TileCursor {
public:
  TileCursor(const ThreadBlock &block, const schedule::TileWalk &walk,
             const schedule::PerMode &tile, schedule::Hinted extents);

  const ThreadBlock &block;
  const schedule::TileWalk &walk;

  /// Runs `body` in the threads that take part in the walk.
  void ifTakingPart(llvm::function_ref<void()> body) const;
  /// Holds if the tile has a vector for this thread in `round`.
  mlir::Value isInTile(int64_t round) const;
  /// Holds if that vector lies within the problem's extents.
  mlir::Value isInProblem(int64_t round, const TileOrigin &origin);

  /// The vector's offset from the tile's first element, in a tensor.
  Index offset(int64_t round, const schedule::Hinted &strides);
  Index offset(int64_t round, const schedule::SharedTile &shared);

private:
  Index offset(int64_t round, const schedule::PerMode &strides,
               mlir::Type type);

  const schedule::PerMode &tile;
  schedule::Hinted extents;
  mlir::Block *home;
  std::map<std::pair<schedule::PerMode, unsigned>, ThreadOffsets> offsets;
};

} // namespace tensorc::codegen

#endif // TENSORC_LIB_CODEGEN_KIT_TILECURSOR_H
