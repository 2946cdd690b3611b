//===- CudaTimer.h - Timing work on the GPU ---------------------*- C++ -*-===//

#ifndef TENSORC_RUNTIME_CUDATIMER_H
#define TENSORC_RUNTIME_CUDATIMER_H

#include "runtime/CudaDriver.h"

#include <condition_variable>
#include <functional>
#include <memory>
#include <vector>

namespace tensorc::runtime {

/// How many runs of this length to time as one batch: up to ten, or about 4 ms.
int runsPerBatch(double microseconds);

/// A stream that waits for no other, in the context that is current whenever
/// this is used. The stream is held while the host queues the work to be timed,
/// so the time of launching is left out.
class CudaTimer {
public:
  static Result<std::unique_ptr<CudaTimer>> create(const CudaDriver &cuda);
  ~CudaTimer();

  CUstream stream() const { return ownStream; }

  /// Calls `enqueue` with each number below `count`, waits for the work that it
  /// has put on the stream, and returns the microseconds of each call's work.
  Result<std::vector<double>>
  timeEach(size_t count, const std::function<Status(size_t)> &enqueue);

  /// The microseconds of one run, in a batch with nothing between its runs.
  Result<double> timeBatch(int runs, const std::function<Status()> &enqueue);

private:
  explicit CudaTimer(const CudaDriver &cuda) : cuda(cuda) {}

  Status enqueueAll(size_t count, const std::function<Status(size_t)> &enqueue);
  void setHeld(bool value);
  static void CUDA_CB waitWhileHeld(void *timer);

  const CudaDriver &cuda;
  CUstream ownStream = nullptr;
  std::vector<CUevent> events;

  std::mutex mutex;
  std::condition_variable changed;
  bool held = false;
};

} // namespace tensorc::runtime

#endif // TENSORC_RUNTIME_CUDATIMER_H
