//===- Frame.cpp - The addresses that one run's kernels receive -----------===//

#include "runtime/Frame.h"

using namespace tensorc;
using namespace tensorc::runtime;

Frame::Frame(const LaunchPlan &plan, const Signature &signature,
             const Operands &operands, void *workspace, bool staged)
    : signature(signature), operands(operands),
      workspace(static_cast<std::byte *>(workspace)),
      scratchSize(workspace ? 0 : plan.workspaceBytes) {
  addresses.resize(operands.size());
  for (size_t index = 0; index < operands.size(); ++index) {
    addresses[index] = static_cast<std::byte *>(operands[index].data);
    if (signature[index].range.size() == 0)
      continue;
    if (staged || (index < operands.inputs.size() && overlapsAnOutput(index)))
      addStandIn(index);
  }
}

bool Frame::overlapsAnOutput(size_t input) const {
  for (size_t index = operands.inputs.size(); index < operands.size(); ++index)
    if (signature.rangesIntersect(operands, input, index))
      return true;
  return false;
}

static size_t saturatingAdd(size_t first, size_t second) {
  size_t sum = 0;
  return __builtin_add_overflow(first, second, &sum) ? SIZE_MAX : sum;
}

/// Kernels rely on the alignment of the element whose indices are all zero,
/// which with a negative stride is not the first in memory.
void Frame::addStandIn(size_t operand) {
  ByteRange range = signature[operand].range;
  size_t earliest = saturatingAdd(scratchSize, -range.begin);
  size_t offset = saturatingAdd(earliest, -earliest % kWorkspaceAlignment);
  scratchSize = saturatingAdd(offset, range.end);
  standInList.push_back({operand, offset, operand >= operands.inputs.size()});
}

void Frame::bind(std::byte *memory) {
  scratch = memory;
  if (!workspace)
    workspace = scratch;
  for (const StandIn &standIn : standInList)
    addresses[standIn.operand] = scratch + standIn.offset;
}

Frame::Copy Frame::copyFor(const StandIn &standIn) const {
  ByteRange range = signature[standIn.operand].range;
  auto *original = static_cast<std::byte *>(operands[standIn.operand].data);
  return {original + range.begin, scratch + standIn.offset + range.begin,
          static_cast<size_t>(range.size())};
}

size_t Frame::operandOf(const KernelArgument &argument) const {
  bool isOutput = argument.kind == KernelArgument::Output;
  return argument.index + (isOutput ? operands.inputs.size() : 0);
}

std::byte *Frame::addressOf(const KernelArgument &argument) const {
  if (argument.kind == KernelArgument::Workspace)
    return workspace + argument.index;
  return addresses[operandOf(argument)];
}

ByteRange Frame::rangeOf(const KernelArgument &argument) const {
  if (argument.kind == KernelArgument::Workspace)
    return {0, argument.bytes};
  return signature[operandOf(argument)].range;
}

void **Frame::argumentsOf(const Launch &launch) {
  values.resize(launch.arguments.size());
  arguments.resize(launch.arguments.size());
  for (size_t index = 0; index < values.size(); ++index) {
    values[index] = addressOf(launch.arguments[index]);
    arguments[index] = &values[index];
  }
  return arguments.data();
}
