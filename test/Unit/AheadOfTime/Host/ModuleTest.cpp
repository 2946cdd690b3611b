//===- ModuleTest.cpp - Running modules of host code ----------------------===//

#include "kernels.h"
#include "test/Unit/AheadOfTime/Program.h"

#include <dlfcn.h>
#include <filesystem>
#include <fstream>
#include <sys/mman.h>

using namespace tensorc;
using namespace tensorc::test;
using testing::HasSubstr;
using testing::Not;

TC_EMBED(baseline);
TC_EMBED(kernels);
TC_EMBED(native);
TC_EMBED(version1);

TEST(HostModule, RunsWithNoCompilerOrDriverInTheProcess) {
  expectModuleToRun(baseline, Target::Auto);
  expectModuleToRun(native, Target::Auto);

  std::ostringstream maps;
  maps << std::ifstream("/proc/self/maps").rdbuf();
  EXPECT_THAT(maps.str(), HasSubstr("libtensorc_runtime.so"));
  for (const char *library : {"libtensorc.so", "libLLVM", "libcuda"})
    EXPECT_THAT(maps.str(), Not(HasSubstr(library)));
}

TEST(HostModule, Version1StillRuns) {
#ifndef __x86_64__
  GTEST_SKIP() << "the file's host code is for x86-64";
#endif
  expectModuleToRun(version1, Target::Cpu);
}

static ptrdiff_t openFiles() {
  return std::ranges::distance(
      std::filesystem::directory_iterator("/proc/self/fd"));
}

TEST(HostModule, PlanOutlivesItsModuleAndThenFreesTheCode) {
  ptrdiff_t before = openFiles();
  {
    Plan plan = *Module::fromBytes(baseline)->plan("chain");
    expectChainToRun(plan);
    EXPECT_EQ(openFiles(), before + 1);
  }
  EXPECT_EQ(openFiles(), before);
}

/// A host may load a library from memory too, and then close its file.
TEST(HostModule, IsNotTakenForALibraryLoadedFromTheSamePath) {
  int file = memfd_create("other", 0);
  std::string path =
      std::filesystem::canonical("/proc/self/fd") / std::to_string(file);
  // The same kernels, but none of them under its proper name.
  std::string other(baseline.substr(baseline.find("\177ELF")));
  for (size_t at; (at = other.find("tensorc.entry")) != std::string::npos;)
    other[at] = 'T';
  std::ofstream(path) << other;
  void *library = dlopen(path.c_str(), RTLD_NOW);
  ASSERT_NE(library, nullptr) << dlerror();
  close(file);

  expectModuleToRun(baseline, Target::Cpu);
  dlclose(library);
}

TEST(HostModule, OpensFromAFile) {
  std::string path =
      testing::TempDir() + "module-" + std::to_string(getpid()) + ".tcm";
  std::ofstream(path) << baseline;
  Result<Module> module = Module::fromFile(path);
  ASSERT_THAT(module.status(), succeeds());
  expectChainToRun(*module->plan("chain"));

  std::filesystem::resize_file(path, 100);
  EXPECT_THAT(Module::fromFile(path).status(),
              isRefused(path + ": the module is truncated"));
  std::filesystem::remove(path);
  EXPECT_THAT(Module::fromFile(path).status(), isRefused("No such file"));
  EXPECT_THAT(Module::fromFile(testing::TempDir()).status(),
              isRefused("Is a directory"));
  EXPECT_THAT(Module::fromFile("/dev/zero").status(),
              isRefused("not a tensorc module"));
}

TEST(HostModule, HoldsTileKernels) {
  EXPECT_EQ(kernels[8], 3);
  Result<Module> module = Module::fromBytes(kernels);
  ASSERT_THAT(module.status(), succeeds());
  EXPECT_THAT(module->entries(), testing::ElementsAre("double_all"));
  EXPECT_THAT(module->kernels(), testing::ElementsAre("double_one"));
  EXPECT_THAT(module->plan("double_one").status(),
              isRefused("is a tile kernel, not a function"));
  EXPECT_THAT(module->kernel("double_all").status(),
              isRefused("is a function, not a tile kernel"));
  Result<Kernel> kernel = module->kernel();
  ASSERT_THAT(kernel.status(), succeeds());

  std::vector<float> x = {1, 2, 3, 0};
  TensorView view{x.data(), DType::F32, {4}};
  EXPECT_THAT(kernel->launch({2}, {view}), succeeds());
  std::string failure = "user.py:5:3: assertion failed in kernel 'double_one', "
                        "program (3, 0, 0): not positive";
  EXPECT_THAT(kernel->launch({4}, {view}),
              failsWith(ErrorCode::DeviceFault, failure));
  EXPECT_THAT(x, testing::ElementsAre(4, 8, 6, 0));

  // The object's function.
  std::vector<float> y(4);
  EXPECT_EQ(double_all(x.data(), y.data(), nullptr), TENSORC_DEVICE_FAULT);
  EXPECT_EQ(tensorc_last_error(), failure);
  x[3] = 1;
  EXPECT_EQ(double_all(x.data(), y.data(), nullptr), TENSORC_OK);
  EXPECT_THAT(y, testing::ElementsAre(8, 16, 12, 2));
}
