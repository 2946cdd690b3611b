//===- CApiTest.cpp - What the C API adds to the C++ one ------------------===//

#include "runtime/ModuleFormat.h"
#include "tensorc/Einsum.h"
#include "tensorc/tensorc.h"
#include "test/Unit/Runtime/Support.h"

#include <array>
#include <thread>

using testing::ElementsAre;
using testing::HasSubstr;

static thread_local int heapAllocations = 0;
static thread_local bool heapIsFull = false;

void *operator new(size_t bytes) {
  if (std::exchange(heapIsFull, false))
    throw std::bad_alloc();
  ++heapAllocations;
  return std::malloc(bytes);
}
void operator delete(void *memory) noexcept { std::free(memory); }
void operator delete(void *memory, size_t) noexcept { std::free(memory); }

MATCHER(isOk, "") {
  *result_listener << tensorc_last_error();
  return arg == TENSORC_OK;
}

MATCHER_P2(failsWith, code, text, "") {
  *result_listener << tensorc_last_error();
  return arg == code && testing::Value(tensorc_last_error(), HasSubstr(text));
}

static auto isRefused(const char *text) {
  return failsWith(TENSORC_INVALID_ARGUMENT, text);
}

static constexpr int64_t kShape[] = {2, 2};

namespace {
using Matrix = std::array<float, 4>;

class CApi : public testing::Test {
protected:
  CApi() {
    compile.target = TENSORC_TARGET_CPU;
    options.compile = &compile;
  }
  ~CApi() override { tensorc_plan_destroy(plan); }

  static tensorc_view view(Matrix &matrix) {
    return {matrix.data(), TENSORC_F32, 2, kShape};
  }
  tensorc_status einsum(const char *subscripts = "ij,jk->ik") {
    return tensorc_einsum(subscripts, inputs, 2, &output, &options, &run);
  }
  tensorc_status accumulate(tensorc_scalar alpha, tensorc_scalar beta) {
    return tensorc_einsum_accumulate("ij,jk->ik", alpha, inputs, 2, beta,
                                     &output, &options, &run);
  }
  tensorc_status prepare() {
    return tensorc_einsum_prepare("ij,jk->ik", types, 2, nullptr, &options,
                                  &plan);
  }
  tensorc_status runPlan() {
    return tensorc_plan_run(plan, inputs, 2, &output, 1, nullptr, 0, &run);
  }

  alignas(16) Matrix a = {1, 2, 3, 4};
  alignas(16) Matrix b = {5, 6, 7, 8};
  alignas(16) Matrix c = {};
  tensorc_view inputs[2] = {view(a), view(b)};
  tensorc_view output = view(c);
  tensorc_type types[2] = {{TENSORC_F32, 2, kShape}, {TENSORC_F32, 2, kShape}};
  tensorc_compile_options compile = TENSORC_COMPILE_OPTIONS_INIT;
  tensorc_einsum_options options = TENSORC_EINSUM_OPTIONS_INIT;
  tensorc_run_options run = TENSORC_RUN_OPTIONS_INIT;
  tensorc_plan *plan = nullptr;
};
} // namespace

TEST_F(CApi, NothingOfOneCallCarriesOverToTheNext) {
  int64_t columnMajor[] = {1, 2};
  tensorc_dtype integers = TENSORC_I32;
  inputs[0].strides = columnMajor;
  options.dtype = &integers;
  a[0] = 1.5;
  ASSERT_THAT(einsum(), isOk());
  EXPECT_THAT(c, ElementsAre(26, 30, 38, 44));
  inputs[0].strides = nullptr;
  options.dtype = nullptr;
  ASSERT_THAT(einsum(), isOk());
  EXPECT_THAT(c, ElementsAre(21.5, 25, 43, 50));
}

