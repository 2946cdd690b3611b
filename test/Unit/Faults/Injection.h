//===- Injection.h - Failing each call of CUDA in turn ----------*- C++ -*-===//
//
//   failEachCall([] {
//     Plan plan = ...;
//     attempt([&] { return plan.run(inputs, outputs); });
//   });
//
// runs the scenario many times, each in a new process, so that what the runtime
// sets up only once is tried too. Run n fails the nth call of the driver or of
// cuSPARSE, and then expects that
//
//   * the attempt returns an error, unless the runtime can do without the call;
//   * the same attempt works when it is repeated;
//   * in the end nothing is held, and the thread's CUDA state is as it was.
//
// Outside an attempt, only calls that give something back can fail. Like the
// driver's own, these do their work even so.
//
// When all tests have run, each entry of both tables must have been called.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_TEST_UNIT_FAULTS_INJECTION_H
#define TENSORC_TEST_UNIT_FAULTS_INJECTION_H

#include "runtime/Errors.h"

#include <functional>

namespace tensorc::test {

/// The stream on which scenarios ask for sparse work.
inline void *const kStream = reinterpret_cast<void *>(0x1000);

void failEachCall(const std::function<void()> &scenario);

/// Ends this run of the scenario, and fails the test.
[[noreturn]] void complain(const std::string &message);

void demand(bool holds, const auto &...message) {
  if (!holds)
    complain(invalidArgument(message...).message());
}

void attemptStatus(const std::function<Status()> &work);

/// Calls `work`, a second time if it fails, and gives its value if it has one.
template <typename Work>
auto attempt(Work work) {
  if constexpr (std::is_same_v<decltype(work()), Status>) {
    attemptStatus(work);
  } else {
    std::optional<decltype(work())> result;
    attemptStatus([&] { return result.emplace(work()).status(); });
    return *std::move(*result);
  }
}

} // namespace tensorc::test

#define TC_ATTEMPT(...) ::tensorc::test::attempt([&] { return __VA_ARGS__; })

#endif // TENSORC_TEST_UNIT_FAULTS_INJECTION_H
