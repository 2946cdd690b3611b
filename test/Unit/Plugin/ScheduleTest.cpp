//===- ScheduleTest.cpp - Registered schedules ----------------------------===//

#include "test/Unit/Plugin/Probe.h"

#include "tensorc/compiler/Schedule.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

#include <gmock/gmock.h>

using namespace tensorc;
using namespace tensorc::compiler;
using namespace tensorc::test;
using testing::HasSubstr;

namespace {
/// The extents of pointwise work choose what it does.
enum Extent { Sound = 11, TooWide, Invalid, Unmatched };

class BlockPerElement : public Schedule {
  std::optional<Launch> match(const NestInfo &nest,
                              llvm::StringRef arch) const override {
    if (!nest.sums.empty() || nest.parallel.size() != 1 ||
        nest.parallel[0] < Sound || nest.parallel[0] >= Unmatched)
      return std::nullopt;
    return Launch{"lonely " + arch.str(), nest.parallel[0],
                  nest.parallel[0] == TooWide ? 2048 : 1};
  }

  void emit(const NestInfo &nest, const Launch &,
            NestBuilder &kernel) const override {
    kernel.finish(kernel.blockId(), {});
    if (nest.parallel[0] == Invalid)
      mlir::arith::NegFOp::create(kernel.builder(), kernel.threadId());
  }
};

struct RegisteredSchedule : testing::Test {
  RegisteredSchedule() {
    addProbe();
    EXPECT_TRUE(addPlugin({MLIR_PLUGIN_API_VERSION, "lonely", "1",
                           [](mlir::DialectRegistry *registry) {
                             addSchedule(*registry,
                                         std::make_unique<BlockPerElement>());
                           }})
                    .ok());
  }
};
} // namespace

static std::string doubling(const std::string &extent) {
  return "!v = tensor<" + extent + R"(xf32>
    func.func @f(%x: !v) -> !v {
      %y = "probe.scale"(%x) : (!v) -> !v
      return %y : !v
    })";
}

static Result<Plan> planFor(Extent extent,
                            const CompileOptions &options = {Target::Sim}) {
  return compile(doubling(std::to_string(extent)), "", options);
}

TEST_F(RegisteredSchedule, RunsAndIsExplained) {
  Result<Floats> found = evaluate(doubling(std::to_string(Sound)),
                                  Floats(Sound, 3), {Sound}, Target::Sim);
  ASSERT_TRUE(found.ok()) << found.status().message();
  EXPECT_EQ(*found, Floats(Sound, 6));
  EXPECT_THAT(planFor(Sound)->explain(), HasSubstr("lonely sm_90a"));
}

TEST_F(RegisteredSchedule, LeavesOtherNestsAlone) {
  for (const Result<Plan> &plan :
       {planFor(Unmatched), planFor(Sound, {Target::Cpu}),
        planFor(Sound, {.target = Target::Sim, .schedule = "flat"}),
        compile(doubling("?"), "", {Target::Sim})}) {
    ASSERT_TRUE(plan.ok()) << plan.status().message();
    EXPECT_THAT(plan->explain(), Not(HasSubstr("lonely")));
  }
}

TEST_F(RegisteredSchedule, FaultsAreReported) {
  EXPECT_THAT(planFor(TooWide).status().message(),
              HasSubstr("schedule 'lonely sm_90a' must have 1 to 1024 threads, "
                        "but has 2048"));
  EXPECT_THAT(planFor(Invalid).status().message(),
              HasSubstr("schedule 'lonely sm_90a' built an invalid kernel"));
}
