//===- Jit.cpp - Compiling and einsum, for C ------------------------------===//

#include "runtime/CApi/Convert.h"
#include "runtime/CApi/Kernel.h"
#include "tensorc/Einsum.h"

#include <algorithm>

using namespace tensorc;
using namespace tensorc::capi;

static_assert(TENSORC_OPTIMIZE_SEARCH == int(Optimize::Search) &&
              TENSORC_PRECISION_TF32X3 == int(Precision::Tf32x3) &&
              TENSORC_ELLIPSIS == LabelLists::kEllipsis);

static Status readCompileOptions(const tensorc_compile_options *options,
                                 CompileOptions &result) {
  TC_TRY_LET(given, readOptions(options, "tensorc_compile_options"));
  TC_TRY_LET(target, readTarget(given.target));
  result.target = target;
  result.arch = textOrEmpty(given.arch);
  result.schedule = textOrEmpty(given.schedule);
  result.precision = static_cast<Precision>(given.precision);
  result.tune = given.tune != 0;
  result.memoryLimit =
      given.memory_limit ? std::optional(*given.memory_limit) : std::nullopt;
  return {};
}

tensorc_status tensorc_compile(const char *mlir, const char *entry,
                               const char *source_name,
                               const tensorc_compile_options *options,
                               tensorc_plan **plan) {
  return guard([&]() -> Status {
    TC_TRY(clearResult(plan, "the place for the plan"));
    TC_TRY(require(mlir, "the program"));
    CompileOptions chosen;
    TC_TRY(readCompileOptions(options, chosen));
    return givePlan(compile(mlir, textOrEmpty(entry), chosen,
                            source_name ? source_name : "<program>"),
                    plan);
  });
}

tensorc_status tensorc_compile_kernel(const char *mlir, const char *entry,
                                      const char *source_name,
                                      const tensorc_compile_options *options,
                                      tensorc_kernel **kernel) {
  return guard([&]() -> Status {
    TC_TRY(clearResult(kernel, "the place for the kernel"));
    TC_TRY(require(mlir, "the program"));
    CompileOptions chosen;
    TC_TRY(readCompileOptions(options, chosen));
    return giveKernel(compileKernel(mlir, textOrEmpty(entry), chosen,
                                    source_name ? source_name : "<kernel>"),
                      kernel);
  });
}

/// The alternative T, which keeps its memory if `choice` holds it already.
template <typename T>
static T &switchTo(auto &choice) {
  T *held = std::get_if<T>(&choice);
  return held ? *held : choice.template emplace<T>();
}

static Status readList(tensorc_list list, const char *name,
                       std::vector<int64_t> &result) {
  TC_TRY(requireArray(list.values, list.count, name));
  result.resize(list.count);
  std::copy_n(list.values, list.count, result.begin());
  return {};
}

static Status readLists(const tensorc_list *lists, size_t count,
                        const char *name,
                        std::vector<std::vector<int64_t>> &result) {
  result.resize(count);
  for (size_t index = 0; index < count; ++index)
    TC_TRY(readList(lists[index], name, result[index]));
  return {};
}

static Status readExpression(const char *subscripts, size_t operandCount,
                             const tensorc_einsum_options &given,
                             Expression &result) {
  if (subscripts) {
    if (given.input_labels || given.output_labels)
      return invalidArgument("give subscripts or labels, but not both");
    switchTo<std::string>(result) = subscripts;
    return {};
  }
  if (!given.input_labels)
    return invalidArgument("the subscripts and input_labels are both null");
  auto &labels = switchTo<LabelLists>(result);
  TC_TRY(readLists(given.input_labels, operandCount, "a list of labels",
                   labels.inputs));
  if (!given.output_labels) {
    labels.output.reset();
    return {};
  }
  return readList(*given.output_labels, "the output's list of labels",
                  labels.output ? *labels.output : labels.output.emplace());
}

static SearchOptions readSearchOptions(const tensorc_einsum_options &given) {
  SearchOptions search{.seed = given.search_seed,
                       .threads = static_cast<unsigned>(std::min<uint64_t>(
                           given.search_threads, UINT32_MAX))};
  if (given.search_time_limit != 0)
    search.timeLimit = given.search_time_limit;
  if (given.cancelled)
    search.cancelled = [ask = given.cancelled,
                        context = given.cancelled_context] {
      return ask(context) != 0;
    };
  return search;
}

static Status readEinsumOptions(const tensorc_einsum_options &given,
                                EinsumOptions &result) {
  result.accumulate = given.accumulate != 0;
  result.search = readSearchOptions(given);
  result.dtype.reset();
  if (given.dtype) {
    TC_TRY_LET(dtype, readDType(*given.dtype));
    result.dtype = dtype;
  }
  TC_TRY(requireArray(given.path, given.path_length, "the path"));
  if (given.path)
    TC_TRY(readLists(given.path, given.path_length, "a step of the path",
                     switchTo<ContractionPath>(result.optimize)));
  else
    result.optimize = static_cast<Optimize>(given.optimize);
  return readCompileOptions(given.compile, result.compile);
}

