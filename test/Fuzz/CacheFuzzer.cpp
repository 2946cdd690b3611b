//===- CacheFuzzer.cpp - Reads, rewrites and replays cache entries --------===//
//
// An input is the body of an entry, which gets the right checksum. Its launches
// are replayed on real operands, but no kernel runs.
//
//===----------------------------------------------------------------------===//

#include "lib/Jit/DiskCache.h"
#include "runtime/Executable.h"
#include "runtime/KernelCall.h"
#include "runtime/ModuleFormat.h"
#include "runtime/ModuleHeader.h"
#include "runtime/Slices.h"
#include "tensorc/Sparse.h"
#include "test/Fuzz/Fuzzer.h"
#include "test/Fuzz/Plans.h"
#include "test/Unit/Cache/ScratchFolder.h"

#include <algorithm>
#include <fstream>

using namespace tensorc;
using namespace tensorc::fuzz;
using namespace tensorc::runtime;

namespace {
struct NoKernels final : HostCode {
  Status launch(const KernelSummary &, void **,
                std::span<const MemoryRange>) const override {
    return {};
  }
};

/// A cache of one entry, and that entry's file.
struct Cache {
  Cache() {
    entry.write({.entries = {{}}});
    path = folder.files().front();
  }

  test::ScratchFolder folder;
  jit::DiskCache::Entry entry = jit::DiskCache(folder.path).entry("key");
  std::filesystem::path path;
};
} // namespace

static Result<std::unique_ptr<HostCode>> loadNothing(const CompiledModule &) {
  return std::unique_ptr<HostCode>(std::make_unique<NoKernels>());
}

static bool hasLongLoops(const LaunchPlan &plan) {
  return plan.slices &&
         std::ranges::any_of(plan.slices->sections, [](const Section &section) {
           return elementCount(section.counts) > 256;
         });
}

/// The inputs lie on the first output, so that some need copies.
static void replay(const Plan &plan) {
  constexpr int64_t kReach = 4096, kOutputs = 4;
  alignas(kReach) static std::byte memory[kOutputs][2 * kReach];
  if (std::ssize(plan.outputs()) > kOutputs)
    return;
  std::vector<TensorView> inputs, outputs;
  for (const std::vector<TensorType> *types :
       {&plan.inputs(), &plan.outputs()}) {
    for (const TensorType &type : *types) {
      if (byteRange(type)->size() > kReach)
        return;
      (types == &plan.inputs() ? inputs : outputs)
          .push_back({&memory[outputs.size()][kReach], type.dtype, type.shape,
                      type.strides});
    }
  }
  std::vector<Scalar> scalars(plan.scalars().size(), true);
  isTaken(plan.run(inputs, scalars, outputs));
}

static void launch(const Kernel &kernel) {
  alignas(16) static std::byte memory[16];
  std::vector<Kernel::Argument> arguments;
  for (const Kernel::Parameter &parameter : kernel.parameters()) {
    if (parameter.isPointer)
      arguments.emplace_back(Kernel::Array({memory, parameter.dtype}));
    else
      arguments.emplace_back(Scalar(false));
  }
  isTaken(kernel.launch({2}, arguments));
}

void fuzz::tryInput(std::string_view bytes) {
  static Cache cache;
  std::ofstream(cache.path) << addModuleHeader(bytes, kModuleFormatVersion);
  std::optional<CompiledModule> module = cache.entry.read();
  if (!module)
    return;
  cache.entry.write(*module);
  require(cache.entry.read().has_value(), "a rewritten entry can be read");

  if (module->target == Target::Cuda ||
      std::ranges::any_of(module->entries, hasLongLoops))
    return;
  Result<Plan> plan = Executable::create(*module, /*entry=*/0, loadNothing);
  if (!isTaken(plan.status()))
    return;
  if (module->entries.front().kernel)
    return launch(toKernel(*plan));
  std::ranges::for_each(bindInSeveralWays(*plan), replay);
}
