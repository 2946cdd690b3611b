//===- ModuleFuzzer.cpp - Reads, verifies and binds .tcm files ------------===//
//
// An input is tried as a file, as the body of one with the right checksum, and
// as a formula, since a mutation seldom makes those in a body longer.
//
//===----------------------------------------------------------------------===//

#include "runtime/ModuleFormat.h"
#include "runtime/ModuleHeader.h"
#include "tensorc/Module.h"
#include "test/Fuzz/Fuzzer.h"
#include "test/Fuzz/Plans.h"

#include <array>

using namespace tensorc;
using namespace tensorc::fuzz;

/// A plan loads its code only when it is run.
static void tryFile(std::string_view bytes) {
  Result<Module> module = Module::fromBytes(bytes);
  if (!isTaken(module.status()))
    return;
  for (const std::string &entry : module->entries())
    for (Target target : {Target::Cpu, Target::Cuda})
      if (Result<Plan> plan = module->plan(entry, target);
          isTaken(plan.status()))
        bindInSeveralWays(*plan);
  for (const std::string &entry : module->kernels())
    for (Target target : {Target::Cpu, Target::Cuda})
      if (Result<Kernel> kernel = module->kernel(entry, target);
          isTaken(kernel.status()))
        require(kernel->name() == entry && kernel->summary().threads >= 0,
                "a kernel has a launch");
}

static void tryFormula(std::string_view text) {
  constexpr std::array<int64_t, 4> kSymbols = {0, 7, 64, 1 << 30};
  std::optional<Size> size = Size::parse(text, kSymbols);
  if (!size)
    return;
  std::optional<int64_t> value = size->evaluate(kSymbols);
  require(!value || value == size->typical(), "a formula has one value");
}

void fuzz::tryInput(std::string_view bytes) {
  tryFile(bytes);
  tryFile(runtime::addModuleHeader(bytes, runtime::kModuleFormatVersion));
  tryFormula(bytes);
}
