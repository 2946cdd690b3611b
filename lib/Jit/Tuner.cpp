//===- Tuner.cpp - Choosing a plan by timing several ----------------------===//

#include "lib/Jit/Tuner.h"

#include "lib/Jit/PlannedProgram.h"
#include "lib/Jit/TuningRig.h"
#include "lib/Pipeline/Pipeline.h"
#include "runtime/Errors.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/ThreadPool.h"

#include <numeric>

using namespace tensorc;
using namespace tensorc::jit;
using runtime::CompiledModule;
using Clock = std::chrono::steady_clock;

static constexpr unsigned kMaxThreads = 16;
/// For each kernel of the best variant, and of the second best.
static constexpr std::array<size_t, 2> kCandidates = {17, 9};
/// Schedules seldom make up for a variant that starts this much slower.
static constexpr double kHopelessRatio = 1.5;
/// A kernel matters if it takes this share of its plan's time.
static constexpr double kSmallestShare = 0.03;
static constexpr size_t kFinalists = 3;
/// A plan must beat the untuned one by more than the noise of timing.
static constexpr double kNoise = 0.01;

namespace {
/// One plan that has been compiled and timed.
struct Trial {
  PlannedProgram *variant = nullptr;
  PlannedProgram::Choice choice;
  LoadedModule loaded;
  double microseconds = 0;
  std::vector<double> nestMicroseconds;
};

class Tuner {
public:
  Tuner(TuningRig &rig, Deadline deadline)
      : rig(rig), deadline(deadline),
        threads({.ThreadsRequested = kMaxThreads, .Limit = true}) {}

  Status tryVariants(mlir::ModuleOp program, const CompileOptions &options);
  void trySchedules();
  void tryCombinations();
  CompiledModule chooseWinner();

private:
  Status runTrial(PlannedProgram &variant, const PlannedProgram::Choice &choice,
                  Deadline latest);
  /// `compiles` counts this trial's, and those that must follow it in turn.
  void startTrial(PlannedProgram &variant, const PlannedProgram::Choice &choice,
                  int compiles);
  bool hasTimeFor(int compiles);
  std::vector<const Trial *> fastestTrials(size_t count) const;
  size_t rankKernels(const Trial &first, size_t count);

  TuningRig &rig;
  const Deadline deadline;
  std::deque<PlannedProgram> variants;
  const Trial *untuned = nullptr;

  /// Guards the members below it while trials run.
  std::mutex mutex;
  std::deque<Trial> trials;
  Clock::duration slowestCompile{};
  /// What the last step needs at the least.
  Clock::duration reserve{};

  llvm::StdThreadPool threads;
};
} // namespace

Status Tuner::runTrial(PlannedProgram &variant,
                       const PlannedProgram::Choice &choice, Deadline latest) {
  Clock::time_point began = Clock::now();
  TC_TRY_LET(module, variant.compile(choice));
  TC_TRY_LET(loaded, rig.load(std::move(module), latest));
  Clock::duration compiling = Clock::now() - began;
  TC_TRY_LET(times, rig.timeKernels(loaded, latest));

  Trial trial{&variant, choice, std::move(loaded),
              std::reduce(times.begin(), times.end())};
  for (size_t launch :
       variant.findLaunches(trial.loaded.module.entries.front()))
    trial.nestMicroseconds.push_back(times[launch]);
  trial.nestMicroseconds.resize(variant.nests.size());

  std::lock_guard lock(mutex);
  slowestCompile = std::max(slowestCompile, compiling);
  trials.push_back(std::move(trial));
  return {};
}

bool Tuner::hasTimeFor(int compiles) {
  std::lock_guard lock(mutex);
  return Clock::now() + compiles * slowestCompile + reserve < deadline;
}

/// A trial that fails, as one that exceeds the memory limit does, drops out.
void Tuner::startTrial(PlannedProgram &variant,
                       const PlannedProgram::Choice &choice, int compiles) {
  threads.async([this, &variant, choice, compiles] {
    if (hasTimeFor(compiles))
      (void)runTrial(variant, choice, deadline - reserve);
  });
}

Status Tuner::tryVariants(mlir::ModuleOp program,
                          const CompileOptions &options) {
  auto modelsChoice = [](const PlannedProgram &variant) {
    return PlannedProgram::Choice(variant.nests.size());
  };
  TC_TRY_LET(planned, PlannedProgram::of(program, options, 0));
  PlannedProgram &first = variants.emplace_back(std::move(planned));
  auto firstTrial = threads.async(
      [&] { return runTrial(first, modelsChoice(first), Deadline::max()); });

  // Planning can be slow, and most of the time is for the schedules.
  Deadline latest = Clock::now() + (deadline - Clock::now()) / 8;
  for (unsigned number = 1; number < kPipelineVariants && Clock::now() < latest;
       ++number) {
    Result<PlannedProgram> other = PlannedProgram::of(program, options, number);
    if (!other.ok() ||
        std::ranges::count(variants, other->text, &PlannedProgram::text))
      continue;
    PlannedProgram &variant = variants.emplace_back(std::move(*other));
    startTrial(variant, modelsChoice(variant), /*compiles=*/2);
  }
  threads.wait();
  TC_TRY(firstTrial.get());

  untuned = &*std::ranges::find(trials, &first, &Trial::variant);
  reserve = std::chrono::microseconds(
      std::lround(2 * (kFinalists + 1) * untuned->microseconds));
  return {};
}

