//===- Program.cpp - The steps of a plan with sparse matrices -------------===//

#include "runtime/Sparse/Program.h"

#include "runtime/Errors.h"
#include "runtime/Layout.h"

#include <algorithm>
#include <array>
#include <iomanip>

using namespace tensorc;
using namespace tensorc::runtime;
using Step = SparseProgram::Step;
using Value = SparseProgram::Value;

static constexpr auto kValueNames =
    std::to_array<std::string_view>({"csr", "csc", "coo", "dense", "scalar"});
static constexpr auto kStepNames = std::to_array<std::string_view>(
    {"stage", "product", "sample", "sparse_product", "convert", "to_dense",
     "from_dense"});
/// For each kind of step, which operands and results are sparse or dense.
static constexpr auto kPatterns = std::to_array<std::string_view>(
    {"", "sd>d", "sdd>s", "ss>s", "s>s", "s>d", "d>s"});

bool SparseProgram::isIn(const LaunchPlan &plan) {
  // An einsum's step ends with a shape.
  return !plan.steps.empty() && plan.steps.back().ends_with(" ->");
}

bool runtime::isStage(const LaunchPlan &entry, const CompiledModule &module) {
  return std::ranges::any_of(module.entries, [&](const LaunchPlan &other) {
    return SparseProgram::isIn(other) &&
           entry.name.starts_with(other.name + kStageSeparator);
  });
}

std::vector<std::string> SparseProgram::print() const {
  auto line = [&](std::string_view name, const Step &step) {
    std::ostringstream text;
    text << name;
    if (!step.stage.empty())
      text << " " << std::quoted(step.stage);
    unsigned marks = step.transposed;
    auto mark = [&] { return std::exchange(marks, marks >> 1) & 1 ? "'" : ""; };
    for (int64_t operand : step.operands)
      text << " %" << std::to_string(operand) << mark();
    text << " ->";
    for (int64_t result : step.results)
      text << " %" << std::to_string(result) << mark() << ":"
           << kValueNames[values[result].kind] << ":"
           << toString(values[result].type);
    return text.str();
  };
  Step first;
  for (int64_t argument = 0; argument < arguments; ++argument)
    first.results.push_back(argument);
  std::vector<std::string> lines = {line("arguments", first)};
  for (const Step &step : steps)
    lines.push_back(line(kStepNames[step.kind], step));
  lines.push_back(line("results", {.operands = results}));
  return lines;
}

/// Reads ":dense:4x3xf32".
static std::optional<Value> parseValue(std::istream &text) {
  std::string kind, dtype;
  Value value;
  if (text.get() != ':' || !std::getline(text, kind, ':'))
    return std::nullopt;
  while (std::isdigit(text.peek()))
    if (!(text >> value.type.shape.emplace_back()) || text.get() != 'x')
      return std::nullopt;
  text >> dtype;
  const auto *name = std::ranges::find(kValueNames, kind);
  if (name == kValueNames.end() || !parseDType(dtype))
    return std::nullopt;
  value.kind = static_cast<Value::Kind>(name - kValueNames.begin());
  value.type.dtype = *parseDType(dtype);
  if (!validate(value.type, "").ok() ||
      (value.isSparse() && value.type.shape.size() != 2))
    return std::nullopt;
  return value;
}

namespace {
struct Line {
  std::string name;
  Step step;
  /// As in kPatterns, with n for a number.
  std::string pattern;
};
} // namespace

/// Adds the values that the line defines.
static std::optional<Line> parseLine(const std::string &source,
                                     std::vector<Value> &values) {
  std::istringstream text(source);
  text.imbue(std::locale::classic());
  Line line;
  text >> line.name;
  if (line.name == kStepNames[Step::Stage])
    text >> std::quoted(line.step.stage);
  bool defines = false;
  for (char first = 0; text >> first;) {
    if (first == '-' && text.get() == '>' && !std::exchange(defines, true)) {
      line.pattern += '>';
      continue;
    }
    size_t number = 0, position = line.pattern.size() - defines;
    if (first != '%' || !(text >> number))
      return std::nullopt;
    if (position < 8 && text.peek() == '\'' && text.ignore())
      line.step.transposed |= 1 << position;
    if (defines) {
      std::optional<Value> value = parseValue(text);
      if (!value || number != values.size())
        return std::nullopt;
      values.push_back(*value);
    }
    if (number >= values.size())
      return std::nullopt;
    (defines ? line.step.results : line.step.operands).push_back(number);
    line.pattern += "sssdn"[values[number].kind];
  }
  return line;
}

/// Whether the line may stand there. A stage checks its operands as it runs.
static bool fits(Line &line, size_t position, const LaunchPlan &plan) {
  auto count = [&](char kind) -> size_t {
    return std::ranges::count(line.pattern, kind);
  };
  if (position == 0)
    return count('d') == plan.inputs.size() &&
           count('n') == plan.scalars.size();
  if (position + 1 == plan.steps.size())
    return line.name == "results" && line.step.results.empty() &&
           count('d') == plan.outputs.size() && count('n') == 0;
  size_t kind = std::ranges::find(kStepNames, line.name) - kStepNames.begin();
  line.step.kind = static_cast<Step::Kind>(kind);
  return kind == Step::Stage
             ? count('s') == 0
             : kind < kPatterns.size() && line.pattern == kPatterns[kind];
}

Result<SparseProgram> SparseProgram::parse(const LaunchPlan &plan) {
  if (plan.formulas || plan.steps.size() < 2)
    return invalidArgument("a plan with sparse steps must have static strides, "
                           "and list its results");
  SparseProgram program;
  for (size_t position = 0; position < plan.steps.size(); ++position) {
    std::optional<Line> line = parseLine(plan.steps[position], program.values);
    if (!line || !fits(*line, position, plan))
      return invalidArgument("the sparse step '", plan.steps[position],
                             "' is malformed");
    if (position == 0)
      program.arguments = std::ssize(program.values);
    else if (position + 1 == plan.steps.size())
      program.results = line->step.operands;
    else
      program.steps.push_back(std::move(line->step));
  }
  return program;
}
