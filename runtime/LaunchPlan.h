//===- LaunchPlan.h - What the compiler hands to the runtime ----*- C++ -*-===//

#ifndef TENSORC_RUNTIME_LAUNCHPLAN_H
#define TENSORC_RUNTIME_LAUNCHPLAN_H

#include "runtime/Size.h"
#include "runtime/TensorMap.h"
#include "tensorc/Plan.h"

#include <functional>

namespace tensorc::runtime {

/// The workspace, and every intermediate in it, starts on such a boundary.
inline constexpr int64_t kWorkspaceAlignment = 256;

/// One parameter of a kernel.
struct KernelArgument {
  enum Kind { Input, Output, Workspace, Scalar, Number };
  Kind kind = Input;
  /// The position of the input, output or scalar, or a byte offset into the
  /// workspace. The hidden inputs are numbered after the others. A Number is
  /// an i64 that the plan itself holds, here.
  int64_t index = 0;
  /// The size of the intermediate at that offset.
  int64_t bytes = 0;
};

struct Reports;

struct Launch {
  KernelSummary kernel;
  std::vector<KernelArgument> arguments;
  /// The parameters that follow `arguments`.
  std::vector<TensorMap> tensorMaps;
  /// Null unless the kernel prints or asserts; see Reports.h.
  std::shared_ptr<const Reports> reports;
};

/// An input that needs no protective copy when it is the very same view as the
/// output: each element is read before the one in its place is written.
struct InPlacePair {
  int64_t input = 0;
  int64_t output = 0;

  bool operator==(const InPlacePair &) const = default;
};

/// What a program needs of its sizes, beyond that shared extents are equal.
struct Requirement {
  Size actual, needed;
  /// If not, `actual` may also be greater.
  bool isExact = true;
  /// "the extent of ...", and ", to match ..." or nothing, for the message.
  std::string subject, reason;
};

/// How each run's operands complete a dynamic plan; see Binding.h.
struct Formulas {
  size_t symbols = 0;
  /// One for each kDynamic in the plan.
  std::vector<Size> numbers;
  std::vector<Requirement> requirements;
};

struct KernelSignature;
struct Slices;

/// One entry point: launches to replay in order.
struct LaunchPlan {
  std::string name;
  /// Strides are spelled out, but for row-major ones of a dynamic shape.
  std::vector<TensorType> inputs;
  std::vector<TensorType> outputs;
  int64_t workspaceBytes = 0;
  std::vector<Launch> launches;
  std::vector<DType> scalars;
  /// Inputs that the caller does not pass. Each is what the output at that
  /// position holds before the run.
  std::vector<int64_t> hiddenInputs;
  std::vector<InPlacePair> inPlace;
  /// The products of the program's einsums, in order, for people to read.
  std::vector<std::string> steps;
  /// Null for a static plan.
  std::shared_ptr<const Formulas> formulas;
  /// Null if each launch runs once; see Slices.h.
  std::shared_ptr<const Slices> slices;
  /// Only for a tile kernel; see KernelCall.h. It has no operands, and one
  /// launch that takes its grid and arguments from the caller.
  std::shared_ptr<const KernelSignature> kernel;
};

/// The result of compiling: plain data, with nothing loaded.
struct CompiledModule {
  Target target = Target::Cpu;
  std::string arch;
  /// PTX for Cuda. For Cpu and Sim, a relocatable object from the JIT, or a
  /// shared object from tensorc-opt.
  std::string code;
  std::vector<LaunchPlan> entries;
  /// The PTX assembled for `arch`, if known. A driver that refuses it gets the
  /// PTX.
  std::string cubin;
  /// If set, receives the cubin whenever the driver has had to assemble the
  /// PTX.
  std::function<void(std::string_view)> keepCubin;
  /// What a module's host code needs of the processor, by LLVM's names.
  std::vector<std::string> cpuFeatures;
};

} // namespace tensorc::runtime

#endif // TENSORC_RUNTIME_LAUNCHPLAN_H
