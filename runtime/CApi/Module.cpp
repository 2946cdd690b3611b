//===- Module.cpp - Modules, for C ----------------------------------------===//

#include "tensorc/Module.h"

#include "runtime/CApi/Convert.h"
#include "runtime/CApi/Kernel.h"

using namespace tensorc;
using namespace tensorc::capi;

struct tensorc_module {
  explicit tensorc_module(Module opened) : module(std::move(opened)) {
    for (const std::string &name : module.entries())
      entries.push_back(name.c_str());
    for (const std::string &name : module.kernels())
      kernels.push_back(name.c_str());
  }

  Module module;
  std::vector<const char *> entries;
  std::vector<const char *> kernels;
};

tensorc_status tensorc_module_from_file(const char *path,
                                        tensorc_module **module) {
  return guard([&]() -> Status {
    TC_TRY(clearResult(module, "the place for the module"));
    TC_TRY(require(path, "the path"));
    TC_TRY_LET(opened, Module::fromFile(path));
    *module = new tensorc_module(opened);
    return {};
  });
}

tensorc_status tensorc_module_from_bytes(const void *bytes, size_t size,
                                         tensorc_module **module) {
  return guard([&]() -> Status {
    TC_TRY(clearResult(module, "the place for the module"));
    TC_TRY(requireArray(bytes, size, "the array of bytes"));
    TC_TRY_LET(opened,
               Module::fromBytes({static_cast<const char *>(bytes), size}));
    *module = new tensorc_module(opened);
    return {};
  });
}

static tensorc_status giveNames(const tensorc_module *module,
                                std::vector<const char *> tensorc_module::*list,
                                const char *const **names, size_t *count) {
  return guard([&]() -> Status {
    TC_TRY(clearResult(names, "the place for the names"));
    TC_TRY(clearResult(count, "the place for the count"));
    TC_TRY(require(module, "the module"));
    *names = (module->*list).data();
    *count = (module->*list).size();
    return {};
  });
}

tensorc_status tensorc_module_get_entries(const tensorc_module *module,
                                          const char *const **names,
                                          size_t *count) {
  return giveNames(module, &tensorc_module::entries, names, count);
}

tensorc_status tensorc_module_get_kernels(const tensorc_module *module,
                                          const char *const **names,
                                          size_t *count) {
  return giveNames(module, &tensorc_module::kernels, names, count);
}

tensorc_status tensorc_module_kernel(const tensorc_module *module,
                                     const char *entry, tensorc_target target,
                                     tensorc_kernel **kernel) {
  return guard([&]() -> Status {
    TC_TRY(clearResult(kernel, "the place for the kernel"));
    TC_TRY(require(module, "the module"));
    TC_TRY_LET(chosen, readTarget(target));
    return giveKernel(module->module.kernel(textOrEmpty(entry), chosen),
                      kernel);
  });
}

tensorc_status tensorc_module_plan(const tensorc_module *module,
                                   const char *entry, tensorc_target target,
                                   tensorc_plan **plan) {
  return guard([&]() -> Status {
    TC_TRY(clearResult(plan, "the place for the plan"));
    TC_TRY(require(module, "the module"));
    TC_TRY_LET(chosen, readTarget(target));
    return givePlan(module->module.plan(textOrEmpty(entry), chosen), plan);
  });
}

void tensorc_module_destroy(tensorc_module *module) { delete module; }
