//===- GuestTest.cpp - What libtensorc.so asks of a fake driver -----------===//

#include "tensorc/Einsum.h"
#include "test/Unit/CudaRuntime/FakeDriver/FakeDriver.h"
#include "test/Unit/Runtime/Support.h"

using namespace tensorc;
using namespace tensorc::test;
using testing::HasSubstr;

TEST(Guest, CompilingForANamedArchitectureLeavesCudaAlone) {
  // A fresh process, so that no other test has initialised CUDA.
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  auto compileAndExit = [] {
    unsetenv("TENSORC_TARGET");
    Result<Plan> plan = prepareEinsum("i->", {{vectorType()}}, {},
                                      {.compile = {.arch = "sm_80"}});
    bool compiled = plan.ok() && plan->target() == Target::Cuda;
    std::exit(compiled && !fakeDriver().initialized ? 0 : 1);
  };
  EXPECT_EXIT(compileAndExit(), testing::ExitedWithCode(0), "");
}

TEST(Guest, EinsumCompilesOnceForEachArchitecture) {
  FakeDriver &driver = fakeDriver();
  alignas(16) std::array<float, 8> x = {};
  auto copyOn = [&](int ordinal) {
    Device device{Device::Cuda, ordinal};
    return einsum("i->i", {{viewOf(x.data(), vectorType(), device)}},
                  viewOf(&x[4], vectorType(), device));
  };
  ASSERT_THAT(copyOn(0), succeeds());
  EXPECT_THAT(driver.lastImage, HasSubstr(".target sm_90a"));
  ASSERT_THAT(copyOn(1), succeeds());
  EXPECT_THAT(driver.lastImage, HasSubstr(".target sm_80"));
  ASSERT_THAT(copyOn(0), succeeds());
  EXPECT_EQ(driver.calls["cuModuleLoadDataEx"], 2);
  EXPECT_EQ(driver.calls["cuLaunchKernel"], 3);
}
