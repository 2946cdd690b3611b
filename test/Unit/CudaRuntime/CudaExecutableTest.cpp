//===- CudaExecutableTest.cpp - Replaying plans on a fake driver ----------===//

#include "runtime/Executable.h"
#include "runtime/KernelCall.h"
#include "runtime/ModuleFormat.h"
#include "runtime/Reports.h"
#include "tensorc/Module.h"
#include "test/Unit/CudaRuntime/FakeDriver/FakeDriver.h"
#include "test/Unit/Runtime/CountingAllocator.h"
#include "test/Unit/Runtime/Support.h"

#include <thread>

using namespace tensorc;
using namespace tensorc::runtime;
using namespace tensorc::test;
using testing::_; // NOLINT(bugprone-reserved-identifier)
using testing::Each;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::Pair;

static constexpr Device kGpu{Device::Cuda, 0};
static constexpr Device kSecondGpu{Device::Cuda, 1};

static thread_local int heapAllocations = 0;

void *operator new(size_t bytes) {
  ++heapAllocations;
  return std::malloc(bytes);
}
void operator delete(void *memory) noexcept { std::free(memory); }
void operator delete(void *memory, size_t) noexcept { std::free(memory); }

/// What std::pmr falls back on.
void *operator new(size_t bytes, std::align_val_t alignment) {
  ++heapAllocations;
  return std::aligned_alloc(static_cast<size_t>(alignment), bytes);
}
void operator delete(void *memory, std::align_val_t) noexcept {
  std::free(memory);
}
void operator delete(void *memory, size_t, std::align_val_t) noexcept {
  std::free(memory);
}

static Plan create(const LaunchPlan &plan) {
  return *Executable::create({Target::Cuda, "sm_90a", "some PTX", {plan}}, 0,
                             nullptr);
}

static CUcontext currentContext() {
  CUcontext context = nullptr;
  cuCtxGetCurrent(&context);
  return context;
}

static CUcontext primaryContext(CUdevice device) {
  CUcontext context = nullptr;
  cuDevicePrimaryCtxRetain(&context, device);
  return context;
}

namespace {
class CudaExecutable : public testing::Test {
protected:
  void SetUp() override { driver = {.runKernel = runReverseKernel}; }

  void TearDown() override {
    EXPECT_TRUE(driver.allocations.empty());
    EXPECT_EQ(currentContext(), callers);
    if (callers)
      cuCtxPopCurrent(&callers);
  }

  void enterOwnContext(CUdevice device) {
    callers = createContext(device);
    cuCtxPushCurrent(callers);
  }

  Status run(const Plan &plan, Device device = kGpu) {
    return runOn(plan, x.data(), y.data(), device, {stream});
  }

  FakeDriver &driver = fakeDriver();
  CUcontext callers = nullptr;
  CUstream stream = reinterpret_cast<CUstream>(0x1000);
  std::array<float, 8> x = {1, 2, 3, 4, 5, 6, 7, 8};
  std::array<float, 8> y = {};
};
} // namespace

TEST_F(CudaExecutable, LaunchesInTheCallersContextAndStream) {
  enterOwnContext(0);
  ASSERT_THAT(run(create(reversePlan())), succeeds());
  EXPECT_THAT(y, ElementsAre(4, 3, 2, 1, 0, 0, 0, 0));
  EXPECT_THAT(driver.launches,
              ElementsAre(FieldsAre(callers, stream, 3, 64, 0, _)));
  EXPECT_EQ(driver.lastImage, "some PTX");
}

TEST_F(CudaExecutable, LinksOnlyWhatTheLinkerAssemblesWell) {
  enterOwnContext(0);
  std::string bounded = ".entry a() .minnctapersm 2 ";
  for (const auto &[ptx, isLinked] : {std::pair{bounded, true},
                                      {bounded + ".entry b()", false},
                                      {bounded + "setmaxnreg", false}}) {
    CompiledModule module{Target::Cuda, "sm_90a", ptx, {reversePlan()}};
    module.keepCubin = [](std::string_view) {};
    ASSERT_THAT(run(*Executable::create(module, 0, nullptr)), succeeds());
    EXPECT_EQ(driver.lastImage, isLinked ? "cubin of " + ptx : ptx);
  }
}

