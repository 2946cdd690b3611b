//===- Choose.cpp - Picking a problem's schedule --------------------------===//

#include "lib/Schedule/Choose.h"

#include "lib/Schedule/ContractionCost.h"
#include "lib/Schedule/Peak.h"
#include "lib/Schedule/Sweep.h"
#include "lib/Schedule/Transpose.h"
#include "lib/Schedule/Variety.h"
#include "lib/Schedule/Warpgroup.h"
#include "runtime/Errors.h"

#include "llvm/ADT/StringRef.h"

using namespace tensorc;
using namespace tensorc::schedule;

static bool isTiledProduct(Kind kind) {
  return kind == Kind::Mma || kind == Kind::Tma || kind == Kind::Fma;
}

/// At least the best `count` candidates of a kind that applies, the fastest
/// first.
static std::vector<Candidate> propose(const Problem &problem, Kind kind,
                                      const DeviceInfo &device, size_t count) {
  if (kind == Kind::Transpose)
    return proposeTransposes(problem, device, count);
  if (kind == Kind::Wgmma)
    return proposeWarpgroups(problem, device, count);
  if (isTiledProduct(kind))
    return proposeContractions(problem, kind, device, count);
  std::vector<Candidate> candidates = proposeSweeps(problem, kind, device);
  sortByTime(candidates);
  return candidates;
}

/// A long fastest mode in the largest operand decides between the two.
static llvm::SmallVector<Kind> reductionKinds(const Problem &problem) {
  ModeOrder order = memoryOrder(problem.largest(), problem.all());
  if (!problem.rowwise &&
      (order.empty() || problem.extents[order[0]] < kWarpSize))
    return {Kind::Row, Kind::Column};
  return {problem.isReduced(order[0]) ? Kind::Row : Kind::Column};
}

static llvm::SmallVector<Kind> kindsWorthTrying(const Problem &problem,
                                                const DeviceInfo &device) {
  if (problem.isPointwise())
    return {Kind::Flat, Kind::Transpose};
  llvm::SmallVector<Kind> kinds = reductionKinds(problem);
  std::optional<ModeGroups> groups = classifyModes(problem);
  if (!groups || !hasReuse(problem, *groups))
    return kinds;
  std::optional<Atom> atom = chooseAtom(problem, Kind::Mma, device);
  bool isSlowForFloats = problem.product->operandType == DType::F32 &&
                         atom == Atom::DoubleMma && !device.hasFastDoubles();
  kinds.push_back(Kind::Wgmma);
  if (atom && !isSlowForFloats)
    kinds.append({Kind::Tma, Kind::Mma});
  else
    kinds.push_back(Kind::Fma);
  return kinds;
}

bool schedule::applies(const Problem &problem, Kind kind,
                       const DeviceInfo &device) {
  if (kind == Kind::Transpose)
    return !crossingExtras(problem).empty();
  // A tensor map holds its extents and strides.
  if ((kind == Kind::Wgmma || kind == Kind::Tma) && !problem.isStatic())
    return false;
  if (kind == Kind::Wgmma)
    return device.hasWarpgroupMma &&
           orderWarpgroupModes(problem, /*swapped=*/false);
  if (isTiledProduct(kind))
    return classifyModes(problem) && chooseAtom(problem, kind, device) &&
           (kind != Kind::Tma || suitsTma(problem, device));
  return kind != Kind::Chain && problem.isPointwise() == (kind == Kind::Flat);
}

/// Whether one of `rivals` is expected to end before `kind` could even do its
/// arithmetic, which spares its search.
static bool isOutrun(const Problem &problem, Kind kind,
                     const DeviceInfo &device,
                     llvm::ArrayRef<Candidate> rivals) {
  if (!isTiledProduct(kind))
    return false;
  double least = arithmeticMicroseconds(
      problem,
      multiplyAddsPerCycle(problem, *chooseAtom(problem, kind, device), device),
      device);
  return llvm::any_of(rivals, [&](const Candidate &rival) {
    return rival.microseconds < 0.9 * least;
  });
}

Result<Override> schedule::parseOverride(std::string_view text) {
  auto [name, rank] = llvm::StringRef(text).split(':');
  std::optional<Kind> kind = parseKind(name);
  if (!kind) {
    TC_TRY_LET(schedule, parseSchedule(text));
    return Override{kindOf(schedule), 0, schedule};
  }
  Override parsed = {*kind};
  if (name.size() != text.size() && rank.getAsInteger(10, parsed.rank))
    return invalidArgument("schedule '", text,
                           "' needs a rank after the colon, as in 'mma:3'");
  return parsed;
}

Result<Schedule> schedule::chooseSchedule(const Problem &problem,
                                          const DeviceInfo &device,
                                          std::string_view force) {
  std::vector<Candidate> candidates;
  if (!force.empty()) {
    TC_TRY_LET(forced, parseOverride(force));
    if (applies(problem, forced.kind, device)) {
      if (forced.schedule)
        return *forced.schedule;
      candidates = propose(problem, forced.kind, device, forced.rank + 1);
    }
    if (!candidates.empty())
      return candidates[std::min<size_t>(forced.rank, candidates.size() - 1)]
          .schedule;
  }

  candidates = rankSchedules(problem, device, 1);
  if (candidates.empty())
    return invalidArgument("a kernel over ", toString(problem),
                           " is too large for one launch");
  return candidates.front().schedule;
}

std::vector<Candidate> schedule::rankSchedules(const Problem &problem,
                                               const DeviceInfo &device,
                                               size_t count) {
  llvm::SmallVector<Kind> kinds = kindsWorthTrying(problem, device);
  std::vector<Candidate> candidates;
  auto addBest = [&](size_t ofEachKind) {
    for (Kind kind : kinds)
      if (applies(problem, kind, device) &&
          !isOutrun(problem, kind, device, candidates))
        llvm::append_range(candidates,
                           propose(problem, kind, device, ofEachKind));
  };
  addBest(1);
  sortByTime(candidates);
  if (count > 1) {
    for (Kind kind : {Kind::Row, Kind::Column, Kind::Mma, Kind::Fma})
      if (!llvm::is_contained(kinds, kind))
        kinds.push_back(kind);
    // Most of a kind's best candidates are near-copies.
    addBest(8 * count);
  }
  return pickVaried(candidates, count);
}
