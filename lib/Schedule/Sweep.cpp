//===- Sweep.cpp - Kernels that read global memory directly ---------------===//

#include "lib/Schedule/Sweep.h"

#include "lib/Schedule/Limits.h"
#include "runtime/Errors.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>
#include <set>

using namespace tensorc;
using namespace tensorc::schedule;

static ModeOrder itemOrder(const Problem &problem) {
  return memoryOrder(problem.largest(), problem.parallel());
}

static ModeOrder termOrder(const Problem &problem) {
  return memoryOrder(problem.factors.empty() ? problem.largest()
                                             : problem.largestFactor(),
                     problem.reduced());
}

static Status checkShape(const Problem &problem,
                         const SweepSchedule &schedule) {
  if (problem.isPointwise() != (schedule.kind == Kind::Flat))
    return invalidArgument(problem.isPointwise() ? "it needs a reduction"
                                                 : "it needs pointwise work");
  for (int64_t count : {schedule.threads, schedule.team, schedule.width,
                        schedule.repeat, schedule.unroll})
    if (!llvm::isPowerOf2_64(count))
      return invalidArgument(count, " is no power of two");
  if (schedule.team > schedule.threads || schedule.threads < kWarpSize)
    return invalidArgument("a block needs a whole warp and a whole team");
  if (std::max({schedule.width, schedule.repeat, schedule.unroll}) > 16)
    return invalidArgument("width, repeat and unroll are at most 16");
  if (problem.rowwise && schedule.repeat > 1)
    return invalidArgument("a team takes only one row of a rowwise nest");
  return {};
}

Result<SweepLayout> schedule::layOut(const Problem &problem,
                                     const SweepSchedule &schedule,
                                     const DeviceInfo &device) {
  TC_TRY(checkShape(problem, schedule));
  bool isRow = schedule.kind == Kind::Row;
  ModeOrder items = itemOrder(problem);
  ModeOrder terms = termOrder(problem);
  const ModeOrder &swept = isRow ? terms : items;

  SweepLayout layout;
  if (!swept.empty())
    layout.vectorMode = swept.front();
  if (!problem.hasTail() &&
      (swept.empty() ? 1 : problem.extents[swept.front()]) % schedule.width)
    return invalidArgument("its width does not divide the fastest mode");
  layout.items = digitsOf(items, problem.extents, isRow ? 1 : schedule.width);
  layout.terms = digitsOf(terms, problem.extents, isRow ? schedule.width : 1);

  int64_t teams = schedule.threads / schedule.team;
  layout.memberStride = isRow ? 1 : teams;
  layout.launch = {ceilDiv(volume(layout.items), teams * schedule.repeat),
                   schedule.threads};
  layout.launch.exactBlocks =
      exactVolume(layout.items).piecesOf(teams * schedule.repeat);
  if (schedule.team > 1 && schedule.team * layout.memberStride > kWarpSize)
    layout.launch.sharedBytes =
        schedule.threads *
        (problem.hasScan ? schedule.unroll : schedule.repeat) *
        (isRow ? 1 : schedule.width) * problem.accumulatorBytes;
  TC_TRY(checkLaunch(layout.launch, device));
  return layout;
}

namespace {
/// What it costs a warp to move one strip of an operand in each lane.
struct WarpTraffic {
  double instructions = 0;
  /// The cache lines that one instruction touches; L1 looks up one a cycle.
  double lines = 0;
  /// The bytes that the warp uses of each line that it touches.
  double runBytes = 0;
};
} // namespace

static WarpTraffic trafficOf(const Problem &problem, const Operand &operand,
                             const SweepSchedule &schedule,
                             const SweepLayout &layout) {
  constexpr int64_t kLineBytes = 128;
  int64_t step = layout.vectorMode ? operand.strides[*layout.vectorMode] : 0;
  int64_t distinct = step == 0 ? 1 : schedule.width;
  int64_t width =
      step == 0 ? 1
                : problem.accessWidth(operand, *layout.vectorMode, distinct);

  int64_t teams = schedule.threads / schedule.team;
  int64_t teamStride = layout.memberStride == 1 ? schedule.team : 1;
  std::set<int64_t> elements, lines, firstLines;
  for (int64_t lane = 0; lane < kWarpSize; ++lane) {
    int64_t item = lane / teamStride % teams % volume(layout.items);
    int64_t term =
        lane / layout.memberStride % schedule.team % volume(layout.terms);
    int64_t first = offsetOf(layout.items, item, operand.strides) +
                    offsetOf(layout.terms, term, operand.strides);
    firstLines.insert(first * operand.elementBytes / kLineBytes);
    for (int64_t i = 0; i < distinct; ++i) {
      elements.insert(first + i * step);
      lines.insert((first + i * step) * operand.elementBytes / kLineBytes);
    }
  }
  return {double(distinct) / width, double(firstLines.size()),
          double(elements.size()) * operand.elementBytes / lines.size()};
}