TEST_F(CudaExecutable, BorrowsThePrimaryContextOfAnotherDevice) {
  enterOwnContext(0);
  ASSERT_THAT(run(create(copyPlan()), kSecondGpu), succeeds());
  EXPECT_EQ(driver.launches[0].context, primaryContext(1));
  EXPECT_EQ(driver.calls["cuModuleUnload"], 1);
}

TEST_F(CudaExecutable, LoadsOnceForFreshThreads) {
  Plan plan = create(copyPlan());
  std::array<std::array<float, 4>, 8> results = {};
  {
    std::vector<std::jthread> threads;
    threads.reserve(results.size());
    for (std::array<float, 4> &result : results)
      threads.emplace_back([&] {
        EXPECT_THAT(runOn(plan, x.data(), result.data(), kGpu), succeeds());
        EXPECT_EQ(currentContext(), nullptr);
      });
  }
  EXPECT_THAT(results, Each(ElementsAre(1, 2, 3, 4)));
  EXPECT_EQ(driver.calls["cuModuleLoadDataEx"], 1);
  EXPECT_LE(driver.calls["cuMemPoolCreate"], 1);
}

TEST_F(CudaExecutable, LoadsAgainForEachContext) {
  {
    Plan plan = create(reversePlan());
    ASSERT_THAT(run(plan), succeeds());
    enterOwnContext(0);
    ASSERT_THAT(run(plan), succeeds());
    replaceContext(callers);
    ASSERT_THAT(run(plan), succeeds());
    ASSERT_THAT(run(plan), succeeds());
    EXPECT_EQ(driver.calls["cuModuleLoadDataEx"], 3);
  }
  // The code in the destroyed context went with it.
  EXPECT_EQ(driver.calls["cuModuleUnload"], 2);
}

TEST_F(CudaExecutable, OnePlanServesSeveralDevices) {
  Plan plan = create(copyPlan());
  for (Device device : {kGpu, kSecondGpu, kGpu, kSecondGpu}) {
    y = {};
    ASSERT_THAT(run(plan, device), succeeds());
    EXPECT_EQ(driver.launches.back().context, primaryContext(device.ordinal));
    EXPECT_THAT(y, ElementsAre(1, 2, 3, 4, 0, 0, 0, 0));
  }
  EXPECT_EQ(driver.calls["cuModuleLoadDataEx"], 2);
}

TEST_F(CudaExecutable, LoadLeavesARunNothingButLaunches) {
  Plan plan = create(reversePlan());
  EXPECT_TRUE(driver.calls.empty());
  ASSERT_THAT(plan.load(), succeeds());
  EXPECT_EQ(driver.calls["cuFuncLoad"], 1);
  driver.calls.clear();
  ASSERT_THAT(run(plan), succeeds());
  EXPECT_THAT(driver.calls, ElementsAre(Pair("cuLaunchKernel", 1)));
}

TEST_F(CudaExecutable, ALoadedRunAllocatesNothingOnTheHost) {
  Plan plan = create(reversePlan());
  ASSERT_THAT(plan.load(kGpu), succeeds());
  std::array inputs = {viewOf(x.data(), vectorType(), kGpu)};
  std::array outputs = {viewOf(y.data(), vectorType(), kGpu)};
  driver = {.recording = false};
  heapAllocations = 0;
  Status status = plan.run(inputs, outputs);
  EXPECT_EQ(heapAllocations, 0);
  EXPECT_THAT(status, succeeds());
}

