//===- TunerTest.cpp - Tuning, on a driver whose clock we set -------------===//

#include "lib/Jit/Tuner.h"

#include "lib/Frontend/EinsumProgram.h"
#include "lib/Jit/BorrowedContext.h"
#include "test/Unit/Cache/ScratchFolder.h"
#include "test/Unit/CudaRuntime/FakeDriver/FakeDriver.h"
#include "test/Unit/Runtime/Support.h"

#include <set>

using namespace tensorc;
using namespace tensorc::test;
using runtime::CompiledModule;
using testing::Each;
using testing::Field;
using testing::IsEmpty;
using testing::NotNull;
using testing::SizeIs;

static const CompileOptions kUntuned = {Target::Cuda, "sm_80"};
static const CompileOptions kTuned = {
    .target = Target::Cuda, .arch = "sm_80", .tune = true};

/// Arbitrary, but the same for the same launch.
static double arbitraryTime(int64_t blocks, int64_t threads, int64_t shared) {
  return static_cast<double>(100 + (37 * blocks + 11 * threads + shared) % 89);
}

static std::vector<std::string> schedulesOf(const Plan &plan) {
  std::vector<std::string> schedules;
  for (const KernelSummary &kernel : plan.kernels())
    schedules.push_back(kernel.schedule);
  return schedules;
}

namespace {
class Tuner : public testing::Test {
protected:
  void SetUp() override {
    fakeDriver() = {};
    fakeDriver().microsecondsOf = [](const std::string &,
                                     const FakeLaunch &it) {
      return arbitraryTime(it.blocks, it.threads, it.sharedBytes);
    };
  }
  void TearDown() override { fakeDriver() = {}; }

  /// By default, no slowness of this machine cuts the search short.
  static std::vector<KernelSummary>
  tune(const char *expression, const std::vector<TensorType> &operands,
       const CompileOptions &options = kTuned,
       std::chrono::milliseconds budget = std::chrono::hours(1)) {
    jit::BorrowedContext context;
    auto program =
        frontend::buildEinsum(*context, expression, operands, std::nullopt, {});
    Result<CompiledModule> module = jit::tune(**program, options, {}, budget);
    EXPECT_THAT(module.status(), succeeds());
    std::vector<KernelSummary> kernels;
    if (module.ok())
      for (const runtime::Launch &launch : module->entries.front().launches)
        kernels.push_back(launch.kernel);
    return kernels;
  }

  /// Each test has its own `rows`, since plans stay in memory.
  static Plan rowSums(int64_t rows, const CompileOptions &options) {
    return *prepareEinsum("ij->i", {{{DType::F32, {rows, 128}}}}, std::nullopt,
                          {.compile = options});
  }

  ScratchCache folder;
};
} // namespace

TEST_F(Tuner, GivesEachKernelItsFastestCandidate) {
  std::array<std::set<double>, 2> seen;
  fakeDriver().microsecondsOf = [&](const std::string &name,
                                    const FakeLaunch &it) {
    double time = arbitraryTime(it.blocks, it.threads, it.sharedBytes);
    seen.at(name.back() - '0').insert(time);
    return time;
  };
  std::vector<KernelSummary> kernels = tune(
      "ijk,k,j->i",
      {{DType::F32, {70, 40, 50}}, {DType::F32, {50}}, {DType::F32, {40}}});
  ASSERT_THAT(kernels, SizeIs(2));
  for (size_t index = 0; index < 2; ++index) {
    const KernelSummary &it = kernels[index];
    EXPECT_GT(seen[index].size(), 2u);
    EXPECT_EQ(arbitraryTime(it.blocks, it.threads, it.sharedBytes),
              *seen[index].begin());
  }
}

TEST_F(Tuner, KeepsTheUntunedPlanAgainstNoise) {
  KernelSummary untuned = rowSums(500, kUntuned).kernels().front();
  fakeDriver().microsecondsOf = [&](const std::string &, const FakeLaunch &it) {
    return it.blocks == untuned.blocks ? 100 : 99.5;
  };
  EXPECT_EQ(tune("ij->i", {{DType::F32, {500, 128}}}).at(0).schedule,
            untuned.schedule);
}

