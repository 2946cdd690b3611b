//===- Deadline.cpp - When a search must end ------------------------------===//

#include "lib/Einsum/Deadline.h"

using namespace tensorc;
using namespace tensorc::notation;

bool Deadline::hasPassed() {
  if (wasCancelled)
    return true;
  Clock::time_point now = Clock::now();
  if (cancelled && std::this_thread::get_id() == owner && now >= nextPoll) {
    wasCancelled = cancelled();
    nextPoll = Clock::now() + kPollingPeriod;
  }
  return wasCancelled ||
         (seconds && now - start >= std::chrono::duration<double>(*seconds));
}

Status Deadline::status() const {
  if (wasCancelled)
    return {ErrorCode::Cancelled, "the search for an order was cancelled"};
  return {};
}
