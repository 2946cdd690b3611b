//===- FormatTest.cpp - Writing and reading .tcm files --------------------===//

#include "runtime/ModuleFormat.h"
#include "runtime/ModuleHeader.h"
#include "tensorc/Module.h"
#include "test/Unit/Runtime/Support.h"

using namespace tensorc;
using namespace tensorc::runtime;
using namespace tensorc::test;
using namespace std::string_literals;
using testing::ElementsAre;
using testing::FieldsAre;

static constexpr size_t kHeaderBytes = 24;

/// No field has its default value.
static CompiledModule sample() {
  LaunchPlan plan{
      .name = "f",
      .inputs = {{DType::BF16, {2, 3}, {-1, 0}, 2}, {DType::C128, {}, {}, 8}},
      .outputs = {{DType::U8, {int64_t{1} << 40}, {1}, 1}, vectorType()},
      .workspaceBytes = 272,
      .launches = {{{"k", "problem", "schedule", int64_t{1} << 33, 128, 4096},
                    {{KernelArgument::Input, 2},
                     {KernelArgument::Output, 1},
                     {KernelArgument::Workspace, 256, 16},
                     {KernelArgument::Scalar, 1}},
                    {{1, 32, 4, true, {9, 7}, {4, 48}, {8, 2}, 64}}}},
      .scalars = {DType::Bool, DType::F64},
      .hiddenInputs = {1},
      .inPlace = {{2, 1}},
      .steps = {"ij,jk->ik"}};
  return {.target = Target::Cuda,
          .arch = "sm_80",
          .code = "PTX",
          .entries = {plan},
          .cubin = "\0\xff cubin"s,
          .cpuFeatures = {"avx2"}};
}

static std::string fileOf(const CompiledModule &module) {
  return writeModules({&module, 1});
}

static Status read(std::string_view bytes) {
  return readModules(bytes).status();
}

TEST(ModuleFormat, KeepsEveryField) {
  std::vector<CompiledModule> written = {sample(), {Target::Sim, "sm_90a"}};
  // At an odd address.
  std::string file = " " + writeModules(written);
  auto modules = readModules(std::string_view(file).substr(1));
  ASSERT_THAT(modules.status(), succeeds());
  ASSERT_EQ(modules->size(), 2);
  EXPECT_EQ(modules->back().target, Target::Sim);

  const CompiledModule &module = modules->front();
  EXPECT_THAT(module, FieldsAre(Target::Cuda, "sm_80", "PTX",
                                testing::SizeIs(1), "\0\xff cubin"s,
                                testing::IsFalse(), ElementsAre("avx2")));
  // FieldsAre stops compiling when a struct gains a field that needs storing.
  auto launch = FieldsAre(
      FieldsAre("k", "problem", "schedule", int64_t{1} << 33, 128, 4096),
      ElementsAre(FieldsAre(KernelArgument::Input, 2, 0),
                  FieldsAre(KernelArgument::Output, 1, 0),
                  FieldsAre(KernelArgument::Workspace, 256, 16),
                  FieldsAre(KernelArgument::Scalar, 1, 0)),
      ElementsAre(FieldsAre(1, 32, 4, true, ElementsAre(9, 7),
                            ElementsAre(4, 48), ElementsAre(8, 2), 64)),
      testing::IsNull());
  const LaunchPlan &plan = written[0].entries[0];
  EXPECT_THAT(module.entries[0],
              FieldsAre("f", plan.inputs, plan.outputs, 272,
                        ElementsAre(launch), plan.scalars, plan.hiddenInputs,
                        plan.inPlace, plan.steps, testing::IsNull(),
                        testing::IsNull(), testing::IsNull()));
  EXPECT_EQ(writeModules(*modules), file.substr(1));
}

