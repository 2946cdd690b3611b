//===- Einsum.cpp - Summarising, preparing and running einsums ------------===//

#include "tensorc/Einsum.h"

#include "lib/Frontend/EinsumProgram.h"
#include "lib/Jit/Caches.h"
#include "lib/Jit/Targets.h"
#include "runtime/Errors.h"

#include "llvm/ADT/SmallVectorExtras.h"

using namespace tensorc;
using namespace tensorc::jit;

/// The front end may assume that its types describe memory.
static Status validateCall(std::span<const TensorType> operands,
                           const std::optional<TensorType> &output) {
  for (size_t index = 0; index < operands.size(); ++index)
    TC_TRY(runtime::validate(runtime::smallestOf(operands[index]),
                             "operand " + std::to_string(index)));
  if (output)
    TC_TRY(runtime::validateOutput(runtime::smallestOf(*output), "the output"));
  return {};
}

Result<EinsumSummary>
tensorc::summarizeEinsum(const Expression &expression,
                         std::span<const TensorType> operands,
                         const EinsumOptions &options) {
  TC_TRY(validateCall(operands, std::nullopt));
  return frontend::summarize(expression, operands, options);
}

static Result<Program> build(mlir::MLIRContext &context,
                             const Expression &expression,
                             std::span<const TensorType> operands,
                             const std::optional<TensorType> &output,
                             const EinsumOptions &options) {
  TC_TRY(validateCall(operands, output));
  return frontend::buildEinsum(context, expression, operands, output, options);
}

Result<Plan> tensorc::prepareEinsum(const Expression &expression,
                                    std::span<const TensorType> operands,
                                    const std::optional<TensorType> &output,
                                    const EinsumOptions &options) {
  TC_TRY_LET(resolved, resolveTarget(options.compile, std::nullopt));
  ProgramKey key(expression, operands, output ? &*output : nullptr, options,
                 resolved);
  return findOrCompile(key, resolved, [&](mlir::MLIRContext &context) {
    return build(context, expression, operands, output, options);
  });
}

/// A call that has been seen before makes no TensorType, and so allocates
/// nothing.
static Status runEinsum(const Expression &expression,
                        std::span<const TensorView> operands,
                        std::span<const Scalar> scalars,
                        const TensorView &output, const EinsumOptions &options,
                        const RunOptions &run) {
  std::span outputs(&output, 1);
  TC_TRY_LET(device, runtime::Operands{operands, outputs}.device());
  TC_TRY_LET(resolved, resolveTarget(options.compile, device));
  resolved.shareAcrossSizes = true;
  ProgramKey key(expression, operands, &output, options, resolved);
  TC_TRY_LET(plan,
             findOrCompile(
                 key, resolved,
                 [&](mlir::MLIRContext &context) {
                   return build(context, expression,
                                llvm::map_to_vector(
                                    operands, std::mem_fn(&TensorView::type)),
                                output.type(), options);
                 },
                 device));
  return plan.run(operands, scalars, outputs, run);
}

Status tensorc::einsum(const Expression &expression,
                       std::span<const TensorView> operands,
                       const TensorView &output, const EinsumOptions &options,
                       const RunOptions &run) {
  return runEinsum(expression, operands, {}, output, options, run);
}

Status tensorc::einsum(const Expression &expression, const Scalar &alpha,
                       std::span<const TensorView> operands, const Scalar &beta,
                       const TensorView &output, const EinsumOptions &options,
                       const RunOptions &run) {
  EinsumOptions accumulating = options;
  accumulating.accumulate = true;
  return runEinsum(expression, operands, {{alpha, beta}}, output, accumulating,
                   run);
}