TEST_F(Tuner, KeepsAnUntunedPlanThatLosesOnlyWhenTheGpuIsHot) {
  KernelSummary untuned = rowSums(505, kUntuned).kernels().front();
  fakeDriver().microsecondsOf = [&](const std::string &, const FakeLaunch &it) {
    bool isHot = fakeDriver().microseconds > 1000;
    return !isHot ? 100 : it.blocks == untuned.blocks ? 120 : 110;
  };
  EXPECT_EQ(tune("ij->i", {{DType::F32, {505, 128}}}).at(0).schedule,
            untuned.schedule);
}

TEST_F(Tuner, TriesOtherSplitsWithinTheMemoryLimit) {
  std::vector<TensorType> operands = {{DType::F32, {1 << 17}}};
  Plan untuned = *prepareEinsum("i->", operands, {}, {.compile = kUntuned});
  ASSERT_THAT(untuned.kernels(), SizeIs(2));
  int64_t blocks = untuned.kernels().front().blocks;

  fakeDriver().microsecondsOf = [](const auto &, const auto &) { return 10; };
  EXPECT_THAT(tune("i->", operands), SizeIs(1));

  fakeDriver().microsecondsOf = [](const std::string &name,
                                   const FakeLaunch &it) {
    return name.ends_with("_0") ? 1000.0 / it.blocks : 1;
  };
  EXPECT_GT(tune("i->", operands).at(0).blocks, blocks);
  CompileOptions limited = kTuned;
  limited.memoryLimit = untuned.workspaceBytes();
  EXPECT_EQ(tune("i->", operands, limited).at(0).blocks, blocks);
}

TEST_F(Tuner, TriesNoOtherScheduleWithoutTimeOrLeave) {
  std::vector<TensorType> operands = {{DType::F32, {501, 128}}};
  tune("ij->i", operands, kTuned, std::chrono::milliseconds(0));
  EXPECT_EQ(fakeDriver().calls["cuLinkCreate"], 1);
  CompileOptions named = kTuned;
  named.schedule = "column";
  EXPECT_THAT(tune("ij->i", operands, named).at(0).schedule,
              testing::StartsWith("column"));
  EXPECT_EQ(fakeDriver().calls["cuLinkCreate"], 2);
}

TEST_F(Tuner, LeavesTheCallersStreamsAndMemoryAlone) {
  fakeDriver().capturing = true;
  tune("ij,j->i", {{DType::C64, {90, 60}, {-64, 1}, 8}, {DType::I8, {60}}});
  EXPECT_THAT(fakeDriver().launches, testing::Not(IsEmpty()));
  EXPECT_THAT(fakeDriver().launches,
              Each(Field(&FakeLaunch::stream, NotNull())));
  EXPECT_THAT(fakeDriver().allocations, IsEmpty());
}

TEST_F(Tuner, WithoutMemoryGivesTheUntunedPlanAndDoesNotStoreIt) {
  fakeDriver().freeBytes = 200'000;
  Plan plan = rowSums(502, kTuned);
  EXPECT_THAT(fakeDriver().launches, IsEmpty());
  EXPECT_THAT(folder.files(), IsEmpty());
  EXPECT_EQ(schedulesOf(plan), schedulesOf(rowSums(502, kUntuned)));
}

TEST_F(Tuner, TheNextProcessTimesNothing) {
  auto tuneAndExit = [] {
    rowSums(503, kTuned);
    _exit(fakeDriver().launches.empty());
  };
  EXPECT_EXIT(tuneAndExit(), testing::ExitedWithCode(0), "");
  EXPECT_THAT(rowSums(503, kTuned).load(), succeeds());
  EXPECT_THAT(fakeDriver().launches, IsEmpty());
  EXPECT_EQ(fakeDriver().calls["cuLinkCreate"], 0);
}

TEST_F(Tuner, EveryOptionIsInTheKey) {
  std::vector<CompileOptions> all(4, kUntuned);
  all[1].tune = true;
  all[2].precision = Precision::Tf32;
  all[3].memoryLimit = 1 << 20;
  for (const CompileOptions &options : all)
    rowSums(504, options);
  EXPECT_THAT(folder.files(), SizeIs(all.size()));
}
