//===- Pipeline.cpp - From the tc dialect to machine code -----------------===//

#include "lib/Pipeline/Pipeline.h"

#include "dialects/Plan/Buffers.h"
#include "dialects/Plan/PlanOps.h"
#include "lib/Codegen/Passes.h"
#include "lib/Codegen/Simt/Passes.h"
#include "lib/Codegen/Tile/Passes.h"
#include "lib/Extension/Passes.h"
#include "lib/Gradients/Passes.h"
#include "lib/Pipeline/Entries.h"
#include "lib/Schedule/Choose.h"
#include "lib/Schedule/CpuSchedule.h"
#include "lib/Slicing/Passes.h"
#include "lib/Target/Backend.h"
#include "lib/Target/Diagnostics.h"
#include "lib/Target/Machines.h"
#include "lib/Target/Passes.h"
#include "lib/Transforms/Launch/Passes.h"
#include "lib/Transforms/Plan/Passes.h"
#include "lib/Transforms/Simt/Passes.h"
#include "lib/Transforms/Tc/Passes.h"
#include "lib/Transforms/Tile/Passes.h"
#include "runtime/OptionText.h"
#include "runtime/Sparse/Program.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;
using namespace tensorc;

static SmallVector<std::string> featuresOf(const target::Processor *processor) {
  return llvm::to_vector(processor ? processor->features
                                   : target::nativeProcessor().features);
}

/// These have TMA, and `cvt` for 8-bit floats. sm_89 has that too, but not in
/// the version of PTX that is emitted for it.
static bool isHopperOrLater(std::string_view arch) {
  Result<schedule::DeviceInfo> device = schedule::describeArch(arch);
  return device.ok() && device->capability >= 90;
}

/// The first variants differ in their splits, and the others in their
/// repacking.
static constexpr unsigned kSplitVariants = 4;

void tensorc::buildPlanningPipeline(OpPassManager &passes,
                                    const CompileOptions &options, Stage stage,
                                    unsigned variant) {
  std::string arch = options.target != Target::Cpu ? options.arch : "";
  int64_t limit = options.memoryLimit
                      ? std::min<size_t>(*options.memoryLimit, INT64_MAX)
                      : -1;

  if (stage <= Stage::Tensors) {
    passes.addPass(createDifferentiate());
    // Plugins' ops stay until here for their derivative rules.
    passes.addPass(createLowerOps());
    passes.addPass(createAdaptLinalg());
    // All later passes see dense tensors.
    passes.addPass(createLowerSparse());
    // All later passes see static types.
    passes.addPass(createBindExtents());
    if (options.memoryLimit)
      passes.addPass(createSliceContractions({limit}));
    // The order comes next, while an einsum is still one op.
    passes.addPass(createOrderContractions());
    passes.addPass(createTcToLinalg());
    // From here on, one nest on buffers is one kernel.
    passes.addPass(createFormNests());
  }

  if (stage <= Stage::Nests) {
    // Whatever judges a nest by its shape must see it simplified.
    passes.addPass(createSimplifyModes());
    // Fast products are real. The split must see the extents this gives.
    passes.addPass(createLowerComplex({limit}));
    if (!arch.empty()) {
      if (options.precision != Precision::Ieee)
        passes.addPass(createSetPrecision(
            {options.precision == Precision::Tf32 ? "tf32" : "tf32x3"}));
      passes.addPass(createRepackOperands(
          {arch, options.schedule,
           variant < kSplitVariants ? 0 : variant - kSplitVariants + 1,
           limit}));
    }
    passes.addPass(createSplitReductions(
        {.arch = arch, .memoryLimit = limit, .variant = variant}));
    // A chain's intermediates need no workspace.
    if (!arch.empty())
      passes.addPass(createFormChains({arch, options.schedule}));
    // Partial sums are the last intermediates to appear.
    passes.addPass(createPlanBuffers());
    passes.addPass(createMarkInPlace());
  }
}

