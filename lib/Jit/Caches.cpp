//===- Caches.cpp - Finding a plan, or else compiling it ------------------===//

#include "lib/Jit/Caches.h"

#include "lib/Jit/BorrowedContext.h"
#include "lib/Jit/DiskCache.h"
#include "lib/Jit/Fingerprint.h"
#include "lib/Jit/PlanCache.h"
#include "lib/Pipeline/Pipeline.h"
#include "lib/Target/HostLoader.h"
#include "runtime/Errors.h"
#include "runtime/Executable.h"

using namespace tensorc;
using namespace tensorc::jit;
using runtime::CompiledModule;

static constexpr size_t kCachedPlans = 1024;

/// Never destroyed, since another thread may be running a plan at exit.
static PlanCache &plansInMemory() {
  static auto *plans = new PlanCache(kCachedPlans);
  return *plans;
}

static std::optional<DiskCache::Entry> diskEntry(const ProgramKey &key,
                                                 Target target) {
  std::optional<DiskCache> cache = DiskCache::forUser();
  std::optional<std::string> compiler = fingerprint(target);
  if (!cache || !compiler)
    return std::nullopt;
  return cache->entry(*compiler + key.bytes().str());
}

static Result<CompiledModule> compileProgram(const CompileOptions &resolved,
                                             ProgramBuilder build) {
  BorrowedContext context;
  TC_TRY_LET(program, build(*context));
  return compileModule(*program, resolved);
}

/// Compiling ends at PTX, so an entry gains its cubin when it is first loaded.
static void keepCubinIn(const DiskCache::Entry &entry, std::string_view cubin) {
  if (std::optional<CompiledModule> stored = entry.read()) {
    stored->cubin = cubin;
    entry.write(*stored);
  }
}

static Result<CompiledModule> readOrCompile(const ProgramKey &key,
                                            const CompileOptions &resolved,
                                            ProgramBuilder build) {
  std::optional<DiskCache::Entry> entry = diskEntry(key, resolved.target);
  if (!entry)
    return compileProgram(resolved, build);
  std::optional<CompiledModule> module = entry->read();
  if (!module) {
    TC_TRY_LET(compiled, compileProgram(resolved, build));
    entry->write(compiled);
    module = std::move(compiled);
  }
  module->keepCubin = std::bind_front(keepCubinIn, *entry);
  return *std::move(module);
}

Result<Plan> jit::findOrCompile(const ProgramKey &key,
                                const CompileOptions &resolved,
                                ProgramBuilder build) {
  if (std::optional<Plan> plan = plansInMemory().find(key.bytes()))
    return *std::move(plan);
  TC_TRY_LET(module, readOrCompile(key, resolved, build));
  TC_TRY_LET(plan, runtime::Executable::create(std::move(module), /*entry=*/0,
                                               target::loadHostCode));
  return plansInMemory().insert(key.bytes(), plan);
}
