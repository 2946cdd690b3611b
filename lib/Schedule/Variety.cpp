//===- Variety.cpp - Picking candidates that differ -----------------------===//

#include "lib/Schedule/Variety.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace tensorc;
using namespace tensorc::schedule;

/// No model is wrong by more than this factor.
static constexpr double kHopelessRatio = 3;
/// How much slower a pick makes its nearest neighbours look.
static constexpr double kCrowding = 0.12;

/// One for equal schedules, and zero for those of different kinds. A schedule's
/// first decision, such as its tile, counts as much as all the others.
static double likeness(llvm::StringRef first, llvm::StringRef second) {
  llvm::SmallVector<llvm::StringRef> ours(llvm::split(first, ' '));
  llvm::SmallVector<llvm::StringRef> theirs(llvm::split(second, ' '));
  if (ours.front() != theirs.front())
    return 0;
  if (ours == theirs)
    return 1;
  double equal = 0;
  for (auto [our, their] : llvm::drop_begin(llvm::zip(ours, theirs), 2))
    equal += our == their;
  return ((ours[1] == theirs[1]) +
          equal / std::max<double>(ours.size() - 2, 1)) /
         2;
}

std::vector<Candidate>
schedule::pickVaried(llvm::ArrayRef<Candidate> candidates, size_t count) {
  struct Entry {
    const Candidate *candidate;
    std::string text;
    double apparentTime;
  };
  std::vector<Entry> entries;
  for (const Candidate &candidate : candidates)
    if (candidate.microseconds <= kHopelessRatio * candidates[0].microseconds)
      entries.push_back(
          {&candidate, toString(candidate.schedule), candidate.microseconds});

  std::vector<Candidate> picked;
  for (auto next = entries.begin();
       next != entries.end() && picked.size() < count;
       next = std::ranges::min_element(entries, {}, &Entry::apparentTime)) {
    picked.push_back(*next->candidate);
    std::string text = next->text;
    std::erase_if(entries,
                  [&](const Entry &entry) { return entry.text == text; });
    for (Entry &entry : entries) {
      double alike = likeness(entry.text, text);
      entry.apparentTime *= 1 + kCrowding * alike * alike;
    }
  }
  return picked;
}
