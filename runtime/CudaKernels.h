//===- CudaKernels.h - A plan's kernels in one context ----------*- C++ -*-===//

#ifndef TENSORC_RUNTIME_CUDAKERNELS_H
#define TENSORC_RUNTIME_CUDAKERNELS_H

#include "runtime/CudaGraphs.h"

#include <atomic>

namespace tensorc::runtime {

struct KernelCall;

class CudaKernels {
public:
  /// Loads into the current context. All of the driver's work is done on
  /// return, even where it would load lazily.
  static Result<std::unique_ptr<CudaKernels>> load(const CudaDriver &cuda,
                                                   const CompiledModule &module,
                                                   const LaunchPlan &plan);
  ~CudaKernels();

  /// Queues one run of the frame's plan.
  Status run(Frame &frame, CUstream stream);
  /// Queues the plan's launches, each once: all, or `count` of them from the
  /// `first`.
  Status launch(Frame &frame, CUstream stream, size_t first = 0,
                size_t count = SIZE_MAX);
  /// Queues `only`, the launch of an entry that is a tile kernel.
  Status launch(const Launch &only, const KernelCall &call, CUstream stream);

  /// Unlike a context's handle, its id is never reused for another.
  unsigned long long contextId() const { return id; }

private:
  explicit CudaKernels(const CudaDriver &cuda) : cuda(cuda), graphs(cuda) {}

  Status recordContext();
  Status loadImage(const std::string &image, const std::string &arch);
  Status loadModule(const CompiledModule &compiled);
  Status loadFunction(const KernelSummary &kernel);
  void noteCapture(CUstream stream);
  Status queue(CUfunction function, const Launch &launch, int64_t blocks,
               void **arguments, CUstream stream) const;
  bool contextIsAlive() const;

  const CudaDriver &cuda;
  CUcontext context = nullptr;
  unsigned long long id = 0;
  bool contextIsPrimary = false;
  CUmodule module = nullptr;
  /// One for each launch.
  std::vector<CUfunction> functions;
  bool usesGraphs = false;
  CudaGraphs graphs;
  /// A graph may outlive the plan, so captured code is never unloaded.
  std::atomic<bool> captured = false;
};

/// The cubin that the driver makes of `ptx`, or nothing if it cannot make one
/// as fast as what it loads directly.
std::string assemble(const CudaDriver &cuda, std::string ptx);

/// That a grid can hold the blocks of `kernel`.
Status checkGrid(const KernelSummary &kernel);

/// Whether work queued on `stream` now goes into a graph.
bool isCapturing(const CudaDriver &cuda, CUstream stream);

} // namespace tensorc::runtime

#endif // TENSORC_RUNTIME_CUDAKERNELS_H
