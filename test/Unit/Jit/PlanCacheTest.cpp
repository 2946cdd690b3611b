//===- PlanCacheTest.cpp - Tests of the cache of plans and its keys -------===//

#include "lib/Jit/PlanCache.h"

#include "lib/Jit/ProgramKey.h"
#include "runtime/Executable.h"

#include <gtest/gtest.h>
#include <set>
#include <thread>

using namespace tensorc;
using namespace tensorc::jit;

/// A plan that can be told from others by its workspace.
static Plan planNumber(int64_t number) {
  return *runtime::Executable::create({.entries = {{.workspaceBytes = number}}},
                                      0, nullptr);
}

TEST(PlanCache, KeepsTheFirstPlanForAKey) {
  PlanCache cache(2);
  EXPECT_FALSE(cache.find("a"));
  cache.insert("a", planNumber(1));
  EXPECT_EQ(cache.insert("a", planNumber(2)).workspaceBytes(), 1U);
  EXPECT_EQ(cache.find("a")->workspaceBytes(), 1U);
}

TEST(PlanCache, StaysBoundedAndKeepsWhatIsUsed) {
  PlanCache cache(4);
  cache.insert("used", planNumber(0));
  for (int number = 0; number < 100; ++number) {
    ASSERT_TRUE(cache.find("used"));
    cache.insert(std::to_string(number), planNumber(number));
  }
  for (int number = 0; number < 100; ++number)
    EXPECT_EQ(cache.find(std::to_string(number)).has_value(), number >= 97);
}

TEST(PlanCache, EvictsWhileOtherThreadsRead) {
  PlanCache cache(8);
  std::array<std::jthread, 4> threads;
  for (std::jthread &thread : threads)
    thread = std::jthread([&] {
      for (size_t step = 0; step < 5000; ++step) {
        size_t number = step * step % 23;
        std::string key = std::to_string(number);
        std::optional<Plan> plan = cache.find(key);
        if (!plan)
          plan = cache.insert(key, planNumber(number));
        ASSERT_EQ(plan->workspaceBytes(), number);
      }
    });
}

namespace {
struct Call {
  Expression expression = "ij->j";
  TensorView input{nullptr, DType::F32, {2, 3}};
  TensorView output{nullptr, DType::F32, {3}};
  EinsumOptions options;
  CompileOptions resolved{Target::Cuda, "sm_90a"};

  std::string key() const {
    return ProgramKey(expression, std::span(&input, 1), &output, options,
                      resolved)
        .bytes()
        .str();
  }
};
} // namespace

TEST(ProgramKey, DependsOnAllThatTheCompilerSees) {
  alignas(16) static std::array<float, 8> data;
  using Lists = std::vector<std::vector<int64_t>>;
  const std::vector<Call> calls = {
      {},
      {.expression = "ij->i"},
      {.expression = LabelLists{Lists{{0, 1}}}},
      {.expression = LabelLists{Lists{{0}, {1}}}},
      {.expression = LabelLists{Lists{{0, 1}}, std::vector<int64_t>()}},
      {.input = {nullptr, DType::I32, {2, 3}}},
      {.input = {nullptr, DType::F32, {2}, {3}}},
      {.input = {nullptr, DType::F32, {2, 3}, {1, 2}}},
      {.input = {&data[1], DType::F32, {2, 3}}},
      {.output = {&data[2], DType::F32, {3}}},
      {.output = {nullptr, DType::F32, {3}, {-1}}},
      {.options = {.dtype = DType::Bool}},
      {.options = {.optimize = Optimize::Greedy}},
      {.options = {.accumulate = true}},
      {.options = {.optimize = ContractionPath()}},
      {.resolved = {Target::Sim, "sm_90a"}},
      {.resolved = {Target::Cuda, "sm_80"}},
      {.resolved = {Target::Cuda, "sm_90a", "flat"}},
  };
  std::set<std::string> keys;
  for (const Call &call : calls)
    keys.insert(call.key());
  EXPECT_EQ(keys.size(), calls.size());
  EXPECT_EQ((Call{.input = {&data[4], DType::F32, {2, 3}}}.key()),
            Call().key());
}
