//===- Plan.h - A compiled program, ready to run ----------------*- C++ -*-===//

#ifndef TENSORC_PLAN_H
#define TENSORC_PLAN_H

#include "tensorc/Status.h"
#include "tensorc/Tensor.h"

#include <memory>
#include <span>

namespace tensorc {

enum class Target {
  /// Where the operands are. For host memory: TENSORC_TARGET, or else Cpu.
  Auto = 0,
  Cuda = 1,
  Cpu = 2,
  /// The GPU kernels, run on the host with every access checked.
  Sim = 3,
};

struct RunOptions {
  /// A CUstream or cudaStream_t; null is the default stream.
  void *stream = nullptr;
  /// Memory for intermediates on the plan's device; null takes it from a pool.
  void *workspace = nullptr;
  size_t workspaceBytes = 0;
};

/// One kernel launch of a plan, for people to read.
struct KernelSummary {
  std::string name;
  /// The loop nest that the kernel computes.
  std::string problem;
  /// How that nest is mapped onto the hardware.
  std::string schedule;
  int64_t blocks = 0;
  int64_t threads = 0;
  int64_t sharedBytes = 0;
};

namespace runtime {
class Executable;
} // namespace runtime

/// Compiled once, run any number of times from any thread. Copies are cheap
/// and share the code.
class TENSORC_API Plan {
public:
  explicit Plan(std::shared_ptr<runtime::Executable> executable);

  Target target() const;
  const std::vector<TensorType> &inputs() const;
  const std::vector<TensorType> &outputs() const;
  size_t workspaceBytes() const;
  std::vector<KernelSummary> kernels() const;

  /// Loads the code now, which the first run on `device` would otherwise do.
  Status load(Device device = {}) const;

  /// Device operands are computed asynchronously on the stream. Host operands
  /// of a Cuda plan are copied to the GPU and back before this returns. An
  /// output may overlap inputs, which then count as read first.
  Status run(std::span<const TensorView> inputs,
             std::span<const TensorView> outputs,
             const RunOptions &options = {}) const;

private:
  std::shared_ptr<runtime::Executable> executable;
};

/// Whether a CUDA driver and a GPU are present. This initialises CUDA.
TENSORC_API bool hasGpu();

} // namespace tensorc

#endif // TENSORC_PLAN_H
