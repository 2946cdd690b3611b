//===- Schedule.h - How a problem is mapped onto a GPU ----------*- C++ -*-===//
//
// A schedule holds decisions alone. All that follows from them, such as shared
// memory layouts, comes from the pure function `layOut` of its kind.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_SCHEDULE_SCHEDULE_H
#define TENSORC_LIB_SCHEDULE_SCHEDULE_H

#include "lib/Schedule/DeviceInfo.h"
#include "lib/Schedule/Problem.h"
#include "runtime/TensorMap.h"

#include <variant>

namespace tensorc::schedule {

enum class Kind { Flat, Row, Column, Transpose, Mma, Fma, Tma, Wgmma, Chain };

/// Threads read global memory directly. Flat is pointwise. Row and Column give
/// each output to a team of threads, which are neighbours in a Row and a
/// block's width apart in a Column.
struct SweepSchedule {
  Kind kind = Kind::Flat;
  int64_t threads = 0;
  int64_t team = 1;
  /// Elements that a thread takes at a time: along the fastest reduced mode in
  /// a Row, and otherwise along the fastest parallel one.
  int64_t width = 1;
  /// Outputs, or vectors of them, for each team.
  int64_t repeat = 1;
  /// Loads in flight along the reduction.
  int64_t unroll = 1;
};

/// Pointwise work whose inputs change order on their way through shared memory.
struct TransposeSchedule {
  Kind kind = Kind::Transpose;
  PerMode tile;
  int64_t threads = 0;
};

/// A product tiled along every mode: on tensor cores (Mma), the same with tiles
/// that TMA fetches (Tma), or without tensor cores (Fma).
struct ContractionSchedule {
  Kind kind = Kind::Mma;
  /// May exceed an extent, or not divide it; the rest is masked.
  PerMode tile;
  /// Along the batch, M and N modes.
  PerMode warps;
  /// Steps along K that shared memory holds at once.
  int64_t stages = 1;
  /// Fewer blocks than tiles makes each take several, prefetching across them.
  int64_t blocks = 0;
  /// One if the second factor supplies the M modes.
  int64_t swapped = 0;
};

/// A product by TMA and wgmma, in blocks that each take many tiles.
struct WarpgroupSchedule {
  Kind kind = Kind::Wgmma;
  PerMode tile;
  /// The warpgroups that share a tile's M modes.
  int64_t consumers = 1;
  int64_t stages = 2;
  /// Blocks on each multiprocessor. Of two, one can store while the other
  /// multiplies.
  int64_t resident = 1;
  int64_t swapped = 0;
};

/// Several nests, with their intermediates in shared memory.
struct ChainSchedule {
  Kind kind = Kind::Chain;
  /// Along the modes that all the nests share, in the result's memory order.
  PerMode tile;
  int64_t threads = 0;
  /// Fewer blocks than tiles makes each take several, prefetching across them.
  int64_t blocks = 0;
};

using Schedule =
    std::variant<SweepSchedule, TransposeSchedule, ContractionSchedule,
                 WarpgroupSchedule, ChainSchedule>;

/// A schedule and the time that its cost model expects.
struct Candidate {
  Schedule schedule;
  double microseconds = 0;
};

/// What any kernel takes to start and end.
inline constexpr double kLaunchMicroseconds = 2;
/// A contiguous run of global memory costs about this much beyond its length.
inline constexpr double kRunTollBytes = 14;

/// The time of a kernel whose resources would each take `times` alone. Their
/// 3-norm stands for imperfect overlap.
double overlappedTime(std::initializer_list<double> times);

/// Puts the fastest first, keeping the order of equals.
void sortByTime(std::vector<Candidate> &candidates);

struct LaunchShape {
  int64_t blocks = 0;
  int64_t threads = 0;
  int64_t sharedBytes = 0;
  /// ptxas must leave registers for this many blocks on a multiprocessor.
  int64_t residentBlocks = 1;
  /// Their `argument` counts the problem's operands.
  std::vector<runtime::TensorMap> tensorMaps;
  /// If set, these hold, and `blocks` and `threads` are hints.
  std::optional<Size> exactBlocks = {}, exactThreads = {};
};

Kind kindOf(const Schedule &schedule);
std::string_view toString(Kind kind);
std::optional<Kind> parseKind(std::string_view name);

/// "mma tile=128,64,32 warps=1,2,2 stages=3 blocks=512 swapped=0".
std::string toString(const Schedule &schedule);
Result<Schedule> parseSchedule(std::string_view text);

} // namespace tensorc::schedule

#endif // TENSORC_LIB_SCHEDULE_SCHEDULE_H
