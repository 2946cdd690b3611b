//===- Schedule.cpp - The text form of schedules --------------------------===//

#include "lib/Schedule/Schedule.h"

#include "runtime/Errors.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"

#include <cmath>

using namespace tensorc;
using namespace tensorc::schedule;
using llvm::StringRef;

/// Indexed by Kind.
static constexpr std::string_view kKindNames[] = {
    "flat", "row", "column", "transpose", "mma",
    "fma",  "tma", "wgmma",  "chain"};

static void visitFields(SweepSchedule &schedule, auto visit) {
  visit("threads", schedule.threads);
  visit("width", schedule.width);
  visit("repeat", schedule.repeat);
  if (schedule.kind == Kind::Flat)
    return;
  visit("team", schedule.team);
  visit("unroll", schedule.unroll);
}

static void visitFields(TransposeSchedule &schedule, auto visit) {
  visit("tile", schedule.tile);
  visit("threads", schedule.threads);
}

static void visitFields(ContractionSchedule &schedule, auto visit) {
  visit("tile", schedule.tile);
  visit("warps", schedule.warps);
  visit("stages", schedule.stages);
  visit("blocks", schedule.blocks);
  visit("swapped", schedule.swapped);
}

static void visitFields(WarpgroupSchedule &schedule, auto visit) {
  visit("tile", schedule.tile);
  visit("consumers", schedule.consumers);
  visit("stages", schedule.stages);
  visit("resident", schedule.resident);
  visit("swapped", schedule.swapped);
}

static void visitFields(ChainSchedule &schedule, auto visit) {
  visit("tile", schedule.tile);
  visit("threads", schedule.threads);
  visit("blocks", schedule.blocks);
}

static void visitFields(Schedule &schedule, auto visit) {
  std::visit([&](auto &held) { visitFields(held, visit); }, schedule);
}

static Schedule blankSchedule(Kind kind) {
  if (kind == Kind::Transpose)
    return TransposeSchedule{};
  if (kind == Kind::Wgmma)
    return WarpgroupSchedule{};
  if (kind == Kind::Mma || kind == Kind::Fma || kind == Kind::Tma)
    return ContractionSchedule{kind};
  if (kind == Kind::Chain)
    return ChainSchedule{};
  return SweepSchedule{kind};
}

static bool consumeValue(StringRef &text, int64_t &value) {
  uint32_t number = 0;
  bool failed = text.consumeInteger(10, number);
  value = number;
  return !failed;
}

static bool consumeValue(StringRef &text, PerMode &values) {
  while (consumeValue(text, values.emplace_back()))
    if (!text.consume_front(","))
      return true;
  return false;
}

double schedule::overlappedTime(std::initializer_list<double> times) {
  double sum = 0;
  for (double time : times)
    sum += time * time * time;
  return std::cbrt(sum);
}

void schedule::sortByTime(std::vector<Candidate> &candidates) {
  std::ranges::stable_sort(candidates, {}, &Candidate::microseconds);
}

Kind schedule::kindOf(const Schedule &schedule) {
  return std::visit([](const auto &held) { return held.kind; }, schedule);
}

std::string_view schedule::toString(Kind kind) {
  return kKindNames[static_cast<size_t>(kind)];
}

std::optional<Kind> schedule::parseKind(std::string_view name) {
  const std::string_view *found = llvm::find(kKindNames, name);
  if (found == std::end(kKindNames))
    return std::nullopt;
  return static_cast<Kind>(found - kKindNames);
}

std::string schedule::toString(const Schedule &schedule) {
  std::string text(toString(kindOf(schedule)));
  llvm::raw_string_ostream out(text);
  Schedule visited = schedule;
  visitFields(visited, [&](StringRef name, llvm::ArrayRef<int64_t> values) {
    out << " " << name << "=";
    llvm::interleave(values, out, ",");
  });
  return text;
}

Result<Schedule> schedule::parseSchedule(std::string_view text) {
  auto [name, rest] = StringRef(text).trim().split(' ');
  std::optional<Kind> kind = parseKind(name);
  if (!kind)
    return invalidArgument(
        "unknown schedule '", name.str(), "': expected ",
        llvm::join(std::vector<StringRef>(std::begin(kKindNames),
                                          std::end(kKindNames)),
                   ", "));

  Schedule schedule = blankSchedule(*kind);
  StringRef missing;
  visitFields(schedule, [&](StringRef field, auto &value) {
    rest = rest.ltrim();
    if (missing.empty() &&
        !(rest.consume_front(field) && rest.consume_front("=") &&
          consumeValue(rest, value)))
      missing = field;
  });
  if (!missing.empty())
    return invalidArgument("schedule '", text, "' needs a value for '",
                           missing.str(), "'");
  if (!rest.empty())
    return invalidArgument("schedule '", text, "' ends in a stray '",
                           rest.trim().str(), "'");
  return schedule;
}