TEST_F(CudaExecutable, EncodesTensorMapsAfterTheArgumentsWithoutAllocating) {
  LaunchPlan mapped = reversePlan();
  Launch &launch = mapped.launches[0];
  launch.arguments = {kInput, kOutput};
  launch.tensorMaps = {{1, 16, 4, true, {9, 7}, {4, 48}, {8, 2}, 64},
                       {0, 0, 2, false, {5}, {2}, {8}, 0}};
  Plan plan = create(mapped);
  alignas(16) std::array<float, 16> memory = {};
  std::array inputs = {viewOf(&memory[0], vectorType(), kGpu)};
  std::array outputs = {viewOf(&memory[8], vectorType(), kGpu)};
  std::array<FakeTensorMap, 2> maps;
  driver.runKernel = [&](const std::string &, void **arguments) {
    maps = {*static_cast<FakeTensorMap *>(arguments[2]),
            *static_cast<FakeTensorMap *>(arguments[3])};
  };
  ASSERT_THAT(plan.run(inputs, outputs), succeeds());
  EXPECT_THAT(maps[0],
              FieldsAre(&memory[12], CU_TENSOR_MAP_DATA_TYPE_TFLOAT32,
                        ElementsAre(9, 7, 0, 0, 0), ElementsAre(48, 0, 0, 0),
                        ElementsAre(8, 2, 0, 0, 0), CU_TENSOR_MAP_SWIZZLE_64B));
  EXPECT_THAT(maps[1], FieldsAre(&memory[0], CU_TENSOR_MAP_DATA_TYPE_UINT16, _,
                                 Each(0), _, CU_TENSOR_MAP_SWIZZLE_NONE));

  driver.recording = false;
  heapAllocations = 0;
  Status status = plan.run(inputs, outputs);
  EXPECT_EQ(heapAllocations, 0);
  EXPECT_THAT(status, succeeds());

  driver.nextResult["cuTensorMapEncodeTiled"] = CUDA_ERROR_INVALID_VALUE;
  EXPECT_THAT(
      plan.run(inputs, outputs),
      failsWith(ErrorCode::DeviceFault, "encoding a tensor map failed"));
}

TEST_F(CudaExecutable, OptsInToLargeSharedMemory) {
  LaunchPlan plan = reversePlan();
  plan.launches[0].kernel.sharedBytes = 48 * 1024 + 1;
  ASSERT_THAT(run(create(plan)), succeeds());
  EXPECT_EQ(driver.launches[0].carveOut, CU_SHAREDMEM_CARVEOUT_MAX_SHARED);
}

TEST_F(CudaExecutable, SkipsAnEmptyGridAndRefusesAnOversizedOne) {
  LaunchPlan plan = reversePlan();
  plan.launches[0].kernel.blocks = 0;
  EXPECT_THAT(run(create(plan)), succeeds());
  plan.launches[0].kernel.blocks = (int64_t(1) << 32) + 1;
  EXPECT_THAT(run(create(plan)), isRefused("has 4294967297 blocks"));
  EXPECT_TRUE(driver.launches.empty());
}

TEST_F(CudaExecutable, TakesWorkspaceFromThePoolWithoutWaiting) {
  Plan plan = create(copyPlan());
  ASSERT_THAT(run(plan), succeeds());
  driver.calls.clear();
  ASSERT_THAT(run(plan), succeeds());
  EXPECT_THAT(driver.calls, ElementsAre(Pair("cuLaunchKernel", 2),
                                        Pair("cuMemAllocFromPoolAsync", 1),
                                        Pair("cuMemFreeAsync", 1)));
}

TEST_F(CudaExecutable, PrefersTheCallersWorkspace) {
  alignas(256) std::array<float, 68> workspace = {};
  ASSERT_THAT(runOn(create(copyPlan()), x.data(), y.data(), kGpu,
                    {stream, workspace.data(), sizeof(workspace)}),
              succeeds());
  EXPECT_EQ(workspace[64], 4);
  EXPECT_EQ(driver.calls["cuMemAllocFromPoolAsync"], 0);
}

TEST_F(CudaExecutable, TakesScratchFromTheCallersAllocator) {
  CountingAllocator allocator;
  ASSERT_THAT(runOn(create(copyPlan()), x.data(), y.data(), kSecondGpu,
                    {.stream = stream, .allocator = allocator.get()}),
              succeeds());
  EXPECT_THAT(y, ElementsAre(1, 2, 3, 4, 0, 0, 0, 0));
  EXPECT_THAT(allocator.requests, ElementsAre(FieldsAre(272, 1, stream)));
  EXPECT_EQ(driver.calls["cuMemAllocFromPoolAsync"], 0);
  EXPECT_EQ(driver.calls["cuStreamSynchronize"], 0);
}

