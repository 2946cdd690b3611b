//===- Frame.h - The arguments that one run's kernels receive ---*- C++ -*-===//
//
// Kernels mostly get the caller's own memory. The rest is one block of scratch
// memory: the workspace, unless the caller gave one, and a stand-in for each
// operand that cannot be used in place. For C = A B C, with C also an input:
//
//   scratch:  | workspace | copy of C |
//   inputs:   A, B, copy of C            output: C
//
// A stand-in spans the same bytes as its operand, so the strides still hold.
//
// Each buffer has a slot: the inputs, the hidden inputs and then the outputs. A
// hidden input has the same operand as its output, but may have a stand-in.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_RUNTIME_FRAME_H
#define TENSORC_RUNTIME_FRAME_H

#include "runtime/Scalars.h"
#include "runtime/Signature.h"

#include <array>
#include <memory_resource>

namespace tensorc::runtime {

/// Lives on the stack, and allocates only for dozens of operands.
class Frame {
public:
  struct StandIn {
    size_t slot = 0;
    /// Numbered as Operands are.
    size_t operand = 0;
    /// Where in the scratch memory the element with all indices zero lies.
    size_t offset = 0;
    bool isOutput = false;
  };

  /// The bytes that an operand spans, and the same bytes of its stand-in.
  struct Copy {
    std::byte *original = nullptr;
    std::byte *standIn = nullptr;
    size_t bytes = 0;
  };

  /// With `staged`, every operand gets a stand-in; otherwise, each input that
  /// overlaps an output and is not safe in place. The operands have been
  /// checked.
  Frame(const LaunchPlan &plan, const Signature &signature,
        const Operands &operands, void *workspace, bool staged);

  const LaunchPlan &launchPlan() const { return plan; }
  const std::vector<Launch> &launches() const { return plan.launches; }
  const SliceOptions *selectedSlices() const { return operands.slices; }

  /// SIZE_MAX if the sum overflows, which no allocator can satisfy.
  size_t scratchBytes() const { return scratchSize; }
  /// Gives the frame its scratch memory, aligned to kWorkspaceAlignment.
  void bind(std::byte *memory);

  std::span<const StandIn> standIns() const { return standInList; }
  Copy copyFor(const StandIn &standIn) const;

  const Parameter &parameter(size_t operand) const {
    return signature[operand];
  }
  std::byte *addressOf(const KernelArgument &buffer) const;
  ByteRange rangeOf(const KernelArgument &buffer) const;
  /// A pointer to each parameter's value, valid until the next call.
  void **argumentsOf(const Launch &launch);
  /// The last parameters of those.
  std::span<BoundTensorMap> tensorMaps() { return boundMaps; }
  /// Equal for two frames of a plan whose kernels get the same arguments.
  std::string identity() const;

  /// If there are any, the bytes by which `argumentsOf` moves each buffer.
  std::span<const int64_t> offsets;

private:
  size_t inputSlots() const {
    return operands.inputs.size() + plan.hiddenInputs.size();
  }
  size_t slotOf(const KernelArgument &argument) const;
  size_t operandIn(size_t slot) const;
  bool overlapsAnOutput(size_t operand) const;
  bool isInPlace(size_t slot) const;
  void addStandIn(size_t slot);

  const LaunchPlan &plan;
  const Signature &signature;
  Operands operands;
  std::byte *workspace;
  std::byte *scratch = nullptr;
  size_t scratchSize = 0;

  std::array<std::byte, 4096> stack;
  std::pmr::monotonic_buffer_resource arena{stack.data(), stack.size()};
  std::pmr::vector<std::byte *> addresses{&arena};
  std::pmr::vector<PackedScalar> scalars{&arena};
  std::pmr::vector<StandIn> standInList{&arena};
  std::pmr::vector<std::byte *> values{&arena};
  // Given a bare pointer, this vector would take it for its first element.
  std::pmr::vector<void *> arguments{values.get_allocator()};
  std::pmr::vector<BoundTensorMap> boundMaps{&arena};
};

} // namespace tensorc::runtime

#endif // TENSORC_RUNTIME_FRAME_H