TEST(ModuleFormat, HeaderIsAsDocumented) {
  // The CRC-32C of these digits is e3069283.
  EXPECT_EQ(addModuleHeader("123456789"), "\x89TCM\r\n\x1a\n"
                                          "\1\0\0\0"
                                          "\x83\x92\x06\xe3"
                                          "\x09\0\0\0\0\0\0\0"
                                          "123456789"s);
}

TEST(ModuleFormat, OnlyTensorMapsNeedVersion2) {
  CompiledModule module = sample();
  EXPECT_EQ(fileOf(module)[8], 2);
  module.entries[0].launches[0].tensorMaps.clear();
  EXPECT_EQ(fileOf(module)[8], 1);
}

TEST(ModuleFormat, RefusesBadTensorMaps) {
  auto readWith = [](const TensorMap &map) {
    CompiledModule module = sample();
    module.entries[0].launches[0].tensorMaps = {map};
    return read(fileOf(module));
  };
  std::pair<TensorMap, const char *> cases[] = {
      {{4, 0, 2, false, {8}, {2}, {8}}, "argument 4 is named, but there are 4"},
      {{3, 0, 2, false, {8}, {2}, {8}}, "argument 3 is a scalar"},
      {{0, 0, 2}, "rank must be from 1 to 5, but is 0"},
      {{0, 0, 2, false, {8}, {2}, {8, 1}}, "1 entries, but have 1 and 2"},
      {{0, 0, 3, false, {8}, {3}, {16}}, "[1, 2, 4, 8], but is 3"},
      {{0, 0, 2, true, {8}, {2}, {8}}, "4 bytes to round to tf32, but have 2"},
      {{0, 0, 2, false, {0}, {2}, {8}}, "extents must be from 1 to 4294967296"},
      {{0, 0, 2, false, {8}, {4}, {8}}, "its element size, 2, but is 4"},
      {{0, 0, 2, false, {8, 2}, {2, -16}, {8, 1}}, "strides must be from 0"},
      {{0, 0, 2, false, {8, 2}, {2, 24}, {8, 1}}, "16 bytes, but is 24"},
      {{0, 8, 2, false, {8}, {2}, {8}}, "offset must be a multiple of 16"},
      {{0, 0, 2, false, {8}, {2}, {264}}, "from 1 to 256, but are [264]"},
      {{0, 0, 2, false, {8}, {2}, {4}}, "row must be a multiple of 16"},
      {{0, 0, 2, false, {8}, {2}, {8}, 16}, "[0, 32, 64, 128], but is 16"},
      {{0, 0, 2, false, {8}, {2}, {32}, 32}, "of 32 bytes, but has 64"}};
  for (const auto &[map, message] : cases)
    EXPECT_THAT(readWith(map), isRefused(message));
}

TEST(ModuleFormat, RefusesEveryTruncation) {
  std::string file = fileOf(sample());
  for (size_t size = 0; size < file.size(); ++size)
    ASSERT_THAT(read(file.substr(0, size)), isRefused("truncated")) << size;
  EXPECT_THAT(read(file + "x"), isRefused("damaged: its body should have"));
}

TEST(ModuleFormat, RefusesEveryFlippedBit) {
  std::string file = fileOf(sample());
  for (size_t bit = 0; bit < 8 * file.size(); ++bit) {
    std::string damaged = file;
    damaged[bit / 8] ^= 1 << bit % 8;
    // Every later version holds the same module.
    if (damaged == addModuleHeader(file.substr(kHeaderBytes), 3))
      continue;
    ASSERT_THAT(read(damaged),
                isRefused(bit / 8 < kHeaderBytes ? "module" : "checksum"))
        << bit;
  }
}

TEST(ModuleFormat, RefusesForeignAndNewerFiles) {
  EXPECT_THAT(read("func.func @main() { return }"),
              isRefused("not a tensorc module"));
  std::string file = fileOf(sample());
  file[8] = 99;
  EXPECT_THAT(read(file), isRefused("needs a newer tensorc: its format version "
                                    "is 99, but this release reads up to 3"));
}

