//===- HostExecutableTest.cpp - Replaying plans through fake code ---------===//

#include "runtime/Executable.h"
#include "test/Unit/Runtime/Support.h"

#include <mutex>
#include <thread>

using namespace tensorc;
using namespace tensorc::runtime;
using namespace tensorc::test;
using testing::Each;
using testing::ElementsAre;
using testing::FieldsAre;

namespace {
struct Log {
  std::mutex mutex;
  int loads = 0;
  std::vector<std::vector<MemoryRange>> launches;
  Status nextLoad;
  Status nextLaunch;
};

class FakeCode : public HostCode {
public:
  explicit FakeCode(Log &log) : log(log) {}

  Status launch(const KernelSummary &kernel, void **arguments,
                std::span<const MemoryRange> memory) const override {
    runReverseKernel(kernel.name, arguments);
    std::lock_guard lock(log.mutex);
    log.launches.emplace_back(memory.begin(), memory.end());
    return std::exchange(log.nextLaunch, {});
  }

private:
  Log &log;
};

class HostExecutable : public testing::Test {
protected:
  Result<Plan> create(const LaunchPlan &plan) {
    return Executable::create(
        {.target = Target::Sim, .entries = {plan}}, 0,
        [this](const CompiledModule &) -> Result<std::unique_ptr<HostCode>> {
          ++log.loads;
          if (!log.nextLoad.ok())
            return std::exchange(log.nextLoad, {});
          return {std::make_unique<FakeCode>(log)};
        });
  }

  /// Also checks that nothing ran.
  Status refusal(const LaunchPlan &plan, const std::vector<TensorView> &inputs,
                 const std::vector<TensorView> &outputs,
                 const RunOptions &options = {}) {
    Status status = create(plan)->run(inputs, outputs, options);
    EXPECT_TRUE(log.launches.empty());
    return status;
  }

  Log log;
  alignas(16) std::array<float, 8> x = {1, 2, 3, 4, 5, 6, 7, 8};
  alignas(16) std::array<float, 8> y = {};
  alignas(256) std::array<float, 128> workspace = {};
  TensorView input = viewOf(x.data(), vectorType());
  TensorView output = viewOf(y.data(), vectorType());
};
} // namespace

static const std::byte *bytesAt(const float &element) {
  return reinterpret_cast<const std::byte *>(&element);
}

TEST_F(HostExecutable, ReplaysLaunchesInOrder) {
  ASSERT_THAT(runOn(*create(copyPlan()), x.data(), y.data()), succeeds());
  EXPECT_THAT(y, ElementsAre(1, 2, 3, 4, 0, 0, 0, 0));
}

TEST_F(HostExecutable, LoadsOnceAndOnlyWhenNeeded) {
  Plan plan = *create(reversePlan());
  EXPECT_EQ(plan.kernels().size(), 1U);
  EXPECT_EQ(log.loads, 0);
  std::array<std::array<float, 4>, 8> results = {};
  {
    std::vector<std::jthread> threads;
    threads.reserve(results.size());
    for (std::array<float, 4> &result : results)
      threads.emplace_back([&] {
        EXPECT_THAT(runOn(plan, x.data(), result.data()), succeeds());
      });
  }
  EXPECT_THAT(results, Each(ElementsAre(4, 3, 2, 1)));
  EXPECT_EQ(log.loads, 1);
}

TEST_F(HostExecutable, WorksAfterAFailedLoadOrLaunch) {
  Plan plan = *create(copyPlan());
  log.nextLoad = {ErrorCode::Internal, "no link"};
  EXPECT_THAT(plan.load(), failsWith(ErrorCode::Internal, "no link"));
  log.nextLaunch = {ErrorCode::DeviceFault, "stray load"};
  EXPECT_THAT(runOn(plan, x.data(), y.data()),
              failsWith(ErrorCode::DeviceFault, "stray load"));
  EXPECT_THAT(y, Each(0));
  EXPECT_THAT(runOn(plan, x.data(), y.data()), succeeds());
}

TEST_F(HostExecutable, GrantsExactlyEachLaunchsMemory) {
  LaunchPlan plan = copyPlan();
  plan.inputs[0] = vectorType(-2);
  plan.launches[0].kernel.name = "reverse -2 1";
  ASSERT_THAT(runOn(*create(plan), &x[7], y.data(), {},
                    {.workspace = workspace.data(), .workspaceBytes = 272}),
              succeeds());
  auto middle = FieldsAre(bytesAt(workspace[64]), 16, true);
  EXPECT_THAT(
      log.launches,
      ElementsAre(ElementsAre(FieldsAre(bytesAt(x[1]), 28, false), middle),
                  ElementsAre(middle, FieldsAre(bytesAt(y[0]), 16, true))));
}

TEST_F(HostExecutable, ReadsAnOverlappingInputFirst) {
  ASSERT_THAT(runOn(*create(reversePlan()), x.data(), &x[1]), succeeds());
  EXPECT_THAT(x, ElementsAre(1, 4, 3, 2, 1, 6, 7, 8));
}

