//===- Slices.cpp - Launches that repeat for each slice -------------------===//

#include "runtime/Slices.h"

#include "runtime/Errors.h"
#include "runtime/Frame.h"

#include <chrono>
#include <cmath>
#include <numeric>

using namespace tensorc;
using namespace tensorc::runtime;

/// Whether it has a step for each loop, and moves by less than 2^62 bytes.
static bool suitsLoops(const Window &window, std::span<const int64_t> counts) {
  if (window.steps.size() != counts.size())
    return false;
  double reach = 0;
  for (size_t loop = 0; loop < counts.size(); ++loop)
    reach += std::abs(double(window.steps[loop])) * double(counts[loop] - 1);
  return reach < 0x1p62;
}

static Status verifyStage(const SliceStage &stage,
                          std::span<const int64_t> counts,
                          std::span<const Launch> launches) {
  for (const Window &window : stage.windows)
    if (window.launch < 0 || window.launch >= stage.launches ||
        window.argument < 0 ||
        window.argument >= std::ssize(launches[window.launch].arguments) ||
        !suitsLoops(window, counts))
      return invalidArgument("the window on argument ", window.argument,
                             " of launch ", window.launch,
                             " does not fit its stage");
  if (stage.role > SliceStage::Closing)
    return invalidArgument("a stage has the unknown role ", stage.role);
  return {};
}

static Status verifyLoops(const Section &section) {
  int64_t slices = 1;
  for (int64_t count : section.counts)
    if (count < 2 || __builtin_mul_overflow(slices, count, &slices))
      return invalidArgument("slices cannot have loops of the lengths ",
                             formatList(section.counts));
  if (section.outputLoops < 0 ||
      section.outputLoops > std::ssize(section.counts))
    return invalidArgument(section.outputLoops, " of ", section.counts.size(),
                           " loops cannot be over the output");
  return {};
}

Status runtime::verifySlices(const LaunchPlan &plan) {
  if (!plan.slices)
    return {};
  if (plan.formulas)
    return invalidArgument("a dynamic plan cannot have slices");
  std::span<const Launch> rest = plan.launches;
  for (const Section &section : plan.slices->sections) {
    TC_TRY(verifyLoops(section));
    for (const SliceStage &stage : section.stages) {
      if (stage.launches < 0 || stage.launches > std::ssize(rest))
        return invalidArgument("a stage has ", stage.launches,
                               " launches, but ", rest.size(), " are left");
      TC_TRY(verifyStage(stage, section.counts, rest));
      rest = rest.subspan(stage.launches);
    }
  }
  if (!rest.empty())
    return invalidArgument(rest.size(), " launches are in no stage");
  return {};
}

static int64_t productOf(std::span<const int64_t> counts) {
  return std::reduce(counts.begin(), counts.end(), int64_t(1),
                     std::multiplies());
}

namespace {
class SliceLoop {
public:
  SliceLoop(const SliceOptions &selection, Frame &frame,
            const SliceRunner &runner)
      : selection(selection), frame(frame), runner(runner) {}

  /// Sections must come in their order.
  Status run(const Section &section, bool isSelected);

private:
  using Clock = std::chrono::steady_clock;

  uint64_t moveTo(const Section &section, int64_t slice);
  Status runStage(const SliceStage &stage, size_t firstLaunch);
  Status poll();

  const SliceOptions &selection;
  Frame &frame;
  const SliceRunner &runner;
  size_t nextSection = 0;
  std::vector<int64_t> indices, offsets;

  int64_t slicesPerPoll = 1, slicesToPoll = 1;
  Clock::time_point lastPoll = Clock::now();
};
} // namespace

/// Gives the loops that are then at a short chunk.
uint64_t SliceLoop::moveTo(const Section &section, int64_t slice) {
  uint64_t atLast = 0;
  indices.resize(section.counts.size());
  for (size_t loop = indices.size(); loop-- > 0;) {
    int64_t count = section.counts[loop];
    indices[loop] = slice % count;
    slice /= count;
    atLast |= uint64_t(indices[loop] == count - 1) << loop;
  }
  return atLast & section.shortLoops;
}

Status SliceLoop::runStage(const SliceStage &stage, size_t firstLaunch) {
  auto window = stage.windows.begin();
  for (int64_t launch = 0; launch < stage.launches; ++launch) {
    offsets.assign(frame.launches()[firstLaunch + launch].arguments.size(), 0);
    for (; window != stage.windows.end() && window->launch == launch; ++window)
      offsets[window->argument] = std::inner_product(
          indices.begin(), indices.end(), window->steps.begin(), int64_t(0));
    frame.offsets = offsets;
    TC_TRY(runner.launch(firstLaunch + launch));
  }
  return {};
}

/// Work that is queued cannot be cancelled, so this waits for it. That stalls a
/// GPU, and is therefore done only about 50 times a second.
Status SliceLoop::poll() {
  if (!selection.cancelled || --slicesToPoll > 0)
    return {};
  TC_TRY(runner.wait());
  Clock::time_point now = Clock::now();
  if (now - std::exchange(lastPoll, now) < std::chrono::milliseconds(20))
    slicesPerPoll *= 2;
  slicesToPoll = slicesPerPoll;
  if (selection.cancelled())
    return makeError(ErrorCode::Cancelled, "the run was cancelled");
  return {};
}

Status SliceLoop::run(const Section &section, bool isSelected) {
  int64_t count = productOf(section.counts);
  int64_t perPart =
      productOf(std::span(section.counts).subspan(section.outputLoops));
  int64_t first = isSelected ? selection.first : 0;
  int64_t end = isSelected ? selection.end.value_or(count) : count;
  uint64_t outputLoops = (uint64_t(1) << section.outputLoops) - 1;
  slicesPerPoll = slicesToPoll = 1;

  size_t launch = 0;
  for (int64_t slice = first; slice < end; ++slice) {
    if (slice != first)
      TC_TRY(poll());
    uint64_t shortLoops = moveTo(section, slice);
    auto isDue = [&](const SliceStage &stage) {
      bool suitsPart = stage.shortLoops == (shortLoops & outputLoops);
      switch (stage.role) {
      case SliceStage::Blank:
        return slice == first && end - first < count;
      case SliceStage::Opening:
        return suitsPart && (slice == first || slice % perPart == 0);
      case SliceStage::Closing:
        return suitsPart && (slice + 1 == end || (slice + 1) % perPart == 0);
      case SliceStage::Slice:
        break;
      }
      return stage.shortLoops == shortLoops;
    };
    launch = nextSection;
    for (const SliceStage &stage : section.stages) {
      if (isDue(stage))
        TC_TRY(runStage(stage, launch));
      launch += stage.launches;
    }
  }
  nextSection = launch;
  return {};
}

Status runtime::runSlices(Frame &frame, const SliceRunner &runner) {
  const Slices &slices = *frame.launchPlan().slices;
  const SliceOptions *selection = frame.selectedSlices();
  SliceLoop loop(selection ? *selection : slices.selection, frame, runner);
  for (const Section &section : slices.sections)
    TC_TRY(loop.run(section, slices.isDivisible && !section.counts.empty()));
  return {};
}

int64_t runtime::countAllSlices(const Slices &slices) {
  int64_t count = 1;
  if (slices.isDivisible)
    for (const Section &section : slices.sections)
      count = std::max(count, productOf(section.counts));
  return count;
}
