//===- Binding.cpp - Giving a dynamic plan the sizes of one run -----------===//

#include "runtime/Binding.h"

#include "runtime/Errors.h"
#include "runtime/Signature.h"

#include <algorithm>

using namespace tensorc;
using namespace tensorc::runtime;

void runtime::forEachNumber(LaunchPlan &plan,
                            const std::function<void(int64_t &)> &visit) {
  for (std::vector<TensorType> *types : {&plan.inputs, &plan.outputs}) {
    for (TensorType &type : *types) {
      std::ranges::for_each(type.shape, visit);
      std::ranges::for_each(type.strides, visit);
    }
  }
  visit(plan.workspaceBytes);
  for (Launch &launch : plan.launches) {
    visit(launch.kernel.blocks);
    visit(launch.kernel.threads);
    for (KernelArgument &argument : launch.arguments) {
      visit(argument.index);
      visit(argument.bytes);
    }
  }
}

/// Leaves `next` at the first formula that is no operand's.
static std::vector<OperandSizes> takeOperandSizes(const LaunchPlan &plan,
                                                  size_t &next) {
  auto take = [&](const std::vector<int64_t> &numbers) {
    std::vector<Size> sizes(numbers.begin(), numbers.end());
    for (Size &size : sizes)
      if (size == kDynamic)
        size = plan.formulas->numbers[next++];
    return sizes;
  };
  std::vector<OperandSizes> operands;
  for (const std::vector<TensorType> *types : {&plan.inputs, &plan.outputs})
    for (const TensorType &type : *types)
      operands.push_back({take(type.shape), take(type.strides)});
  return operands;
}

std::vector<OperandSizes> runtime::operandSizes(const LaunchPlan &plan) {
  size_t next = 0;
  return takeOperandSizes(plan, next);
}

Size runtime::workspaceSize(const LaunchPlan &plan) {
  size_t next = 0;
  takeOperandSizes(plan, next);
  return plan.workspaceBytes == kDynamic ? plan.formulas->numbers[next]
                                         : plan.workspaceBytes;
}

static Status tooLarge() {
  return invalidArgument(
      "the operands are too large: a size of the program overflows 64 bits");
}

static Status check(const Requirement &requirement,
                    std::span<const int64_t> symbols) {
  std::optional<int64_t> actual = requirement.actual.evaluate(symbols);
  std::optional<int64_t> needed = requirement.needed.evaluate(symbols);
  if (!actual || !needed)
    return tooLarge();
  if (requirement.isExact ? *actual == *needed : *actual >= *needed)
    return {};
  return invalidArgument(requirement.subject, " is ", *actual, ", but must be ",
                         requirement.isExact ? "" : "at least ", *needed,
                         requirement.reason);
}

static Result<LaunchPlan> evaluate(const LaunchPlan &plan,
                                   std::span<const int64_t> symbols) {
  LaunchPlan bound = plan;
  bound.formulas = nullptr;
  auto formula = plan.formulas->numbers.begin();
  bool fits = true;
  forEachNumber(bound, [&](int64_t &number) {
    if (number != kDynamic)
      return;
    std::optional<int64_t> value = (formula++)->evaluate(symbols);
    fits &= value.has_value();
    number = value.value_or(0);
  });
  if (!fits)
    return tooLarge();
  for (std::vector<TensorType> *types : {&bound.inputs, &bound.outputs})
    for (TensorType &type : *types)
      if (type.strides.empty())
        type.strides = rowMajorStrides(type.shape).value_or(type.strides);
  return bound;
}

static Status checkRequirements(const LaunchPlan &plan,
                                std::span<const int64_t> symbols) {
  for (const Requirement &requirement : plan.formulas->requirements)
    TC_TRY(check(requirement, symbols));
  return {};
}

Result<LaunchPlan> runtime::bindSymbols(const LaunchPlan &plan,
                                        std::span<const int64_t> symbols) {
  TC_TRY(checkRequirements(plan, symbols));
  return evaluate(plan, symbols);
}

int64_t runtime::nextDenseStride(std::span<const int64_t> shape,
                                 std::span<const int64_t> strides) {
  int64_t span = 1;
  for (size_t axis = 0; axis < shape.size(); ++axis)
    if (int64_t reach = 0;
        strides[axis] != kDynamic &&
        !__builtin_mul_overflow(std::abs(strides[axis]), shape[axis], &reach))
      span = std::max(span, reach);
  return span;
}

namespace {

/// Finds the values of the symbols in the operands that are given.
class Binder {
public:
  Binder(const LaunchPlan &plan, std::span<const TensorType> inputs,
         std::span<const TensorType> outputs)
      : plan(plan), inputs(inputs), outputs(outputs), sizes(operandSizes(plan)),
        symbols(plan.formulas->symbols), sources(symbols.size()) {}

  Result<LaunchPlan> bind();

private:
  /// Where a symbol got its value.
  struct Source {
    size_t operand = 0, axis = 0;
  };

  size_t givenCount() const { return inputs.size() + outputs.size(); }
  const TensorType &given(size_t operand) const {
    return operand < inputs.size() ? inputs[operand]
                                   : outputs[operand - inputs.size()];
  }
  const TensorType &typeIn(const LaunchPlan &some, size_t operand) const {
    return operand < inputs.size() ? some.inputs[operand]
                                   : some.outputs[operand - inputs.size()];
  }
  std::string nameOf(size_t operand) const {
    return operandName(operand, inputs.size());
  }

