//===- ModuleCall.cpp - What generated objects call -----------------------===//

#include "runtime/ModuleCall.h"

#include "runtime/Binding.h"
#include "runtime/CApi/Convert.h"
#include "runtime/CudaDriver.h"
#include "runtime/Executable.h"

#include <array>
#include <atomic>
#include <memory_resource>
#include <span>

using namespace tensorc;
using namespace tensorc::runtime;

/// Gives the handle in `slot`, which `create` makes on first use. Of threads
/// that race, the first to finish wins. A failure is not remembered.
template <typename Handle, typename Create>
static tensorc_status lazily(void *&slot, Handle *&handle, Create create,
                             void (*destroy)(Handle *)) {
  std::atomic_ref shared(slot);
  void *existing = shared.load();
  if (!existing) {
    if (tensorc_status status = create(&handle))
      return status;
    if (shared.compare_exchange_strong(existing, handle))
      return TENSORC_OK;
    destroy(handle);
  }
  handle = static_cast<Handle *>(existing);
  return TENSORC_OK;
}

static tensorc_status createPlan(void *&moduleSlot, const void *bytes,
                                 size_t size, size_t entry,
                                 tensorc_plan **plan) {
  tensorc_module *module = nullptr;
  auto open = [&](tensorc_module **opened) {
    return tensorc_module_from_bytes(bytes, size, opened);
  };
  if (auto status = lazily(moduleSlot, module, open, tensorc_module_destroy))
    return status;
  const char *const *names = nullptr;
  size_t count = 0;
  if (auto status = tensorc_module_get_entries(module, &names, &count))
    return status;
  return tensorc_module_plan(module, names[entry], TENSORC_TARGET_AUTO, plan);
}

/// If there is no driver, the run will say so.
static tensorc_device deviceOfOperands(tensorc_target target) {
  if (target != TENSORC_TARGET_CUDA)
    return {TENSORC_DEVICE_HOST, 0};
  Result<const CudaDriver *> cuda = CudaDriver::open();
  return {TENSORC_DEVICE_CUDA, cuda.ok() ? (*cuda)->currentOrdinal() : 0};
}

static tensorc_status run(const tensorc_plan *plan, void *const *arguments,
                          const tensorc_run_options *options) {
  const tensorc_plan_info *info = nullptr;
  if (tensorc_status status = tensorc_plan_get_info(plan, &info))
    return status;
  tensorc_device device = deviceOfOperands(info->target);

  std::array<std::byte, 2048> stack;
  std::pmr::monotonic_buffer_resource arena(stack.data(), stack.size());
  auto takeViews = [&](std::span<const tensorc_type> types) {
    std::pmr::vector<tensorc_view> views(&arena);
    views.reserve(types.size());
    for (const tensorc_type &type : types)
      views.push_back({*arguments++, type.dtype, type.rank, type.shape,
                       type.strides, device});
    return views;
  };
  auto inputs = takeViews({info->inputs, info->input_count});
  std::pmr::vector<tensorc_scalar> scalars(&arena);
  for (tensorc_dtype dtype : std::span(info->scalars, info->scalar_count))
    scalars.push_back(
        {static_cast<tensorc_dtype>(passedAs(static_cast<DType>(dtype))),
         *arguments++});
  auto outputs = takeViews({info->outputs, info->output_count});
  return tensorc_plan_run(plan, inputs.data(), inputs.size(), outputs.data(),
                          outputs.size(), scalars.data(), scalars.size(),
                          options);
}

/// `*sized` becomes the plan for the sizes that follow the other `arguments`.
static Status specialize(const Plan &plan, void *const *arguments,
                         tensorc_plan **sized) {
  const LaunchPlan &entry = Executable::of(plan).plan;
  const void *given = arguments[entry.inputs.size() + entry.scalars.size() +
                                entry.outputs.size()];
  TC_TRY_LET(bound, bindSymbols(entry, {static_cast<const int64_t *>(given),
                                        entry.formulas->symbols}));
  return capi::givePlan(plan.specialize(bound.inputs, bound.outputs), sized);
}

static tensorc_status runDynamic(const Plan &plan, void *const *arguments,
                                 const tensorc_run_options *options) {
  tensorc_plan *sized = nullptr;
  tensorc_status status =
      capi::guard([&] { return specialize(plan, arguments, &sized); });
  if (status == TENSORC_OK)
    status = run(sized, arguments, options);
  tensorc_plan_destroy(sized);
  return status;
}

tensorc_status tensorc_call_embedded(void **handles, const void *bytes,
                                     size_t size, size_t entry,
                                     void *const *arguments,
                                     const tensorc_run_options *options) {
  tensorc_plan *plan = nullptr;
  auto create = [&](tensorc_plan **created) {
    return createPlan(handles[0], bytes, size, entry, created);
  };
  if (auto status =
          lazily(handles[1 + entry], plan, create, tensorc_plan_destroy))
    return status;
  if (const Plan &held = capi::planOf(*plan); held.isDynamic())
    return runDynamic(held, arguments, options);
  return run(plan, arguments, options);
}
