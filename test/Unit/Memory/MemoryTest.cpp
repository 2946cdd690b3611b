//===- MemoryTest.cpp - Resident memory in a long-lived host --------------===//

#include "test/Unit/Api/EveryTarget.h"
#include "test/Unit/Cache/ScratchFolder.h"
#include "test/Unit/CudaRuntime/FakeDriver/FakeDriver.h"

#include <fstream>
#include <unistd.h>

using namespace tensorc;
using namespace tensorc::test;

static constexpr int64_t kMiB = 1 << 20;

static int64_t residentBytes() {
  int64_t total = 0, resident = 0;
  std::ifstream("/proc/self/statm") >> total >> resident;
  EXPECT_GT(resident, 0);
  return resident * getpagesize();
}

namespace {
class Memory : public testing::Test {
protected:
  void SetUp() override { fakeDriver().recording = false; }

  /// Sums `count` elements twice over, which takes a workspace.
  Status sum(int64_t count, Device device) {
    TensorView vector{x.data(), DType::F32, {count}, {}, device};
    return einsum("i,j->", 1, {{vector, vector}}, 0,
                  {&result, DType::F32, {}, {}, device});
  }

  /// The same with a plan for this size alone, where einsum() would share one.
  Status sumWithOwnPlan(int64_t count, Device device) {
    TensorView vector{x.data(), DType::F32, {count}, {}, device};
    TensorView total{&result, DType::F32, {}, {}, device};
    Target target = device.kind == Device::Cuda ? Target::Cuda : Target::Cpu;
    Result<Plan> plan = prepareEinsum("i,j->", {{vector.type(), vector.type()}},
                                      total.type(), {.compile = {target}});
    if (!plan.ok())
      return plan.status();
    return plan->run({{vector, vector}}, {&total, 1});
  }

  /// Makes a call at each of 2,000 sizes, of which 1,200 fill the plan cache.
  void expectBoundedGrowth(const std::function<Status(int64_t, Device)> &call) {
    auto growthOver = [&](int64_t first, int64_t last) {
      int64_t before = residentBytes();
      for (int64_t count = first; count <= last; ++count)
        EXPECT_THAT(call(count, devices[count % 2]), succeeds());
      return residentBytes() - before;
    };
    EXPECT_LT(growthOver(1, 1200), 256 * kMiB);
    EXPECT_LT(growthOver(1201, 2000), 8 * kMiB);
  }

  /// With an empty disk cache, every program is really compiled.
  ScratchCache cache;
  std::vector<float> x = std::vector<float>(4096, 1);
  float result = 0;
  std::array<Device, 2> devices = {Device(), Device{Device::Cuda, 0}};
};
} // namespace

TEST_F(Memory, IsFlatOverCachedCalls) {
  for (Device device : devices) {
    ASSERT_THAT(sum(4, device), succeeds());
    int64_t before = residentBytes();
    for (int call = 0; call < 100'000; ++call)
      ASSERT_TRUE(sum(4, device).ok());
    EXPECT_LT(residentBytes() - before, kMiB / 4);
  }
  EXPECT_EQ(result, 16);
}

TEST_F(Memory, IsBoundedOverDistinctSizes) {
  expectBoundedGrowth(
      [&](int64_t count, Device device) { return sum(count, device); });
}

TEST_F(Memory, IsBoundedOverDistinctPrograms) {
  uint64_t before = compileCount();
  expectBoundedGrowth([&](int64_t count, Device device) {
    return sumWithOwnPlan(count, device);
  });
  EXPECT_EQ(compileCount() - before, 2000u);
}
