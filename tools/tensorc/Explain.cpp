//===- Explain.cpp - The explain subcommand -------------------------------===//

#include "runtime/Errors.h"
#include "tools/tensorc/Commands.h"
#include "tools/tensorc/Inputs.h"
#include "tools/tensorc/Memory.h"
#include "tools/tensorc/Progress.h"

#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace tensorc;
using namespace tensorc::cli;
namespace json = llvm::json;

namespace {
struct Explanation {
  EinsumSummary summary;
  Plan plan;

  /// A complex multiply-add is four real ones.
  double flops(const EinsumSummary::Step &step) const {
    bool isComplex =
        reference::kindOf(summary.result.dtype) == reference::Kind::Complex;
    return step.multiplyAdds * (isComplex ? 8 : 2);
  }

  double flops() const {
    double total = 0;
    for (const EinsumSummary::Step &step : summary.steps)
      total += flops(step);
    return total;
  }

  double operandBytes() const {
    double total = 0;
    for (const TensorType &type : plan.inputs())
      total += reference::footprint(type);
    return total;
  }
};
} // namespace

static void printJson(llvm::raw_ostream &out, const Explanation &it) {
  json::Array steps, kernels;
  for (const EinsumSummary::Step &step : it.summary.steps)
    steps.push_back(json::Object{{"expression", step.expression},
                                 {"flops", it.flops(step)},
                                 {"result_elements", step.resultElements}});
  for (const KernelSummary &kernel : it.plan.kernels())
    kernels.push_back(json::Object{{"name", kernel.name},
                                   {"problem", kernel.problem},
                                   {"schedule", kernel.schedule},
                                   {"blocks", kernel.blocks},
                                   {"threads", kernel.threads},
                                   {"shared_bytes", kernel.sharedBytes}});
  json::Value all =
      json::Object{{"target", std::string(toString(it.plan.target()))},
                   {"dtype", std::string(toString(it.summary.result.dtype))},
                   {"shape", it.summary.result.shape},
                   {"path", it.summary.path},
                   {"steps", std::move(steps)},
                   {"flops", it.flops()},
                   {"operand_bytes", it.operandBytes()},
                   {"result_bytes", reference::footprint(it.summary.result)},
                   {"workspace_bytes", it.plan.workspaceBytes()},
                   {"kernels", std::move(kernels)}};
  out << llvm::formatv("{0:2}\n", all);
}

/// In the form that --optimize takes.
static std::string formatPath(const ContractionPath &path) {
  std::vector<std::string> steps;
  steps.reserve(path.size());
  for (const std::vector<int64_t> &step : path)
    steps.push_back(llvm::formatv("({0:$[,]}{1})", llvm::iterator_range(step),
                                  step.size() == 1 ? "," : ""));
  return llvm::formatv("[{0}]", llvm::iterator_range(steps));
}

static void printText(llvm::raw_ostream &out, const Explanation &it) {
  out << "result   " << toString(it.summary.result) << "\n"
      << "target   " << toString(it.plan.target()) << "\n"
      << "order    " << formatPath(it.summary.path) << "\n"
      << "flops    " << llvm::format("%.4g\n", it.flops())
      << "memory   operands " << formatBytes(it.operandBytes()) << ", result "
      << formatBytes(reference::footprint(it.summary.result)) << ", workspace "
      << formatBytes(it.plan.workspaceBytes()) << "\n";
  out << "\nsteps\n";
  for (const EinsumSummary::Step &step : it.summary.steps)
    out << "  " << step.expression
        << llvm::format("  %.4g flops, %.4g elements\n", it.flops(step),
                        step.resultElements);
  out << "\nkernels\n";
  for (const KernelSummary &kernel : it.plan.kernels()) {
    out << "  " << kernel.name << "  " << kernel.problem << "\n"
        << "    schedule  " << kernel.schedule << "\n"
        << "    launch    " << kernel.blocks << " blocks";
    if (it.plan.target() != Target::Cpu)
      out << " of " << kernel.threads << " threads, "
          << formatBytes(kernel.sharedBytes) << " shared";
    out << "\n";
  }
}

static Result<Explanation> analyze(const EinsumRequest &request) {
  Progress progress;
  progress.show("compiling");
  TC_TRY_LET(operands, Operand::open(request.operands));
  std::vector<TensorType> types = typesOf(operands);
  TC_TRY_LET(summary,
             summarizeEinsum(request.expression, types, request.options));
  TC_TRY_LET(plan, prepareEinsum(request.expression, types, std::nullopt,
                                 request.options));
  return Explanation{summary, plan};
}

Status cli::explain(EinsumRequest request, bool asJson) {
  Result<Explanation> explanation = analyze(request);
  std::string &arch = request.options.compile.arch;
  if (arch.empty() && explanation.status().code() == ErrorCode::Unavailable) {
    // There is no GPU to ask for its architecture.
    arch = "sm_90a";
    explanation = analyze(request);
  }
  TC_TRY(explanation.status());
  (asJson ? printJson : printText)(llvm::outs(), *explanation);
  return {};
}
