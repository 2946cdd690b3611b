//===- Fiber.h - A call that can be suspended -------------------*- C++ -*-===//

#ifndef TENSORC_LIB_TARGET_SIMULATOR_FIBER_H
#define TENSORC_LIB_TARGET_SIMULATOR_FIBER_H

#include "tensorc/Status.h"

#include "llvm/Support/Memory.h"

namespace tensorc::sim {

/// A stack, and the state of a call that runs on it.
///
/// Generated code has no unwind tables, so a call that is not to finish is
/// simply never resumed. Nothing that needs destroying may be live on the
/// fiber's stack while it is suspended.
class Fiber {
public:
  static Result<Fiber> create();

  /// Drops the call in progress; the next resume() enters `body`, which must
  /// suspend rather than return.
  void restart(void (*body)());
  /// Runs the fiber until it suspends itself.
  void resume();
  void suspend();

private:
  explicit Fiber(llvm::sys::MemoryBlock stack) : stack(stack) {}

  llvm::sys::OwningMemoryBlock stack;
  void (*entry)() = nullptr;
  /// Whichever of the fiber and its resumer is not running.
  void *other = nullptr;
};

} // namespace tensorc::sim

#endif // TENSORC_LIB_TARGET_SIMULATOR_FIBER_H
