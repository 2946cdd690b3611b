//===- Choose.cpp - Picking a problem's schedule --------------------------===//

#include "lib/Schedule/Choose.h"

#include "lib/Schedule/Contraction.h"
#include "lib/Schedule/Sweep.h"
#include "lib/Schedule/Transpose.h"
#include "runtime/Errors.h"

#include "llvm/ADT/StringRef.h"

using namespace tensorc;
using namespace tensorc::schedule;

/// At least the best `count` candidates of one kind, the fastest first.
static std::vector<Candidate> propose(const Problem &problem, Kind kind,
                                      const DeviceInfo &device, size_t count) {
  if (kind == Kind::Transpose)
    return proposeTransposes(problem, device, count);
  if (kind == Kind::Mma || kind == Kind::Fma)
    return proposeContractions(problem, kind, device, count);
  std::vector<Candidate> candidates = proposeSweeps(problem, kind, device);
  sortByTime(candidates);
  return candidates;
}

static llvm::SmallVector<Kind> kindsWorthTrying(const Problem &problem,
                                                const DeviceInfo &device) {
  if (problem.isPointwise())
    return {Kind::Flat, Kind::Transpose};
  std::optional<ModeGroups> groups = classifyModes(problem);
  if (!groups || !hasReuse(problem, *groups))
    return {Kind::Row, Kind::Column};
  std::optional<Atom> atom = chooseAtom(problem, Kind::Mma, device);
  bool isSlowForFloats =
      problem.product->operandType == DType::F32 && !device.hasFastDoubles();
  return {Kind::Row, Kind::Column,
          atom && !isSlowForFloats ? Kind::Mma : Kind::Fma};
}

/// Nothing if the forced kind does not apply.
static Result<std::optional<Schedule>> forcedSchedule(const Problem &problem,
                                                      const DeviceInfo &device,
                                                      llvm::StringRef force) {
  auto [name, rankText] = force.split(':');
  std::optional<Kind> kind = parseKind(name);
  if (!kind) {
    TC_TRY_LET(schedule, parseSchedule(force));
    bool applies = !propose(problem, kindOf(schedule), device, 1).empty();
    return applies ? std::optional(schedule) : std::nullopt;
  }

  uint16_t rank = 0;
  if (name != force && rankText.getAsInteger(10, rank))
    return invalidArgument("schedule '", force.str(),
                           "' needs a rank after the colon, as in 'mma:3'");
  std::vector<Candidate> candidates = propose(problem, *kind, device, rank + 1);
  if (candidates.empty())
    return std::optional<Schedule>();
  return std::optional(
      candidates[std::min<size_t>(rank, candidates.size() - 1)].schedule);
}

Result<Schedule> schedule::chooseSchedule(const Problem &problem,
                                          const DeviceInfo &device,
                                          std::string_view force) {
  if (!force.empty()) {
    TC_TRY_LET(forced, forcedSchedule(problem, device, force));
    if (forced)
      return *forced;
  }

  std::vector<Candidate> candidates;
  for (Kind kind : kindsWorthTrying(problem, device))
    llvm::append_range(candidates, propose(problem, kind, device, 1));
  if (candidates.empty())
    return invalidArgument("a kernel over ", toString(problem),
                           " is too large for one launch");
  sortByTime(candidates);
  return candidates.front().schedule;
}
