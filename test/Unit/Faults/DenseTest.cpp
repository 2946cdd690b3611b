//===- DenseTest.cpp - Faults of the driver in dense work -----------------===//

#include "lib/Jit/TuningRig.h"

#include "runtime/Executable.h"
#include "runtime/KernelCall.h"
#include "runtime/Reports.h"
#include "tensorc/Module.h"
#include "tensorc/Slices.h"
#include "test/Unit/CudaRuntime/FakeDriver/FakeDriver.h"
#include "test/Unit/Faults/Injection.h"
#include "test/Unit/Runtime/Support.h"
#include "tools/tensorc/Testbed.h"

using namespace tensorc;
using namespace tensorc::runtime;
using namespace tensorc::test;
using Floats = std::array<float, 8>;

static constexpr Device kGpu{Device::Cuda, 0};

static CompiledModule moduleOf(const LaunchPlan &plan) {
  return {Target::Cuda, "sm_90a", "some PTX", {plan}};
}

static Plan create(CompiledModule module) {
  fakeDriver().runKernel = runReverseKernel;
  return *Executable::create(std::move(module), 0, nullptr);
}

static void expectResult(const Plan &plan, Device device,
                         const Floats &expected) {
  Floats x = {1, 2, 3, 4}, y = {};
  TC_ATTEMPT(runOn(plan, x.data(), y.data(), device));
  demand(y == expected, "the result is wrong");
}

static Plan openReleased(const std::string &name) {
  return *Module::fromFile(TENSORC_RELEASED + name)->plan("", Target::Cuda);
}

/// The kernels of real modules do not run, so the data does not matter.
static void runOnAnything(const Plan &plan, const Plan &sized, Device device) {
  alignas(16) static std::array<std::array<std::byte, 1 << 15>, 4> memory;
  std::vector<TensorView> inputs;
  inputs.reserve(sized.inputs().size());
  for (const TensorType &type : sized.inputs())
    inputs.push_back(viewOf(&memory.at(inputs.size()), type, device));
  TensorView output = viewOf(&memory.back(), sized.outputs().front(), device);
  TC_ATTEMPT(plan.run(inputs, {&output, 1}));
}

TEST(Faults, Initialising) {
  // This style starts the process anew, with no driver open.
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  auto failAndRetry = [](const char *function) {
    fakeDriver().nextResult[function] = CUDA_ERROR_OUT_OF_MEMORY;
    Plan plan = create(moduleOf(reversePlan()));
    std::cerr << plan.load().message();
    std::exit(plan.load().ok() && hasGpu() ? 0 : 1);
  };
  for (const char *function : {"cuInit", "cuDeviceGetCount"})
    EXPECT_EXIT(failAndRetry(function), testing::ExitedWithCode(0),
                "initialising CUDA failed");
}

TEST(Faults, Loading) {
  failEachCall([] {
    CompiledModule module = moduleOf(reversePlan());
    module.entries[0].launches[0].kernel.sharedBytes = 100'000;
    module.keepCubin = [](std::string_view cubin) {
      demand(cubin == "cubin of some PTX", "a wrong cubin was kept");
    };
    Plan plan = create(module);
    TC_ATTEMPT(plan.load());
    expectResult(plan, kGpu, {4, 3, 2, 1});
  });
}

TEST(Faults, Workspaces) {
  failEachCall([] {
    Plan plan = create(moduleOf(copyPlan()));
    expectResult(plan, kGpu, {1, 2, 3, 4});
    expectResult(plan, kGpu, {1, 2, 3, 4});
  });
}

TEST(Faults, AnotherDevice) {
  failEachCall([] {
    expectResult(create(moduleOf(copyPlan())), {Device::Cuda, 1}, {1, 2, 3, 4});
  });
}

TEST(Faults, Staging) {
  failEachCall([] {
    expectResult(create(moduleOf(copyPlan())), {}, {1, 2, 3, 4});
    expectResult(create(moduleOf(reversePlan(vectorType(), vectorType(2)))), {},
                 {4, 0, 3, 0, 2, 0, 1});
  });
}

TEST(Faults, OverlappingOperands) {
  failEachCall([] {
    Plan plan = create(moduleOf(reversePlan()));
    Floats x = {1, 2, 3, 4};
    TC_ATTEMPT(runOn(plan, x.data(), x.data(), kGpu));
    demand(x == Floats{4, 3, 2, 1}, "the result is wrong");
  });
}

