//===- SelectedSlices.cpp - A plan that runs some of another's slices -----===//

#include "runtime/Errors.h"
#include "runtime/Executable.h"
#include "runtime/Slices.h"

using namespace tensorc;
using namespace tensorc::runtime;

namespace {
class SelectedSlices final : public Executable {
public:
  SelectedSlices(CompiledModule outline, Signature signature, Plan whole)
      : Executable(std::move(outline), 0, std::move(signature)),
        whole(std::move(whole)) {}

  Status load(Device device) override { return whole.load(device); }

private:
  Status replay(const LaunchPlan &, const Signature &, const Operands &operands,
                Device, const RunOptions &options) override {
    Operands selected = operands;
    // A selection from this one has narrowed it already.
    if (!selected.slices)
      selected.slices = &plan.slices->selection;
    return of(whole).run(selected, options);
  }

  const Plan whole;
};
} // namespace

int64_t tensorc::countSlices(const Plan &plan) {
  const Slices *slices = Executable::of(plan).plan.slices.get();
  if (!slices)
    return 1;
  return slices->selection.end.value_or(countAllSlices(*slices)) -
         slices->selection.first;
}

Result<Plan> tensorc::selectSlices(const Plan &plan,
                                   const SliceOptions &options) {
  int64_t count = countSlices(plan), end = options.end.value_or(count);
  if (options.first < 0 || options.first >= end || end > count)
    return invalidArgument("the slices from ", options.first, " up to ", end,
                           " are not one or more of the plan's ", count);
  const Executable &whole = Executable::of(plan);
  if (!whole.plan.slices)
    return plan;

  auto slices = std::make_shared<Slices>(*whole.plan.slices);
  SliceOptions &selection = slices->selection;
  selection.end = selection.first + end;
  selection.first += options.first;
  if (options.cancelled)
    selection.cancelled = options.cancelled;
  CompiledModule outline{.target = whole.module.target,
                         .arch = whole.module.arch,
                         .entries = {whole.plan}};
  outline.entries.front().slices = std::move(slices);
  TC_TRY_LET(signature, Signature::of(whole.plan));
  return Plan(std::make_shared<SelectedSlices>(std::move(outline),
                                               std::move(signature), plan));
}