TEST_F(CApi, ReadsOnlyTheCompileOptionsThatTheCallerHas) {
  tensorc_type chain[] = {types[0], types[0], types[0]};
  auto prepareChain = [&] {
    tensorc_plan_destroy(plan);
    return tensorc_einsum_prepare("ij,jk,kl", chain, 3, nullptr, &options,
                                  &plan);
  };
  options.compile = &compile;
  compile.target = TENSORC_TARGET_CPU;
  compile.tune = 1;
  compile.precision = TENSORC_PRECISION_TF32X3;
  EXPECT_THAT(prepareChain(), isOk());
  size_t limit = 0;
  compile.memory_limit = &limit;
  EXPECT_EQ(prepareChain(), TENSORC_OUT_OF_MEMORY);
  compile.precision = 9;
  EXPECT_EQ(prepareChain(), TENSORC_INVALID_ARGUMENT);
  EXPECT_STREQ(tensorc_last_error(), "there is no precision with the number 9");
  compile.size = offsetof(tensorc_compile_options, precision);
  EXPECT_THAT(prepareChain(), isOk());
}

TEST_F(CApi, SpecializesADynamicPlan) {
  int64_t open[] = {TENSORC_DYNAMIC, TENSORC_DYNAMIC};
  tensorc_type given[] = {types[0], types[1]};
  types[0].shape = types[1].shape = open;
  ASSERT_THAT(prepare(), isOk());
  ASSERT_THAT(runPlan(), isOk());
  EXPECT_THAT(c, ElementsAre(19, 22, 43, 50));

  tensorc_plan *sized = nullptr;
  EXPECT_EQ(tensorc_plan_specialize(plan, given, 1, nullptr, 0, &sized),
            TENSORC_INVALID_ARGUMENT);
  ASSERT_THAT(tensorc_plan_specialize(plan, given, 2, nullptr, 0, &sized),
              isOk());
  const tensorc_plan_info *info = nullptr;
  ASSERT_THAT(tensorc_plan_get_info(sized, &info), isOk());
  EXPECT_THAT(std::vector(info->outputs[0].shape, info->outputs[0].shape + 2),
              ElementsAre(2, 2));
  tensorc_plan_destroy(sized);
}

TEST_F(CApi, TakesIntegerLabels) {
  int64_t left[] = {7, 100}, right[] = {100, 9}, flipped[] = {9, 7};
  tensorc_list labels[] = {{left, 2}, {right, 2}, {flipped, 2}};
  options.input_labels = labels;
  options.output_labels = &labels[2];
  ASSERT_THAT(einsum(nullptr), isOk());
  EXPECT_THAT(c, ElementsAre(19, 43, 22, 50));
  options.output_labels = nullptr;
  ASSERT_THAT(einsum(nullptr), isOk());
  EXPECT_THAT(c, ElementsAre(19, 22, 43, 50));
  EXPECT_THAT(einsum(), isRefused("not both"));
}

TEST_F(CApi, ScalarsOfAnyTypeAreConverted) {
  uint16_t halfMinusOneAndAHalf = 0xBE00, bfloatTwo = 0x4000, smallestHalf = 1;
  int8_t zero = 0;
  ASSERT_THAT(
      accumulate({TENSORC_F16, &halfMinusOneAndAHalf}, {TENSORC_I8, &zero}),
      isOk());
  EXPECT_EQ(c[0], -28.5);
  ASSERT_THAT(accumulate({TENSORC_BOOL, &zero}, {TENSORC_BF16, &bfloatTwo}),
              isOk());
  EXPECT_EQ(c[0], -57);
  ASSERT_THAT(accumulate({TENSORC_F16, &smallestHalf}, {TENSORC_U8, &zero}),
              isOk());
  EXPECT_EQ(c[0], 19 * 0x1p-24F);
  EXPECT_THAT(accumulate({TENSORC_F32, nullptr}, {TENSORC_I8, &zero}),
              isRefused("a scalar's value is null"));
}

