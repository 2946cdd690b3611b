//===- Fiber.cpp - A call that can be suspended ---------------------------===//

#include "lib/Target/Simulator/Fiber.h"

#include "runtime/Errors.h"

// Boost's fiber class would unwind a suspended call when it is destroyed.
#include <boost/context/detail/fcontext.hpp>

using namespace tensorc;
using namespace tensorc::sim;
using llvm::sys::Memory;
namespace context = boost::context::detail;

/// Unoptimised code gives most values a stack slot. Only pages that are touched
/// cost memory; the lowest ones fault.
static constexpr size_t kStackBytes = size_t{512} * 1024;
static constexpr size_t kGuardBytes = 4096;

Result<Fiber> Fiber::create() {
  std::error_code error;
  Fiber fiber(Memory::allocateMappedMemory(kGuardBytes + kStackBytes, nullptr,
                                           Memory::MF_READ | Memory::MF_WRITE,
                                           error));
  if (!error)
    error = Memory::protectMappedMemory({fiber.stack.base(), kGuardBytes},
                                        Memory::MF_READ);
  if (error)
    return makeError(
        ErrorCode::OutOfMemory,
        "cannot allocate a simulated thread's stack: ", error.message());
  return fiber;
}

void Fiber::restart(void (*body)()) {
  entry = body;
  char *top = static_cast<char *>(stack.base()) + stack.allocatedSize();
  other =
      context::make_fcontext(top, kStackBytes, [](context::transfer_t from) {
        auto *self = static_cast<Fiber *>(from.data);
        self->other = from.fctx;
        self->entry();
      });
}

void Fiber::resume() { other = context::jump_fcontext(other, this).fctx; }

void Fiber::suspend() { other = context::jump_fcontext(other, nullptr).fctx; }
