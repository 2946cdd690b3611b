//===- NetworkTest.cpp - Slices, and einsums of many operands -------------===//

#include "tensorc/Slices.h"
#include "tensorc/tensorc.h"
#include "test/EndToEnd/Harness.h"

#include <gmock/gmock.h>
#include <set>

using namespace tensorc;
using namespace tensorc::test;
using testing::HasSubstr;

namespace {
using Networks = TargetTest;
} // namespace

static Result<Plan> prepare(const Case &problem) {
  std::vector<TensorType> operands;
  operands.reserve(problem.operands.size());
  for (const Layout &operand : problem.operands)
    operands.push_back(operand.type);
  return prepareEinsum(problem.expression, operands, problem.output.type,
                       problem.options);
}

/// A few operands over five labels, which may repeat within a term.
static Case randomNetwork(Dice &dice) {
  DType dtype = dice.pick({DType::F32, DType::F64, DType::C64, DType::I32,
                           DType::U8, DType::I16, DType::F16, DType::Bool});
  std::map<char, int64_t> extents;
  Case problem;
  for (int64_t left = dice.between(3, 4); left > 0; --left) {
    Shape shape;
    for (int64_t rank = dice.between(2, 3); rank > 0; --rank) {
      auto label = static_cast<char>(dice.between('a', 'e'));
      problem.expression += label;
      shape.push_back(
          extents.try_emplace(label, dice.between(4, 7)).first->second);
    }
    problem.expression += left > 1 ? "," : "->";
    problem.operands.push_back({{dtype, shape}});
  }
  for (auto [label, extent] : extents)
    if (dice.percent(35))
      problem.expression.append(dice.percent(10) ? 2 : 1, label);
  problem.output = {{dtype, problem.resultShape()}};
  problem.options.accumulate = dtype != DType::Bool && dice.percent(25);
  problem.options.optimize = dice.pick({Optimize::Auto, Optimize::LeftToRight});
  return problem;
}

TEST_P(Networks, KeepToAnyLimit) {
  int sliced = 0;
  for (uint64_t seed = 0; seed < 32; ++seed) {
    Dice dice(seed);
    Case problem = randomNetwork(dice);
    problem.options.compile.target = GetParam();
    size_t whole = prepare(problem)->workspaceBytes();
    // Each buffer but the last is padded, so a small limit may be out of reach.
    for (size_t limit = whole / 8;; limit = std::min(2 * limit + 8, whole)) {
      problem.options.compile.memoryLimit = limit;
      Result<Plan> plan = prepare(problem);
      if (!plan.ok() && limit < whole) {
        EXPECT_EQ(plan.status().code(), ErrorCode::OutOfMemory)
            << plan.status().message();
        continue;
      }
      EXPECT_TRUE(plan.ok() && plan->workspaceBytes() <= limit);
      sliced += limit < whole;
      check(problem, seed);
      break;
    }
  }
  EXPECT_GT(sliced, 0);
}

static Case chainOfMatrices(Target target, size_t limit) {
  return {"ij,jk,kl,lm->im",
          {{{DType::F32, {23, 9}}},
           {{DType::F32, {9, 37}}},
           {{DType::F32, {37, 41}}},
           {{DType::F32, {41, 5}}}},
          {{DType::F32, {23, 5}}},
          {.optimize = ContractionPath{{0, 1}, {0, 1}, {0, 1}},
           .compile = {.target = target, .memoryLimit = limit}}};
}

/// Runs a plan on f32 operands that hold 1, into an output that held NaN.
static Result<std::vector<float>> runOnOnes(const Plan &plan,
                                            const RunOptions &options = {}) {
  auto viewOf = [](std::vector<float> &data, const TensorType &type,
                   float fill) {
    size_t count = 1;
    for (int64_t extent : type.shape)
      count *= extent;
    data.assign(count, fill);
    return TensorView{data.data(), type.dtype, type.shape};
  };
  std::vector<std::vector<float>> data(plan.inputs().size());
  std::vector<TensorView> inputs;
  inputs.reserve(data.size());
  for (const TensorType &type : plan.inputs())
    inputs.push_back(viewOf(data[inputs.size()], type, 1));
  std::vector<float> result;
  Status status =
      plan.run(inputs, {{viewOf(result, plan.outputs()[0], NAN)}}, options);
  if (!status.ok())
    return status;
  return result;
}

