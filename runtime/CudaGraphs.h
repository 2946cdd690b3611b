//===- CudaGraphs.h - Many launches, replayed as one ------------*- C++ -*-===//

#ifndef TENSORC_RUNTIME_CUDAGRAPHS_H
#define TENSORC_RUNTIME_CUDAGRAPHS_H

#include "runtime/CudaDriver.h"
#include "runtime/Frame.h"

#include <list>
#include <mutex>

namespace tensorc::runtime {

/// A graph holds its kernels' arguments, so it serves runs with the very same
/// addresses and scalars. Allocators tend to hand out a few in turn.
class CudaGraphs {
public:
  /// Fewer launches are not worth a graph.
  static constexpr size_t kMinLaunches = 16;

  explicit CudaGraphs(const CudaDriver &cuda) : cuda(cuda) {}

  /// Queues all the frame's launches if its arguments have been seen lately,
  /// and tells whether it did. `functions` has one for each launch.
  Result<bool> replay(Frame &frame, std::span<const CUfunction> functions,
                      CUstream stream);

  /// The graphs' context must be current.
  void clear();

private:
  struct Entry {
    std::string arguments;
    /// Null until they recur.
    CUgraphExec graph = nullptr;
  };

  void dropOldest();

  const CudaDriver &cuda;
  std::mutex mutex;
  /// The most recently used comes first.
  std::list<Entry> entries;
};

} // namespace tensorc::runtime

#endif // TENSORC_RUNTIME_CUDAGRAPHS_H
