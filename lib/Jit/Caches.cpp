//===- Caches.cpp - Finding a plan, or else compiling it ------------------===//

#include "lib/Jit/Caches.h"

#include "lib/Jit/BorrowedContext.h"
#include "lib/Jit/DiskCache.h"
#include "lib/Jit/Fingerprint.h"
#include "lib/Jit/PlanCache.h"
#include "lib/Jit/Tuner.h"
#include "lib/Jit/TuningRig.h"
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

static std::optional<DiskCache::Entry>
diskEntry(const ProgramKey &key, Target target,
          const std::string &gpuName = "") {
  std::optional<DiskCache> cache = DiskCache::forUser();
  std::optional<std::string> compiler = fingerprint(target);
  if (!cache || !compiler)
    return std::nullopt;
  return cache->entry(*compiler + gpuName + key.bytes().str());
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

/// A winner holds only for the model of GPU that it was timed on. An untuned
/// plan is not stored in its place, unless the program can never be tuned.
static Result<CompiledModule> readOrTune(const ProgramKey &key,
                                         const CompileOptions &resolved,
                                         ProgramBuilder build, Device device) {
  TC_TRY_LET(gpuName, nameOfGpu(device));
  std::optional<DiskCache::Entry> entry =
      diskEntry(key, resolved.target, gpuName);
  auto stored = [&] { return entry ? entry->read() : std::nullopt; };
  if (std::optional<CompiledModule> winner = stored())
    return *std::move(winner);

  BorrowedContext context;
  TC_TRY_LET(program, build(*context));
  Result<CompiledModule> module = tune(*program, resolved, device);
  bool isFinal =
      module.ok() || module.status().code() == ErrorCode::InvalidArgument;
  if (!module.ok())
    module = compileModule(*program, resolved);
  // Taking the winner of whoever came first gives everyone the same bits.
  if (std::optional<CompiledModule> winner = stored())
    return *std::move(winner);
  if (entry && isFinal && module.ok())
    entry->write(*module);
  return module;
}

Result<Plan> jit::findOrCompile(const ProgramKey &key,
                                const CompileOptions &resolved,
                                ProgramBuilder build, Device device) {
  if (std::optional<Plan> plan = plansInMemory().find(key.bytes()))
    return *std::move(plan);
  TC_TRY_LET(module, resolved.tune ? readOrTune(key, resolved, build, device)
                                   : readOrCompile(key, resolved, build));
  TC_TRY_LET(plan, runtime::Executable::create(std::move(module), /*entry=*/0,
                                               target::loadHostCode));
  return plansInMemory().insert(key.bytes(), plan);
}
