//===- CpuSchedule.cpp - How a nest runs on the host ----------------------===//

#include "lib/Schedule/CpuSchedule.h"

#include "lib/Schedule/Packing.h"
#include "lib/Schedule/Tiles.h"
#include "runtime/Errors.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <bit>
#include <cmath>
#include <numeric>

using namespace tensorc;
using namespace tensorc::schedule;

/// Less work than this is done before a sleeping thread has woken.
static constexpr double kCyclesPerThread = 1 << 17;
/// A sum this short is unrolled, and vectors then run across the outputs.
static constexpr int64_t kShortSum = 8;
/// So few take about as long as the call, and are not worth a longer compile.
static constexpr int64_t kFewPoints = 1 << 10;
static constexpr int64_t kPointsPerBlock = 1 << 15;
/// The running sums of Columns, which should stay in L1.
static constexpr int64_t kColumnBytes = 8192;

CpuInfo schedule::describeCpu(llvm::ArrayRef<std::string> features) {
  if (llvm::is_contained(features, "avx512f"))
    return {64, 32};
  return {llvm::is_contained(features, "avx") ? 32 : 16, 16};
}

std::string schedule::toString(const CpuSchedule &schedule) {
  constexpr const char *kNames[] = {"scalar", "loops", "lanes", "columns",
                                    "packed"};
  std::string text = kNames[schedule.kind];
  for (auto [mode, size] : llvm::enumerate(schedule.tile))
    text += (mode == 0 ? " tile=" : ",") + std::to_string(size);
  auto add = [&](const std::string &name, int64_t value) {
    text += " " + name + "=" + std::to_string(value);
  };
  if (schedule.lanes > 1)
    add("lanes", schedule.lanes);
  if (schedule.kind == CpuSchedule::Packed) {
    add("rows", schedule.rows);
    add("vectors", schedule.vectors);
    add("swapped", schedule.swapped);
  }
  add("threads", schedule.threads);
  return text;
}

Result<std::optional<int64_t>> schedule::parseTileLimit(std::string_view text) {
  llvm::StringRef number = text;
  if (!number.consume_front("tile:"))
    return std::optional<int64_t>();
  int64_t limit = 0;
  if (!llvm::to_integer(number, limit, 10) || limit < 1)
    return invalidArgument("the schedule '", text,
                           "' must have a positive integer after 'tile:'");
  return std::optional(limit);
}

/// Strided stores cost more than strided loads, unless there are far fewer.
static const Operand &leadingOperand(const Problem &problem) {
  if (problem.reduced().empty())
    return *std::ranges::max_element(
        problem.outputs, {},
        [&](const Operand &output) { return problem.footprint(output); });
  return problem.largest();
}

ModeOrder schedule::sweepOrder(const Problem &problem, const ModeOrder &modes) {
  return memoryOrder(leadingOperand(problem), modes);
}

/// Grows `tile` along `order` until those modes span about `points`.
static void grow(PerMode &tile, const PerMode &extents, const ModeOrder &order,
                 int64_t points) {
  for (unsigned mode : order) {
    int64_t pieces = std::max<int64_t>(extents[mode] / points, 1);
    int64_t size = ceilDiv(extents[mode], pieces);
    // Whole vectors, whatever their width.
    if (size > 64)
      size = std::min(roundUp(size, 64), extents[mode]);
    tile[mode] = std::max(tile[mode], size);
    points = std::max<int64_t>(points / tile[mode], 1);
  }
}

