//===- Deadline.h - When a search must end ----------------------*- C++ -*-===//

#ifndef TENSORC_LIB_EINSUM_DEADLINE_H
#define TENSORC_LIB_EINSUM_DEADLINE_H

#include "tensorc/Status.h"

#include <atomic>
#include <chrono>
#include <functional>
#include <thread>

namespace tensorc::notation {

/// Passes when time is up or the caller cancels. Any thread may ask, but only
/// the one that made it calls `cancelled`.
class Deadline {
public:
  static constexpr std::chrono::milliseconds kPollingPeriod{20};

  explicit Deadline(std::function<bool()> cancelled = {},
                    std::optional<double> seconds = std::nullopt)
      : cancelled(std::move(cancelled)), seconds(seconds) {}

  bool hasPassed();
  /// An error if it passed because the caller cancelled.
  Status status() const;

private:
  using Clock = std::chrono::steady_clock;

  std::function<bool()> cancelled;
  std::optional<double> seconds;
  std::thread::id owner = std::this_thread::get_id();
  Clock::time_point start = Clock::now();
  Clock::time_point nextPoll = start;
  std::atomic<bool> wasCancelled = false;
};

} // namespace tensorc::notation

#endif // TENSORC_LIB_EINSUM_DEADLINE_H
