//===- Context.h - The device, stream and memory of one call ----*- C++ -*-===//

#ifndef TENSORC_RUNTIME_SPARSE_CONTEXT_H
#define TENSORC_RUNTIME_SPARSE_CONTEXT_H

#include "runtime/CudaDriver.h"
#include "runtime/Sparse/Operands.h"

struct cusparseContext;

namespace tensorc::sparse {

/// On a GPU, keeps a CUDA context current for as long as it lives.
class Context {
public:
  static Result<Context> enter(Device device, const RunOptions &options);
  Context() = default;

  bool onGpu() const { return device.kind == Device::Cuda; }
  /// For what a CUDA graph cannot replay.
  Status refuseCapture(std::string_view action) const;
  bool isCapturing() const;

  /// Null for zero bytes.
  Result<Block> allocate(size_t bytes) const;
  Result<Block> allocateOnHost(size_t bytes) const;
  Result<Block> zeros(size_t bytes) const;
  Result<Dense> allocate(const DenseLayout &layout) const;

  Status clear(void *memory, size_t bytes) const;
  Status copy(void *to, const void *from, size_t bytes) const;
  /// These two wait for the GPU.
  Status upload(void *to, const void *from, size_t bytes) const;
  Status download(void *to, const void *from, size_t bytes) const;
  /// A null array, which only an empty matrix has, gives zeros.
  Result<Block> duplicate(const void *memory, size_t bytes) const;
  Result<Dense> duplicate(const Dense &x) const;
  /// Gives `a` a copy of one of its arrays.
  Status duplicate(Stored &a, int array) const;

  /// The first `arrays` arrays of a matrix, in host memory. On the host, this
  /// and `place` copy nothing.
  Result<Stored> fetch(const Stored &a, int arrays = Stored::kArrays) const;
  /// A matrix in host memory, on this device.
  Result<Stored> place(const Result<Stored> &a) const;

  /// cuSPARSE's handle, set to the stream. No other thread has it meanwhile.
  Result<cusparseContext *> handle();

  Device device;

private:
  CUstream stream() const { return static_cast<CUstream>(options.stream); }

  struct Lease {
    unsigned long long contextId;
    cusparseContext *handle;
  };
  struct GiveBack {
    void operator()(Lease *lease) const;
  };

  RunOptions options;
  const runtime::CudaDriver *cuda = nullptr;
  std::optional<runtime::ContextScope> scope;
  std::unique_ptr<Lease, GiveBack> lease;

  friend struct IdleHandles;
};

} // namespace tensorc::sparse

#endif // TENSORC_RUNTIME_SPARSE_CONTEXT_H
