//===- Caches.cpp - Finding a plan, or else compiling it ------------------===//

#include "lib/Jit/Caches.h"

#include "lib/Jit/BorrowedContext.h"
#include "lib/Jit/DefaultLimit.h"
#include "lib/Jit/DiskCache.h"
#include "lib/Jit/Fingerprint.h"
#include "lib/Jit/PlanCache.h"
#include "lib/Jit/Sharing.h"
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
  if (!cache || !compiler || !key.plugins.haveBuildIds())
    return std::nullopt;
  return cache->entry(*compiler + gpuName + key.bytes().str());
}

static std::atomic<uint64_t> compiles = 0;

uint64_t tensorc::compileCount() { return compiles; }

/// Compiling ends at PTX, so an entry gains its cubin when it is first loaded.
static void keepCubinIn(const DiskCache::Entry &entry, std::string_view cubin) {
  if (std::optional<CompiledModule> stored = entry.read()) {
    stored->cubin = cubin;
    entry.write(*stored);
  }
}

static Result<Plan> createPlan(CompiledModule module,
                               const std::optional<DiskCache::Entry> &entry) {
  if (entry)
    module.keepCubin = std::bind_front(keepCubinIn, *entry);
  return runtime::Executable::create(std::move(module), /*entry=*/0,
                                     target::loadHostCode);
}

static Result<Plan>
compileAndStore(const ProgramKey &key, mlir::ModuleOp program,
                const CompileOptions &resolved,
                const std::optional<DiskCache::Entry> &entry) {
  ++compiles;
  TC_TRY_LET(module, compileModule(program, resolved));
  if (entry && key.plugins == Plugins::current())
    entry->write(module);
  return createPlan(std::move(module), entry);
}

/// The other options speak of the kernels for one size.
static bool mayShare(const CompileOptions &options) {
  return options.shareAcrossSizes && options.schedule.empty() &&
         !options.memoryLimit;
}

static std::optional<Plan> shareFor(const ProgramKey &key,
                                    mlir::ModuleOp program,
                                    const CompileOptions &resolved) {
  return share(key, program, resolved,
               [&](const ProgramKey &own, mlir::ModuleOp dynamic) {
                 std::optional<DiskCache::Entry> entry =
                     diskEntry(own, resolved.target);
                 if (std::optional<CompiledModule> stored =
                         entry ? entry->read() : std::nullopt)
                   return createPlan(*std::move(stored), entry);
                 return compileAndStore(own, dynamic, resolved, entry);
               });
}

static Result<Plan> remember(const ProgramKey &key, const Result<Plan> &plan) {
  return plan.ok() ? plansInMemory().insert(key.bytes(), *plan) : plan;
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
  ++compiles;
  CompileOptions limited = withDefaultLimit(resolved, *program, device);
  Result<CompiledModule> module = tune(*program, limited, device);
  bool isFinal =
      module.ok() || module.status().code() == ErrorCode::InvalidArgument;
  if (!module.ok())
    module = compileModule(*program, limited);
  // Taking the winner of whoever came first gives everyone the same bits.
  if (std::optional<CompiledModule> winner = stored())
    return *std::move(winner);
  if (entry && isFinal && module.ok() && key.plugins == Plugins::current())
    entry->write(*module);
  return module;
}

Result<Plan> jit::findOrCompile(const ProgramKey &key,
                                const CompileOptions &resolved,
                                ProgramBuilder build, Device device) {
  if (std::optional<Plan> plan = plansInMemory().find(key.bytes()))
    return *std::move(plan);
  if (resolved.tune) {
    TC_TRY_LET(module, readOrTune(key, resolved, build, device));
    return remember(key, createPlan(std::move(module), std::nullopt));
  }
  if (std::optional<Plan> plan =
          mayShare(resolved) ? findShared(key) : std::nullopt)
    return *std::move(plan);
  std::optional<DiskCache::Entry> entry = diskEntry(key, resolved.target);
  // A device with more memory may have stored it.
  if (std::optional<CompiledModule> stored =
          entry ? entry->read() : std::nullopt;
      stored &&
      isAffordable(stored->entries.front().workspaceBytes, resolved, device))
    return remember(key, createPlan(*std::move(stored), entry));

  BorrowedContext context;
  TC_TRY_LET(program, build(*context));
  CompileOptions limited = withDefaultLimit(resolved, *program, device);
  if (std::optional<Plan> plan =
          mayShare(limited) ? shareFor(key, *program, resolved) : std::nullopt)
    return *std::move(plan);
  return remember(key, compileAndStore(key, *program, limited, entry));
}
