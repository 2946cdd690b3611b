//===- CpuSchedule.h - How a nest runs on the host --------------*- C++ -*-===//
//
// A block computes one tile of the parallel modes, and the runtime shares the
// blocks among threads. No schedule depends on how many there are, so neither
// does any result.
//
// All tiles are whole. With an extent of 10 and a tile of 4, they start at 0, 4
// and 6, and the last one skips its first two indices when it stores. A dynamic
// extent may turn out to be 3: the only tile then starts at -1, and must not
// touch the index that it skips.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_SCHEDULE_CPUSCHEDULE_H
#define TENSORC_LIB_SCHEDULE_CPUSCHEDULE_H

#include "lib/Schedule/Digits.h"
#include "tensorc/Status.h"

namespace tensorc::schedule {

/// What schedules need to know of a processor.
struct CpuInfo {
  int64_t vectorBytes = 16;
  int64_t vectorRegisters = 16;
};

/// `features` are LLVM's names for what a processor adds to the baseline.
CpuInfo describeCpu(llvm::ArrayRef<std::string> features);

inline constexpr int64_t kCacheLineBytes = 64;

/// Whether the sum is so short that it is unrolled, and vectors run across the
/// outputs.
bool isShortSum(const Problem &problem);

struct CpuSchedule {
  enum Kind {
    /// Each point of the tile in turn, with its sum or row if it has one.
    Scalar,
    /// The same in vectors. Of a rowwise nest, `lanes` rows go together.
    Loops,
    /// A sum has `lanes` partial sums along its fastest mode.
    Lanes,
    /// The sums of a run of neighbouring points advance together.
    Columns,
    /// Both factors are packed, and multiplied `rows` by `vectors` at a time.
    Packed,
  };
  Kind kind = Loops;
  /// Only Packed cuts reduced modes; for the others they have a 1 here.
  PerMode tile;
  /// For Packed, those of one vector.
  int64_t lanes = 1;
  int64_t rows = 1;
  int64_t vectors = 1;
  /// Whether the vectors come from the first factor.
  bool swapped = false;
  /// The most threads that the work is worth waking.
  int64_t threads = 1;
  /// What takes their place if the amount of work is dynamic.
  std::optional<Size> dynamicThreads = {};
};

/// "packed tile=96,64,128 lanes=16 rows=12 vectors=2 swapped=0 threads=8".
std::string toString(const CpuSchedule &schedule);

/// The N of "tile:N". Nothing for text that does not start with "tile:".
Result<std::optional<int64_t>> parseTileLimit(std::string_view text);

/// With a `tileLimit`, no tile is longer along any mode, and each block is
/// deemed worth a thread.
CpuSchedule chooseCpuSchedule(const Problem &problem, const CpuInfo &cpu,
                              std::optional<int64_t> tileLimit = {});

/// The order in which all but Packed go through `modes`: that of the operand
/// that matters most.
ModeOrder sweepOrder(const Problem &problem, const ModeOrder &modes);

} // namespace tensorc::schedule

#endif // TENSORC_LIB_SCHEDULE_CPUSCHEDULE_H
