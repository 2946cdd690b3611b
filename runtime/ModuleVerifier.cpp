//===- ModuleVerifier.cpp - Whether plan data makes sense -----------------===//

#include "runtime/ModuleVerifier.h"

#include "runtime/Binding.h"
#include "runtime/Errors.h"
#include "runtime/KernelCall.h"
#include "runtime/Layout.h"
#include "runtime/Reports.h"
#include "runtime/Slices.h"

#include <bit>
#include <set>

using namespace tensorc;
using namespace tensorc::runtime;

static Status within(std::string_view kind, const std::string &name,
                     Status status) {
  if (status.ok())
    return status;
  return invalidArgument("in ", kind, " '", name, "', ", status.message());
}

static Status verifyIndex(std::string_view kind, int64_t index, size_t count) {
  if (index < 0 || static_cast<size_t>(index) >= count)
    return invalidArgument(kind, " ", index, " is named, but there are ",
                           count);
  return {};
}

static size_t allInputs(const LaunchPlan &plan) {
  return plan.inputs.size() + plan.hiddenInputs.size();
}

static Status verifyIntermediate(int64_t offset, int64_t bytes,
                                 int64_t workspaceBytes) {
  if (offset < 0 || bytes < 0 || bytes > workspaceBytes - offset)
    return invalidArgument("an intermediate of ", bytes, " bytes at offset ",
                           offset, " lies outside the workspace of ",
                           workspaceBytes, " bytes");
  if (offset % kWorkspaceAlignment != 0)
    return invalidArgument("the offset of an intermediate must be a multiple "
                           "of ",
                           kWorkspaceAlignment, ", but is ", offset);
  return {};
}

static Status verifyArgument(const KernelArgument &argument,
                             const LaunchPlan &plan) {
  switch (argument.kind) {
  case KernelArgument::Input:
    return verifyIndex("input", argument.index, allInputs(plan));
  case KernelArgument::Output:
    return verifyIndex("output", argument.index, plan.outputs.size());
  case KernelArgument::Scalar:
    return verifyIndex("scalar", argument.index, plan.scalars.size());
  case KernelArgument::Number:
    return {};
  case KernelArgument::Workspace:
    break;
  }
  return verifyIntermediate(argument.index, argument.bytes,
                            plan.workspaceBytes);
}

static Status verifyCount(std::string_view what, int64_t count, int64_t most) {
  if (count < 0 || count > most)
    return invalidArgument("the number of ", what, " must be from 0 to ", most,
                           ", but is ", count);
  return {};
}

Status runtime::verifyTensorMaps(const Launch &launch) {
  for (const TensorMap &map : launch.tensorMaps) {
    TC_TRY(verifyIndex("argument", map.argument, launch.arguments.size()));
    if (KernelArgument::Kind kind = launch.arguments[map.argument].kind;
        kind == KernelArgument::Scalar || kind == KernelArgument::Number)
      return invalidArgument("a tensor map must view a buffer, but argument ",
                             map.argument, " is a scalar");
    TC_TRY(check(map));
  }
  return {};
}

static Status verifyLaunch(const Launch &launch, const LaunchPlan &plan) {
  TC_TRY(verifyCount("blocks", launch.kernel.blocks, INT64_MAX));
  TC_TRY(verifyCount("threads", launch.kernel.threads, INT32_MAX));
  TC_TRY(verifyCount("shared bytes", launch.kernel.sharedBytes, INT32_MAX));
  for (const KernelArgument &argument : launch.arguments)
    TC_TRY(verifyArgument(argument, plan));
  if (launch.reports && !plan.kernel)
    TC_TRY(verifyReports(*launch.reports, launch.arguments.size()));
  // A tile kernel's maps are checked when a launch completes them.
  return plan.kernel ? Status() : verifyTensorMaps(launch);
}

