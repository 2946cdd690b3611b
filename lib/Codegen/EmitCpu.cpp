//===- EmitCpu.cpp - Turn nests into host loops ---------------------------===//

#include "lib/Codegen/NestKernel.h"
#include "lib/Codegen/Passes.h"
#include "lib/Codegen/RowProgram.h"
#include "lib/Schedule/Digits.h"
#include "lib/Transforms/Plan/NestAnalysis.h"

#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace tensorc {
#define GEN_PASS_DEF_EMITCPU
#include "lib/Codegen/Passes.h.inc"
} // namespace tensorc

using namespace mlir;
using namespace tensorc;
using namespace tensorc::codegen;
using namespace tensorc::schedule;

/// Visits every index of `modes` from `origin`. One loop runs along the fastest
/// mode and one over all others, so that high ranks compile no slower.
static Values forEachIndex(const NestKernel &kernel, const ModeOrder &modes,
                           const Strip &origin, ValueRange carried,
                           function_ref<Values(const Strip &, Values)> body) {
  KernelBuilder &b = kernel.builder;
  DigitList inner = digitsOf(modes, kernel.problem.extents), outer;
  if (inner.size() > 1) {
    outer.append(inner.begin() + 1, inner.end());
    inner.truncate(1);
  }
  Index zero(b, b.getI64Type(), 0);
  return b.loop(zero, volume(outer), 1, carried,
                [&](Index row, const Values &values) {
                  return b.loop(zero, volume(inner), 1, values,
                                [&](Index column, Values state) {
                                  auto offset = [&](const PerMode &strides) {
                                    return origin.offset(strides) +
                                           offsetOf(outer, row, strides) +
                                           offsetOf(inner, column, strides);
                                  };
                                  return body({offset}, std::move(state));
                                });
                });
}

static Values sumTerms(const NestKernel &kernel, const Strip &point) {
  const Problem &problem = kernel.problem;
  auto addTerm = [&](const Strip &index, const Values &sum) -> Values {
    SmallVector<Values> factors;
    for (const Operand &factor : problem.factors)
      factors.push_back(kernel.load(factor, index));
    return kernel.combine(sum, kernel.terms(factors)[0]);
  };
  return forEachIndex(kernel, problem.reduced(), point, kernel.identities(),
                      addTerm);
}

static void emitLoops(const NestKernel &kernel) {
  const Problem &problem = kernel.problem;
  auto computePoint = [&](const Strip &point, const Values &) -> Values {
    if (problem.rowwise) {
      emitRowSerially(kernel, point);
      return {};
    }
    SmallVector<Values> inputs;
    if (!problem.isPointwise())
      for (Value sum : sumTerms(kernel, point))
        inputs.push_back({sum});
    for (const Operand &extra : problem.extras)
      inputs.push_back(kernel.load(extra, point));
    kernel.finishAndStore(point, inputs);
    return {};
  };
  Index zero(kernel.builder, kernel.builder.getI64Type(), 0);
  forEachIndex(kernel, problem.parallel(),
               {[&](const PerMode &) { return zero; }}, {}, computePoint);
}

static void emitKernel(plan::NestOp nest, ModuleOp kernels, size_t number) {
  auto outside =
      ImplicitLocOpBuilder::atBlockEnd(nest.getLoc(), kernels.getBody());
  SmallVector<Type> types = {outside.getI64Type()};
  types.append(parameterTypes(nest, 0));
  auto kernel = func::FuncOp::create(outside, "loops_" + std::to_string(number),
                                     outside.getFunctionType(types, {}));
  annotateBuffers(nest, kernel, 1);

  KernelBuilder b(nest.getLoc(), kernel.addEntryBlock());
  Problem problem = plan::describe(nest);
  emitLoops(NestKernel(nest, problem, b, kernel.getArguments().drop_front()));
  func::ReturnOp::create(b);
  replaceWithLaunch(nest, kernel, {1, 1}, "loops");
}

namespace {
struct EmitCpu : tensorc::impl::EmitCpuBase<EmitCpu> {
  void runOnOperation() override {
    SmallVector<plan::NestOp> nests = collectNests(getOperation());
    if (nests.empty())
      return;
    auto kernels = ModuleOp::create(getOperation().getLoc(), kKernelModuleName);
    getOperation().push_back(kernels);
    for (auto [number, nest] : llvm::enumerate(nests))
      emitKernel(nest, kernels, number);
  }
};
} // namespace
