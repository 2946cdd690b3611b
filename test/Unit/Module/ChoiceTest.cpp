//===- ChoiceTest.cpp - Which code a module runs, on a fake driver --------===//

#include "program.h"
#include "runtime/ModuleChoice.h"
#include "runtime/ModuleFormat.h"
#include "runtime/Processor.h"
#include "test/Unit/AheadOfTime/Program.h"
#include "test/Unit/CudaRuntime/FakeDriver/FakeDriver.h"

#include <elf.h>

using namespace tensorc;
using namespace tensorc::runtime;
using namespace tensorc::test;
using testing::ElementsAre;

static CompiledModule gpuImage(const std::string &arch,
                               const LaunchPlan &plan = reversePlan()) {
  return {Target::Cuda, arch, arch + " PTX", {plan}, arch + " cubin"};
}

static CompiledModule hostImage(const std::string &name,
                                const std::vector<std::string> &features = {}) {
  return {.target = Target::Cpu,
          .arch = name,
          .entries = {reversePlan()},
          .cpuFeatures = features};
}

static Module moduleOf(const std::vector<CompiledModule> &images) {
  return *Module::fromBytes(writeModules(images));
}

static std::string choose(const std::vector<std::string> &archs,
                          int capability) {
  std::vector<CompiledModule> images = {hostImage("x86-64")};
  for (const std::string &arch : archs)
    images.push_back(gpuImage(arch));
  std::optional<GpuImage> chosen = chooseGpuImage(images, capability);
  if (!chosen)
    return "nothing";
  return chosen->cubinFits ? chosen->image->cubin : chosen->image->code;
}

TEST(ImageChoice, PrefersAnExactCubinThenACompatibleOneThenPtx) {
  std::vector<std::string> archs = {"sm_86", "sm_90a", "sm_80"};
  EXPECT_EQ(choose(archs, 80), "sm_80 cubin");
  EXPECT_EQ(choose(archs, 86), "sm_86 cubin");
  EXPECT_EQ(choose(archs, 89), "sm_86 cubin");
  EXPECT_EQ(choose(archs, 90), "sm_90a cubin");
  EXPECT_EQ(choose(archs, 100), "sm_86 PTX");
  EXPECT_EQ(choose(archs, 75), "nothing");
}

TEST(ImageChoice, SuffixesNarrowWhereCodeRuns) {
  EXPECT_EQ(choose({"sm_90", "sm_90a"}, 90), "sm_90a cubin");
  EXPECT_EQ(choose({"sm_90", "sm_90a"}, 120), "sm_90 PTX");
  EXPECT_EQ(choose({"sm_100a"}, 103), "nothing");
  EXPECT_EQ(choose({"sm_100", "sm_100f"}, 103), "sm_100f cubin");
  EXPECT_EQ(choose({"sm_100f"}, 120), "nothing");
}

TEST(ImageChoice, TakesTheRichestHostCodeThatRuns) {
  std::vector<std::string> usable;
  for (const CpuFeature &feature : cpuFeatures())
    if (feature.usable)
      usable.emplace_back(feature.name);
  std::vector<std::string> more = usable;
  more.emplace_back("avx9000");
  std::vector images = {hostImage("old"), hostImage("this", usable),
                        hostImage("next", more)};
  EXPECT_EQ((*chooseHostImage(images))->cpuFeatures, usable);
  EXPECT_THAT(moduleOf({images[2]}).plan().status(),
              failsWith(ErrorCode::Unavailable,
                        "it holds cpu next; for next this processor lacks "
                        "avx9000"));
}

namespace {
/// The fake GPUs have the capabilities 9.0, 8.0 and 7.5.
class OpenModule : public testing::Test {
protected:
  void SetUp() override { driver = {.runKernel = runReverseKernel}; }

  Status run(const Plan &plan, int ordinal) {
    return runOn(plan, x.data(), y.data(), {Device::Cuda, ordinal});
  }

  FakeDriver &driver = fakeDriver();
  std::vector<float> x = {1, 2, 3, 4}, y = {0, 0, 0, 0};
};

struct OnGpu {
  explicit OnGpu(int ordinal) : context(createContext(ordinal)) {
    cuCtxPushCurrent(context);
  }
  ~OnGpu() { cuCtxPopCurrent(&context); }

  CUcontext context;
};
} // namespace

/// In a process of its own, since the driver is initialised only once.
TEST(OpenModuleDeathTest, LeavesCudaUninitialised) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(std::_Exit(!moduleOf({gpuImage("sm_80")}).plan().ok() ||
                         fakeDriver().initialized),
              testing::ExitedWithCode(0), "");
}