TEST_F(CApi, SummarizesAndFollowsAGivenPath) {
  int64_t wide[] = {2, 100}, tall[] = {100, 2};
  tensorc_type chain[] = {
      {TENSORC_F32, 2, wide}, {TENSORC_F64, 2, tall}, {TENSORC_F32, 2, wide}};
  int64_t first[] = {1, 2}, second[] = {0, 1};
  tensorc_list path[] = {{first, 2}, {second, 2}};
  options.path = path;
  options.path_length = 2;
  tensorc_summary *summary = nullptr;
  ASSERT_THAT(
      tensorc_einsum_summarize("ij,jk,kl", chain, 3, &options, &summary),
      isOk());
  EXPECT_EQ(summary->result.dtype, TENSORC_F64);
  EXPECT_THAT(std::span(summary->result.shape, summary->result.rank),
              ElementsAre(2, 100));
  ASSERT_EQ(summary->path_length, 2U);
  EXPECT_THAT(std::span(summary->path[0].values, summary->path[0].count),
              ElementsAre(1, 2));
  EXPECT_EQ(summary->multiply_adds, 40000);
  tensorc_summary_destroy(summary);
}

TEST_F(CApi, APlanDescribesItself) {
  options.accumulate = 1;
  ASSERT_THAT(prepare(), isOk());
  const tensorc_plan_info *info = nullptr;
  ASSERT_THAT(tensorc_plan_get_info(plan, &info), isOk());
  EXPECT_EQ(info->target, TENSORC_TARGET_CPU);
  EXPECT_EQ(info->input_count, 2U);
  ASSERT_EQ(info->output_count, 1U);
  EXPECT_THAT(std::span(info->outputs->shape, info->outputs->rank),
              ElementsAre(2, 2));
  EXPECT_THAT(std::span(info->scalars, info->scalar_count),
              ElementsAre(TENSORC_F32, TENSORC_F32));
  EXPECT_THAT(info->explanation, HasSubstr("2x2xf32"));
  EXPECT_THAT(tensorc_plan_load(plan, {}), isOk());
}

TEST_F(CApi, CompilesText) {
  const char *program =
      R"(func.func @f(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
    %y = tc.einsum "ij->ji" (%x) : (tensor<2x2xf32>) -> tensor<2x2xf32>
    return %y : tensor<2x2xf32>
  })";
  EXPECT_THAT(tensorc_compile("}", nullptr, "mine.mlir", &compile, &plan),
              isRefused("mine.mlir:1"));
  ASSERT_THAT(tensorc_compile(program, "f", nullptr, &compile, &plan), isOk());
  ASSERT_THAT(
      tensorc_plan_run(plan, inputs, 1, &output, 1, nullptr, 0, nullptr),
      isOk());
  EXPECT_THAT(c, ElementsAre(1, 3, 2, 4));
}

TEST_F(CApi, APlanOutlivesItsModule) {
  tensorc::runtime::CompiledModule compiled{
      tensorc::Target::Cuda, "sm_80", "some PTX", {tensorc::test::copyPlan()}};
  compiled.entries[0].name = "copy";
  std::string bytes = tensorc::runtime::writeModules({&compiled, 1});
  tensorc_module *module = nullptr;
  EXPECT_THAT(tensorc_module_from_bytes(bytes.data(), 30, &module),
              isRefused("truncated"));
  EXPECT_THAT(tensorc_module_from_file("absent.tcm", &module),
              isRefused("absent.tcm"));
  ASSERT_THAT(tensorc_module_from_bytes(bytes.data(), bytes.size(), &module),
              isOk());
  const char *const *names = nullptr;
  size_t count = 0;
  ASSERT_THAT(tensorc_module_get_entries(module, &names, &count), isOk());
  EXPECT_THAT(std::span(names, count), ElementsAre(testing::StrEq("copy")));
  ASSERT_THAT(tensorc_module_plan(module, nullptr, TENSORC_TARGET_CUDA, &plan),
              isOk());
  tensorc_module_destroy(module);
  const tensorc_plan_info *info = nullptr;
  ASSERT_THAT(tensorc_plan_get_info(plan, &info), isOk());
  EXPECT_EQ(info->workspace_bytes, 272U);
}

static int allocationsWhenRepeated(auto succeeds) {
  EXPECT_TRUE(succeeds());
  heapAllocations = 0;
  EXPECT_TRUE(succeeds());
  return heapAllocations;
}

