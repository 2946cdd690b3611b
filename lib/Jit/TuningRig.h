//===- TuningRig.h - Timing plans on data of their own ----------*- C++ -*-===//

#ifndef TENSORC_LIB_JIT_TUNINGRIG_H
#define TENSORC_LIB_JIT_TUNINGRIG_H

#include "runtime/CudaKernels.h"
#include "runtime/CudaTimer.h"
#include "runtime/LaunchPlan.h"

#include <chrono>

namespace tensorc::jit {

using Deadline = std::chrono::steady_clock::time_point;

struct LoadedModule {
  runtime::CompiledModule module;
  std::unique_ptr<runtime::CudaKernels> kernels;
};

/// Runs plans with one signature on random operands, in memory and on a stream
/// that are its own. Any thread may call it; all the rigs of a process take
/// turns on the GPU.
class TuningRig {
public:
  /// The host stands for the calling thread's current GPU. That thread must
  /// also destroy the rig.
  static Result<std::unique_ptr<TuningRig>> create(Device device);
  ~TuningRig();

  /// Gives the module its cubin, if it can have one, and loads it. This is
  /// slow, and waits for no turn on the GPU.
  Result<LoadedModule> load(runtime::CompiledModule module,
                            Deadline deadline) const;

  /// The microseconds of each launch, within runs of the whole plan. It is an
  /// error if the turn comes after `deadline`.
  Result<std::vector<double>> timeKernels(const LoadedModule &loaded,
                                          Deadline deadline);

  /// The microseconds of each plan, timed as `tensorc bench` does. Their
  /// batches alternate, so a drifting clock rate favours none. Past `deadline`,
  /// there are fewer batches.
  Result<std::vector<double>>
  timePlans(std::span<const LoadedModule *const> modules, Deadline deadline);

private:
  class LoadedPlan;

  TuningRig(const runtime::CudaDriver &cuda, runtime::ContextScope scope,
            int ordinal)
      : cuda(cuda), scope(std::move(scope)), ordinal(ordinal) {}

  Result<CUdeviceptr> allocate(size_t bytes) const;
  Result<TensorView> makeOperand(const TensorType &type);
  Status makeOperands(const runtime::LaunchPlan &plan);
  Result<std::byte *> reserveScratch(size_t bytes);
  Result<std::unique_ptr<LoadedPlan>> withOperands(const LoadedModule &loaded);

  const runtime::CudaDriver &cuda;
  runtime::ContextScope scope;
  int ordinal;
  std::unique_ptr<runtime::CudaTimer> timer;

  /// The inputs and then the outputs, as far as they have been made.
  std::vector<TensorView> operands;
  std::vector<CUdeviceptr> operandMemory;
  CUdeviceptr scratch = 0;
  size_t scratchBytes = 0;
};

/// The model of the GPU that a rig would use, such as "NVIDIA H100 80GB HBM3".
Result<std::string> nameOfGpu(Device device);

} // namespace tensorc::jit

#endif // TENSORC_LIB_JIT_TUNINGRIG_H
