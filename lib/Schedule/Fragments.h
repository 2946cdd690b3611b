//===- Fragments.h - Which thread holds which element of a tile -*- C++ -*-===//
//
// A fragment is a tile spread over a block's registers along three axes. Each
// axis is a flat index over a group of modes, cut, from its low end, into
//
//   pack | lanes | registers | warps
//
// The accumulator of mma.sync has rows cut as 1 | 8 lanes, counted by lane / 4,
// and columns cut as 2 | 4 lanes, counted by lane % 4. So lane 6 holds rows 1,
// 9, 17, ... and columns 4, 5, 12, 13, ... of its warp's share.
//
// Hardware fixes the cuts, but the digits of each flat index are ours. They are
// chosen to put a tensor's unit-stride mode either across lanes, where accesses
// are conflict-free or can use ldmatrix, or across registers, where they become
// vectors.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_SCHEDULE_FRAGMENTS_H
#define TENSORC_LIB_SCHEDULE_FRAGMENTS_H

#include "lib/Schedule/SharedTile.h"

#include <array>

namespace tensorc::schedule {

/// The part of an axis's cut that lies within one instruction.
struct LaneCut {
  int64_t pack = 1;
  int64_t lanes = 1;
  int64_t laneDivisor = 1;

  int64_t span() const { return pack * lanes; }
  bool operator==(const LaneCut &) const = default;
};

inline constexpr LaneCut kWholeWarp = {1, 1, 1};
inline constexpr LaneCut kRows = {1, 8, 4};
inline constexpr LaneCut kColumns = {1, 4, 1};
inline constexpr LaneCut kColumnPairs = {2, 4, 1};

struct FragmentAxis {
  DigitList digits;
  LaneCut cut;
  int64_t warps = 1;
  /// The distance in threads between two of those warps.
  int64_t warpStride = kWarpSize;
  /// Indices past the last of `digits`, which load as zeros and are not stored.
  int64_t overhang = 0;

  int64_t indicesPerWarp() const { return (volume(digits) + overhang) / warps; }
  /// How many indices one thread holds.
  int64_t elements() const { return indicesPerWarp() / cut.lanes; }

  /// Whether a thread's indices lie at the same offsets from its first in every
  /// thread, because the lanes' and the warps' cuts both fall between digits.
  bool isRegular() const;

  template <typename Int>
  Int warpStart(Int thread) const {
    return thread / warpStride % warps * indicesPerWarp();
  }
  /// The first index that `thread` holds.
  template <typename Int>
  Int threadStart(Int thread) const {
    return warpStart(thread) + thread / cut.laneDivisor % cut.lanes * cut.pack;
  }
  /// How far past that its `element`-th lies.
  int64_t distance(int64_t element) const {
    return element % cut.pack + element / cut.pack * cut.span();
  }
};

using FragmentAxes = std::array<FragmentAxis, 3>;

/// ldmatrix and stmatrix move blocks of 8 by 8 halves.
inline constexpr int64_t kMatrixSide = 8;

/// The instruction that moves a fragment to or from shared memory.
struct FragmentAccess {
  /// ldmatrix or stmatrix; otherwise plain loads or stores.
  bool isMatrix = false;
  /// The axis that is contiguous in shared memory.
  unsigned axis = 0;
  /// A plain access moves this many of a thread's elements, `step` apart.
  int64_t width = 1;
  int64_t step = 1;
  /// The share of the banks' bandwidth that good padding achieves.
  double efficiency = 1;
};

struct FragmentLayout {
  FragmentAxes axes;
  FragmentAccess access;

  int64_t elementsPerThread() const {
    return axes[0].elements() * axes[1].elements() * axes[2].elements();
  }
};

/// Digits for an axis over `modes`, with `lead` across the `span` indices of
/// one instruction and then as much of `next` as fits a vector of `registers`.
DigitList arrangeDigits(const ModeOrder &modes, const PerMode &tile,
                        unsigned lead, std::optional<unsigned> next,
                        int64_t span, int64_t registers, int64_t elementBytes);

/// The best access to a shared tile whose contiguous mode is `unitMode`.
FragmentAccess chooseAccess(const FragmentAxes &axes, unsigned unitMode,
                            int64_t elementBytes, bool hasMatrixInstruction);

/// The first access of warp zero, standing for those of `threads` threads.
WarpAccess accessOf(const FragmentLayout &layout, int64_t threads,
                    unsigned modes);

} // namespace tensorc::schedule

#endif // TENSORC_LIB_SCHEDULE_FRAGMENTS_H
