//===- ForkTest.cpp - Compiling in a parent and running in its child ------===//

#include "test/Unit/Api/EveryTarget.h"

#include <sys/wait.h>
#include <unistd.h>

using namespace tensorc;
using namespace tensorc::test;

namespace {
enum Outcome { Worked = 0, Failed = 1, NoGpu = 2 };

class Fork : public testing::TestWithParam<Target> {};
} // namespace

TC_INSTANTIATE_ON_EVERY_TARGET(Fork);

static Outcome runSum(const Plan &plan) {
  if (plan.target() == Target::Cuda && !hasGpu())
    return NoGpu;
  std::array<float, 5> x = {1, 2, 3, 4};
  return runOn(plan, x.data(), &x[4]).ok() && x[4] == 10 ? Worked : Failed;
}

static int compileAndFork(Target target) {
  Result<Plan> plan = prepareEinsum("i->", {{vectorType()}}, {{.alignment = 4}},
                                    {.compile = {target, "sm_80"}});
  if (!plan.ok())
    return Failed;
  pid_t child = fork();
  if (child == 0)
    _exit(runSum(*plan));
  int status = 0;
  if (waitpid(child, &status, 0) != child || !WIFEXITED(status))
    return Failed;
  // Had compiling initialised CUDA, only the parent would see the GPU.
  Outcome inParent = runSum(*plan);
  return WEXITSTATUS(status) == inParent ? inParent : Failed;
}

TEST_P(Fork, TheChildRunsWhatItsParentCompiled) {
  // A fresh process, so that no other test has initialised CUDA.
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  int outcome = Failed;
  auto didNotFail = [&](int status) {
    outcome = WIFEXITED(status) ? WEXITSTATUS(status) : Failed;
    return outcome != Failed;
  };
  EXPECT_EXIT(_exit(compileAndFork(GetParam())), didNotFail, "");
  if (outcome == NoGpu)
    GTEST_SKIP() << "no GPU";
}
