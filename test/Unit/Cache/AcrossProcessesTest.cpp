//===- AcrossProcessesTest.cpp - The disk cache in use --------------------===//
//
// Only child processes compile, so each starts with nothing in memory.
//
//===----------------------------------------------------------------------===//

#include "tensorc/Einsum.h"
#include "test/Unit/Cache/ScratchFolder.h"
#include "test/Unit/CudaRuntime/FakeDriver/FakeDriver.h"

#include <fstream>
#include <gmock/gmock.h>
#include <sys/stat.h>
#include <sys/wait.h>

using namespace tensorc;
using namespace tensorc::test;
namespace fs = std::filesystem;

static pid_t start(const std::function<bool()> &work) {
  pid_t child = fork();
  if (child == 0)
    _exit(work() ? 0 : 1);
  return child;
}

static bool succeeded(pid_t child) {
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0;
}

static bool inChild(const std::function<bool()> &work) {
  return succeeded(start(work));
}

static bool multipliesRightly() {
  alignas(16) float a[] = {1, 2, 3, 4}, c[4] = {};
  TensorView matrix = {a, DType::F32, {2, 2}};
  return einsum("ij,jk->ik", {{matrix, matrix}}, {c, DType::F32, {2, 2}},
                {.compile = {Target::Cpu}})
             .ok() &&
         std::ranges::equal(c, std::array{7, 10, 15, 22});
}

static Result<Plan> prepareFor(const std::string &arch,
                               unsigned alignment = 16) {
  TensorType matrix = {DType::F16, {64, 64}, {}, alignment};
  return prepareEinsum("ij,jk->ik", {{matrix, matrix}}, {},
                       {.compile = {Target::Cuda, arch}});
}

static std::string contentsOf(const fs::path &file) {
  std::ostringstream bytes;
  bytes << std::ifstream(file).rdbuf();
  return bytes.str();
}

namespace {
class AcrossProcesses : public testing::Test {
protected:
  fs::path onlyEntry() const {
    EXPECT_THAT(cache.files(), testing::SizeIs(1));
    return cache.files().at(0);
  }

  /// Entries are published by renaming, so a second link to one that is still
  /// there shows that `work` did not compile it again.
  bool hits(const std::function<bool()> &work) {
    ScratchFolder elsewhere;
    fs::create_hard_link(onlyEntry(), elsewhere.path / "link");
    EXPECT_TRUE(inChild(work));
    return fs::equivalent(onlyEntry(), elsewhere.path / "link");
  }

  ScratchCache cache;
};
} // namespace

TEST_F(AcrossProcesses, TheSecondProcessHits) {
  ASSERT_TRUE(inChild(multipliesRightly));
  EXPECT_TRUE(hits(multipliesRightly));
}

TEST_F(AcrossProcesses, ATruncatedEntryIsCompiledAgain) {
  ASSERT_TRUE(inChild(multipliesRightly));
  std::string whole = contentsOf(onlyEntry());
  fs::resize_file(onlyEntry(), whole.size() / 2);
  EXPECT_FALSE(hits(multipliesRightly));
  EXPECT_EQ(contentsOf(onlyEntry()), whole);
}

TEST_F(AcrossProcesses, ADamagedEntryIsCompiledAgain) {
  ASSERT_TRUE(inChild(multipliesRightly));
  std::string bytes = contentsOf(onlyEntry());
  bytes[bytes.size() / 2] ^= 1;
  std::ofstream(onlyEntry()) << bytes;
  EXPECT_FALSE(hits(multipliesRightly));
}

TEST_F(AcrossProcesses, EightShareAnEmptyFolder) {
  std::vector<pid_t> children(8);
  for (pid_t &child : children)
    child = start(multipliesRightly);
  for (pid_t child : children)
    EXPECT_TRUE(succeeded(child));
  EXPECT_TRUE(hits(multipliesRightly));
}

TEST_F(AcrossProcesses, AFolderThatCannotBeWrittenCostsOnlySpeed) {
  setenv("TENSORC_CACHE_DIR", "/dev/null/cache", 1);
  EXPECT_TRUE(inChild(multipliesRightly));
}

TEST_F(AcrossProcesses, ArchitecturesAndAlignmentsHaveTheirOwnEntries) {
  ASSERT_TRUE(inChild(
      [] { return prepareFor("sm_90").ok() && prepareFor("sm_80").ok(); }));
  EXPECT_THAT(cache.files(), testing::SizeIs(2));
  ASSERT_TRUE(inChild([] { return prepareFor("sm_80", 2).ok(); }));
  EXPECT_THAT(cache.files(), testing::SizeIs(3));
}

TEST_F(AcrossProcesses, CompilingTwiceGivesTheSamePtx) {
  auto compile = [] { return prepareFor("sm_90a").ok(); };
  ASSERT_TRUE(inChild(compile));
  std::string first = contentsOf(onlyEntry());
  EXPECT_THAT(first, testing::HasSubstr(".target sm_90a"));
  fs::remove(onlyEntry());
  ASSERT_TRUE(inChild(compile));
  EXPECT_EQ(contentsOf(onlyEntry()), first);
}

TEST_F(AcrossProcesses, ProgramsFromTextAreCachedToo) {
  auto compileText = [] {
    return compile("func.func @f(%a: tensor<4xf32>) -> tensor<4xf32> { return "
                   "%a : tensor<4xf32> }",
                   "f", {Target::Cpu})
        .ok();
  };
  ASSERT_TRUE(inChild(compileText));
  EXPECT_TRUE(hits(compileText));
}

/// Loads a plan, and checks how often the driver assembled it and what it got.
static bool loads(int assemblies, std::string_view image) {
  return prepareFor("sm_90a")->load().ok() &&
         fakeDriver().calls["cuLinkAddData"] == assemblies &&
         fakeDriver().lastImage.starts_with(image);
}

TEST_F(AcrossProcesses, AnEntryGainsItsCubinAtFirstLoad) {
  ASSERT_TRUE(inChild([] { return loads(1, "cubin of"); }));
  EXPECT_TRUE(hits([] { return loads(0, "cubin of"); }));
}

TEST_F(AcrossProcesses, ACubinThatTheDriverRefusesIsAssembledAgain) {
  ASSERT_TRUE(inChild([] { return loads(1, "cubin of"); }));
  EXPECT_TRUE(inChild([] {
    fakeDriver().nextResult["cuModuleLoadDataEx"] =
        CUDA_ERROR_NO_BINARY_FOR_GPU;
    return loads(1, "cubin of");
  }));
}

TEST_F(AcrossProcesses, ThePtxIsLoadedIfNoCubinCanBeMade) {
  EXPECT_TRUE(inChild([] {
    fakeDriver().nextResult["cuLinkCreate"] = CUDA_ERROR_NOT_SUPPORTED;
    return loads(0, "//");
  }));
}