  Status bindExtents(size_t operand);
  Status checkExtentsAreKnown(size_t operand) const;
  void bindStrides(size_t operand);
  Status compare(size_t operand, const TensorType &expected) const;

  const LaunchPlan &plan;
  std::span<const TensorType> inputs, outputs;
  std::vector<OperandSizes> sizes;
  std::vector<int64_t> symbols;
  std::vector<std::optional<Source>> sources;
};

} // namespace

Status Binder::bindExtents(size_t operand) {
  const TensorType &type = given(operand), &pattern = typeIn(plan, operand);
  auto admits = [](int64_t wanted, int64_t extent) {
    return wanted == kDynamic ? extent >= 0 : extent == wanted;
  };
  if (!std::ranges::equal(pattern.shape, type.shape, admits))
    return invalidArgument(nameOf(operand), " has the shape ",
                           formatList(type.shape), ", but the plan expects ",
                           formatList(pattern.shape));
  if (!type.strides.empty() && type.strides.size() != type.shape.size())
    return invalidArgument(nameOf(operand), " has ", type.shape.size(),
                           " axes but ", type.strides.size(), " strides");
  for (size_t axis = 0; axis < type.shape.size(); ++axis) {
    std::optional<unsigned> symbol = sizes[operand].shape[axis].asSymbol();
    if (!symbol)
      continue;
    std::optional<Source> &source = sources[*symbol];
    if (!source) {
      source = {operand, axis};
      symbols[*symbol] = type.shape[axis];
    } else if (symbols[*symbol] != type.shape[axis]) {
      return invalidArgument(
          nameOf(source->operand), " has the extent ", symbols[*symbol],
          " on axis ", source->axis, " and ", nameOf(operand), " has ",
          type.shape[axis], " on axis ", axis, ", but they must be equal");
    }
  }
  return {};
}

Status Binder::checkExtentsAreKnown(size_t operand) const {
  const std::vector<Size> &shape = sizes[operand].shape;
  for (size_t axis = 0; axis < shape.size(); ++axis)
    if (auto symbol = shape[axis].asSymbol(); symbol && !sources[*symbol])
      return invalidArgument("no input decides the extent of ", nameOf(operand),
                             " on axis ", axis,
                             ", so the outputs must be given");
  return {};
}

void Binder::bindStrides(size_t operand) {
  const OperandSizes &formulas = sizes[operand];
  if (formulas.strides.empty())
    return;
  std::vector<int64_t> shape, strides = typeIn(plan, operand).strides;
  shape.reserve(strides.size());
  for (const Size &extent : formulas.shape)
    shape.push_back(extent.evaluate(symbols).value_or(0));
  bool isGiven = operand < givenCount() && !given(operand).strides.empty();
  for (size_t axis = strides.size(); axis-- > 0;) {
    std::optional<unsigned> symbol = formulas.strides[axis].asSymbol();
    if (!symbol || sources[*symbol])
      continue;
    symbols[*symbol] = strides[axis] = isGiven && shape[axis] > 1
                                           ? given(operand).strides[axis]
                                           : nextDenseStride(shape, strides);
  }
}

Status Binder::compare(size_t operand, const TensorType &expected) const {
  const TensorType &type = given(operand);
  if (type.dtype != expected.dtype)
    return makeError(ErrorCode::InvalidType, nameOf(operand),
                     " has the element type ", toString(type.dtype),
                     ", but the plan expects ", toString(expected.dtype));
  if (type.shape != expected.shape)
    return invalidArgument(nameOf(operand), " has the shape ",
                           formatList(type.shape), ", but the inputs give ",
                           formatList(expected.shape));
  if (elementCount(type.shape).value_or(0) == 0 || expected.strides.empty())
    return {};
  for (size_t axis = 0; axis < type.strides.size(); ++axis)
    if (type.shape[axis] > 1 && type.strides[axis] != expected.strides[axis])
      return invalidArgument(
          nameOf(operand), " has the strides ", formatList(type.strides),
          ", but the plan expects ", formatList(expected.strides));
  return {};
}

Result<LaunchPlan> Binder::bind() {
  for (size_t operand = 0; operand < givenCount(); ++operand)
    TC_TRY(bindExtents(operand));
  for (size_t operand = givenCount(); operand < sizes.size(); ++operand)
    TC_TRY(checkExtentsAreKnown(operand));
  for (size_t operand = 0; operand < sizes.size(); ++operand)
    bindStrides(operand);
  TC_TRY_LET(bound, bindSymbols(plan, symbols));
  for (size_t operand = 0; operand < givenCount(); ++operand)
    TC_TRY(compare(operand, typeIn(bound, operand)));
  return std::move(bound);
}

Result<LaunchPlan> runtime::bindOperands(const LaunchPlan &plan,
                                         std::span<const TensorType> inputs,
                                         std::span<const TensorType> outputs) {
  TC_TRY(checkCount("inputs", inputs.size(), plan.inputs.size()));
  if (!outputs.empty())
    TC_TRY(checkCount("outputs", outputs.size(), plan.outputs.size()));
  return Binder(plan, inputs, outputs).bind();
}