TEST_F(CudaExecutable, AFailingAllocatorTouchesNothing) {
  Plan plan = create(copyPlan());
  CountingAllocator allocator;
  auto runWith = [&](const Allocator &given) {
    return runOn(plan, x.data(), y.data(), kGpu, {.allocator = given});
  };
  allocator.exhausted = true;
  EXPECT_THAT(runWith(allocator.get()),
              failsWith(ErrorCode::OutOfMemory, "272 bytes on cuda:0"));
  allocator.exhausted = false;
  allocator.misalignment = 64;
  EXPECT_THAT(runWith(allocator.get()), isRefused("is aligned to 64 bytes"));
  allocator.misalignment = 0;
  EXPECT_THAT(runWith({allocator.get().allocate}), isRefused("free is null"));
  EXPECT_THAT(y, Each(0));
  ASSERT_THAT(runWith(allocator.get()), succeeds());
  EXPECT_THAT(y, ElementsAre(1, 2, 3, 4, 0, 0, 0, 0));
}

TEST_F(CudaExecutable, AHiddenInputIsWhatTheOutputHeld) {
  LaunchPlan reverseOutput = reversePlan();
  reverseOutput.inputs.clear();
  reverseOutput.hiddenInputs = {0};
  for (Device device : {kGpu, Device()}) {
    y = x;
    ASSERT_THAT(create(reverseOutput)
                    .run({}, {{viewOf(y.data(), vectorType(), device)}}),
                succeeds());
    EXPECT_THAT(y, ElementsAre(4, 3, 2, 1, 5, 6, 7, 8));
  }
}

TEST_F(CudaExecutable, OnlyTheVerySameViewIsUsedInPlace) {
  LaunchPlan launches = copyPlan();
  launches.inPlace = {{0, 0}};
  Plan plan = create(launches);
  ASSERT_THAT(runOn(plan, x.data(), x.data(), kGpu), succeeds());
  EXPECT_EQ(driver.calls["cuMemcpyDtoDAsync"], 0);
  ASSERT_THAT(runOn(plan, x.data(), &x[1], kGpu), succeeds());
  EXPECT_EQ(driver.calls["cuMemcpyDtoDAsync"], 1);
}

TEST_F(CudaExecutable, ReadsAnOverlappingInputFirstWithoutWaiting) {
  ASSERT_THAT(runOn(create(reversePlan()), x.data(), x.data(), kGpu),
              succeeds());
  EXPECT_THAT(x, ElementsAre(4, 3, 2, 1, 5, 6, 7, 8));
  EXPECT_EQ(driver.calls["cuStreamSynchronize"], 0);
}

TEST_F(CudaExecutable, AFirstRunCanBeCapturedAndItsCodeStays) {
  driver.capturing = true;
  EXPECT_THAT(run(create(copyPlan()), {Device::Cuda, 2}), succeeds());
  EXPECT_EQ(driver.calls["cuModuleUnload"], 0);
  EXPECT_THAT(run(create(copyPlan()), Device()),
              isRefused("host memory cannot be captured"));
}

TEST_F(CudaExecutable, StagesHostOperandsOnTheCurrentGpu) {
  enterOwnContext(1);
  Plan plan = create(reversePlan(vectorType(-2), vectorType(-1)));
  ASSERT_THAT(runOn(plan, &x[7], &x[3]), succeeds());
  EXPECT_THAT(x, ElementsAre(8, 6, 4, 2, 5, 6, 7, 8));
  EXPECT_EQ(driver.launches[0].context, callers);
  EXPECT_EQ(driver.calls["cuMemcpyHtoDAsync"], 1);
}

TEST_F(CudaExecutable, StagingKeepsTheBytesBetweenElements) {
  y.fill(-1);
  ASSERT_THAT(
      runOn(create(reversePlan(vectorType(), vectorType(-2))), x.data(), &y[6]),
      succeeds());
  EXPECT_THAT(y, ElementsAre(1, -1, 2, -1, 3, -1, 4, -1));
}

TEST_F(CudaExecutable, StagesInterleavedOutputs) {
  LaunchPlan plan = reversePlan(vectorType(), vectorType(2));
  plan.outputs.push_back(vectorType(2));
  plan.launches.push_back(
      reverseLaunch(kOutput, 2, {KernelArgument::Output, 1}, 2));
  ASSERT_THAT(create(plan).run({{viewOf(x.data(), vectorType())}},
                               {{viewOf(y.data(), vectorType(2)),
                                 viewOf(&y[1], vectorType(2))}}),
              succeeds());
  EXPECT_THAT(y, ElementsAre(4, 1, 3, 2, 2, 3, 1, 4));
}

