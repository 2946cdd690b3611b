//===- TargetsTest.cpp - Resolving targets, on a fake driver --------------===//

#include "lib/Jit/Targets.h"

#include "test/Unit/CudaRuntime/FakeDriver/FakeDriver.h"
#include "test/Unit/Runtime/Support.h"

using namespace tensorc;
using namespace tensorc::test;

static constexpr Device kHost;

/// "target arch", or the error.
static std::string resolve(const CompileOptions &options,
                           std::optional<Device> operands = std::nullopt,
                           const char *variable = "") {
  setenv("TENSORC_TARGET", variable, /*overwrite=*/1);
  Result<CompileOptions> resolved = jit::resolveTarget(options, operands);
  if (!resolved.ok())
    return resolved.status().message();
  return std::string(toString(resolved->target)) + " " + resolved->arch;
}

TEST(Targets, AutoFollowsTheOperands) {
  EXPECT_EQ(resolve({}, kHost), "cpu ");
  EXPECT_EQ(resolve({.arch = "sm_80"}, kHost), "cpu ");
  EXPECT_EQ(resolve({}, Device{Device::Cuda, 0}), "cuda sm_90a");
  EXPECT_EQ(resolve({}, Device{Device::Cuda, 1}), "cuda sm_80");
}

TEST(Targets, APreparedPlanPrefersTheCurrentGpu) {
  EXPECT_EQ(resolve({}), "cuda sm_90a");
  CUcontext context = createContext(1);
  cuCtxPushCurrent(context);
  EXPECT_EQ(resolve({}), "cuda sm_80");
  EXPECT_EQ(resolve({.arch = "sm_89"}), "cuda sm_89");
  cuCtxPopCurrent(&context);
}

TEST(Targets, TheVariableDecidesOnlyWhatIsOpen) {
  EXPECT_EQ(resolve({}, kHost, "sim"), "sim sm_90a");
  EXPECT_EQ(resolve({}, kHost, "cuda"), "cuda sm_90a");
  EXPECT_EQ(resolve({}, kHost, "auto"), "cpu ");
  EXPECT_EQ(resolve({}, std::nullopt, "cpu"), "cpu ");
  EXPECT_EQ(resolve({Target::Cpu}, kHost, "sim"), "cpu ");
  EXPECT_EQ(resolve({}, Device{Device::Cuda, 0}, "sim"), "cuda sm_90a");
  EXPECT_EQ(resolve({}, kHost, "gpu"),
            "TENSORC_TARGET is 'gpu', but it must be auto, cuda, cpu or sim");
}

TEST(Targets, RefusesAnOldGpu) {
  EXPECT_THAT(jit::resolveTarget({}, Device{Device::Cuda, 2}).status(),
              failsWith(ErrorCode::Unavailable, "sm_75 is too old"));
}
