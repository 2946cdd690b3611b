//===- CudaTimer.cpp - Timing work on the GPU -----------------------------===//

#include "runtime/CudaTimer.h"

#include "runtime/Errors.h"

#include <algorithm>

using namespace tensorc;
using namespace tensorc::runtime;

int runtime::runsPerBatch(double microseconds) {
  return static_cast<int>(std::clamp(4000 / microseconds, 1.0, 10.0));
}

Result<std::unique_ptr<CudaTimer>> CudaTimer::create(const CudaDriver &cuda) {
  std::unique_ptr<CudaTimer> timer(new CudaTimer(cuda));
  TC_TRY(
      cuda.check(cuda.cuStreamCreate(&timer->ownStream, CU_STREAM_NON_BLOCKING),
                 "creating a stream"));
  return timer;
}

CudaTimer::~CudaTimer() {
  for (CUevent event : events)
    cuda.cuEventDestroy(event);
  if (ownStream)
    cuda.cuStreamDestroy(ownStream);
}

void CudaTimer::setHeld(bool value) {
  std::lock_guard lock(mutex);
  held = value;
  changed.notify_all();
}

/// The wait is bounded because launching can block: when the queue is full, and
/// under compute-sanitizer.
void CudaTimer::waitWhileHeld(void *timer) {
  auto &self = *static_cast<CudaTimer *>(timer);
  std::unique_lock lock(self.mutex);
  self.changed.wait_for(lock, std::chrono::milliseconds(20),
                        [&] { return !self.held; });
}

Status CudaTimer::enqueueAll(size_t count,
                             const std::function<Status(size_t)> &enqueue) {
  TC_TRY(cuda.check(cuda.cuLaunchHostFunc(ownStream, waitWhileHeld, this),
                    "holding the stream"));
  for (size_t index = 0; index <= count; ++index) {
    TC_TRY(cuda.check(cuda.cuEventRecord(events[index], ownStream),
                      "recording an event"));
    if (index < count)
      TC_TRY(enqueue(index));
  }
  return {};
}

Result<std::vector<double>>
CudaTimer::timeEach(size_t count,
                    const std::function<Status(size_t)> &enqueue) {
  while (events.size() <= count) {
    CUevent event = nullptr;
    TC_TRY(cuda.check(cuda.cuEventCreate(&event, CU_EVENT_DEFAULT),
                      "creating an event"));
    events.push_back(event);
  }

  setHeld(true);
  Status queued = enqueueAll(count, enqueue);
  setHeld(false);
  // Even after a failure, the stream may still refer to this object.
  CUresult finished = cuda.cuStreamSynchronize(ownStream);
  TC_TRY(queued);
  TC_TRY(cuda.check(finished, "running the kernels"));

  std::vector<double> microseconds(count);
  for (size_t index = 0; index < count; ++index) {
    float milliseconds = 0;
    TC_TRY(cuda.check(cuda.cuEventElapsedTime(&milliseconds, events[index],
                                              events[index + 1]),
                      "reading the events"));
    microseconds[index] = 1e3 * milliseconds;
  }
  return microseconds;
}

Result<double> CudaTimer::timeBatch(int runs,
                                    const std::function<Status()> &enqueue) {
  TC_TRY_LET(whole, timeEach(1, [&](size_t) -> Status {
               for (int run = 0; run < runs; ++run)
                 TC_TRY(enqueue());
               return {};
             }));
  return whole.front() / runs;
}
