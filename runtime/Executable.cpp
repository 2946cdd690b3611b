//===- Executable.cpp - An entry point that can be run --------------------===//

#include "runtime/Executable.h"
#include "runtime/Sparse/Program.h"
#include "runtime/Sparse/SparseExecutable.h"

#include "runtime/Errors.h"

using namespace tensorc;
using namespace tensorc::runtime;

Result<Plan> Executable::create(CompiledModule module, size_t entry,
                                HostLoader hostLoader) {
  if (SparseProgram::isIn(module.entries[entry]))
    return makeSparsePlan(module, entry, [&](size_t stage) {
      return create(module, stage, hostLoader);
    });
  TC_TRY_LET(signature, Signature::of(module.entries[entry]));
  if (module.target == Target::Cuda)
    return Plan(
        makeCudaExecutable(std::move(module), entry, std::move(signature)));
  return Plan(makeHostExecutable(std::move(module), entry, std::move(signature),
                                 std::move(hostLoader)));
}

Status Executable::run(const Operands &operands, const RunOptions &options) {
  TC_TRY_LET(device, operands.device());
  if (plan.formulas)
    return runDynamic(operands, device, options);
  TC_TRY(signature.check(operands, options));
  return replay(plan, signature, operands, device, options);
}

Status Executable::launch(const KernelCall &, const RunOptions &) {
  return invalidArgument("'", plan.name, "' is not a tile kernel");
}
