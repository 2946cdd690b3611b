//===- Plan.h - A compiled program, ready to run ----------------*- C++ -*-===//

#ifndef TENSORC_PLAN_H
#define TENSORC_PLAN_H

#include "tensorc/Scalar.h"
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

/// The caller's source of scratch memory. `device` is a GPU's ordinal, or
/// kHost. A run allocates at most once, and frees before it returns, on its own
/// thread.
struct Allocator {
  static constexpr int kHost = -1;

  /// Memory aligned to 256 bytes that work queued on `stream` from now on may
  /// use, or null if there is none.
  void *(*allocate)(void *context, size_t bytes, int device,
                    void *stream) = nullptr;
  /// Work queued on `stream` so far may still be using the memory.
  void (*free)(void *context, void *memory, size_t bytes, int device,
               void *stream) = nullptr;
  void *context = nullptr;
};

struct RunOptions {
  /// A CUstream or cudaStream_t; null is the default stream.
  void *stream = nullptr;
  /// Memory for intermediates, aligned to 256 bytes: on the GPU for a Cuda
  /// plan, else on the host. Null lets tensorc allocate it.
  void *workspace = nullptr;
  size_t workspaceBytes = 0;
  /// Supplies the workspace if none is given, and room for copies of operands.
  /// Without its functions, tensorc has a pool of its own.
  Allocator allocator;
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
  /// The numbers that each run takes. New values never compile anything.
  const std::vector<DType> &scalars() const;
  const std::vector<TensorType> &outputs() const;
  /// Zero if it depends on dynamic extents: `specialize` tells it then.
  size_t workspaceBytes() const;
  std::vector<KernelSummary> kernels() const;
  /// The operands, the order of the products, the kernels with their schedules
  /// and the workspace, for people to read.
  std::string explain() const;

  /// Whether the code was compiled for kDynamic extents or strides.
  bool isDynamic() const;

  /// The plan for operands of just these types, whose outputs and workspace are
  /// therefore known. It shares this plan's code, so nothing is compiled.
  /// `outputs` are needed only to choose their dynamic strides, or extents that
  /// no input decides. Where strides are left empty, the plan's own or dense
  /// ones are taken.
  Result<Plan> specialize(std::span<const TensorType> inputs,
                          std::span<const TensorType> outputs = {}) const;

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
  Status run(std::span<const TensorView> inputs,
             std::span<const Scalar> scalars,
             std::span<const TensorView> outputs,
             const RunOptions &options = {}) const;

private:
  friend runtime::Executable;

  std::shared_ptr<runtime::Executable> executable;
};

/// Whether a CUDA driver and a GPU are present. This initialises CUDA.
TENSORC_API bool hasGpu();

} // namespace tensorc

#endif // TENSORC_PLAN_H
