//===- GpuTest.cpp - Modules and objects on a real GPU --------------------===//

#include "dynamic.h"
#include "program.h"
#include "test/Unit/AheadOfTime/Program.h"

#include <cuda.h>
#include <dlfcn.h>

using namespace tensorc;
using namespace tensorc::test;

TC_EMBED(both);
TC_EMBED(ampere);
TC_EMBED(version1);

/// The extra step lets cuda.h rename the function first.
#define TC_QUOTE(name) #name
#define TC_CUDA(name, ...)                                                     \
  ASSERT_EQ(reinterpret_cast<decltype(&(name))>(                               \
                dlsym(dlopen("libcuda.so.1", RTLD_NOW), TC_QUOTE(name)))(      \
                __VA_ARGS__),                                                  \
            CUDA_SUCCESS)

namespace {
class AotGpu : public testing::Test {
protected:
  void SetUp() override {
    if (!hasGpu())
      GTEST_SKIP() << "no GPU";
  }
};
} // namespace

TEST_F(AotGpu, RunsAModuleOfSeveralArchitectures) {
  expectModuleToRun(both, Target::Auto);
}

/// No later major version runs an sm_80 cubin.
TEST_F(AotGpu, FallsBackOnPtx) { expectModuleToRun(ampere, Target::Auto); }

TEST_F(AotGpu, Version1StillRuns) {
  EXPECT_EQ(Module::fromBytes(version1)->plan("chain")->target(), Target::Cuda);
  expectModuleToRun(version1, Target::Cuda);
}

TEST_F(AotGpu, RunsAnObjectOnTheCallersStream) {
  CUcontext context = nullptr;
  CUstream stream = nullptr;
  CUdeviceptr memory = 0;
  constexpr size_t kSlotBytes = 1024;
  TC_CUDA(cuDevicePrimaryCtxRetain, &context, 0);
  TC_CUDA(cuCtxPushCurrent, context);
  TC_CUDA(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
  TC_CUDA(cuMemAlloc, &memory, 4 * kSlotBytes + CHAIN_WORKSPACE_BYTES);
  auto slot = [&](int index) {
    return reinterpret_cast<float *>(memory + index * kSlotBytes);
  };

  Chain host;
  for (CUdeviceptr to = memory;
       const auto *from : {&host.a, &host.b, &host.c}) {
    TC_CUDA(cuMemcpyHtoDAsync, to, from->data(), from->size() * sizeof(float),
            stream);
    to += kSlotBytes;
  }
  tensorc_run_options options = TENSORC_RUN_OPTIONS_INIT;
  options.stream = stream;
  options.workspace = slot(4);
  options.workspace_bytes = CHAIN_WORKSPACE_BYTES;
  EXPECT_EQ(chain(slot(0), slot(1), slot(2), slot(3), &options), TENSORC_OK)
      << tensorc_last_error();
  EXPECT_EQ(scale(slot(3), 2, slot(3), &options), TENSORC_OK)
      << tensorc_last_error();
  TC_CUDA(cuMemcpyDtoHAsync, host.result.data(), memory + 3 * kSlotBytes,
          host.result.size() * sizeof(float), stream);
  TC_CUDA(cuStreamSynchronize, stream);

  std::vector<float> expected = host.expected();
  for (int i = 0; i < SCALE_OUTPUT0_ELEMENTS; ++i)
    expected[i] *= 2;
  EXPECT_EQ(host.result, expected);

  TC_CUDA(cuMemFree, memory);
  TC_CUDA(cuStreamDestroy, stream);
  TC_CUDA(cuCtxPopCurrent, &context);
}

TEST_F(AotGpu, TakesDynamicExtents) {
  CUcontext context = nullptr;
  TC_CUDA(cuDevicePrimaryCtxRetain, &context, 0);
  TC_CUDA(cuCtxPushCurrent, context);
  for (auto [rows, columns] : {std::pair(1, 1), std::pair(137, 50)}) {
    std::vector<float> host(CUBE_INPUT0_ELEMENTS(rows, columns), 1);
    size_t bytes = host.size() * sizeof(float);
    CUdeviceptr input = 0, output = 0;
    TC_CUDA(cuMemAlloc, &input, bytes);
    TC_CUDA(cuMemAlloc, &output, bytes);
    TC_CUDA(cuMemcpyHtoD, input, host.data(), bytes);
    EXPECT_EQ(cube(reinterpret_cast<float *>(input),
                   reinterpret_cast<float *>(output), rows, columns, nullptr),
              TENSORC_OK)
        << tensorc_last_error();
    TC_CUDA(cuMemcpyDtoH, host.data(), output, bytes);
    EXPECT_EQ(host, std::vector<float>(host.size(), host.size()));
    TC_CUDA(cuMemFree, input);
    TC_CUDA(cuMemFree, output);
  }
  TC_CUDA(cuCtxPopCurrent, &context);
}
