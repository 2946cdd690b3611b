//===- KernelCall.h - One launch of a tile kernel ---------------*- C++ -*-===//

#ifndef TENSORC_RUNTIME_KERNELCALL_H
#define TENSORC_RUNTIME_KERNELCALL_H

#include "runtime/LaunchPlan.h"
#include "runtime/TensorMap.h"
#include "tensorc/Kernel.h"

namespace tensorc::runtime {

/// A tile kernel's code takes the grid's extents last, each as an i32.
inline constexpr size_t kGridAxes = 3;

struct KernelSignature {
  std::vector<Kernel::Parameter> parameters;

  bool operator==(const KernelSignature &) const = default;
};

/// In the tensor map of a kernel that is launched by itself, this stands for
/// the value of an integer parameter. A stride then counts elements.
inline int64_t valueOfParameter(int64_t position) {
  return kDynamic + position;
}

/// `map` with the values of `arguments` put in, if TMA can take it then.
Result<TensorMap>
completeTensorMap(TensorMap map, std::span<const Kernel::Argument> arguments);

/// The number of programs, or why `grid` is not a valid one.
Result<int64_t> countPrograms(Grid grid);

/// Arguments that match their kernel, and a grid that is not empty.
struct KernelCall {
  std::span<const Kernel::Argument> given;
  /// A pointer to each parameter's value, with a gap for the reports.
  void **arguments = nullptr;
  int64_t blocks = 0;
  /// That of the arrays; the host if there are none.
  Device device;
  /// The last of `arguments`.
  std::span<BoundTensorMap> tensorMaps;
};

/// The kernel that `plan` holds, if its entry has a KernelSignature.
Kernel toKernel(const Plan &plan);

} // namespace tensorc::runtime

#endif // TENSORC_RUNTIME_KERNELCALL_H
