//===- Einsum.cpp - Summarising, preparing and running einsums ------------===//

#include "tensorc/Einsum.h"

#include "lib/Frontend/EinsumProgram.h"
#include "lib/Jit/Compiler.h"
#include "lib/Jit/EinsumKey.h"
#include "lib/Jit/PlanCache.h"
#include "lib/Jit/Targets.h"
#include "runtime/Errors.h"

using namespace tensorc;
using namespace tensorc::jit;

static constexpr size_t kCachedPlans = 1024;

/// The front end may assume that its types describe memory.
static Status validateCall(std::span<const TensorType> operands,
                           const std::optional<TensorType> &output,
                           const EinsumOptions &options) {
  for (size_t index = 0; index < operands.size(); ++index)
    TC_TRY(
        runtime::validate(operands[index], "operand " + std::to_string(index)));
  if (output)
    TC_TRY(runtime::validateOutput(*output, "the output"));
  const auto *optimize = std::get_if<Optimize>(&options.optimize);
  if (optimize && (*optimize < Optimize::Auto || *optimize > Optimize::Optimal))
    return invalidArgument("there is no way to optimize with the number ",
                           static_cast<int>(*optimize));
  return {};
}

Result<EinsumSummary>
tensorc::summarizeEinsum(const Expression &expression,
                         std::span<const TensorType> operands,
                         const EinsumOptions &options) {
  TC_TRY(validateCall(operands, std::nullopt, options));
  return frontend::summarize(expression, operands, options);
}

Result<Plan> tensorc::prepareEinsum(const Expression &expression,
                                    std::span<const TensorType> operands,
                                    const std::optional<TensorType> &output,
                                    const EinsumOptions &options) {
  TC_TRY(validateCall(operands, output, options));
  Compiler compiler;
  TC_TRY_LET(module, frontend::buildEinsum(compiler.context(), expression,
                                           operands, output, options));
  TC_TRY_LET(resolved, resolveTarget(options.compile, std::nullopt));
  return compiler.compile(*module, resolved);
}

/// Never destroyed, since another thread may be running a plan at exit.
static PlanCache &cache() {
  static auto *plans = new PlanCache(kCachedPlans);
  return *plans;
}

static Result<Plan> findOrPrepare(const Expression &expression,
                                  const runtime::Operands &operands,
                                  const EinsumOptions &options) {
  TC_TRY_LET(device, operands.device());
  TC_TRY_LET(resolved, resolveTarget(options.compile, device));
  EinsumKey key(expression, operands, options, resolved);
  if (std::optional<Plan> plan = cache().find(key.bytes()))
    return *std::move(plan);

  std::vector<TensorType> types;
  types.reserve(operands.inputs.size());
  for (const TensorView &view : operands.inputs)
    types.push_back(view.type());
  EinsumOptions definite = options;
  definite.compile = resolved;
  TC_TRY_LET(plan, prepareEinsum(expression, types, operands.outputs[0].type(),
                                 definite));
  return cache().insert(key.bytes(), plan);
}

Status tensorc::einsum(const Expression &expression,
                       std::span<const TensorView> operands,
                       const TensorView &output, const EinsumOptions &options,
                       const RunOptions &run) {
  std::span outputs(&output, 1);
  TC_TRY_LET(plan, findOrPrepare(expression, {operands, outputs}, options));
  return plan.run(operands, outputs, run);
}