static Status verifyKernel(const LaunchPlan &plan) {
  if (plan.launches.size() != 1 || !plan.launches[0].arguments.empty() ||
      plan.formulas || plan.slices)
    return invalidArgument("a tile kernel must be a single launch that has no "
                           "arguments of its own");
  const std::vector<Kernel::Parameter> &parameters = plan.kernel->parameters;
  for (const Kernel::Parameter &parameter : parameters) {
    TC_TRY(validate({parameter.dtype}, "a parameter"));
    if (parameter.multipleOf < 1 ||
        !std::has_single_bit<uint64_t>(parameter.multipleOf))
      return invalidArgument(
          "a parameter must be a multiple of a power of two, not of ",
          parameter.multipleOf);
    if (elementAlignment(parameter.dtype) != byteWidth(parameter.dtype))
      return invalidArgument("a tile kernel cannot take ",
                             toString(parameter.dtype));
  }
  if (const Reports *reports = plan.launches[0].reports.get())
    return verifyReports(*reports, parameters.size() + 1 + kGridAxes);
  return {};
}

static Status verifyOperands(const LaunchPlan &plan) {
  for (size_t i = 0; i < plan.inputs.size(); ++i)
    TC_TRY(validate(plan.inputs[i], "input " + std::to_string(i)));
  for (size_t i = 0; i < plan.outputs.size(); ++i)
    TC_TRY(validateOutput(plan.outputs[i], "output " + std::to_string(i)));
  for (size_t i = 0; i < plan.scalars.size(); ++i)
    TC_TRY(validate({plan.scalars[i]}, "scalar " + std::to_string(i)));
  for (int64_t output : plan.hiddenInputs)
    TC_TRY(verifyIndex("output", output, plan.outputs.size()));
  for (const InPlacePair &pair : plan.inPlace) {
    TC_TRY(verifyIndex("input", pair.input, allInputs(plan)));
    TC_TRY(verifyIndex("output", pair.output, plan.outputs.size()));
  }
  return {};
}

static Status verifyEntry(const LaunchPlan &plan) {
  if (plan.kernel)
    TC_TRY(verifyKernel(plan));
  TC_TRY(verifyOperands(plan));
  TC_TRY(verifyCount("workspace bytes", plan.workspaceBytes, INT64_MAX));
  for (const Launch &launch : plan.launches)
    TC_TRY(within("kernel", launch.kernel.name, verifyLaunch(launch, plan)));
  return verifySlices(plan);
}

/// Checks that each dynamic number has its formula, and what holds at any size.
static Status verifyDynamicEntry(LaunchPlan plan) {
  size_t dynamic = 0;
  forEachNumber(plan, [&](int64_t number) { dynamic += number == kDynamic; });
  if (dynamic != plan.formulas->numbers.size())
    return invalidArgument(dynamic, " numbers are dynamic, but there are ",
                           plan.formulas->numbers.size(), " formulas");
  for (Launch &launch : plan.launches) {
    for (int64_t *count : {&launch.kernel.blocks, &launch.kernel.threads})
      *count = *count == kDynamic ? 0 : *count;
    for (KernelArgument &argument : launch.arguments)
      if (argument.kind == KernelArgument::Workspace)
        argument.index = argument.bytes = 0;
  }
  plan.workspaceBytes = 0;
  for (std::vector<TensorType> *types : {&plan.inputs, &plan.outputs})
    for (TensorType &type : *types)
      type = smallestOf(type);
  return verifyEntry(plan);
}

Status runtime::verifyModule(const CompiledModule &module) {
  if (module.target != Target::Cuda && module.target != Target::Cpu &&
      module.target != Target::Sim)
    return invalidArgument("it has code for the unknown target ",
                           static_cast<int>(module.target));
  std::set<std::string_view> names;
  for (const LaunchPlan &plan : module.entries) {
    if (!names.insert(plan.name).second)
      return invalidArgument("two entries are named '", plan.name, "'");
    TC_TRY(
        within("entry", plan.name,
               plan.formulas ? verifyDynamicEntry(plan) : verifyEntry(plan)));
  }
  return {};
}