TEST_F(CudaExecutable, ReportsTheAssemblersLog) {
  driver.nextResult["cuModuleLoadDataEx"] = CUDA_ERROR_INVALID_PTX;
  EXPECT_THAT(create(reversePlan()).load(),
              failsWith(ErrorCode::DeviceFault,
                        "loading code for sm_90a failed: CUDA_ERROR_FAKE (the "
                        "driver's text)\nptxas fatal: the assembler's log"));
}

TEST_F(CudaExecutable, ReportsRunningOutOfMemory) {
  LaunchPlan huge = copyPlan();
  huge.workspaceBytes = 1 << 30;
  EXPECT_THAT(run(create(huge)),
              failsWith(ErrorCode::OutOfMemory,
                        "allocating 1073741824 bytes on cuda:0 failed: "
                        "CUDA_ERROR_OUT_OF_MEMORY"));
}

TEST_F(CudaExecutable, AFailedCallWritesNothingAndTheNextRunWorks) {
  for (const char *function :
       {"cuModuleLoadDataEx", "cuModuleGetFunction", "cuFuncLoad",
        "cuMemAllocFromPoolAsync", "cuMemcpyHtoDAsync", "cuLaunchKernel",
        "cuStreamSynchronize", "cuMemcpyDtoHAsync"}) {
    SCOPED_TRACE(function);
    y.fill(0);
    Plan plan = create(copyPlan());
    driver.nextResult[function] = CUDA_ERROR_OUT_OF_MEMORY;
    EXPECT_THAT(run(plan, Device()),
                failsWith(ErrorCode::OutOfMemory, "CUDA_ERROR_OUT_OF_MEMORY"));
    EXPECT_THAT(y, Each(0));
    EXPECT_THAT(run(plan, Device()), succeeds());
    EXPECT_THAT(y, ElementsAre(1, 2, 3, 4, 0, 0, 0, 0));
  }
  EXPECT_EQ(driver.calls["cuModuleUnload"],
            driver.calls["cuModuleLoadDataEx"] - 1);
}

TEST_F(CudaExecutable, RefusesADeviceThatDoesNotExist) {
  EXPECT_THAT(run(create(reversePlan()), {Device::Cuda, 3}),
              isRefused("no device cuda:3; the last is cuda:2"));
  EXPECT_THAT(create(reversePlan()).load({Device::Cuda, -1}),
              isRefused("no device cuda:-1"));
}

TEST_F(CudaExecutable, APlanMayLiveUntilExit) {
  auto runAndExit = [&] {
    static Plan plan = create(copyPlan());
    Status status = run(plan);
    driver.nextResult["cuModuleUnload"] = CUDA_ERROR_DEINITIALIZED;
    std::exit(status.ok() ? 0 : 1);
  };
  EXPECT_EXIT(runAndExit(), testing::ExitedWithCode(0), "");
}

TEST_F(CudaExecutable, ReplaysManyLaunchesAsAGraphWhenAddressesRecur) {
  LaunchPlan many = reversePlan();
  many.launches.resize(20, many.launches.front());
  {
    Plan plan = create(many);
    for (int count = 0; count < 3; ++count)
      EXPECT_THAT(run(plan), succeeds());
    EXPECT_EQ(driver.launches.size(), 60u);
    EXPECT_EQ(driver.calls["cuGraphCreate"], 1);
    EXPECT_EQ(driver.calls["cuGraphLaunch"], 2);

    EXPECT_THAT(runOn(plan, y.data(), x.data(), kGpu), succeeds());
    driver.capturing = true;
    EXPECT_THAT(run(plan), succeeds());
    EXPECT_EQ(driver.calls["cuLaunchKernel"], 60);
  }
  EXPECT_EQ(driver.calls["cuGraphExecDestroy"], 1);
}

/// A tile kernel that takes an array of f32 and an i16.
static LaunchPlan kernelPlan(std::vector<ReportSite> sites = {}) {
  Launch launch{{.name = "a_name_too_long_for_a_short_string", .threads = 128}};
  if (!sites.empty())
    launch.reports =
        std::make_shared<Reports>(Reports{"k", 2, std::move(sites)});
  return {.name = "k",
          .launches = {launch},
          .kernel = std::make_shared<KernelSignature>(
              KernelSignature{{{DType::F32, true}, {DType::I16}}})};
}