/// As a faulty writer might leave them.
TEST(ModuleFormat, SurvivesBadBodiesWithGoodChecksums) {
  std::string body = fileOf(sample()).substr(kHeaderBytes);
  EXPECT_THAT(read(addModuleHeader("")), isRefused("schema"));
  EXPECT_THAT(read(addModuleHeader(body.substr(0, body.size() / 2))),
              isRefused("schema"));
  for (size_t bit = 0; bit < 8 * body.size(); ++bit) {
    std::string changed = body;
    changed[bit / 8] ^= 1 << bit % 8;
    ASSERT_THAT(read(addModuleHeader(changed)),
                testing::AnyOf(succeeds(), isRefused("malformed")));
  }
}

#define EXPECT_REFUSED(change, message)                                        \
  do {                                                                         \
    CompiledModule module = sample();                                          \
    LaunchPlan &plan = module.entries[0];                                      \
    [[maybe_unused]] Launch &launch = plan.launches[0];                        \
    change;                                                                    \
    EXPECT_THAT(read(fileOf(module)), isRefused(message));                     \
  } while (false)

TEST(ModuleFormat, RefusesBadOperands) {
  EXPECT_REFUSED(plan.inputs[1].dtype = DType{200}, "in entry 'f', input 1");
  EXPECT_REFUSED(plan.inputs[0].shape[0] = -2, "input 0");
  EXPECT_REFUSED(plan.inputs[0].strides.pop_back(), "input 0");
  EXPECT_REFUSED(plan.inputs[0].strides[1] = INT64_MAX, "input 0");
  EXPECT_REFUSED(plan.inputs[0].alignment = 3, "input 0");
  EXPECT_REFUSED(plan.outputs[1].strides[0] = 0, "output 1");
  EXPECT_REFUSED(plan.scalars[1] = DType{200}, "scalar 1");
}

TEST(ModuleFormat, RefusesIndicesOutOfRange) {
  EXPECT_REFUSED(launch.arguments[0].index = 3,
                 "in kernel 'k', input 3 is named, but there are 3");
  EXPECT_REFUSED(launch.arguments[1].index = -1, "output -1 is named");
  EXPECT_REFUSED(launch.arguments[3].index = 2, "scalar 2 is named");
  EXPECT_REFUSED(plan.hiddenInputs[0] = 2, "output 2 is named");
  EXPECT_REFUSED(plan.inPlace[0].input = 3, "input 3 is named");
  EXPECT_REFUSED(plan.inPlace[0].output = 2, "output 2 is named");
}

TEST(ModuleFormat, RefusesBadSizesAndOffsets) {
  EXPECT_REFUSED(launch.arguments[2].bytes = 17, "outside the workspace");
  EXPECT_REFUSED(launch.arguments[2].bytes = INT64_MAX,
                 "outside the workspace");
  EXPECT_REFUSED(launch.arguments[2].index = -256, "outside the workspace");
  EXPECT_REFUSED(launch.arguments[2].index = 4, "a multiple of 256, but is 4");
  EXPECT_REFUSED(plan.workspaceBytes = -1, "workspace bytes");
  EXPECT_REFUSED(launch.kernel.blocks = -1, "blocks");
  EXPECT_REFUSED(launch.kernel.threads = int64_t{1} << 32, "threads");
  EXPECT_REFUSED(launch.kernel.sharedBytes = -1, "shared bytes");
}

TEST(ModuleFormat, RefusesInconsistentImages) {
  EXPECT_THAT(read(writeModules({})), isRefused("holds no code"));
  EXPECT_REFUSED(module.target = Target::Auto, "unknown target 0");
  EXPECT_REFUSED(module.entries.push_back(plan), "two entries are named 'f'");

  std::vector images = {sample(), sample()};
  images[1].arch = "sm_90a";
  images[1].entries[0].inputs[0].shape[0] = 4;
  EXPECT_THAT(Module::fromBytes(writeModules(images)).status(),
              isRefused("entries for sm_80 and for sm_90a differ"));
}