TEST_F(CApi, RepeatedCallsAllocateNoMoreThanInCpp) {
  // Too long for a std::string to hold in place.
  const char *subscripts = "...ij, ...jk -> ...ik";
  tensorc::Expression expression = subscripts;
  tensorc::TensorView from[] = {{a.data(), tensorc::DType::F32, {2, 2}},
                                {b.data(), tensorc::DType::F32, {2, 2}}};
  tensorc::TensorView to = {c.data(), tensorc::DType::F32, {2, 2}};
  tensorc::EinsumOptions onCpu = {.compile = {tensorc::Target::Cpu}};
  int inCpp = allocationsWhenRepeated(
      [&] { return tensorc::einsum(expression, from, to, onCpu).ok(); });
  EXPECT_LE(
      allocationsWhenRepeated([&] { return einsum(subscripts) == TENSORC_OK; }),
      inCpp);
  ASSERT_THAT(prepare(), isOk());
  EXPECT_LE(allocationsWhenRepeated([&] { return runPlan() == TENSORC_OK; }),
            inCpp);
}

TEST_F(CApi, AnAllocatorMayItselfCallTheApi) {
  auto allocate = [](void *, size_t bytes, int, void *) {
    Matrix from = {}, to = {};
    tensorc_view input = view(from), result = view(to);
    EXPECT_THAT(tensorc_einsum("ij->ji", &input, 1, &result, nullptr, nullptr),
                isOk());
    return std::aligned_alloc(256, (bytes + 255) / 256 * 256);
  };
  auto release = [](void *frees, void *memory, size_t, int, void *) {
    ++*static_cast<int *>(frees);
    std::free(memory);
  };
  int frees = 0;
  tensorc_allocator allocator = {allocate, release, &frees};
  run.allocator = &allocator;
  output = view(a);
  ASSERT_THAT(einsum(), isOk());
  EXPECT_THAT(a, ElementsAre(19, 22, 43, 50));
  EXPECT_EQ(frees, 1);
  allocator.free = nullptr;
  EXPECT_THAT(einsum(), isRefused("both allocate and free"));
}

TEST_F(CApi, ASearchTakesOptionsAndCanBeCancelled) {
  std::vector<tensorc_type> types(
      40, {.dtype = TENSORC_F32, .rank = 2, .shape = kShape});
  // A ring in which each label is also joined to a distant one.
  std::vector<std::array<int64_t, 2>> labels(types.size());
  std::vector<tensorc_list> lists(types.size());
  for (int64_t index = 0; index < 40; ++index) {
    labels[index] = {index % 20, (index + (index < 20 ? 1 : 7)) % 20};
    lists[index] = {labels[index].data(), 2};
  }
  tensorc_summary *summary = nullptr;
  auto summarize = [&] {
    return tensorc_einsum_summarize(nullptr, types.data(), types.size(),
                                    &options, &summary);
  };
  options.input_labels = lists.data();
  options.optimize = TENSORC_OPTIMIZE_SEARCH;
  options.search_time_limit = 0.01;
  ASSERT_THAT(summarize(), isOk());
  EXPECT_EQ(summary->path_length, 39U);
  tensorc_summary_destroy(summary);

  int answer = 1;
  options.search_time_limit = 1e9;
  options.cancelled = [](void *context) {
    return *static_cast<int *>(context);
  };
  options.cancelled_context = &answer;
  EXPECT_THAT(summarize(), failsWith(TENSORC_CANCELLED, "cancelled"));
  options.search_time_limit = -1;
  EXPECT_THAT(summarize(), isRefused("the time limit is -1"));
}

