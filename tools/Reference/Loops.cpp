//===- Loops.cpp - Loops over index spaces, on all cores ------------------===//

#include "tools/Reference/Loops.h"

#include <algorithm>
#include <atomic>
#include <sched.h>
#include <thread>

using namespace tensorc;

static int64_t countCores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof(cores), &cores) ? 1 : CPU_COUNT(&cores);
}

void reference::parallelFor(int64_t count, int64_t grain,
                            const std::function<void(int64_t, int64_t)> &body) {
  std::atomic<int64_t> next = 0;
  auto work = [&] {
    for (int64_t begin; (begin = next.fetch_add(grain)) < count;)
      body(begin, std::min(count, begin + grain));
  };
  std::vector<std::jthread> others;
  for (int64_t i = std::min(countCores(), count / grain); i > 1; --i)
    others.emplace_back(work);
  work();
}
