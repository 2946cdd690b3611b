//===- Pipeline.cpp - From the tc dialect to machine code -----------------===//

#include "lib/Pipeline/Pipeline.h"

#include "lib/Codegen/Passes.h"
#include "lib/Schedule/DeviceInfo.h"
#include "lib/Target/Backend.h"
#include "lib/Target/Diagnostics.h"
#include "lib/Target/Passes.h"
#include "lib/Transforms/Plan/ExtractPlan.h"
#include "lib/Transforms/Plan/Passes.h"
#include "lib/Transforms/Tc/Passes.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;
using namespace tensorc;

void tensorc::buildPipeline(OpPassManager &passes,
                            const CompileOptions &options) {
  // The simulator runs the GPU's kernels, so the two part ways only in LLVM.
  bool forGpu = options.target != Target::Cpu;
  std::string arch = forGpu ? options.arch : "";

  // Whole tensors. The order comes first, while an einsum is still one op.
  passes.addPass(createOrderContractions());
  passes.addPass(createTcToLinalg());

  // Nests on buffers, a kernel each. Whatever judges a nest by its shape must
  // see it simplified.
  passes.addPass(createFormNests());
  passes.addPass(createSimplifyModes());
  // Tensor cores multiply reals. This changes extents, so it precedes the
  // split.
  if (forGpu)
    passes.addPass(createLowerComplex());
  passes.addPass(createSplitReductions({arch}));
  // Partial sums are the last intermediates to appear.
  passes.addPass(createPlanBuffers());

  // Kernels. A schedule is data: it can be read or replaced before emission.
  if (forGpu) {
    passes.addPass(createScheduleNests({arch, options.schedule}));
    passes.addPass(createEmitGpu({arch}));
  } else {
    passes.addPass(createEmitCpu());
  }
  // LLVM removes redundancy more cheaply than a canonicaliser here would.
  passes.addPass(createConvertKernelsToLlvm());
}

Result<runtime::CompiledModule>
tensorc::compileModule(ModuleOp module, const CompileOptions &options) {
  if (options.target != Target::Cpu)
    TC_TRY(schedule::describeArch(options.arch).status());

  target::DiagnosticCollector diagnostics(module.getContext());
  PassManager passes(module.getContext());
  // tensorc-opt verifies after every pass; here that would only add latency.
  passes.enableVerifier(false);
  buildPipeline(passes, options);
  if (failed(passes.run(module)))
    return diagnostics.status();

  runtime::CompiledModule compiled{options.target, options.arch};
  for (auto function : module.getOps<func::FuncOp>()) {
    if (!function.isPublic())
      continue;
    FailureOr<runtime::LaunchPlan> entry = plan::extractLaunchPlan(function);
    if (failed(entry))
      return diagnostics.status();
    compiled.entries.push_back(std::move(*entry));
  }
  TC_TRY_LET(code, target::generateCode(module, options));
  compiled.code = std::move(code);
  return compiled;
}
