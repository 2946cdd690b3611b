//===- Explain.cpp - A plan, for people to read ---------------------------===//

#include "runtime/Binding.h"
#include "runtime/Errors.h"
#include "runtime/Executable.h"

#include <sstream>

using namespace tensorc;
using namespace tensorc::runtime;

template <typename Type>
static void printTypes(std::ostream &text, std::string_view role,
                       const std::vector<Type> &types) {
  for (size_t index = 0; index < types.size(); ++index)
    text << role << " " << index << ": " << toString(types[index]) << "\n";
}

/// Tells which dynamic extents are the same.
static void printShapes(std::ostream &text, const LaunchPlan &plan) {
  if (!plan.formulas)
    return;
  text << "shapes:";
  for (const OperandSizes &operand : operandSizes(plan)) {
    text << " [";
    for (const Size &extent : operand.shape)
      text << (&extent == operand.shape.data() ? "" : ", ")
           << extent.toString();
    text << "]";
  }
  text << "\n";
}

static void printKernel(std::ostream &text, const KernelSummary &kernel,
                        Target target) {
  text << kernel.name << "\n  computes " << kernel.problem << "\n  schedule "
       << kernel.schedule << "\n";
  if (target != Target::Cpu)
    text << "  launches " << formatExtent(kernel.blocks) << " x "
         << kernel.threads << " threads with " << kernel.sharedBytes
         << " bytes of shared memory\n";
}

std::string Plan::explain() const {
  const CompiledModule &module = executable->module;
  const LaunchPlan &plan = executable->plan;
  std::ostringstream text;
  text << "target: " << toString(module.target);
  if (module.target != Target::Cpu)
    text << " " << module.arch;
  text << "\n";
  printTypes(text, "input", plan.inputs);
  printTypes(text, "scalar", plan.scalars);
  printTypes(text, "output", plan.outputs);
  printShapes(text, plan);
  for (size_t index = 0; index < plan.steps.size(); ++index)
    text << "step " << index << ": " << plan.steps[index] << "\n";
  for (size_t index = 0; index < plan.launches.size(); ++index) {
    text << "kernel " << index << ": ";
    printKernel(text, plan.launches[index].kernel, module.target);
  }
  text << "workspace: " << workspaceSize(plan).toString() << " bytes\n";
  return text.str();
}
