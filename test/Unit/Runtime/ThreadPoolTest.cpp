//===- ThreadPoolTest.cpp - Sharing a launch among threads ----------------===//

#include "runtime/ThreadPool.h"
#include "test/Unit/Runtime/Support.h"

#include <cfenv>
#include <latch>
#include <sched.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

using namespace tensorc;
using namespace tensorc::runtime;
using namespace tensorc::test;
using testing::Each;

using Body = std::function<void(int64_t block, void *scratch)>;

static Status run(const KernelSummary &kernel, Body body) {
  void *argument = &body;
  return runBlocks(
      [](void **arguments, int64_t block, void *scratch) {
        (*static_cast<Body *>(arguments[0]))(block, scratch);
      },
      kernel, &argument);
}

/// Ends only if two threads are in a block at once.
static Status runTogether(const Body &body) {
  std::latch both(2);
  return run({.blocks = 2, .threads = 2, .sharedBytes = 64},
             [&](int64_t block, void *scratch) {
               both.arrive_and_wait();
               body(block, scratch);
             });
}

namespace {
class Workers : public testing::Test {
  void SetUp() override {
    cpu_set_t processors;
    ASSERT_EQ(sched_getaffinity(0, sizeof(processors), &processors), 0);
    if (CPU_COUNT(&processors) < 2)
      GTEST_SKIP() << "only one processor";
  }
};
} // namespace

TEST(ThreadPool, RunsEachBlockOnce) {
  for (int64_t blocks : {0, 1, 2, 7, 1000}) {
    for (int64_t threads : {0, 1, 2, 64}) {
      std::vector<int> runs(blocks);
      EXPECT_THAT(run({.blocks = blocks, .threads = threads},
                      [&](int64_t block, void *) { ++runs.at(block); }),
                  succeeds());
      EXPECT_THAT(runs, Each(1));
    }
  }
}

TEST(ThreadPool, KeepsSmallLaunchesOnTheCallersThread) {
  std::vector<std::thread::id> threads(1000);
  auto note = [&](int64_t block, void *) {
    threads[block] = std::this_thread::get_id();
  };
  EXPECT_THAT(run({.blocks = 1000, .threads = 1}, note), succeeds());
  EXPECT_THAT(threads, Each(std::this_thread::get_id()));
}

TEST_F(Workers, HaveScratchMemoryOfTheirOwn) {
  std::array<void *, 2> memory = {};
  auto note = [&](int64_t block, void *scratch) { memory[block] = scratch; };
  EXPECT_THAT(runTogether(note), succeeds());
  EXPECT_THAT(memory, Each(testing::NotNull()));
  EXPECT_NE(memory[0], memory[1]);
}

TEST_F(Workers, RoundAsTheCallerDoes) {
  std::array<int, 2> modes = {};
  auto note = [&](int64_t block, void *) { modes[block] = std::fegetround(); };
  for (int mode : {FE_TONEAREST, FE_UPWARD, FE_TONEAREST}) {
    std::fesetround(mode);
    EXPECT_THAT(runTogether(note), succeeds());
    EXPECT_THAT(modes, Each(mode));
  }
}

TEST_F(Workers, StartAgainInAForkedChild) {
  auto nothing = [](int64_t, void *) {};
  ASSERT_THAT(runTogether(nothing), succeeds());
  pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(runTogether(nothing).ok() ? 0 : 1);
  }
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
}
