//===- PlannedProgram.cpp - A program whose schedules are still open ------===//

#include "lib/Jit/PlannedProgram.h"

#include "lib/Jit/BorrowedContext.h"
#include "lib/Pipeline/Pipeline.h"
#include "lib/Schedule/Choose.h"
#include "lib/Target/Diagnostics.h"
#include "lib/Transforms/Plan/NestAnalysis.h"

#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::jit;

Result<PlannedProgram> PlannedProgram::of(ModuleOp program,
                                          const CompileOptions &options,
                                          unsigned variant) {
  OwningOpRef<ModuleOp> module = program.clone();
  target::DiagnosticCollector diagnostics(program.getContext());
  PassManager passes(program.getContext());
  passes.enableVerifier(false);
  buildPlanningPipeline(passes, options, Stage::Tensors, variant);
  if (failed(passes.run(*module)))
    return diagnostics.status();

  PlannedProgram planned{options};
  llvm::raw_string_ostream out(planned.text);
  module->print(out, OpPrintingFlags().assumeVerified());
  module->walk([&](plan::NestOp nest) {
    planned.nests.push_back({plan::describe(nest)});
  });
  return planned;
}

void PlannedProgram::rank(Nest &nest, size_t count) const {
  nest.candidates = schedule::rankSchedules(
      nest.problem, *schedule::describeArch(options.arch), count);
}

Result<runtime::CompiledModule>
PlannedProgram::compile(const Choice &choice) const {
  BorrowedContext context;
  target::DiagnosticCollector diagnostics(&*context);
  auto module = parseSourceString<ModuleOp>(text, &*context);
  if (!module)
    return diagnostics.status();
  size_t index = 0;
  module->walk([&](plan::NestOp nest) {
    const std::vector<schedule::Candidate> &all = nests[index].candidates;
    if (!all.empty())
      nest.setSchedule(schedule::toString(all[choice[index]].schedule));
    ++index;
  });
  return compileModule(*module, options, Stage::PlannedNests);
}

/// Nests keep their order, but other ops may launch kernels between them.
std::vector<size_t>
PlannedProgram::findLaunches(const runtime::LaunchPlan &plan) const {
  std::vector<size_t> positions;
  for (auto [position, launch] : llvm::enumerate(plan.launches))
    if (positions.size() < nests.size() &&
        launch.kernel.problem == toString(nests[positions.size()].problem))
      positions.push_back(position);
  return positions;
}