std::vector<const Trial *> Tuner::fastestTrials(size_t count) const {
  std::vector<const Trial *> sorted;
  sorted.reserve(trials.size());
  for (const Trial &trial : trials)
    sorted.push_back(&trial);
  std::ranges::stable_sort(sorted, {}, &Trial::microseconds);
  sorted.resize(std::min(count, sorted.size()));
  return sorted;
}

/// Starts to rank the kernels that matter, and says how many those are.
size_t Tuner::rankKernels(const Trial &first, size_t count) {
  size_t ranked = 0;
  for (auto [index, time] : llvm::enumerate(first.nestMicroseconds)) {
    if (time < kSmallestShare * first.microseconds)
      continue;
    ++ranked;
    threads.async([this, variant = first.variant, index, count] {
      if (hasTimeFor(/*compiles=*/1))
        variant->rank(variant->nests[index], count);
    });
  }
  return ranked;
}

/// A nest that has run out of candidates goes back to its first. There is no
/// such round if all have.
static std::optional<PlannedProgram::Choice>
choiceInRound(const PlannedProgram &variant, size_t round) {
  PlannedProgram::Choice choice;
  choice.reserve(variant.nests.size());
  for (const PlannedProgram::Nest &nest : variant.nests)
    choice.push_back(round < nest.candidates.size() ? round : 0);
  if (!llvm::is_contained(choice, round))
    return std::nullopt;
  return choice;
}

void Tuner::trySchedules() {
  std::vector<const Trial *> best = fastestTrials(kCandidates.size());
  double limit = kHopelessRatio * best.front()->microseconds;
  size_t mostKernels = 0;
  for (auto [first, count] : llvm::zip_first(best, kCandidates))
    if (first->microseconds <= limit)
      mostKernels = std::max(mostKernels, rankKernels(*first, count));
  threads.wait();

  // With one kernel, the best combination is one of the rounds.
  int compiles = mostKernels > 1 ? 2 : 1;
  for (size_t round = 1; round < kCandidates.front(); ++round)
    for (const Trial *first : best)
      if (auto choice = choiceInRound(*first->variant, round))
        startTrial(*first->variant, *choice, compiles);
  threads.wait();
}

void Tuner::tryCombinations() {
  std::vector<std::pair<PlannedProgram *, PlannedProgram::Choice>> untried;
  for (PlannedProgram &variant : variants) {
    PlannedProgram::Choice choice(variant.nests.size());
    std::vector<double> fastest(choice.size(), INFINITY);
    auto own = llvm::make_filter_range(
        trials, [&](const Trial &trial) { return trial.variant == &variant; });
    for (const Trial &trial : own) {
      for (auto [nest, time] : llvm::enumerate(trial.nestMicroseconds)) {
        if (time >= fastest[nest])
          continue;
        fastest[nest] = time;
        choice[nest] = trial.choice[nest];
      }
    }
    if (!own.empty() && llvm::none_of(own, [&](const Trial &trial) {
          return trial.choice == choice;
        }))
      untried.emplace_back(&variant, std::move(choice));
  }
  for (const auto &[variant, choice] : untried)
    startTrial(*variant, choice, /*compiles=*/1);
  threads.wait();
}

/// By now a long load may have lowered the clock rate, which changes the order.
/// So a winner must also have beaten the untuned plan's first, cool time.
CompiledModule Tuner::chooseWinner() {
  std::vector<const LoadedModule *> finalists = {&untuned->loaded};
  for (const Trial *trial : fastestTrials(kFinalists))
    if (trial->microseconds < untuned->microseconds)
      finalists.push_back(&trial->loaded);
  if (finalists.size() == 1)
    return untuned->loaded.module;
  Result<std::vector<double>> times = rig.timePlans(finalists, deadline);
  if (!times.ok())
    return untuned->loaded.module;
  times->front() *= 1 - kNoise;
  return finalists[std::ranges::min_element(*times) - times->begin()]->module;
}

Result<CompiledModule> jit::tune(mlir::ModuleOp program,
                                 const CompileOptions &options, Device device,
                                 std::chrono::milliseconds budget) {
  TC_TRY_LET(rig, TuningRig::create(device));
  Tuner tuner(*rig, Clock::now() + budget);
  TC_TRY(tuner.tryVariants(program, options));
  // A schedule that the caller names is not ours to change.
  if (options.schedule.empty()) {
    tuner.trySchedules();
    tuner.tryCombinations();
  }
  return tuner.chooseWinner();
}
