//===- SideBySide.h - Work on the kernels of a large program ----*- C++ -*-===//

#ifndef TENSORC_LIB_SCHEDULE_SIDEBYSIDE_H
#define TENSORC_LIB_SCHEDULE_SIDEBYSIDE_H

#include "llvm/Support/ThreadPool.h"

namespace tensorc::schedule {

/// Compiling fewer kernels than this starts no thread.
inline constexpr size_t kManyKernels = 8;

/// Calls `work` for each kernel's number, on several threads if there are many.
inline void forEachKernel(size_t count, llvm::function_ref<void(size_t)> work) {
  if (count < kManyKernels) {
    for (size_t number = 0; number < count; ++number)
      work(number);
    return;
  }
  llvm::DefaultThreadPool threads;
  for (size_t number = 0; number < count; ++number)
    threads.async([=] { work(number); });
  threads.wait();
}

} // namespace tensorc::schedule

#endif // TENSORC_LIB_SCHEDULE_SIDEBYSIDE_H