TEST_F(OpenModule, EachGpuRunsItsOwnImage) {
  Plan plan =
      *moduleOf({gpuImage("sm_80"), gpuImage("sm_90a", copyPlan())}).plan();
  EXPECT_EQ(plan.workspaceBytes(), copyPlan().workspaceBytes);

  EXPECT_THAT(run(plan, 0), succeeds());
  EXPECT_EQ(driver.lastImage, "sm_90a cubin");
  EXPECT_THAT(y, ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(run(plan, 1), succeeds());
  EXPECT_EQ(driver.lastImage, "sm_80 cubin");
  EXPECT_THAT(y, ElementsAre(4, 3, 2, 1));

  EXPECT_THAT(run(plan, 0), succeeds());
  EXPECT_EQ(driver.calls["cuModuleLoadDataEx"], 2);
}

TEST_F(OpenModule, FallsBackOnPtx) {
  Plan plan = *moduleOf({gpuImage("sm_80")}).plan();
  EXPECT_THAT(run(plan, 0), succeeds());
  EXPECT_EQ(driver.lastImage, "sm_80 PTX");
  EXPECT_EQ(driver.calls["cuModuleLoadDataEx"], 1);

  driver.lastImage.clear();
  driver.nextResult["cuModuleLoadDataEx"] = CUDA_ERROR_NO_BINARY_FOR_GPU;
  EXPECT_THAT(run(plan, 1), succeeds());
  EXPECT_EQ(driver.lastImage, "sm_80 PTX");
}

TEST_F(OpenModule, SaysWhatItHoldsAndWhatTheGpuIs) {
  Plan plan = *moduleOf({gpuImage("sm_86"), gpuImage("sm_90a")}).plan();
  EXPECT_THAT(run(plan, 1),
              failsWith(ErrorCode::Unavailable,
                        "no code for cuda:1, whose architecture is sm_80: it "
                        "holds sm_86, sm_90a"));
  EXPECT_FALSE(run(plan, 3).ok());
  EXPECT_FALSE(run(plan, -1).ok());
  EXPECT_THAT(y, testing::Each(0));
  EXPECT_THAT(run(plan, 0), succeeds());
}

TEST_F(OpenModule, FallsBackOnHostCode) {
  Module module = moduleOf({hostImage("x86-64"), gpuImage("sm_80")});
  EXPECT_EQ(module.plan()->target(), Target::Cuda);
  OnGpu tooOld(2);
  EXPECT_EQ(module.plan()->target(), Target::Cpu);
}

TEST_F(OpenModule, RefusesTargetsThatItLacks) {
  EXPECT_THAT(moduleOf({gpuImage("sm_80")}).plan({}, Target::Cpu).status(),
              failsWith(ErrorCode::Unavailable, "processor: it holds sm_80"));
  Module host = moduleOf({hostImage("x86-64")});
  EXPECT_THAT(host.plan({}, Target::Cuda).status(),
              failsWith(ErrorCode::Unavailable, "GPU: it holds cpu x86-64"));
  EXPECT_THAT(host.plan({}, Target::Sim).status(), isRefused("not sim"));
}

TEST_F(OpenModule, RefusesHostCodeThatCannotBeLoaded) {
  CompiledModule image = hostImage("x86-64");
  EXPECT_THAT(moduleOf({image}).plan()->load(),
              isRefused("not a shared object"));
  Elf64_Ehdr header{.e_ident = ELFMAG, .e_type = ET_DYN, .e_machine = EM_MIPS};
  image.code.assign(reinterpret_cast<char *>(&header), sizeof(header));
  EXPECT_THAT(moduleOf({image}).plan()->load(),
              failsWith(ErrorCode::Unavailable, "another architecture"));
}

TEST_F(OpenModule, FindsEntriesByName) {
  CompiledModule image = gpuImage("sm_80");
  image.entries.push_back(copyPlan());
  image.entries[0].name = "reverse";
  image.entries[1].name = "copy";
  Module module = moduleOf({image});
  EXPECT_THAT(module.entries(), ElementsAre("reverse", "copy"));
  EXPECT_THAT(run(*module.plan("copy"), 0), succeeds());
  EXPECT_EQ(y, x);
  EXPECT_THAT(module.plan().status(), isRefused("named: reverse, copy"));
  EXPECT_THAT(module.plan("move").status(), isRefused("no entry 'move'"));
}

TEST_F(OpenModule, GeneratedFunctionUsesTheCallersGpuAndStream) {
  float alpha = 0;
  driver.runKernel = [&](const std::string &, void **arguments) {
    EXPECT_EQ(*static_cast<float **>(arguments[0]), x.data());
    alpha = *static_cast<float *>(arguments[2]);
  };
  OnGpu second(1);
  tensorc_run_options options = TENSORC_RUN_OPTIONS_INIT;
  options.stream = &options;
  ASSERT_EQ(scale(x.data(), 2.5, y.data(), &options), TENSORC_OK)
      << tensorc_last_error();
  ASSERT_EQ(driver.launches.size(), 1);
  EXPECT_EQ(driver.launches[0].context, second.context);
  EXPECT_EQ(driver.launches[0].stream, options.stream);
  EXPECT_THAT(driver.lastImage, testing::StartsWith("\177ELF"));
  EXPECT_EQ(alpha, 2.5);
}
