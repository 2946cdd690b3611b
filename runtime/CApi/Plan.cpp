//===- Plan.cpp - Plans, for C --------------------------------------------===//

#include "runtime/CApi/Convert.h"
#include "tensorc/Slices.h"

using namespace tensorc;
using namespace tensorc::capi;

/// A plan, and all that its `info` points to.
struct tensorc_plan {
  explicit tensorc_plan(Plan compiled)
      : plan(std::move(compiled)), explanation(plan.explain()) {
    for (const TensorType &type : plan.inputs())
      inputs.push_back(borrowType(type));
    for (const TensorType &type : plan.outputs())
      outputs.push_back(borrowType(type));
    for (DType dtype : plan.scalars())
      scalars.push_back(static_cast<tensorc_dtype>(dtype));
    info = {.target = static_cast<tensorc_target>(plan.target()),
            .inputs = inputs.data(),
            .input_count = inputs.size(),
            .outputs = outputs.data(),
            .output_count = outputs.size(),
            .scalars = scalars.data(),
            .scalar_count = scalars.size(),
            .workspace_bytes = plan.workspaceBytes(),
            .explanation = explanation.c_str(),
            .slice_count = countSlices(plan)};
  }

  Plan plan;
  std::string explanation;
  std::vector<tensorc_type> inputs;
  std::vector<tensorc_type> outputs;
  std::vector<tensorc_dtype> scalars;
  tensorc_plan_info info;
};

Status capi::givePlan(const Result<Plan> &plan, tensorc_plan **handle) {
  if (plan.ok())
    *handle = new tensorc_plan(*plan);
  return plan.status();
}

const Plan &capi::planOf(const tensorc_plan &handle) { return handle.plan; }

void tensorc_plan_destroy(tensorc_plan *plan) { delete plan; }

int tensorc_has_gpu() {
  bool present = false;
  guard([&] {
    present = hasGpu();
    return Status();
  });
  return present;
}

tensorc_status tensorc_plan_get_info(const tensorc_plan *plan,
                                     const tensorc_plan_info **info) {
  return guard([&]() -> Status {
    TC_TRY(clearResult(info, "the place for the info"));
    TC_TRY(require(plan, "the plan"));
    *info = &plan->info;
    return {};
  });
}

static Result<std::vector<TensorType>>
readTypes(const tensorc_type *given, size_t count, const std::string &role) {
  TC_TRY(requireArray(given, count, ("the array of " + role + "s").c_str()));
  std::vector<TensorType> types(count);
  for (size_t index = 0; index < count; ++index) {
    TC_TRY_LET(type,
               readType(given[index], role + " " + std::to_string(index)));
    types[index] = std::move(type);
  }
  return types;
}

tensorc_status
tensorc_plan_specialize(const tensorc_plan *plan, const tensorc_type *inputs,
                        size_t input_count, const tensorc_type *outputs,
                        size_t output_count, tensorc_plan **specialized) {
  return guard([&]() -> Status {
    TC_TRY(clearResult(specialized, "the place for the plan"));
    TC_TRY(require(plan, "the plan"));
    TC_TRY_LET(from, readTypes(inputs, input_count, "input"));
    TC_TRY_LET(to, readTypes(outputs, output_count, "output"));
    return givePlan(plan->plan.specialize(from, to), specialized);
  });
}

tensorc_status tensorc_plan_select_slices(const tensorc_plan *plan,
                                          int64_t first, int64_t end,
                                          int (*cancelled)(void *context),
                                          void *context,
                                          tensorc_plan **selected) {
  return guard([&]() -> Status {
    TC_TRY(clearResult(selected, "the place for the plan"));
    TC_TRY(require(plan, "the plan"));
    SliceOptions options{first, end};
    if (cancelled)
      options.cancelled = [=] { return cancelled(context) != 0; };
    return givePlan(selectSlices(plan->plan, options), selected);
  });
}

tensorc_status tensorc_plan_load(const tensorc_plan *plan,
                                 tensorc_device device) {
  return guard([&]() -> Status {
    TC_TRY(require(plan, "the plan"));
    TC_TRY_LET(where, readDevice(device));
    return plan->plan.load(where);
  });
}

namespace {
struct RunArguments {
  std::vector<TensorView> inputs;
  std::vector<TensorView> outputs;
  std::vector<Scalar> scalars;
};
} // namespace

tensorc_status
tensorc_plan_run(const tensorc_plan *plan, const tensorc_view *inputs,
                 size_t input_count, const tensorc_view *outputs,
                 size_t output_count, const tensorc_scalar *scalars,
                 size_t scalar_count, const tensorc_run_options *options) {
  return guard([&]() -> Status {
    TC_TRY(require(plan, "the plan"));
    TC_TRY(requireArray(scalars, scalar_count, "the array of scalars"));
    Reused<RunArguments> room;
    TC_TRY_LET(from, readViews(inputs, input_count, "input", room->inputs));
    TC_TRY_LET(to, readViews(outputs, output_count, "output", room->outputs));
    room->scalars.resize(scalar_count);
    for (size_t index = 0; index < scalar_count; ++index) {
      TC_TRY_LET(scalar, readScalar(scalars[index]));
      room->scalars[index] = scalar;
    }
    TC_TRY_LET(run, readRunOptions(options));
    return plan->plan.run(from, room->scalars, to, run);
  });
}
