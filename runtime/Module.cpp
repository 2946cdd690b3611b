//===- Module.cpp - Programs compiled ahead of time -----------------------===//

#include "tensorc/Module.h"

#include "runtime/Errors.h"
#include "runtime/Executable.h"
#include "runtime/Files.h"
#include "runtime/InputLimits.h"
#include "runtime/KernelCall.h"
#include "runtime/ModuleChoice.h"
#include "runtime/ModuleExecutable.h"
#include "runtime/ModuleFormat.h"
#include "runtime/SharedObject.h"
#include "runtime/Sparse/Program.h"
#include "runtime/Sparse/SparseExecutable.h"

#include <algorithm>
#include <mutex>

using namespace tensorc;
using namespace tensorc::runtime;

class __attribute__((visibility("hidden"))) Module::Contents
    : public std::enable_shared_from_this<Contents> {
public:
  explicit Contents(std::vector<CompiledModule> read)
      : images(std::make_shared<std::vector<CompiledModule>>(std::move(read))) {
    for (const LaunchPlan &entry : images->front().entries)
      if (!isStage(entry, images->front()))
        (entry.kernel ? kernels : functions).push_back(entry.name);
  }

  Result<Plan> plan(std::string_view name, bool isKernel, Target target);

  const SharedImages images;
  std::vector<std::string> functions;
  std::vector<std::string> kernels;

private:
  Result<size_t> findEntry(std::string_view name, bool isKernel) const;
  Target defaultTarget() const;
  Result<Plan> planForHost(size_t entry);
  Result<std::unique_ptr<HostCode>> load(const CompiledModule &image,
                                         size_t entry);

  std::mutex loading;
  /// All entries share it.
  std::shared_ptr<SharedObject> hostCode;
};

Result<size_t> Module::Contents::findEntry(std::string_view name,
                                           bool isKernel) const {
  const std::vector<std::string> &names = isKernel ? kernels : functions;
  const std::vector<LaunchPlan> &all = images->front().entries;
  std::string list;
  for (size_t entry = 0; entry < names.size(); ++entry) {
    if (names[entry] == name || (name.empty() && names.size() == 1))
      return std::ranges::find(all, names[entry], &LaunchPlan::name) -
             all.begin();
    list += (list.empty() ? "" : ", ") + names[entry];
  }
  if (std::ranges::count(isKernel ? functions : kernels, name))
    return invalidArgument("the module's '", name, "' is a ",
                           isKernel ? "function, not a tile kernel"
                                    : "tile kernel, not a function");
  const char *several = isKernel ? "kernels" : "entries";
  if (names.empty())
    return invalidArgument("the module has no ", several);
  if (name.empty())
    return invalidArgument("the module has several ", several,
                           ", so one must be named: ", list);
  return invalidArgument("the module has no ", isKernel ? "kernel" : "entry",
                         " '", name, "'; it has ", list);
}

Target Module::Contents::defaultTarget() const {
  auto holds = [&](Target target) {
    return std::ranges::count(*images, target, &CompiledModule::target) > 0;
  };
  if (holds(Target::Cuda) && (!holds(Target::Cpu) || currentGpuRuns(*images)))
    return Target::Cuda;
  return Target::Cpu;
}

Result<std::unique_ptr<HostCode>>
Module::Contents::load(const CompiledModule &image, size_t entry) {
  std::lock_guard lock(loading);
  if (!hostCode) {
    TC_TRY_LET(loaded, SharedObject::load(image.code));
    hostCode = std::move(loaded);
  }
  return hostCode->kernelsOf(image.entries[entry]);
}

Result<Plan> Module::Contents::planForHost(size_t entry) {
  TC_TRY_LET(image, chooseHostImage(*images));
  return Executable::create(
      {.target = Target::Cpu,
       .arch = image->arch,
       .entries = {image->entries[entry]}},
      0, [self = shared_from_this(), image, entry](const CompiledModule &) {
        return self->load(*image, entry);
      });
}

Module::Module(std::shared_ptr<Contents> contents)
    : contents(std::move(contents)) {}

static bool sameSignature(const LaunchPlan &first, const LaunchPlan &second) {
  return first.name == second.name && first.inputs == second.inputs &&
         first.scalars == second.scalars && first.outputs == second.outputs &&
         !first.formulas == !second.formulas &&
         !first.kernel == !second.kernel &&
         (!first.kernel || *first.kernel == *second.kernel);
}

Result<Module> Module::fromBytes(std::string_view bytes) {
  TC_TRY_LET(images, readModules(bytes));
  for (const CompiledModule &image : images)
    if (!std::ranges::equal(images[0].entries, image.entries, sameSignature))
      return invalidArgument("the module is malformed: its entries for ",
                             images[0].arch, " and for ", image.arch,
                             " differ in their names or operands");
  return Module(std::make_shared<Contents>(std::move(images)));
}

Result<Module> Module::fromFile(const std::string &path) {
  TC_TRY_LET(bytes, readFile(path, kMaxModuleBytes, kModuleMagic));
  Result<Module> module = fromBytes(bytes);
  if (!module.ok())
    return makeError(module.status().code(), path, ": ",
                     module.status().message());
  return module;
}

const std::vector<std::string> &Module::entries() const {
  return contents->functions;
}

const std::vector<std::string> &Module::kernels() const {
  return contents->kernels;
}

Result<Plan> Module::Contents::plan(std::string_view name, bool isKernel,
                                    Target target) {
  TC_TRY_LET(index, findEntry(name, isKernel));
  if (target == Target::Auto)
    target = defaultTarget();
  if (target != Target::Cuda && target != Target::Cpu)
    return invalidArgument("a module's target is auto, cuda or cpu, not ",
                           toString(target));
  auto planEntry = [&](size_t number) {
    return target == Target::Cuda ? planForGpus(images, number)
                                  : planForHost(number);
  };
  auto image = std::ranges::find(*images, target, &CompiledModule::target);
  if (image != images->end() && SparseProgram::isIn(image->entries[index]))
    return makeSparsePlan(*image, index, planEntry);
  return planEntry(index);
}

Result<Plan> Module::plan(std::string_view entry, Target target) const {
  return contents->plan(entry, /*isKernel=*/false, target);
}

Result<Kernel> Module::kernel(std::string_view entry, Target target) const {
  TC_TRY_LET(plan, contents->plan(entry, /*isKernel=*/true, target));
  return toKernel(plan);
}
