//===- ThreadPool.cpp - Sharing a launch among threads --------------------===//

#include "runtime/ThreadPool.h"

#include "runtime/HostMemory.h"

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <condition_variable>
#include <csignal>
#include <mutex>
#include <pthread.h>
#include <sched.h>
#include <unistd.h>
#include <utility>

using namespace tensorc;
using namespace tensorc::runtime;

/// At least `bytes` that belong to the calling thread until it ends.
static Result<void *> threadScratch(int64_t bytes) {
  thread_local HostMemory memory;
  thread_local int64_t capacity = 0;
  if (bytes > capacity) {
    TC_TRY_LET(larger, allocateHost(bytes));
    memory = std::move(larger);
    capacity = bytes;
  }
  return static_cast<void *>(memory.get());
}

namespace {
/// One launch. It lives on its caller's stack.
struct Job {
  /// Runs blocks until none is left to claim.
  void work(void *scratch);

  HostEntry entry;
  const KernelSummary &kernel;
  void **arguments;
  int64_t threads = 1;
  std::fenv_t environment = {};
  std::atomic<int64_t> nextBlock = 0;
  /// The workers that may still join, and those at work. The pool guards both.
  int64_t vacancies = 0;
  int64_t helpers = 0;
};

class Pool {
public:
  /// The process's own, which is never destroyed.
  static Pool &get();

  void run(Job &job, void *scratch);

private:
  void startWorkers();
  [[noreturn]] void serve();

  std::mutex mutex;
  std::condition_variable posted, finished;
  /// Those with vacancies, the oldest first.
  std::vector<Job *> jobs;
  bool started = false;
  int64_t workers = 0;
};
} // namespace

void Job::work(void *scratch) {
  // Neighbouring blocks share memory, so claim long runs while many are left.
  int64_t first = nextBlock.load(std::memory_order_relaxed);
  while (first < kernel.blocks) {
    int64_t end = first + 1 + (kernel.blocks - first - 1) / (4 * threads);
    if (!nextBlock.compare_exchange_weak(first, end, std::memory_order_relaxed))
      continue;
    for (; first < end; ++first)
      entry(arguments, first, scratch);
  }
}

static std::atomic<Pool *> currentPool = nullptr;

// A child has none of its parent's workers, and may have inherited a held lock.
[[maybe_unused]] static const int forkHandler =
    pthread_atfork(nullptr, nullptr, [] { currentPool = nullptr; });

Pool &Pool::get() {
  Pool *pool = currentPool;
  if (pool)
    return *pool;
  auto fresh = std::make_unique<Pool>();
  return currentPool.compare_exchange_strong(pool, fresh.get())
             ? *fresh.release()
             : *pool;
}

/// One for each processor but the caller's, or as many as the system grants.
void Pool::startWorkers() {
  // The main thread's affinity, since the caller may be pinned to one core.
  cpu_set_t processors;
  pthread_attr_t attributes;
  if (sched_getaffinity(getpid(), sizeof(processors), &processors) != 0 ||
      pthread_attr_init(&attributes) != 0)
    return;
  pthread_attr_setaffinity_np(&attributes, sizeof(processors), &processors);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);

  // Workers inherit this mask, and so leave signals to the host's own threads.
  sigset_t all, previous;
  sigfillset(&all);
  for (int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE})
    sigdelset(&all, fault);
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  auto start = [](void *pool) -> void * { static_cast<Pool *>(pool)->serve(); };
  pthread_t thread;
  while (workers + 1 < CPU_COUNT(&processors) &&
         pthread_create(&thread, &attributes, start, this) == 0)
    ++workers;
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  pthread_attr_destroy(&attributes);
}

void Pool::serve() {
  std::unique_lock lock(mutex);
  while (true) {
    posted.wait(lock, [&] { return !jobs.empty(); });
    Job &job = *jobs.front();
    if (--job.vacancies == 0)
      jobs.erase(jobs.begin());
    ++job.helpers;
    lock.unlock();
    // Rounding and the treatment of subnormal numbers are set for each thread.
    std::fesetenv(&job.environment);
    // A worker with no memory leaves the blocks to the others.
    if (Result<void *> scratch = threadScratch(job.kernel.sharedBytes);
        scratch.ok())
      job.work(*scratch);
    lock.lock();
    if (--job.helpers == 0)
      finished.notify_all();
  }
}

void Pool::run(Job &job, void *scratch) {
  std::fegetenv(&job.environment);
  std::unique_lock lock(mutex);
  if (!std::exchange(started, true))
    startWorkers();
  job.threads = std::min(job.threads, workers + 1);
  job.vacancies = job.threads - 1;
  if (job.vacancies > 0)
    jobs.push_back(&job);
  lock.unlock();
  for (int64_t thread = 1; thread < job.threads; ++thread)
    posted.notify_one();

  job.work(scratch);

  lock.lock();
  std::erase(jobs, &job);
  finished.wait(lock, [&] { return job.helpers == 0; });
}

Status runtime::runBlocks(HostEntry entry, const KernelSummary &kernel,
                          void **arguments) {
  TC_TRY_LET(scratch, threadScratch(kernel.sharedBytes));
  int64_t threads = std::min(kernel.threads, kernel.blocks);
  if (threads > 1) {
    Job job{entry, kernel, arguments, threads};
    Pool::get().run(job, scratch);
    return {};
  }
  for (int64_t block = 0; block < kernel.blocks; ++block)
    entry(arguments, block, scratch);
  return {};
}