/// Each operand gets whole cache lines, which is what blocks a transpose.
static PerMode tileForLoops(const Problem &problem) {
  PerMode tile(problem.modes(), 1);
  ModeOrder order = sweepOrder(problem, problem.parallel());
  int64_t wanted =
      ceilDiv(kPointsPerBlock, volume(problem.extents, problem.reduced()));
  bool crosses = false;
  for (const Operand *operand : problem.operands()) {
    ModeOrder own = memoryOrder(*operand, problem.parallel());
    llvm::erase_if(own, [&](unsigned m) { return operand->strides[m] == 0; });
    if (!problem.reduced().empty() || own.size() < 2 || own[0] == order[0] ||
        operand->strides[order[0]] == 0 || operand->isIota)
      continue;
    grow(tile, problem.extents, own,
         4 * kCacheLineBytes / operand->elementBytes);
    crosses = true;
  }
  // A crossing operand holds a line in L1 for each point of the inner loop.
  if (crosses)
    grow(tile, problem.extents, order, 32);
  for (unsigned mode : llvm::drop_begin(order, crosses))
    grow(tile, problem.extents, {mode},
         tile[mode] * std::max<int64_t>(wanted / volume(tile, order), 1));
  return tile;
}

bool schedule::isShortSum(const Problem &problem) {
  return problem.extents.isStatic(problem.reduced()) &&
         volume(problem.extents, problem.reduced()) <= kShortSum;
}

static CpuSchedule chooseSweep(const Problem &problem, const CpuInfo &cpu,
                               int64_t tileLimit) {
  CpuSchedule schedule{.tile = tileForLoops(problem)};
  for (int64_t &size : schedule.tile)
    size = std::min(size, tileLimit);
  if (isShortSum(problem))
    return schedule;

  unsigned fastest = sweepOrder(problem, problem.all()).front();
  if (problem.rowwise) {
    // Rows that lie side by side go together, to use whole cache lines.
    if (!problem.isReduced(fastest)) {
      schedule.lanes = std::gcd(problem.extents[fastest], 16);
      schedule.tile[fastest] = roundUp(schedule.tile[fastest], schedule.lanes);
    }
    return schedule;
  }
  int64_t along = problem.extents[sweepOrder(problem, problem.reduced())[0]];
  if (!problem.isReduced(fastest) && problem.extents[fastest] >= 4) {
    schedule.kind = CpuSchedule::Columns;
    int64_t extent = problem.extents[fastest];
    int64_t most =
        std::min(ceilDiv(kColumnBytes, problem.accumulatorBytes), tileLimit);
    schedule.tile[fastest] = ceilDiv(extent, ceilDiv(extent, most));
  } else if (along >= 16) {
    schedule.kind = CpuSchedule::Lanes;
    // Joining the lanes is serial, so a short sum has few.
    int64_t most = std::max<int64_t>(cpu.vectorBytes / 2, 16);
    schedule.lanes =
        std::min<int64_t>(std::bit_floor<uint64_t>(along / 4), most);
  }
  return schedule;
}

CpuSchedule schedule::chooseCpuSchedule(const Problem &problem,
                                        const CpuInfo &cpu,
                                        std::optional<int64_t> tileLimit) {
  double points =
      static_cast<double>(volume(problem.extents, problem.parallel())) *
      volume(problem.extents, problem.reduced());
  bool isStatic = problem.extents.isStatic(problem.all());
  if (points <= kFewPoints && !tileLimit && isStatic) {
    CpuSchedule whole{.kind = CpuSchedule::Scalar, .tile = problem.extents};
    for (unsigned mode : problem.reduced())
      whole.tile[mode] = 1;
    return whole;
  }

  int64_t limit = tileLimit.value_or(INT64_MAX);
  std::optional<PackedChoice> packed = choosePacking(problem, cpu, limit);
  CpuSchedule schedule =
      packed ? packed->schedule : chooseSweep(problem, cpu, limit);
  double cycles = packed ? packed->cycles : points / 2;
  double most =
      std::min<int64_t>(volume(orderTiles(problem, schedule.tile)), INT32_MAX);
  schedule.threads =
      tileLimit ? most : std::clamp(cycles / kCyclesPerThread, 1.0, most);
  if (!isStatic) {
    Size all = exactVolume(digitsOf(problem.all(), problem.extents));
    auto pointsPerThread = static_cast<int64_t>(
        tileLimit ? 1 : std::ceil(points / cycles * kCyclesPerThread));
    schedule.dynamicThreads = all.over(pointsPerThread).atLeast(1);
  }
  return schedule;
}