TEST_P(Networks, SharesOfSlicesAddUp) {
  Case problem = chainOfMatrices(GetParam(), 900);
  check(problem);
  Plan plan = *prepare(problem);
  int64_t count = countSlices(plan);
  ASSERT_GE(count, 3);
  std::vector<float> total(23UL * 5);
  for (int64_t rank = 0; rank < 3; ++rank) {
    Result<Plan> share =
        selectSlices(plan, {count * rank / 3, count * (rank + 1) / 3});
    ASSERT_OK(share.status());
    std::ranges::transform(total, *runOnOnes(*share), total.begin(),
                           std::plus());
  }
  EXPECT_THAT(total, testing::Each(9 * 37 * 41));

  Plan rest = *selectSlices(plan, {.first = 1});
  EXPECT_EQ(countSlices(rest), count - 1);
  EXPECT_EQ(*runOnOnes(*selectSlices(rest, {1, 2})),
            *runOnOnes(*selectSlices(plan, {2, 3})));
  for (auto [first, end] : {std::pair(-1, 1), {1, 1}, {0, 1 << 30}})
    EXPECT_THAT(selectSlices(plan, {first, end}).status().message(),
                HasSubstr("the plan's " + std::to_string(count)));
}

TEST_P(Networks, ARunCanBeCancelled) {
  Plan plan = *selectSlices(*prepare(chainOfMatrices(GetParam(), 900)),
                            {.cancelled = [] { return true; }});
  EXPECT_EQ(runOnOnes(plan).status().code(), ErrorCode::Cancelled);
}

/// The old output is read in place, and the unscaled result is never stored.
TEST(Slices, ARunAllocatesNoMoreThanTheLimit) {
  constexpr size_t kLimit = 1500;
  Case problem = chainOfMatrices(Target::Cpu, kLimit);
  problem.operands.back().type.shape[1] = problem.output.type.shape[1] = 64;
  problem.options.accumulate = true;
  check(problem);

  size_t allocated = 0;
  Allocator counting = {
      [](void *total, size_t bytes, int, void *) {
        *static_cast<size_t *>(total) += bytes;
        return std::aligned_alloc(256, (bytes + 255) / 256 * 256);
      },
      [](void *, void *memory, size_t, int, void *) { std::free(memory); },
      &allocated};
  std::vector<float> ones(41UL * 64, 1), out(23UL * 64, 1);
  std::vector<TensorView> inputs;
  inputs.reserve(problem.operands.size());
  for (const Layout &operand : problem.operands)
    inputs.push_back({ones.data(), DType::F32, operand.type.shape});
  ASSERT_OK(einsum(problem.expression, 2.0, inputs, 3.0,
                   {out.data(), DType::F32, {23, 64}}, problem.options,
                   {.allocator = counting}));
  EXPECT_THAT(out, testing::Each(2 * 9 * 37 * 41 + 3));
  EXPECT_LE(allocated, kLimit);
}

TEST(Slices, AreSelectedFromC) {
  int64_t shape[] = {8, 8};
  tensorc_type matrix = {.dtype = TENSORC_F32, .rank = 2, .shape = shape};
  std::array operands = {matrix, matrix, matrix};
  size_t limit = 4;
  tensorc_compile_options compile = {.size = sizeof(compile),
                                     .target = TENSORC_TARGET_CPU,
                                     .memory_limit = &limit};
  tensorc_einsum_options options = {.size = sizeof(options),
                                    .compile = &compile};
  tensorc_plan *plan = nullptr, *share = nullptr;
  ASSERT_EQ(tensorc_einsum_prepare("ab,bc,ca->", operands.data(), 3, nullptr,
                                   &options, &plan),
            TENSORC_OK);
  const tensorc_plan_info *info = nullptr;
  tensorc_plan_get_info(plan, &info);
  EXPECT_EQ(info->slice_count, 64);
  EXPECT_NE(tensorc_plan_select_slices(plan, 0, 65, nullptr, nullptr, &share),
            TENSORC_OK);
  ASSERT_EQ(tensorc_plan_select_slices(plan, 16, 32, nullptr, nullptr, &share),
            TENSORC_OK);
  tensorc_plan_destroy(plan);
  tensorc_plan_get_info(share, &info);
  EXPECT_EQ(info->slice_count, 16);
  tensorc_plan_destroy(share);
}