namespace {
/// An einsum's arguments, as the C++ API takes them.
struct Call {
  Status read(const char *subscripts, size_t operandCount,
              const tensorc_einsum_options *callers) {
    TC_TRY_LET(given, readOptions(callers, "tensorc_einsum_options"));
    TC_TRY(readExpression(subscripts, operandCount, given, expression));
    return readEinsumOptions(given, options);
  }

  Expression expression;
  EinsumOptions options;
};

/// The same, for an einsum that runs at once.
struct RunningCall : Call {
  Status read(const char *subscripts, const tensorc_view *from, size_t count,
              const tensorc_view *to, const tensorc_einsum_options *callers,
              const tensorc_run_options *how) {
    TC_TRY_LET(views, readViews(from, count, "operand", operandRoom));
    operands = views;
    TC_TRY(readViews(to, 1, "output", outputRoom).status());
    TC_TRY(Call::read(subscripts, count, callers));
    TC_TRY_LET(given, readRunOptions(how));
    run = given;
    return {};
  }
  const TensorView &output() const { return outputRoom.front(); }

  std::span<const TensorView> operands;
  RunOptions run;

private:
  std::vector<TensorView> operandRoom, outputRoom;
};
} // namespace

tensorc_status tensorc_einsum(const char *subscripts,
                              const tensorc_view *operands,
                              size_t operand_count, const tensorc_view *output,
                              const tensorc_einsum_options *options,
                              const tensorc_run_options *run) {
  return guard([&]() -> Status {
    Reused<RunningCall> call;
    TC_TRY(
        call->read(subscripts, operands, operand_count, output, options, run));
    return einsum(call->expression, call->operands, call->output(),
                  call->options, call->run);
  });
}

tensorc_status tensorc_einsum_accumulate(
    const char *subscripts, tensorc_scalar alpha, const tensorc_view *operands,
    size_t operand_count, tensorc_scalar beta, const tensorc_view *output,
    const tensorc_einsum_options *options, const tensorc_run_options *run) {
  return guard([&]() -> Status {
    Reused<RunningCall> call;
    TC_TRY(
        call->read(subscripts, operands, operand_count, output, options, run));
    TC_TRY_LET(ofEinsum, readScalar(alpha));
    TC_TRY_LET(ofOutput, readScalar(beta));
    return einsum(call->expression, ofEinsum, call->operands, ofOutput,
                  call->output(), call->options, call->run);
  });
}

static Result<std::vector<TensorType>> readTypes(const tensorc_type *operands,
                                                 size_t count) {
  TC_TRY(requireArray(operands, count, "the array of operands"));
  std::vector<TensorType> types;
  types.reserve(count);
  for (size_t index = 0; index < count; ++index) {
    TC_TRY_LET(type,
               readType(operands[index], "operand " + std::to_string(index)));
    types.push_back(std::move(type));
  }
  return types;
}

tensorc_status tensorc_einsum_prepare(const char *subscripts,
                                      const tensorc_type *operands,
                                      size_t operand_count,
                                      const tensorc_type *output,
                                      const tensorc_einsum_options *options,
                                      tensorc_plan **plan) {
  return guard([&]() -> Status {
    TC_TRY(clearResult(plan, "the place for the plan"));
    TC_TRY_LET(types, readTypes(operands, operand_count));
    Call call;
    TC_TRY(call.read(subscripts, operand_count, options));
    std::optional<TensorType> result;
    if (output) {
      TC_TRY_LET(type, readType(*output, "the output"));
      result = std::move(type);
    }
    return givePlan(prepareEinsum(call.expression, types, result, call.options),
                    plan);
  });
}

namespace {
/// A tensorc_summary, and all that it points to.
struct OwningSummary : tensorc_summary {
  explicit OwningSummary(EinsumSummary summary)
      : tensorc_summary(), owned(std::move(summary)) {
    for (const std::vector<int64_t> &step : owned.path)
      steps.push_back({step.data(), step.size()});
    for (const EinsumSummary::Step &step : owned.steps)
      multiply_adds += step.multiplyAdds;
    result = borrowType(owned.result);
    path = steps.data();
    path_length = steps.size();
  }

  EinsumSummary owned;
  std::vector<tensorc_list> steps;
};
} // namespace

tensorc_status tensorc_einsum_summarize(const char *subscripts,
                                        const tensorc_type *operands,
                                        size_t operand_count,
                                        const tensorc_einsum_options *options,
                                        tensorc_summary **summary) {
  return guard([&]() -> Status {
    TC_TRY(clearResult(summary, "the place for the summary"));
    TC_TRY_LET(types, readTypes(operands, operand_count));
    Call call;
    TC_TRY(call.read(subscripts, operand_count, options));
    TC_TRY_LET(found, summarizeEinsum(call.expression, types, call.options));
    *summary = new OwningSummary(std::move(found));
    return {};
  });
}

void tensorc_summary_destroy(tensorc_summary *summary) {
  delete static_cast<OwningSummary *>(summary);
}