template <typename T>
static T &argumentAt(void **arguments, size_t position) {
  return *static_cast<T *>(arguments[position]);
}

TEST_F(CudaExecutable, LaunchesATileKernelWithoutAllocatingOrWaiting) {
  CompiledModule image{Target::Cuda, "sm_80", "some PTX", {kernelPlan()}};
  Result<Module> module = Module::fromBytes(writeModules({&image, 1}));
  ASSERT_THAT(module.status(), succeeds());
  Kernel kernel = *module->kernel();
  driver.runKernel = [&](const std::string &, void **arguments) {
    float *to = argumentAt<float *>(arguments, 0);
    to[0] = argumentAt<int16_t>(arguments, 1);
    for (size_t axis = 0; axis < kGridAxes; ++axis)
      to[1 + axis] = argumentAt<int32_t>(arguments, 2 + axis);
  };
  TensorView view = viewOf(y.data(), vectorType(), kSecondGpu);
  ASSERT_THAT(kernel.launch({2, 3, 4}, {view, -7}, {stream}), succeeds());
  EXPECT_THAT(y, ElementsAre(-7, 2, 3, 4, 0, 0, 0, 0));
  EXPECT_THAT(driver.launches,
              ElementsAre(FieldsAre(primaryContext(1), stream, 24, 128, 0, _)));
  EXPECT_EQ(driver.calls["cuStreamSynchronize"], 0);

  driver.recording = false;
  heapAllocations = 0;
  Status status = kernel.launch({1}, {view, 1}, {stream});
  EXPECT_EQ(heapAllocations, 0);
  EXPECT_THAT(status, succeeds());
}

TEST_F(CudaExecutable, ReadsAKernelsReports) {
  Kernel kernel =
      toKernel(create(kernelPlan({{.text = "wrong", .shape = {4, 8}}})));
  uint64_t stamp =
      (uint64_t{3} << (Reports::kSiteBits + Reports::kElementBits)) + 11;
  driver.runKernel = [&](const std::string &, void **arguments) {
    if (argumentAt<int16_t>(arguments, 1) != 0)
      argumentAt<uint64_t *>(arguments, 2)[Reports::kFailureWord] = ~stamp;
  };
  TensorView view = viewOf(y.data(), vectorType(), kGpu);
  EXPECT_THAT(kernel.launch({2, 2}, {view, 1}, {stream}),
              failsWith(ErrorCode::DeviceFault,
                        "program (1, 1, 0), element (1, 3): wrong"));
  EXPECT_THAT(kernel.launch({2, 2}, {view, 0}, {stream}), succeeds());

  for (const char *call : {"cuMemAllocFromPoolAsync", "cuLaunchKernel",
                           "cuMemcpyDtoHAsync", "cuStreamSynchronize"}) {
    driver.nextResult[call] = CUDA_ERROR_ILLEGAL_ADDRESS;
    EXPECT_THAT(kernel.launch({1}, {view, 0}, {stream}),
                failsWith(ErrorCode::DeviceFault, "failed"))
        << call;
  }
  driver.capturing = true;
  EXPECT_THAT(
      kernel.launch({1}, {view, 0}, {stream}),
      isRefused("kernel 'k' prints or asserts, so it cannot be captured"));
  driver.capturing = false;
}

TEST(KernelModule, IsRefusedIfItMakesNoSense) {
  auto open = [](const LaunchPlan &plan) {
    CompiledModule image{Target::Cuda, "sm_80", "some PTX", {plan}};
    return readModules(writeModules({&image, 1})).status();
  };
  EXPECT_THAT(open(kernelPlan({{.shape = {0}}})),
              isRefused("no kernel can report"));
  LaunchPlan plan = kernelPlan({{}});
  plan.kernel = std::make_shared<KernelSignature>();
  EXPECT_THAT(open(plan), isRefused("the reports go to parameter 2 of 4"));
  plan.kernel =
      std::make_shared<KernelSignature>(KernelSignature{{{.multipleOf = 3}}});
  EXPECT_THAT(open(plan), isRefused("a power of two, not of 3"));
  plan.launches.clear();
  EXPECT_THAT(open(plan), isRefused("must be a single launch"));
}
