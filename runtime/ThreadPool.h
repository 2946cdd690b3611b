//===- ThreadPool.h - Sharing a launch among threads ------------*- C++ -*-===//

#ifndef TENSORC_RUNTIME_THREADPOOL_H
#define TENSORC_RUNTIME_THREADPOOL_H

#include "runtime/HostCode.h"

namespace tensorc::runtime {

/// Runs every block of `kernel` and waits for them, on the calling thread and
/// on as many of the process's idle workers as `kernel.threads` leaves room
/// for. The first launch that wants workers starts them, in a forked child too.
Status runBlocks(HostEntry entry, const KernelSummary &kernel,
                 void **arguments);

} // namespace tensorc::runtime

#endif // TENSORC_RUNTIME_THREADPOOL_H