TEST_F(CApi, OptionsOfOtherReleasesAreUnderstood) {
  options.size = offsetof(tensorc_einsum_options, optimize);
  options.optimize = 99;
  EXPECT_THAT(einsum(), isOk());

  struct {
    tensorc_run_options known = TENSORC_RUN_OPTIONS_INIT;
    int64_t added = 0;
  } newer;
  newer.known.size = sizeof(newer);
  auto call = [&] {
    return tensorc_einsum("ij,jk", inputs, 2, &output, nullptr, &newer.known);
  };
  EXPECT_THAT(call(), isOk());
  newer.added = 1;
  EXPECT_THAT(call(), isRefused("newer than tensorc"));
  newer.known.size = 0;
  EXPECT_THAT(call(), isRefused("_INIT macro"));
}

TEST_F(CApi, RefusesNulls) {
  const tensorc_plan_info *info = nullptr;
  tensorc_module *module = nullptr;
  EXPECT_THAT(einsum(nullptr), isRefused("subscripts"));
  EXPECT_THAT(tensorc_einsum("i", nullptr, 1, &output, nullptr, nullptr),
              isRefused("operand 0 is null"));
  EXPECT_THAT(tensorc_einsum_prepare("i", nullptr, 1, nullptr, nullptr, &plan),
              isRefused("operands is null"));
  EXPECT_THAT(tensorc_einsum_summarize("ij", types, 1, nullptr, nullptr),
              isRefused("summary is null"));
  EXPECT_THAT(tensorc_compile(nullptr, nullptr, nullptr, nullptr, &plan),
              isRefused("program is null"));
  EXPECT_THAT(runPlan(), isRefused("plan is null"));
  EXPECT_THAT(tensorc_plan_load(nullptr, {}), isRefused("plan is null"));
  EXPECT_THAT(tensorc_plan_get_info(nullptr, &info), isRefused("plan is null"));
  EXPECT_THAT(tensorc_module_from_file(nullptr, &module),
              isRefused("path is null"));
  EXPECT_THAT(tensorc_module_from_bytes(nullptr, 1, &module),
              isRefused("bytes is null"));
  EXPECT_THAT(tensorc_module_plan(nullptr, nullptr, 0, &plan),
              isRefused("module is null"));
  inputs[1].shape = nullptr;
  EXPECT_THAT(einsum(),
              isRefused("operand 1: its rank is 2, but its shape is null"));
}

TEST_F(CApi, RefusesNumbersThatNameNothing) {
  auto with = [&](int32_t &field, int32_t value) {
    int32_t old = std::exchange(field, value);
    tensorc_status status = einsum();
    field = old;
    return status;
  };
  EXPECT_THAT(with(output.dtype, 256 + TENSORC_F32),
              failsWith(TENSORC_INVALID_TYPE, "number 267"));
  EXPECT_THAT(with(output.rank, -1), isRefused("rank is -1"));
  EXPECT_THAT(with(output.device.kind, 2),
              isRefused("device with the number 2"));
  EXPECT_THAT(with(compile.target, 4), isRefused("target with the number 4"));
  EXPECT_THAT(with(options.optimize, 5),
              isRefused("optimize with the number 5"));
  EXPECT_THAT(c, testing::Each(0));
}

TEST_F(CApi, RunningOutOfMemoryIsAStatus) {
  heapIsFull = true;
  tensorc_status status = prepare();
  EXPECT_THAT(status, failsWith(TENSORC_OUT_OF_MEMORY, "out of host memory"));
  EXPECT_EQ(plan, nullptr);
  EXPECT_THAT(prepare(), isOk());
}

TEST_F(CApi, EachThreadHasItsOwnMessage) {
  tensorc_set_error(TENSORC_INTERNAL, "mine");
  std::thread([&] {
    EXPECT_STREQ(tensorc_last_error(), "");
    EXPECT_THAT(runPlan(), isRefused("plan is null"));
  }).join();
  EXPECT_STREQ(tensorc_last_error(), "mine");
}

TEST_F(CApi, ALongMessageIsCutBetweenCharacters) {
  std::string message;
  for (int i = 0; i < 10000; ++i)
    message += "é";
  tensorc_set_error(TENSORC_INTERNAL, message.c_str());
  EXPECT_THAT(tensorc_last_error(), testing::EndsWith("éé"));
}
