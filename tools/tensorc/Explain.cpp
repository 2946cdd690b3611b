//===- Explain.cpp - The explain subcommand -------------------------------===//

#include "runtime/Errors.h"
#include "tools/tensorc/Commands.h"
#include "tools/tensorc/Drawing.h"
#include "tools/tensorc/Inputs.h"
#include "tools/tensorc/Matrices.h"
#include "tools/tensorc/Memory.h"
#include "tools/tensorc/Outputs.h"
#include "tools/tensorc/Progress.h"

#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace tensorc;
using namespace tensorc::cli;
namespace json = llvm::json;

namespace {
struct Explanation {
  std::vector<TensorType> operands;
  EinsumSummary summary;
  /// Absent if the einsum is too costly to compile.
  std::optional<Plan> plan;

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

  double liveBytes(const EinsumSummary::Step &step) const {
    return step.liveElements *
           reference::footprint(TensorType{summary.result.dtype});
  }

  double peakBytes() const {
    double peak = 0;
    for (const EinsumSummary::Step &step : summary.steps)
      peak = std::max(peak, liveBytes(step));
    return peak;
  }

  double operandBytes() const {
    double total = 0;
    for (const TensorType &type : operands)
      total += reference::footprint(type);
    return total;
  }
};
} // namespace

static void addPlan(json::Object &all, const Plan &plan) {
  json::Array kernels;
  for (const KernelSummary &kernel : plan.kernels())
    kernels.push_back(json::Object{{"name", kernel.name},
                                   {"problem", kernel.problem},
                                   {"schedule", kernel.schedule},
                                   {"blocks", kernel.blocks},
                                   {"threads", kernel.threads},
                                   {"shared_bytes", kernel.sharedBytes}});
  all["target"] = std::string(toString(plan.target()));
  all["workspace_bytes"] = plan.workspaceBytes();
  all["kernels"] = std::move(kernels);
}

static void printJson(llvm::raw_ostream &out, const Explanation &it) {
  json::Array steps;
  for (const EinsumSummary::Step &step : it.summary.steps)
    steps.push_back(json::Object{{"expression", step.expression},
                                 {"operands", step.operands},
                                 {"flops", it.flops(step)},
                                 {"result_elements", step.resultElements},
                                 {"live_bytes", it.liveBytes(step)}});
  json::Object all{{"dtype", std::string(toString(it.summary.result.dtype))},
                   {"shape", it.summary.result.shape},
                   {"path", it.summary.path},
                   {"steps", std::move(steps)},
                   {"flops", it.flops()},
                   {"operand_bytes", it.operandBytes()},
                   {"result_bytes", reference::footprint(it.summary.result)},
                   {"peak_bytes", it.peakBytes()}};
  if (it.plan)
    addPlan(all, *it.plan);
  out << llvm::formatv("{0:2}\n", json::Value(std::move(all)));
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

static void printKernels(llvm::raw_ostream &out, const Plan &plan) {
  for (const KernelSummary &kernel : plan.kernels()) {
    out << "  " << kernel.name << "  " << kernel.problem << "\n"
        << "    schedule  " << kernel.schedule << "\n"
        << "    launch    " << kernel.blocks << " blocks";
    if (plan.target() != Target::Cpu)
      out << " of " << kernel.threads << " threads, "
          << formatBytes(kernel.sharedBytes) << " shared";
    out << "\n";
  }
}

static void printText(llvm::raw_ostream &out, const Explanation &it) {
  out << "result   " << toString(it.summary.result) << "\n";
  if (it.plan)
    out << "target   " << toString(it.plan->target()) << "\n";
  out << "order    " << formatPath(it.summary.path) << "\n"
      << "flops    " << llvm::format("%.4g\n", it.flops())
      << "memory   operands " << formatBytes(it.operandBytes()) << ", result "
      << formatBytes(reference::footprint(it.summary.result));
  if (it.plan)
    out << ", workspace " << formatBytes(it.plan->workspaceBytes());
  out << "\npeak     " << formatBytes(it.peakBytes()) << " of intermediates\n";
  out << "\nsteps\n";
  for (const EinsumSummary::Step &step : it.summary.steps)
    out << "  " << step.expression
        << llvm::format("  %.4g flops, %.4g elements, ", it.flops(step),
                        step.resultElements)
        << formatBytes(it.liveBytes(step)) << " live\n";
  out << "\nkernels\n";
  if (it.plan)
    printKernels(out, *it.plan);
  else
    out << "  none: the einsum is too costly to finish\n";
}

static Result<Explanation> analyze(EinsumRequest request,
                                   std::span<const Operand> operands) {
  Progress progress;
  progress.show("ordering");

  std::vector<TensorType> types = typesOf(operands);
  TC_TRY_LET(summary,
             summarizeEinsum(request.expression, types, request.options));
  if (summary.isTooCostly)
    return Explanation{types, summary};

  progress.show("compiling");
  // A second search would take as long, and might end elsewhere.
  request.options.optimize = summary.path;
  auto prepare = [&] {
    return prepareEinsum(request.expression, types, std::nullopt,
                         request.options);
  };
  Result<Plan> plan = prepare();
  std::string &arch = request.options.compile.arch;
  if (arch.empty() && plan.status().code() == ErrorCode::Unavailable) {
    // There is no GPU to ask for its architecture.
    arch = "sm_90a";
    plan = prepare();
  }
  TC_TRY(plan.status());
  return Explanation{types, summary, *plan};
}

Status cli::explain(EinsumRequest request, bool asJson,
                    const std::string &drawing) {
  OutputFiles files;
  Draw draw = drawingFor(drawing);
  if (!drawing.empty()) {
    if (!draw)
      return invalidArgument(
          "--draw needs a name that ends in .svg, .dot or .gv, not '", drawing,
          "'");
    TC_TRY(files.add(drawing));
  }
  TC_TRY_LET(operands, Operand::open(request.operands));
  if (hasSparse(operands))
    return draw ? invalidArgument("--draw takes no sparse operands")
                : explainSparse(std::move(request), operands, asJson);
  TC_TRY_LET(explanation, analyze(std::move(request), operands));
  TC_TRY(files.commit([&](llvm::raw_ostream &out, size_t) {
    draw(out, explanation.operands, explanation.summary);
  }));
  (asJson ? printJson : printText)(llvm::outs(), explanation);
  return {};
}
