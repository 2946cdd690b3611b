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

TEST(Guest, NewScalarsCompileNothing) {
  std::array<float, 8> x = {};
  Device device{Device::Cuda, 0};
  std::vector<float> received;
  FakeDriver &driver = fakeDriver();
  driver = {.runKernel = [&](const std::string &, void **arguments) {
    // The input, the old output and the output come first.
    for (int position : {3, 4})
      received.push_back(*static_cast<float *>(arguments[position]));
  }};
  for (float alpha : {2, 3})
    ASSERT_THAT(einsum("i->i", alpha,
                       {{viewOf(x.data(), vectorType(), device)}}, -alpha,
                       viewOf(&x[4], vectorType(), device)),
                succeeds());
  EXPECT_THAT(received, testing::ElementsAre(2, -2, 3, -3));
  EXPECT_EQ(driver.calls["cuModuleLoadDataEx"], 1);
  EXPECT_EQ(driver.calls["cuMemcpyDtoDAsync"], 0);
  driver = {};
}

TEST(Guest, BadInputTouchesNoOutputAndTheNextCallWorks) {
  FakeDriver &driver = fakeDriver();
  Result<Plan> plan = prepareEinsum("i,j->", {{vectorType(), vectorType()}}, {},
                                    {.compile = {Target::Cuda, "sm_90a"}});
  ASSERT_THAT(plan.status(), succeeds());
  alignas(256) std::array<float, 256> x = {};
  TensorView good = viewOf(x.data(), vectorType(), {Device::Cuda, 0});
  TensorView output = viewOf(&x[4], {}, good.device);
  auto expectRefusal = [&](const TensorView &input, const RunOptions &options,
                           ErrorCode code, const std::string &cause) {
    driver.launches.clear();
    EXPECT_THAT(plan->run({{good, input}}, {{output}}, options),
                failsWith(code, cause));
    EXPECT_TRUE(driver.launches.empty());
    EXPECT_THAT(plan->run({{good, good}}, {{output}}), succeeds());
    EXPECT_EQ(driver.launches.size(), plan->kernels().size());
  };
  using enum ErrorCode;
  expectRefusal(viewOf(x.data(), vectorType(), {Device::Cuda, 1}), {},
                InvalidArgument, "input 0 on cuda:0, input 1 on cuda:1");
  expectRefusal(viewOf(x.data(), {DType::F32, {5}}, good.device), {},
                InvalidArgument, "shape [5], but the plan expects [4]");
  expectRefusal(viewOf(x.data(), {DType::I32, {4}}, good.device), {},
                InvalidType, "i32, but the plan expects f32");
  expectRefusal(good, {.workspace = &x[64], .workspaceBytes = 1},
                InvalidArgument, "the workspace has 1 bytes");
  driver.nextResult["cuMemAllocFromPoolAsync"] = CUDA_ERROR_OUT_OF_MEMORY;
  expectRefusal(good, {}, OutOfMemory, "bytes on cuda:0");
  driver = {};
}
