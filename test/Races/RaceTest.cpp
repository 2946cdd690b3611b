//===- RaceTest.cpp - Work for ThreadSanitizer to watch -------------------===//

#include "lib/Jit/DiskCache.h"
#include "lib/Jit/PlanCache.h"
#include "runtime/Executable.h"
#include "runtime/ModuleFormat.h"
#include "runtime/ThreadPool.h"
#include "tensorc/tensorc.h"
#include "test/Unit/Cache/ScratchFolder.h"
#include "test/Unit/CudaRuntime/FakeDriver/FakeDriver.h"
#include "test/Unit/Runtime/Support.h"

#include <barrier>
#include <thread>

using namespace tensorc;
using namespace tensorc::runtime;
using namespace tensorc::test;
using testing::ElementsAre;

static constexpr int kThreads = 8;
static constexpr int kRounds = 200;

/// Calls `work(thread, round)`, from threads that start together.
static void hammer(const std::function<void(int, int)> &work) {
  std::barrier start(kThreads);
  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (int thread = 0; thread < kThreads; ++thread)
    threads.emplace_back([&, thread] {
      start.arrive_and_wait();
      for (int round = 0; round < kRounds; ++round)
        work(thread, round);
    });
}

namespace {
class FakeCode : public HostCode {
  Status launch(const KernelSummary &kernel, void **arguments,
                std::span<const MemoryRange>) const override {
    runReverseKernel(kernel.name, arguments);
    return {};
  }
};

class Races : public testing::Test {
  void SetUp() override { fakeDriver() = {.runKernel = runReverseKernel}; }
  void TearDown() override { EXPECT_TRUE(fakeDriver().allocations.empty()); }
};
} // namespace

static CompiledModule copyModule(Target target, std::string code = "some PTX") {
  LaunchPlan plan = copyPlan();
  plan.name = "copy";
  return {target, "sm_80", std::move(code), {plan}};
}

static Plan create(const CompiledModule &module) {
  return *Executable::create(
      module, 0,
      [](const CompiledModule &) -> Result<std::unique_ptr<HostCode>> {
        return {std::make_unique<FakeCode>()};
      });
}

static void expectCopies(const Plan &plan, Device device = {}) {
  std::array<float, 4> from = {1, 2, 3, 4}, to = {};
  EXPECT_THAT(runOn(plan, from.data(), to.data(), device), succeeds());
  EXPECT_EQ(to, from);
}

TEST_F(Races, FirstRunsOfGpuPlansOnSeveralDevices) {
  std::vector<Plan> plans;
  std::generate_n(std::back_inserter(plans), kRounds,
                  [] { return create(copyModule(Target::Cuda)); });
  const Device devices[] = {{Device::Cuda, 0}, {Device::Cuda, 1}, {}};
  hammer([&](int thread, int round) {
    expectCopies(plans[round], devices[thread % 3]);
  });
}

TEST_F(Races, FirstRunsOfHostPlans) {
  std::vector<Plan> plans;
  std::generate_n(std::back_inserter(plans), kRounds,
                  [] { return create(copyModule(Target::Cpu)); });
  hammer([&](int, int round) { expectCopies(plans[round]); });
}

TEST_F(Races, CallersShareTheWorkers) {
  HostEntry entry = [](void **arguments, int64_t block, void *scratch) {
    auto *own = static_cast<volatile int64_t *>(scratch);
    *own = block;
    std::this_thread::yield();
    static_cast<int64_t *>(arguments[0])[block] += *own + 1;
  };
  hammer([&](int, int) {
    std::array<int64_t, 5> results = {};
    void *argument = results.data();
    KernelSummary kernel{.blocks = 5, .threads = 4, .sharedBytes = 8};
    EXPECT_THAT(runBlocks(entry, kernel, &argument), succeeds());
    EXPECT_THAT(results, ElementsAre(1, 2, 3, 4, 5));
  });
}

TEST_F(Races, PlansAreEvictedWhileTheyRun) {
  jit::PlanCache cache(4);
  hammer([&](int thread, int round) {
    int program = (thread * round) % 11;
    std::string key = std::to_string(program);
    std::optional<Plan> plan = cache.find(key);
    Target target = program % 2 ? Target::Cuda : Target::Cpu;
    if (!plan)
      plan = cache.insert(key, create(copyModule(target)));
    EXPECT_EQ(plan->target(), target);
    expectCopies(*plan);
  });
}

TEST_F(Races, DiskEntriesAreReadWhileTheyAreReplaced) {
  ScratchFolder folder;
  jit::DiskCache cache(folder.path, 64 * 4096);
  hammer([&](int thread, int round) {
    std::string key = std::to_string(round / 2);
    jit::DiskCache::Entry entry = cache.entry(key);
    CompiledModule module = copyModule(Target::Cuda, key);
    module.keepCubin = [entry, module](std::string_view cubin) mutable {
      module.cubin = cubin;
      entry.write(module);
    };
    if (std::optional<CompiledModule> stored = entry.read())
      EXPECT_EQ(stored->code, key);
    else
      entry.write(module);
    if (thread % 4 == 0)
      expectCopies(create(module));
  });
  EXPECT_FALSE(folder.files().empty());
}

TEST_F(Races, OneModuleThroughTheCApi) {
  CompiledModule compiled = copyModule(Target::Cuda);
  std::string bytes = writeModules({&compiled, 1});
  tensorc_module *module = nullptr;
  ASSERT_EQ(tensorc_module_from_bytes(bytes.data(), bytes.size(), &module),
            TENSORC_OK);
  hammer([&](int thread, int) {
    tensorc_plan *plan = nullptr;
    ASSERT_EQ(tensorc_module_plan(module, "copy", TENSORC_TARGET_AUTO, &plan),
              TENSORC_OK);
    int64_t extent = 4;
    std::array<float, 4> from = {1, 2, 3, 4}, to = {};
    tensorc_device gpu = {TENSORC_DEVICE_CUDA, thread % 2};
    tensorc_view input = {from.data(), TENSORC_F32, 1, &extent, nullptr, gpu};
    tensorc_view output = {to.data(), TENSORC_F32, 1, &extent, nullptr, gpu};
    EXPECT_EQ(
        tensorc_plan_run(plan, &input, 1, &output, 1, nullptr, 0, nullptr),
        TENSORC_OK)
        << tensorc_last_error();
    EXPECT_THAT(to, ElementsAre(1, 2, 3, 4));
    EXPECT_EQ(tensorc_plan_load(nullptr, gpu), TENSORC_INVALID_ARGUMENT);
    tensorc_plan_destroy(plan);
  });
  tensorc_module_destroy(module);
}
