//===- Frame.cpp - The arguments that one run's kernels receive -----------===//

#include "runtime/Frame.h"

#include <algorithm>

using namespace tensorc;
using namespace tensorc::runtime;

/// The address may be a GPU's, or null for a buffer of no bytes.
static std::byte *offsetBy(std::byte *address, int64_t bytes) {
  return reinterpret_cast<std::byte *>(reinterpret_cast<uintptr_t>(address) +
                                       bytes);
}

Frame::Frame(const LaunchPlan &plan, const Signature &signature,
             const Operands &operands, void *workspace, bool staged)
    : plan(plan), signature(signature), operands(operands),
      workspace(static_cast<std::byte *>(workspace)),
      scratchSize(workspace ? 0 : plan.workspaceBytes) {
  addresses.resize(inputSlots() + operands.outputs.size());
  for (size_t slot = 0; slot < addresses.size(); ++slot) {
    size_t operand = operandIn(slot);
    addresses[slot] = static_cast<std::byte *>(operands[operand].data);
    if (signature[operand].range.size() == 0)
      continue;
    if (staged ||
        (slot < inputSlots() && overlapsAnOutput(operand) && !isInPlace(slot)))
      addStandIn(slot);
  }
  scalars.reserve(plan.scalars.size());
  for (size_t index = 0; index < plan.scalars.size(); ++index)
    scalars.push_back(
        *packScalar(operands.scalars[index], plan.scalars[index], index));
}

size_t Frame::slotOf(const KernelArgument &argument) const {
  bool isOutput = argument.kind == KernelArgument::Output;
  return argument.index + (isOutput ? inputSlots() : 0);
}

size_t Frame::operandIn(size_t slot) const {
  size_t visible = operands.inputs.size();
  if (slot < visible)
    return slot;
  if (slot < inputSlots())
    return visible + plan.hiddenInputs[slot - visible];
  return visible + slot - inputSlots();
}

bool Frame::overlapsAnOutput(size_t operand) const {
  for (size_t index = operands.inputs.size(); index < operands.size(); ++index)
    if (signature.rangesIntersect(operands, operand, index))
      return true;
  return false;
}

/// The two of a pair have one layout, so the same address means the same view.
/// Outputs share no bytes, so that view is then clear of all the others.
bool Frame::isInPlace(size_t slot) const {
  const void *data = operands[operandIn(slot)].data;
  return std::ranges::any_of(plan.inPlace, [&](InPlacePair pair) {
    return std::cmp_equal(pair.input, slot) &&
           operands.outputs[pair.output].data == data;
  });
}

static size_t saturatingAdd(size_t first, size_t second) {
  size_t sum = 0;
  return __builtin_add_overflow(first, second, &sum) ? SIZE_MAX : sum;
}

/// Kernels rely on the alignment of the element whose indices are all zero,
/// which with a negative stride is not the first in memory.
void Frame::addStandIn(size_t slot) {
  size_t operand = operandIn(slot);
  ByteRange range = signature[operand].range;
  size_t earliest = saturatingAdd(scratchSize, -range.begin);
  size_t offset = saturatingAdd(earliest, -earliest % kWorkspaceAlignment);
  scratchSize = saturatingAdd(offset, range.end);
  standInList.push_back({slot, operand, offset, slot >= inputSlots()});
}

void Frame::bind(std::byte *memory) {
  scratch = memory;
  if (!workspace)
    workspace = scratch;
  for (const StandIn &standIn : standInList)
    addresses[standIn.slot] = scratch + standIn.offset;
}

Frame::Copy Frame::copyFor(const StandIn &standIn) const {
  ByteRange range = signature[standIn.operand].range;
  auto *original = static_cast<std::byte *>(operands[standIn.operand].data);
  return {original + range.begin, scratch + standIn.offset + range.begin,
          static_cast<size_t>(range.size())};
}

std::byte *Frame::addressOf(const KernelArgument &buffer) const {
  if (buffer.kind == KernelArgument::Workspace)
    return offsetBy(workspace, buffer.index);
  return addresses[slotOf(buffer)];
}

ByteRange Frame::rangeOf(const KernelArgument &buffer) const {
  if (buffer.kind == KernelArgument::Workspace)
    return {0, buffer.bytes};
  return signature[operandIn(slotOf(buffer))].range;
}

std::string Frame::identity() const {
  std::string bytes;
  auto append = [&](const auto *first, size_t count) {
    bytes.append(reinterpret_cast<const char *>(first),
                 count *
                     sizeof(first[0])); // NOLINT(bugprone-sizeof-expression)
  };
  append(&workspace, 1);
  append(addresses.data(), addresses.size());
  append(scalars.data(), scalars.size());
  return bytes;
}

void **Frame::argumentsOf(const Launch &launch) {
  values.resize(launch.arguments.size());
  arguments.resize(launch.arguments.size());
  for (size_t index = 0; index < values.size(); ++index) {
    const KernelArgument &argument = launch.arguments[index];
    if (argument.kind == KernelArgument::Scalar) {
      arguments[index] = &scalars[argument.index];
      continue;
    }
    if (argument.kind == KernelArgument::Number) {
      arguments[index] = const_cast<int64_t *>(&argument.index);
      continue;
    }
    values[index] =
        offsetBy(addressOf(argument), offsets.empty() ? 0 : offsets[index]);
    arguments[index] = &values[index];
  }
  boundMaps.resize(launch.tensorMaps.size());
  for (size_t index = 0; index < boundMaps.size(); ++index) {
    const TensorMap &map = launch.tensorMaps[index];
    boundMaps[index] = {&map, offsetBy(values[map.argument], map.offsetBytes)};
    arguments.push_back(&boundMaps[index]);
  }
  return arguments.data();
}
