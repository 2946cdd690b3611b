//===- PlannedProgram.cpp - A program whose schedules are still open ------===//

#include "lib/Jit/PlannedProgram.h"

#include "dialects/Plan/ChainOp.h"
#include "dialects/Tc/Formulas.h"
#include "dialects/Tile/TileOps.h"
#include "lib/Jit/BorrowedContext.h"
#include "lib/Pipeline/Pipeline.h"
#include "lib/Schedule/ChainLayout.h"
#include "lib/Schedule/Choose.h"
#include "lib/Target/Diagnostics.h"
#include "lib/Transforms/Plan/ChainAnalysis.h"
#include "lib/Transforms/Plan/NestAnalysis.h"
#include "runtime/Errors.h"

#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::jit;

Result<PlannedProgram> PlannedProgram::of(ModuleOp program,
                                          const CompileOptions &options,
                                          unsigned variant) {
  // Made-up operands could send a tile kernel anywhere in memory.
  if (!program.getOps<tile::KernelOp>().empty())
    return invalidArgument("a program with tile kernels cannot be timed");
  OwningOpRef<ModuleOp> module = program.clone();
  target::DiagnosticCollector diagnostics(program.getContext());
  PassManager passes(program.getContext());
  passes.enableVerifier(false);
  buildPlanningPipeline(passes, options, Stage::Tensors, variant);
  if (failed(passes.run(*module)))
    return diagnostics.status();

  if (llvm::any_of(module->getOps(),
                   [](Operation &op) { return op.hasAttr(tc::kTypicalAttr); }))
    return invalidArgument("a dynamic program has no size to be timed at");

  PlannedProgram planned{options};
  llvm::raw_string_ostream out(planned.text);
  module->print(out, OpPrintingFlags().assumeVerified());
  for (Operation *work : plan::collectKernelOps(*module)) {
    Nest &nest = planned.nests.emplace_back();
    nest.summary = plan::summarizeWork(work);
    if (auto op = dyn_cast<plan::ChainOp>(work)) {
      TC_TRY_LET(chain, plan::describeChain(
                            llvm::to_vector(op.getOps<plan::NestOp>())));
      nest.problem = std::move(chain);
    } else {
      nest.problem = plan::describe(cast<plan::NestOp>(work));
    }
  }
  return planned;
}

void PlannedProgram::rank(Nest &nest, size_t count) const {
  schedule::DeviceInfo device = *schedule::describeArch(options.arch);
  nest.candidates = std::visit(
      [&](const auto &problem) {
        return rankSchedules(problem, device, count);
      },
      nest.problem);
}

Result<runtime::CompiledModule>
PlannedProgram::compile(const Choice &choice) const {
  BorrowedContext context;
  target::DiagnosticCollector diagnostics(&*context);
  auto module = parseSourceString<ModuleOp>(text, &*context);
  if (!module)
    return diagnostics.status();
  for (auto [work, nest, position] :
       llvm::zip_equal(plan::collectKernelOps(*module), nests, choice))
    if (!nest.candidates.empty())
      work->setAttr(
          "schedule",
          StringAttr::get(&*context,
                          toString(nest.candidates[position].schedule)));
  return compileModule(*module, options, Stage::PlannedNests);
}

/// Nests keep their order, but other ops may launch kernels between them.
std::vector<size_t>
PlannedProgram::findLaunches(const runtime::LaunchPlan &plan) const {
  std::vector<size_t> positions;
  for (auto [position, launch] : llvm::enumerate(plan.launches))
    if (positions.size() < nests.size() &&
        launch.kernel.problem == nests[positions.size()].summary)
      positions.push_back(position);
  return positions;
}
