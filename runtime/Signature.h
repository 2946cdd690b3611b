//===- Signature.h - What a plan requires of its operands -------*- C++ -*-===//

#ifndef TENSORC_RUNTIME_SIGNATURE_H
#define TENSORC_RUNTIME_SIGNATURE_H

#include "runtime/LaunchPlan.h"
#include "runtime/Layout.h"

namespace tensorc {
struct SliceOptions;
} // namespace tensorc

namespace tensorc::runtime {

/// What one run is given. The views are numbered through the inputs and then
/// the outputs.
struct Operands {
  std::span<const TensorView> inputs;
  std::span<const TensorView> outputs;
  std::span<const Scalar> scalars;
  /// For a sliced plan; null means all of it.
  const SliceOptions *slices = nullptr;

  size_t size() const { return inputs.size() + outputs.size(); }
  const TensorView &operator[](size_t index) const {
    return index < inputs.size() ? inputs[index]
                                 : outputs[index - inputs.size()];
  }
  /// The device that they are all on, or an error that names two that differ.
  Result<Device> device() const;
};

/// "input 0" or "output 0".
std::string operandName(size_t index, size_t inputCount);

/// That a run was given as many of `what` as the plan expects.
Status checkCount(std::string_view what, size_t given, size_t expected);

/// "host" or "cuda:0".
std::string toString(Device device);

/// An operand's type, and what every run would otherwise work out from it.
struct Parameter {
  /// "input 0", for messages.
  std::string name;
  /// With its strides spelled out.
  TensorType type;
  ByteRange range;
  bool rowMajor = false;
  /// Whether there are no bytes between the elements.
  bool dense = false;
};

/// Checking operands that match allocates nothing.
class Signature {
public:
  /// A dynamic plan has an empty one; only the plans bound from it run.
  static Result<Signature> of(const LaunchPlan &plan);

  /// Numbered as Operands are.
  const Parameter &operator[](size_t index) const { return parameters[index]; }

  Status check(const Operands &operands, const RunOptions &options) const;

  /// Whether the byte ranges of two checked operands intersect.
  bool rangesIntersect(const Operands &operands, size_t first,
                       size_t second) const;

private:
  Status checkScalars(std::span<const Scalar> given) const;
  Status checkOutputsAreApart(const Operands &operands) const;
  Status checkWorkspace(const Operands &operands,
                        const RunOptions &options) const;

  std::vector<Parameter> parameters;
  std::vector<DType> scalars;
  size_t inputCount = 0;
  int64_t workspaceBytes = 0;
};

} // namespace tensorc::runtime

#endif // TENSORC_RUNTIME_SIGNATURE_H
