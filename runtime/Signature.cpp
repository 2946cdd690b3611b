//===- Signature.cpp - What a plan requires of its operands ---------------===//

#include "runtime/Signature.h"

#include "runtime/Errors.h"
#include "runtime/Scalars.h"

using namespace tensorc;
using namespace tensorc::runtime;

Status runtime::checkCount(std::string_view what, size_t given,
                           size_t expected) {
  if (given == expected)
    return {};
  return invalidArgument("the number of ", what, " is ", given,
                         ", but the plan expects ", expected);
}

std::string runtime::operandName(size_t index, size_t inputCount) {
  return index < inputCount ? "input " + std::to_string(index)
                            : "output " + std::to_string(index - inputCount);
}

std::string runtime::toString(Device device) {
  return device.kind == Device::Host ? "host"
                                     : "cuda:" + std::to_string(device.ordinal);
}

Result<Device> Operands::device() const {
  Device first = size() == 0 ? Device() : (*this)[0].device;
  for (size_t index = 0; index < size(); ++index) {
    Device device = (*this)[index].device;
    if (device.kind != Device::Cuda && device != Device())
      return invalidArgument(operandName(index, inputs.size()),
                             " is on an unknown device, of kind ", device.kind,
                             " and ordinal ", device.ordinal);
    if (device != first)
      return invalidArgument(
          "the operands are on different devices: ",
          operandName(0, inputs.size()), " on ", toString(first), ", ",
          operandName(index, inputs.size()), " on ", toString(device));
  }
  return first;
}

static Parameter makeParameter(std::string name, TensorType type) {
  type.strides = stridesOf(type);
  ByteRange range = *byteRange(type);
  bool rowMajor = isRowMajor(type);
  auto width = static_cast<int64_t>(byteWidth(type.dtype));
  bool dense = range.size() / width == *elementCount(type.shape);
  return {std::move(name), std::move(type), range, rowMajor, dense};
}

Result<Signature> Signature::of(const LaunchPlan &plan) {
  Signature signature;
  if (plan.formulas)
    return signature;
  signature.inputCount = plan.inputs.size();
  signature.scalars = plan.scalars;
  signature.workspaceBytes = plan.workspaceBytes;
  std::vector<Parameter> &parameters = signature.parameters;
  for (const TensorType &type : plan.inputs) {
    std::string name = operandName(parameters.size(), plan.inputs.size());
    TC_TRY(validate(type, name));
    parameters.push_back(makeParameter(name, type));
  }
  for (const TensorType &type : plan.outputs) {
    std::string name = operandName(parameters.size(), plan.inputs.size());
    TC_TRY(validateOutput(type, name));
    parameters.push_back(makeParameter(name, type));
  }
  return signature;
}

static intptr_t addressOf(const void *data) {
  return reinterpret_cast<intptr_t>(data);
}

/// The stride of an axis with one element is never used.
static bool stridesMatch(const Parameter &parameter, const TensorView &view) {
  if (view.strides.empty())
    return parameter.rowMajor;
  for (size_t axis = 0; axis < view.shape.size(); ++axis)
    if (view.shape[axis] > 1 &&
        view.strides[axis] != parameter.type.strides[axis])
      return false;
  return true;
}

static Status checkOperand(const Parameter &parameter, const TensorView &view) {
  const std::string &name = parameter.name;
  const TensorType &type = parameter.type;
  if (view.dtype != type.dtype)
    return makeError(ErrorCode::InvalidType, name, " has the element type ",
                     toString(view.dtype), ", but the plan expects ",
                     toString(type.dtype));
  if (view.shape != type.shape)
    return invalidArgument(name, " has the shape ", formatList(view.shape),
                           ", but the plan expects ", formatList(type.shape));
  if (!view.strides.empty() && view.strides.size() != view.shape.size())
    return invalidArgument(name, " has ", view.shape.size(), " axes but ",
                           view.strides.size(), " strides");
  if (parameter.range.size() == 0)
    return {};
  if (!stridesMatch(parameter, view))
    return invalidArgument(name, " has the strides ",
                           formatList(stridesOf(view.type())),
                           ", but the plan expects ", formatList(type.strides));
  if (!view.data)
    return invalidArgument(name, " is not empty, but its data is null");
  if (intptr_t address = addressOf(view.data); address & (type.alignment - 1))
    return invalidArgument(name, " is aligned to ", address & -address,
                           " bytes, but the plan expects ", type.alignment);
  return {};
}

Status Signature::checkScalars(std::span<const Scalar> given) const {
  if (given.size() != scalars.size())
    return checkCount("scalars", given.size(), scalars.size());
  for (size_t index = 0; index < scalars.size(); ++index)
    TC_TRY(packScalar(given[index], scalars[index], index).status());
  return {};
}

static Status checkAllocator(const Allocator &allocator) {
  if (!allocator.allocate == !allocator.free)
    return {};
  return invalidArgument("the allocator needs both of its functions, but ",
                         allocator.free ? "allocate" : "free", " is null");
}

Status Signature::check(const Operands &operands,
                        const RunOptions &options) const {
  size_t outputCount = parameters.size() - inputCount;
  if (operands.inputs.size() != inputCount)
    return checkCount("inputs", operands.inputs.size(), inputCount);
  if (operands.outputs.size() != outputCount)
    return checkCount("outputs", operands.outputs.size(), outputCount);
  for (size_t index = 0; index < parameters.size(); ++index)
    TC_TRY(checkOperand(parameters[index], operands[index]));
  TC_TRY(checkScalars(operands.scalars));
  TC_TRY(checkOutputsAreApart(operands));
  TC_TRY(checkAllocator(options.allocator));
  return checkWorkspace(operands, options);
}

static bool intersect(const void *first, ByteRange firstRange,
                      const void *second, ByteRange secondRange) {
  if (firstRange.size() == 0 || secondRange.size() == 0)
    return false;
  intptr_t distance = addressOf(second) - addressOf(first);
  return firstRange.begin - secondRange.end < distance &&
         distance < firstRange.end - secondRange.begin;
}

bool Signature::rangesIntersect(const Operands &operands, size_t first,
                                size_t second) const {
  return intersect(operands[first].data, parameters[first].range,
                   operands[second].data, parameters[second].range);
}

Status Signature::checkOutputsAreApart(const Operands &operands) const {
  for (size_t first = inputCount; first < parameters.size(); ++first)
    for (size_t second = first + 1; second < parameters.size(); ++second)
      if (rangesIntersect(operands, first, second) &&
          sharesBytes(parameters[first].type, parameters[second].type,
                      addressOf(operands[second].data) -
                          addressOf(operands[first].data)))
        return invalidArgument(parameters[first].name, " overlaps ",
                               parameters[second].name);
  return {};
}

Status Signature::checkWorkspace(const Operands &operands,
                                 const RunOptions &options) const {
  if (!options.workspace || workspaceBytes == 0)
    return {};
  if (std::cmp_less(options.workspaceBytes, workspaceBytes))
    return invalidArgument("the workspace has ", options.workspaceBytes,
                           " bytes, but the plan needs ", workspaceBytes);
  if (intptr_t address = addressOf(options.workspace);
      address % kWorkspaceAlignment != 0)
    return invalidArgument("the workspace is aligned to ", address & -address,
                           " bytes, but the plan needs ", kWorkspaceAlignment);
  for (size_t index = 0; index < parameters.size(); ++index)
    if (intersect(operands[index].data, parameters[index].range,
                  options.workspace, {0, workspaceBytes}))
      return invalidArgument("the workspace overlaps ", parameters[index].name);
  return {};
}