TEST(Faults, Graphs) {
  failEachCall([] {
    LaunchPlan many = reversePlan();
    many.launches[0].tensorMaps = {{0, 0, 4, false, {4}, {4}, {4}, 0}};
    many.launches.resize(CudaGraphs::kMinLaunches, many.launches.front());
    Plan plan = create(moduleOf(many));
    alignas(16) Floats x = {}, y = {};
    for (int run = 0; run < 4; ++run)
      TC_ATTEMPT(runOn(plan, x.data(), y.data(), kGpu));
    demand(fakeDriver().calls["cuGraphLaunch"] >= 2, "no graph was replayed");
  });
}

TEST(Faults, ModuleWithTensorMaps) {
  failEachCall([] {
    Plan plan = openReleased("maps.tcm");
    runOnAnything(plan, plan, kGpu);
  });
}

TEST(Faults, DynamicModule) {
  failEachCall([] {
    Plan plan = openReleased("dynamic.tcm");
    for (int64_t size : {7, 30}) {
      TensorType square{DType::F32, {size, size}};
      Plan sized = *plan.specialize({{square, square, {DType::F32, {size}}}});
      runOnAnything(plan, sized, {});
      runOnAnything(sized, sized, kGpu);
    }
  });
}

TEST(Faults, Slices) {
  failEachCall([] {
    Plan whole = openReleased("slices.tcm");
    Plan some = *selectSlices(whole, {1, 4, [] { return false; }});
    runOnAnything(some, some, kGpu);
  });
}

static void launchKernel(Device device,
                         std::shared_ptr<const Reports> reports) {
  Kernel::Parameter pointer{.isPointer = true, .isWritten = true};
  LaunchPlan plan{.launches = reversePlan().launches};
  plan.launches[0].arguments.clear();
  plan.launches[0].reports = std::move(reports);
  plan.kernel =
      std::make_shared<KernelSignature>(KernelSignature{{pointer, pointer}});
  Kernel kernel = toKernel(create(moduleOf(plan)));

  Floats x = {1, 2, 3, 4}, y = {};
  TC_ATTEMPT(kernel.launch({2, 3}, {viewOf(x.data(), vectorType(), device),
                                    viewOf(y.data(), vectorType(), device)}));
  demand(y == Floats{4, 3, 2, 1}, "the result is wrong");
}

TEST(Faults, TileKernel) {
  failEachCall([] { launchKernel(kGpu, nullptr); });
}

TEST(Faults, TileKernelThatAsserts) {
  failEachCall([] {
    launchKernel({Device::Cuda, 1},
                 std::make_shared<Reports>(Reports{"reverse", 2, {{}}}));
  });
}

/// Long runs are timed one at a time.
static void slowDownKernels() {
  fakeDriver().microsecondsOf = [](const auto &, const auto &) { return 5000; };
}

TEST(Faults, Tuning) {
  failEachCall([] {
    slowDownKernels();
    constexpr jit::Deadline never = jit::Deadline::max();
    TC_ATTEMPT(jit::nameOfGpu({}));
    auto rig = TC_ATTEMPT(jit::TuningRig::create({}));
    jit::LoadedModule loaded =
        TC_ATTEMPT(rig->load(moduleOf(copyPlan()), never));
    demand(
        TC_ATTEMPT(rig->timeKernels(loaded, never)) == std::vector{5e3, 5e3} &&
            TC_ATTEMPT(rig->timePlans({{&loaded}}, never)) == std::vector{1e4},
        "the times are wrong");
  });
}

TEST(Faults, Benchmarking) {
  failEachCall([] {
    slowDownKernels();
    auto testbed = TC_ATTEMPT(cli::createTestbed(Target::Cuda));
    Plan plan = create(moduleOf(reversePlan()));
    Floats x = {1, 2, 3, 4}, y = {};
    cli::Workload workload{{viewOf(x.data(), vectorType())},
                           viewOf(y.data(), vectorType()),
                           4 * sizeof(float),
                           std::as_writable_bytes(std::span(x))};
    double microseconds = TC_ATTEMPT(testbed->measure(plan, workload));
    TC_ATTEMPT(testbed->fetchResult(workload));
    demand(microseconds == 5000 && y == Floats{4, 3, 2, 1},
           "the result is wrong");
  });
}