static double estimate(const Problem &problem, const SweepSchedule &schedule,
                       const SweepLayout &layout, const DeviceInfo &device) {
  constexpr double kMemoryLatencyCycles = 1000, kBlockStartCycles = 600;
  int64_t rounds = ceilDiv(volume(layout.terms), schedule.team);
  double warps = double(layout.launch.blocks) * schedule.threads / kWarpSize;

  // The first two are for one warp and one item.
  double instructions = 0, lookups = 0, bytes = 0;
  for (auto [position, operand] : llvm::enumerate(problem.operands())) {
    if (operand->isIota)
      continue;
    WarpTraffic traffic = trafficOf(problem, *operand, schedule, layout);
    double times = position < problem.factors.size() ? rounds : 1;
    instructions += times * (3 * traffic.instructions + schedule.width);
    lookups += times * traffic.instructions * traffic.lines;
    bytes +=
        problem.footprint(*operand) * (1 + kRunTollBytes / traffic.runBytes);
  }
  double sums = schedule.kind == Kind::Row ? 1 : schedule.width;
  instructions += 6.0 * layout.items.size() + 20.0 / schedule.repeat +
                  rounds * (6.0 * layout.terms.size() - 4) +
                  4 * sums * llvm::Log2_64(schedule.team);

  double busy = std::min<double>(layout.launch.blocks, device.multiprocessors);
  double scale = warps * schedule.repeat / busy / device.cyclesPerMicrosecond;
  double waves =
      std::ceil(warps * kWarpSize / (0.75 * device.threadsPerMultiprocessor) /
                device.multiprocessors);
  double waits = ceilDiv(rounds, schedule.unroll);
  double latency = waves * (kBlockStartCycles + waits * kMemoryLatencyCycles) /
                   device.cyclesPerMicrosecond;
  return overlappedTime({bytes / device.dramBytesPerMicrosecond, latency,
                         scale * lookups, scale * instructions / 3}) +
         kLaunchMicroseconds;
}

/// The widest vector that any operand could move whole.
static int64_t vectorWidth(const Problem &problem, Kind kind) {
  ModeOrder swept = kind == Kind::Row ? termOrder(problem) : itemOrder(problem);
  if (swept.empty())
    return 1;
  int64_t width = 1, widestElement = 1;
  for (const Operand *operand : problem.operands()) {
    if (operand->isIota || operand->strides[swept.front()] == 0)
      continue;
    width = std::max(width, problem.accessWidth(*operand, swept.front(), 16));
    widestElement = std::max(widestElement, operand->elementBytes);
  }
  return std::min(width, 2 * kVectorBytes / widestElement);
}

/// Teams just large enough to hold a row in a few registers a thread, or else
/// as large as they come. The first candidate is the one to take.
static std::vector<Candidate> proposeRowwise(const Problem &problem, Kind kind,
                                             const DeviceInfo &device) {
  constexpr int64_t kThreads = 256, kMaxThreads = 512, kFewElements = 16,
                    kMostElements = 32;
  // Neighbouring teams of a Column read neighbouring addresses.
  constexpr int64_t kLeastColumnTeams = 8;
  bool isRow = kind == Kind::Row;
  SweepSchedule schedule = {kind};
  schedule.width = vectorWidth(problem, kind);
  int64_t strips =
      volume(problem.extents, problem.reduced()) / (isRow ? schedule.width : 1);
  int64_t items = volume(problem.extents, problem.parallel()) /
                  (isRow ? 1 : schedule.width);
  int64_t leastTeams =
      isRow ? 1
            : std::min<int64_t>(llvm::PowerOf2Ceil(items), kLeastColumnTeams);
  int64_t few = std::clamp<int64_t>(kFewElements / schedule.width, 1, 8);
  int64_t most = std::min<int64_t>(kMostElements / schedule.width, 16);
  int64_t wanted =
      std::max(ceilDiv(strips, few), isRow ? std::min<int64_t>(strips, 8) : 1);

  std::vector<Candidate> candidates;
  for (schedule.team = std::min<int64_t>(llvm::PowerOf2Ceil(wanted),
                                         kMaxThreads / leastTeams);
       schedule.team >= 1; schedule.team /= 2) {
    int64_t rounds = llvm::PowerOf2Ceil(ceilDiv(strips, schedule.team));
    schedule.unroll =
        rounds <= most && problem.extents.isStatic(problem.reduced()) ? rounds
                                                                      : few;
    schedule.threads = std::max(kThreads, schedule.team * leastTeams);
    if (layOut(problem, schedule, device).ok())
      candidates.push_back({schedule, double(candidates.size())});
  }
  return candidates;
}

std::vector<Candidate> schedule::proposeSweeps(const Problem &problem,
                                               Kind kind,
                                               const DeviceInfo &device) {
  constexpr int64_t kThreads = 256, kElementsInFlight = 32, kLoadsInFlight = 4;

  if (problem.rowwise)
    return proposeRowwise(problem, kind, device);
  SweepSchedule schedule = {kind, kThreads};
  schedule.width = vectorWidth(problem, kind);
  int64_t terms = volume(problem.extents, problem.reduced()) /
                  (kind == Kind::Row ? schedule.width : 1);
  int64_t loads = std::min(kLoadsInFlight, kElementsInFlight / schedule.width);

  std::vector<Candidate> candidates;
  for (int64_t team = 1; team <= kThreads && team < 2 * terms; team *= 2) {
    schedule.team = team;
    schedule.unroll =
        std::min<int64_t>(llvm::PowerOf2Ceil(ceilDiv(terms, team)), loads);
    for (int64_t repeat = 1; repeat * schedule.unroll <= loads; repeat *= 2) {
      schedule.repeat = repeat;
      if (Result<SweepLayout> layout = layOut(problem, schedule, device);
          layout.ok())
        candidates.push_back(
            {schedule, estimate(problem, schedule, *layout, device)});
    }
  }
  return candidates;
}