TEST(Slices, WithoutALimitFollowFromTheMemory) {
  constexpr int64_t kExtent = 1 << 22;
  TensorType tall = {DType::F32, {kExtent, 2}};
  Result<Plan> plan = prepareEinsum(
      "ia,ja,ib,jb->", {{tall, tall, tall, tall}}, {},
      {.optimize = Optimize::LeftToRight, .compile = {Target::Cpu}});
  ASSERT_OK(plan.status());
  EXPECT_GT(countSlices(*plan), 1);
  EXPECT_LE(plan->workspaceBytes(),
            sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 2);
}

TEST(Slices, OfALongBatchFitIn64MiB) {
  constexpr size_t kLimit = 64 << 20;
  bool runs = hasGpu();
  Result<Plan> plan = prepareEinsum("nb,cbe,ne->nc",
                                    {{{DType::F32, {100000, 100}},
                                      {DType::F32, {20, 100, 100}},
                                      {DType::F32, {100000, 100}}}},
                                    {},
                                    {.compile = {.target = Target::Cuda,
                                                 .arch = runs ? "" : "sm_90a",
                                                 .memoryLimit = kLimit}});
  ASSERT_OK(plan.status());
  EXPECT_LE(plan->workspaceBytes(), kLimit);
  if (!runs)
    GTEST_SKIP() << "running it needs a GPU";
  EXPECT_THAT(*runOnOnes(*plan), testing::Each(10000));
}

/// Chains of kernels keep their operands alive longer.
TEST(Slices, OfBatchedStepsStayWithinTheLimit) {
  std::vector<TensorType> operands(6, {DType::F64, {1100, 12}});
  operands.resize(11, {DType::F64, {12, 12, 12}});
  for (size_t limit = 1 << 18; limit < 3 << 20; limit += limit / 2) {
    Result<Plan> plan = prepareEinsum(
        "wa,wb,wc,wd,we,wf,abg,cdh,efi,ghj,ijk->wk", operands, {},
        {.compile = {
             .target = Target::Cuda, .arch = "sm_90a", .memoryLimit = limit}});
    ASSERT_OK(plan.status());
    EXPECT_LE(plan->workspaceBytes(), limit);
  }
}

static size_t countDistinctKernels(const Plan &plan) {
  std::set<std::string> names;
  for (const KernelSummary &kernel : plan.kernels())
    names.insert(kernel.name);
  return names.size();
}

/// Multiplies matrices whose extents are `extent(0)`, `extent(1)` and so on.
static Plan prepareChain(Target target, int64_t count,
                         const std::function<int64_t(int64_t)> &extent) {
  LabelLists labels;
  std::vector<TensorType> operands;
  for (int64_t i = 0; i < count; ++i) {
    labels.inputs.push_back({i, i + 1});
    operands.push_back({DType::F32, {extent(i), extent(i + 1)}});
  }
  return *prepareEinsum(
      labels, operands, {},
      {.optimize = Optimize::LeftToRight, .compile = {target}});
}

TEST_P(Networks, EqualStepsShareAKernel) {
  Plan plan = prepareChain(GetParam(), 20, [](int64_t) { return 2; });
  EXPECT_LE(countDistinctKernels(plan), 4u);
  // On a GPU, the second run builds a graph and the third replays it.
  for (int run = 0; run < 3; ++run)
    EXPECT_THAT(*runOnOnes(plan), testing::Each(1 << 19));
}

TEST(LargeNetworks, SmallStepsShareGenericKernels) {
  Plan plan = prepareChain(Target::Sim, 60, [](int64_t i) { return 2 + i; });
  EXPECT_EQ(plan.kernels().size(), 59u);
  EXPECT_LE(countDistinctKernels(plan), 6u);
}

TC_INSTANTIATE_ON(Networks, Target::Cpu, Target::Sim, Target::Cuda);
