//===- Einsum.cpp - Einsum, for C -----------------------------------------===//

#include "tensorc/Einsum.h"

#include "lib/CApi/Compile.h"
#include "runtime/CApi/Convert.h"

#include <algorithm>

using namespace tensorc;
using namespace tensorc::capi;

static_assert(TENSORC_OPTIMIZE_SEARCH == int(Optimize::Search) &&
              TENSORC_ELLIPSIS == LabelLists::kEllipsis);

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
} // namespace

/// Reads the arguments of an einsum that runs at once, and passes them to
/// `work`.
template <typename Work>
static tensorc_status
runEinsum(const char *subscripts, const tensorc_view *operands, size_t count,
          const tensorc_view *output, const tensorc_einsum_options *options,
          const tensorc_run_options *run, Work work) {
  struct Room {
    Call call;
    std::vector<TensorView> operands, output;
  };
  return guard([&]() -> Status {
    Reused<Room> room;
    TC_TRY_LET(from, readViews(operands, count, "operand", room->operands));
    TC_TRY_LET(to, readViews(output, 1, "output", room->output));
    TC_TRY(room->call.read(subscripts, count, options));
    TC_TRY_LET(how, readRunOptions(run));
    return work(room->call, from, to.front(), how);
  });
}

tensorc_status tensorc_einsum(const char *subscripts,
                              const tensorc_view *operands,
                              size_t operand_count, const tensorc_view *output,
                              const tensorc_einsum_options *options,
                              const tensorc_run_options *run) {
  auto work = [](const Call &call, auto from, const TensorView &to,
                 const RunOptions &how) {
    return einsum(call.expression, from, to, call.options, how);
  };
  return runEinsum(subscripts, operands, operand_count, output, options, run,
                   work);
}

tensorc_status tensorc_einsum_accumulate(
    const char *subscripts, tensorc_scalar alpha, const tensorc_view *operands,
    size_t operand_count, tensorc_scalar beta, const tensorc_view *output,
    const tensorc_einsum_options *options, const tensorc_run_options *run) {
  auto work = [&](const Call &call, auto from, const TensorView &to,
                  const RunOptions &how) {
    TC_TRY_LET(ofEinsum, readScalar(alpha));
    TC_TRY_LET(ofOutput, readScalar(beta));
    return einsum(call.expression, ofEinsum, from, ofOutput, to, call.options,
                  how);
  };
  return runEinsum(subscripts, operands, operand_count, output, options, run,
                   work);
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
