//===- Calibration.cpp - The cost models' ranking, for timing -------------===//

#include "lib/Jit/Calibration.h"

#include "lib/Frontend/EinsumProgram.h"
#include "lib/Jit/BorrowedContext.h"
#include "lib/Jit/PlannedProgram.h"
#include "lib/Jit/Targets.h"
#include "lib/Target/HostLoader.h"
#include "runtime/Errors.h"
#include "runtime/Executable.h"

using namespace tensorc;
using namespace tensorc::jit;

static Result<RankedSchedule::Plans>
compileWith(const PlannedProgram &program, size_t nest, size_t candidate) {
  PlannedProgram::Choice choice(program.nests.size());
  choice[nest] = candidate;
  TC_TRY_LET(module, program.compile(choice));
  TC_TRY_LET(whole, runtime::Executable::create(module, /*entry=*/0,
                                                target::loadHostCode));
  runtime::LaunchPlan &plan = module.entries.front();
  if (plan.launches.size() == 1)
    return RankedSchedule::Plans{whole, whole};
  plan.launches = {plan.launches[program.findLaunches(plan)[nest]]};
  TC_TRY_LET(alone, runtime::Executable::create(std::move(module), /*entry=*/0,
                                                target::loadHostCode));
  return RankedSchedule::Plans{whole, alone};
}

static Result<PlannedProgram> planEinsum(const Expression &expression,
                                         std::span<const TensorType> operands,
                                         const EinsumOptions &options) {
  TC_TRY(summarizeEinsum(expression, operands, options).status());
  TC_TRY_LET(resolved, resolveTarget(options.compile, std::nullopt));
  if (resolved.target == Target::Cpu)
    return invalidArgument("only the targets cuda and sim rank schedules");
  BorrowedContext context;
  TC_TRY_LET(program, frontend::buildEinsum(*context, expression, operands,
                                            std::nullopt, options));
  return PlannedProgram::of(*program, resolved, /*variant=*/0);
}

Result<std::vector<RankedSchedule>>
tensorc::rankHeaviestKernel(const Expression &expression,
                            std::span<const TensorType> operands,
                            const EinsumOptions &options, size_t count) {
  TC_TRY_LET(planned, planEinsum(expression, operands, options));
  auto program = std::make_shared<PlannedProgram>(std::move(planned));
  for (PlannedProgram::Nest &nest : program->nests)
    program->rank(nest, 1);
  auto heaviest = std::ranges::max_element(
      program->nests, {}, [](const PlannedProgram::Nest &nest) {
        return nest.candidates.empty() ? 0 : nest.candidates[0].microseconds;
      });
  if (heaviest == program->nests.end() || heaviest->candidates.empty())
    return invalidArgument("no kernel has schedules to rank");
  program->rank(*heaviest, count);

  size_t nest = heaviest - program->nests.begin();
  std::vector<RankedSchedule> ranked;
  ranked.reserve(heaviest->candidates.size());
  for (auto [position, candidate] : llvm::enumerate(heaviest->candidates))
    ranked.push_back({candidate.microseconds, [program, nest, position] {
                        return compileWith(*program, nest, position);
                      }});
  return ranked;
}
