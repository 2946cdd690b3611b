//===- CacheTest.cpp - Adding plugins, and the caches ---------------------===//

#include "test/Unit/Plugin/Probe.h"

#include "test/Unit/Cache/ScratchFolder.h"

#include <dlfcn.h>
#include <gmock/gmock.h>

#include <thread>

using namespace tensorc;
using namespace tensorc::test;
using compiler::addPlugin;
using testing::HasSubstr;

static const std::string kScaled =
    program(R"(%y = "probe.scale"(%x) : (!v) -> !v)");

static void registerNothing(mlir::DialectRegistry *) {}

/// Says on standard error what the build for `factor` makes of 1, and how many
/// programs it compiled for that.
[[noreturn]] static void runBuild(const std::string &factor,
                                  const char *version) {
  void *file = dlopen((PLUGINS "/libTimes" + factor + ".so").c_str(), RTLD_NOW);
  Status added = addPlugin(
      {MLIR_PLUGIN_API_VERSION, "probe", version,
       reinterpret_cast<decltype(&registerNothing)>(dlsym(file, "callback"))});
  Result<Floats> found = evaluate(kScaled);
  if (added.ok() && found.ok())
    std::cerr << "gave " << found->front() << ", compiled " << compileCount();
  std::_Exit(0);
}

/// GoogleTest runs these first, so each child is forked with no plugin.
TEST(PluginDeathTest, TheDiskCacheTellsBuildsAndVersionsApart) {
  ScratchFolder folder;
  auto expect = [&](const char *factor, const char *version,
                    const char *report) {
    EXPECT_EXIT(
        {
          setenv("TENSORC_CACHE_DIR", folder.path.c_str(), /*replace=*/1);
          runBuild(factor, version);
        },
        testing::ExitedWithCode(0), report);
  };
  expect("2", "1", "gave 2, compiled 1");
  expect("2", "1", "gave 2, compiled 0");
  expect("3", "1", "gave 3, compiled 1");
  expect("2", "1", "gave 2, compiled 0");
  expect("2", "1.1", "gave 2, compiled 1");
  // This build has no id.
  expect("4", "1", "gave 4, compiled 1");
  expect("4", "1", "gave 4, compiled 1");
}

/// Prints the error before the plugin is added, and the result afterwards.
[[noreturn]] static void addBesideOtherThreads() {
  // This leaves a context without the plugin in the pool.
  std::cerr << evaluate(kScaled).status().message() << '\n';
  std::atomic<int> right = 0;
  auto work = [&](int number) {
    std::string comment = "// " + std::to_string(number);
    if (number % 2 != 0)
      right +=
          evaluate(program("%y = tc.broadcast %x : !v -> !v") + comment).ok();
    addProbe();
    Result<Floats> found = evaluate(kScaled + comment);
    right += found.ok() && *found == Floats({2, 4, 6, 8});
  };
  std::vector<std::jthread> threads(6);
  for (int number = 0; std::jthread &thread : threads)
    thread = std::jthread(work, number++);
  threads.clear();
  std::cerr << right << " were right";
  std::_Exit(0);
}

TEST(PluginDeathTest, OneMayBeAddedLateAndFromAnyThread) {
  EXPECT_EXIT(addBesideOtherThreads(), testing::ExitedWithCode(0),
              "unregistered dialect.*9 were right");
}

TEST(Plugin, IsPartOfTheKeyInMemory) {
  addProbe();
  auto planAddress = [] {
    return &compile(kScaled, "", {Target::Cpu})->inputs();
  };
  const auto *before = planAddress();
  addProbe();
  EXPECT_EQ(planAddress(), before);
  ASSERT_TRUE(
      addPlugin({MLIR_PLUGIN_API_VERSION, "more", "1", registerNothing}).ok());
  EXPECT_NE(planAddress(), before);
}

namespace {
struct Impostor : mlir::Dialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Impostor)
  explicit Impostor(mlir::MLIRContext *context)
      : Dialect(getDialectNamespace(), context, mlir::TypeID::get<Impostor>()) {
  }
  static llvm::StringRef getDialectNamespace() { return "tc"; }
};
} // namespace

TEST(Plugin, IsRefusedIfMalformedOrInConflict) {
  addProbe();
  auto errorOf = [](const mlir::DialectPluginLibraryInfo &plugin) {
    return addPlugin(plugin).message();
  };
  EXPECT_EQ(errorOf({7, "new", "1", registerNothing}),
            "a plugin's API version must be 1, but is 7");
  EXPECT_THAT(errorOf({1, "new", "1", nullptr}), HasSubstr("needs a name"));
  EXPECT_EQ(errorOf({1, "probe", "2", registerNothing}),
            "another plugin 'probe', of version 1, has been added");
  EXPECT_EQ(errorOf({1, "new", "1",
                     [](mlir::DialectRegistry *registry) {
                       registry->insert<Impostor>();
                     }}),
            "plugin 'new' has a dialect 'tc', but another has that name");
  EXPECT_EQ(errorOf({1, "new", "1",
                     [](mlir::DialectRegistry *registry) {
                       registerProbe(registry, 2);
                     }}),
            "");
  EXPECT_TRUE(evaluate(kScaled).ok());
}
