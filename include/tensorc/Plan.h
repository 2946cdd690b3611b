//===- Plan.h - A compiled program, ready to run ----------------*- C++ -*-===//

#ifndef TENSORC_PLAN_H
#define TENSORC_PLAN_H

#include "tensorc/Status.h"
#include "tensorc/Tensor.h"

#include <memory>
#include <span>

namespace tensorc {

enum class Target {
  /// For einsum(), where the operands are: Cuda for GPU memory; for host
  /// memory, what the variable TENSORC_TARGET names, or else Cpu.
  ///
  /// A prepared plan has no operands yet. It takes what TENSORC_TARGET names,
  /// or else Cuda if an architecture is named or a GPU is present, or else Cpu.
  Auto = 0,
  Cuda = 1,
  Cpu = 2,
  /// The GPU kernels, run on the host with every access checked.
  Sim = 3,
};

/// "auto", "cuda", "cpu" or "sim".
TENSORC_API std::string_view toString(Target target);
TENSORC_API std::optional<Target> parseTarget(std::string_view name);

struct RunOptions {
  /// A CUstream or cudaStream_t; null is the default stream.
  void *stream = nullptr;
  /// Memory for intermediates, aligned to 256 bytes: on the GPU for a Cuda
  /// plan, else on the host. Null lets tensorc allocate it.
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
  /// For a Cuda plan, the host stands for the calling thread's current GPU.
  Status load(Device device = {}) const;

  /// Device operands are computed asynchronously on the stream. Host operands
  /// of a Cuda plan are copied to the GPU and back before this returns. An
  /// output may overlap inputs, which then count as read first. Operands that
  /// do not match the plan are refused before anything is written.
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