/// Maps tile kernels onto the threads of a GPU block.
static void addSimtPasses(OpPassManager &passes, const std::string &arch) {
  // A factor's permutation would keep its load from being prefetched.
  passes.addPass(createPermuteLoads());
  passes.addPass(createAssignLayouts({arch}));
  // A copy's width follows from its layout.
  passes.addPass(createPrefetch());
  // Comes after the last pass that adds barriers of its own.
  passes.addPass(createOrderAccesses());
  passes.addPass(createEmitSimt({arch}));
}

void tensorc::buildPipeline(OpPassManager &passes,
                            const CompileOptions &options, Stage stage,
                            const target::Processor *processor) {
  buildPlanningPipeline(passes, options, stage, /*variant=*/0);

  // The simulator runs the GPU's kernels, so the two part ways only in LLVM.
  bool forGpu = options.target != Target::Cpu;
  if (stage <= Stage::PlannedNests) {
    passes.addPass(createSpecializeCalls());
    // The buffer for reports is none of the caller's arrays.
    passes.addPass(createMarkReadOnly());
    passes.addPass(createLowerReports());
    if (forGpu && isHopperOrLater(options.arch))
      passes.addPass(createMarkWindows());
    passes.addPass(createTileExpand());
    // A schedule is data, which can be read or replaced before emission.
    if (forGpu) {
      if (options.schedule.empty()) {
        passes.addPass(createEmitRegistered({options.arch}));
        passes.addPass(createEmitGeneric());
      }
      passes.addPass(createScheduleNests({options.arch, options.schedule}));
      passes.addPass(createEmitGpu({options.arch}));
      addSimtPasses(passes, options.arch);
    } else {
      passes.addPass(createEmitCpu({featuresOf(processor), options.schedule}));
      passes.addPass(createTileEmitCpu({featuresOf(processor)}));
    }
    passes.addPass(createMergeKernels());
  }

  // LLVM removes redundancy more cheaply than a canonicaliser here would.
  passes.addPass(
      createConvertKernelsToLlvm({forGpu && isHopperOrLater(options.arch)}));
}

Stage tensorc::findStage(ModuleOp module) {
  if (target::findKernels(module))
    return Stage::Kernels;
  Stage stage = Stage::Tensors;
  module.walk([&](Operation *op) {
    auto nest = dyn_cast<plan::NestOp>(op);
    auto function = dyn_cast<func::FuncOp>(op);
    if (op->hasAttr(plan::kOffsetAttr) || (nest && nest.getSchedule()))
      stage = Stage::PlannedNests;
    else if (function && llvm::any_of(function.getArgumentTypes(),
                                      llvm::IsaPred<MemRefType>))
      stage = std::max(stage, Stage::Nests);
  });
  return stage;
}

Result<runtime::CompiledModule>
tensorc::compileModule(ModuleOp module, const CompileOptions &options,
                       Stage stage) {
  if (options.target != Target::Cpu)
    TC_TRY(schedule::describeArch(options.arch).status());

  TC_TRY_LET(tileLimit, schedule::parseTileLimit(options.schedule));
  if (!options.schedule.empty() &&
      !(tileLimit && options.target == Target::Cpu))
    TC_TRY(schedule::parseOverride(options.schedule).status());

  target::DiagnosticCollector diagnostics(module.getContext());
  PassManager passes(module.getContext());
  // tensorc-opt verifies after every pass; here that would only add latency.
  passes.enableVerifier(false);
  buildPipeline(passes, options, stage);
  if (failed(passes.run(module)))
    return diagnostics.status();

  FailureOr<std::vector<runtime::LaunchPlan>> entries = extractEntries(module);
  if (failed(entries))
    return diagnostics.status();
  for (const runtime::LaunchPlan &entry : *entries) {
    if (options.memoryLimit && runtime::SparseProgram::isIn(entry))
      return invalidArgument(
          "a program with sparse tensors cannot keep a memory limit");
    TC_TRY(runtime::checkMemoryLimit(
        entry.formulas ? kDynamic : entry.workspaceBytes, options));
  }
  TC_TRY_LET(code, target::generateCode(module, options));
  return runtime::CompiledModule{options.target, options.arch, std::move(code),
                                 *std::move(entries)};
}
