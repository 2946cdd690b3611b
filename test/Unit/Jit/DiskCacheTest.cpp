//===- DiskCacheTest.cpp - The disk cache's bound -------------------------===//

#include "lib/Jit/DiskCache.h"
#include "lib/Jit/Fingerprint.h"
#include "test/Unit/Cache/ScratchFolder.h"

#include <fstream>
#include <gmock/gmock.h>

using namespace tensorc;
using namespace tensorc::jit;
namespace fs = std::filesystem;

static constexpr uint64_t kLimit = 64 * 8192;

static runtime::CompiledModule moduleOf(size_t bytes) {
  return {Target::Cuda, "sm_80", std::string(bytes, 'x'), {{"main"}}};
}

TEST(DiskCache, StaysWithinItsLimitAndKeepsWhatIsInUse) {
  test::ScratchFolder folder;
  DiskCache cache(folder.path, kLimit);
  cache.entry("favourite").write(moduleOf(1000));
  fs::path foreign = folder.files().at(0).parent_path() / "notes.txt";
  std::ofstream(foreign) << "not an entry";
  for (int i = 0; i < 2000; ++i) {
    cache.entry(std::to_string(i)).write(moduleOf(1000));
    ASSERT_TRUE(cache.entry("favourite").read()) << i;
  }

  uint64_t total = 0;
  for (const fs::path &file : folder.files())
    total += fs::file_size(file);
  EXPECT_THAT(total,
              testing::AllOf(testing::Gt(kLimit / 2), testing::Le(kLimit)));
  EXPECT_FALSE(cache.entry("0").read());
  EXPECT_TRUE(cache.entry("1999").read());
  EXPECT_TRUE(fs::exists(foreign));
}

TEST(DiskCache, SkipsAnEntryThatCouldNeverFit) {
  test::ScratchFolder folder;
  DiskCache(folder.path, kLimit).entry("huge").write(moduleOf(kLimit));
  EXPECT_THAT(folder.files(), testing::IsEmpty());
}

TEST(Fingerprint, OfHostCodeNamesTheProcessorAsWell) {
  std::optional<std::string> build = fingerprint(Target::Cuda);
  ASSERT_TRUE(build);
  EXPECT_THAT(*fingerprint(Target::Cpu),
              testing::AllOf(testing::StartsWith(*build), testing::Ne(*build)));
}