TEST_F(HostExecutable, KeepsTheAlignmentOfACopiedReversedInput) {
  Plan plan = *create(reversePlan(vectorType(-1, 16), vectorType(-1)));
  ASSERT_THAT(runOn(plan, &x[4], &x[4]), succeeds());
  EXPECT_THAT(x, ElementsAre(1, 5, 4, 3, 2, 6, 7, 8));
  EXPECT_EQ(alignmentOf(log.launches[0][0].begin + 12), 16U);
}

TEST_F(HostExecutable, UsesAnAdjacentInputInPlace) {
  ASSERT_THAT(runOn(*create(reversePlan()), x.data(), &x[4]), succeeds());
  EXPECT_EQ(log.launches[0][0].begin, bytesAt(x[0]));
}

TEST_F(HostExecutable, TakesManyOperands) {
  LaunchPlan plan = reversePlan();
  plan.inputs.resize(500, vectorType());
  plan.launches[0].arguments[0].index = 499;
  ASSERT_THAT(create(plan)->run(std::vector(500, input), {{input}}),
              succeeds());
  EXPECT_THAT(x, ElementsAre(4, 3, 2, 1, 5, 6, 7, 8));
}

TEST_F(HostExecutable, IgnoresWhatAddressesNothing) {
  TensorType empty{DType::F32, {0, 3}};
  TensorType row{DType::F32, {1, 4}};
  Plan plan = *create({.inputs = {empty, row}, .outputs = {empty}});
  TensorView null{nullptr, DType::F32, {0, 3}, {7, 7}};
  TensorView oddRow{x.data(), DType::F32, {1, 4}, {99, 1}};
  EXPECT_THAT(plan.run({{null, oddRow}}, {{null}}), succeeds());
}

TEST_F(HostExecutable, RefusesOperandsThatDoNotMatch) {
  LaunchPlan plan = reversePlan(vectorType(1, 16));
  EXPECT_THAT(refusal(plan, {input, input}, {output}),
              isRefused("number of inputs is 2, but the plan expects 1"));
  EXPECT_THAT(refusal(plan, {input}, {}),
              isRefused("number of outputs is 0, but the plan expects 1"));
  EXPECT_THAT(refusal(plan, {input}, {{y.data(), DType::I32, {4}}}),
              failsWith(ErrorCode::InvalidType,
                        "output 0 has the element type i32, but the plan "
                        "expects f32"));
  EXPECT_THAT(refusal(plan, {{x.data(), DType::F32, {2, 2}}}, {output}),
              isRefused("the shape [2, 2], but the plan expects [4]"));
  EXPECT_THAT(refusal(plan, {viewOf(x.data(), vectorType(2))}, {output}),
              isRefused("the strides [2], but the plan expects [1]"));
  EXPECT_THAT(refusal(reversePlan(vectorType(2)), {{x.data(), DType::F32, {4}}},
                      {output}),
              isRefused("the strides [1], but the plan expects [2]"));
  EXPECT_THAT(refusal(plan, {{x.data(), DType::F32, {4}, {1, 1}}}, {output}),
              isRefused("input 0 has 1 axes but 2 strides"));
  EXPECT_THAT(refusal(plan, {viewOf(&x[2], vectorType())}, {output}),
              isRefused("aligned to 8 bytes, but the plan expects 16"));
  EXPECT_THAT(refusal(plan, {input}, {viewOf(nullptr, vectorType())}),
              isRefused("output 0 is not empty, but its data is null"));
}

TEST_F(HostExecutable, RefusesGpuOperands) {
  output.device = {Device::Cuda, 1};
  EXPECT_THAT(refusal(reversePlan(), {input}, {output}),
              isRefused("devices: input 0 on host, output 0 on cuda:1"));
  input.device = output.device;
  EXPECT_THAT(refusal(reversePlan(), {input}, {output}),
              isRefused("sim target runs on the host, not on cuda:1"));
}

TEST_F(HostExecutable, RefusesABadWorkspace) {
  auto tryWorkspace = [&](float *data, size_t bytes) {
    return refusal(copyPlan(), {input}, {output}, {nullptr, data, bytes});
  };
  EXPECT_THAT(tryWorkspace(workspace.data(), 271),
              isRefused("workspace has 271 bytes, but the plan needs 272"));
  EXPECT_THAT(tryWorkspace(&workspace[4], 272),
              isRefused("aligned to 16 bytes, but the plan needs 256"));
  output.data = &workspace[67];
  EXPECT_THAT(tryWorkspace(workspace.data(), 272),
              isRefused("the workspace overlaps output 0"));
}

TEST_F(HostExecutable, RefusesOutputsThatOverlap) {
  EXPECT_THAT(create(reversePlan(vectorType(), vectorType(0))).status(),
              isRefused("output 0 overlaps itself"));
  LaunchPlan plan = reversePlan();
  plan.outputs.push_back(vectorType());
  EXPECT_THAT(refusal(plan, {input}, {output, viewOf(&y[3], vectorType())}),
              isRefused("output 0 overlaps output 1"));
}

TEST_F(HostExecutable, ReportsRunningOutOfMemory) {
  LaunchPlan huge = copyPlan();
  huge.workspaceBytes = int64_t(1) << 60;
  EXPECT_THAT(refusal(huge, {input}, {output}),
              failsWith(ErrorCode::OutOfMemory, "1152921504606846976 bytes"));
  EXPECT_THAT(runOn(*create(copyPlan()), x.data(), y.data()), succeeds());
}
