//===- GpuTest.cpp - Streams, threads and graphs on a real GPU ------------===//

#include "runtime/CudaDriver.h"
#include "tensorc/Einsum.h"
#include "test/Unit/Runtime/Support.h"

#include <bit>
#include <dlfcn.h>
#include <semaphore>
#include <thread>

using namespace tensorc;
using namespace tensorc::runtime;
using namespace tensorc::test;
using testing::Each;

/// A function of the driver that tensorc's table has no need of.
#define TC_QUOTE(name) #name
#define TC_DRIVER(name)                                                        \
  reinterpret_cast<decltype(&(name))>(                                         \
      dlsym(dlopen("libcuda.so.1", RTLD_NOW), TC_QUOTE(name)))
#define ASSERT_CUDA(call) ASSERT_EQ(call, CUDA_SUCCESS)

static constexpr int64_t kExtent = 64;
static constexpr size_t kBytes = kExtent * kExtent * sizeof(float);

namespace {
/// Cubes, in place, a matrix that starts as ones.
class Gpu : public testing::Test {
protected:
  void SetUp() override {
    if (!hasGpu())
      GTEST_SKIP() << "no GPU";
    cuda = *CudaDriver::open();
    scope.emplace(*ContextScope::enter(*cuda, 0));
    ASSERT_CUDA(cuda->cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    ASSERT_CUDA(cuda->cuMemAlloc(&memory, kBytes));
    ASSERT_CUDA(fillWith(1));
  }

  void TearDown() override {
    if (!cuda)
      return;
    cuda->cuMemFree(memory);
    cuda->cuStreamDestroy(stream);
  }

  CUresult fillWith(float value) {
    return TC_DRIVER(cuMemsetD32Async)(memory, std::bit_cast<unsigned>(value),
                                       kExtent * kExtent, stream);
  }

  Status cube(const char *expression = "ij,jk,kl->il") {
    TensorView matrix =
        viewOf(reinterpret_cast<void *>(memory),
               {DType::F32, {kExtent, kExtent}}, {Device::Cuda, 0});
    return einsum(expression, {{matrix, matrix, matrix}}, matrix, {}, {stream});
  }

  /// Waits for `stream` alone.
  std::vector<float> read() {
    std::vector<float> values(kExtent * kExtent);
    EXPECT_EQ(cuda->cuMemcpyDtoHAsync(values.data(), memory, kBytes, stream),
              CUDA_SUCCESS);
    EXPECT_EQ(cuda->cuStreamSynchronize(stream), CUDA_SUCCESS);
    return values;
  }

  const CudaDriver *cuda = nullptr;
  std::optional<ContextScope> scope;
  CUstream stream = nullptr;
  CUdeviceptr memory = 0;
};
} // namespace

TEST_F(Gpu, ARunReturnsWhileItsStreamIsBlocked) {
  ASSERT_THAT(cube(), succeeds());
  ASSERT_THAT(read(), Each(4096));

  static std::binary_semaphore returned(0);
  static bool gaveUp = false;
  auto block = [](void *) {
    gaveUp = !returned.try_acquire_for(std::chrono::minutes(1));
  };
  ASSERT_CUDA(cuda->cuLaunchHostFunc(stream, block, nullptr));
  ASSERT_CUDA(fillWith(2));
  EXPECT_THAT(cube(), succeeds());
  returned.release();
  EXPECT_THAT(read(), Each(8 * 4096));
  EXPECT_FALSE(gaveUp);
}

TEST_F(Gpu, RunsFromAFreshThread) {
  std::jthread([&] { EXPECT_THAT(cube(), succeeds()); }).join();
  EXPECT_THAT(read(), Each(4096));
}

TEST_F(Gpu, AFirstRunCanBeCapturedInAGraph) {
  CUgraph graph = nullptr;
  CUgraphExec replay = nullptr;
  ASSERT_CUDA(
      TC_DRIVER(cuStreamBeginCapture)(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  EXPECT_THAT(cube("ab,bc,cd->ad"), succeeds());
  ASSERT_CUDA(TC_DRIVER(cuStreamEndCapture)(stream, &graph));
  ASSERT_CUDA(TC_DRIVER(cuGraphInstantiate)(&replay, graph, 0));
  EXPECT_THAT(read(), Each(1));
  for (float value : {1.0F, 2.0F}) {
    ASSERT_CUDA(fillWith(value));
    ASSERT_CUDA(TC_DRIVER(cuGraphLaunch)(replay, stream));
    EXPECT_THAT(read(), Each(value * value * value * 4096));
  }
  ASSERT_CUDA(TC_DRIVER(cuGraphExecDestroy)(replay));
  ASSERT_CUDA(TC_DRIVER(cuGraphDestroy)(graph));
}

TEST_F(Gpu, TuningLeavesACaptureAndTheOperandsAlone) {
  TensorView matrix =
      viewOf(reinterpret_cast<void *>(memory), {DType::F32, {kExtent, kExtent}},
             {Device::Cuda, 0});
  CUgraph graph = nullptr;
  CUgraphExec replay = nullptr;
  ASSERT_CUDA(
      TC_DRIVER(cuStreamBeginCapture)(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  EXPECT_THAT(einsum("ij,jk->ik", 2, {{matrix, matrix}}, 3, matrix,
                     {.compile = {.tune = true}}, {stream}),
              succeeds());
  ASSERT_CUDA(TC_DRIVER(cuStreamEndCapture)(stream, &graph));
  EXPECT_THAT(read(), Each(1));
  ASSERT_CUDA(TC_DRIVER(cuGraphInstantiate)(&replay, graph, 0));
  ASSERT_CUDA(TC_DRIVER(cuGraphLaunch)(replay, stream));
  EXPECT_THAT(read(), Each(131));
  ASSERT_CUDA(TC_DRIVER(cuGraphExecDestroy)(replay));
  ASSERT_CUDA(TC_DRIVER(cuGraphDestroy)(graph));
}

TEST_F(Gpu, AccumulatesInPlace) {
  TensorView matrix =
      viewOf(reinterpret_cast<void *>(memory), {DType::F32, {kExtent, kExtent}},
             {Device::Cuda, 0});
  ASSERT_THAT(
      einsum("ij,jk->ik", 2, {{matrix, matrix}}, 3, matrix, {}, {stream}),
      succeeds());
  EXPECT_THAT(read(), Each(131));
  ASSERT_THAT(
      einsum("ij,ij->ij", 1, {{matrix, matrix}}, -130, matrix, {}, {stream}),
      succeeds());
  EXPECT_THAT(read(), Each(131));
}

TEST_F(Gpu, WorksAfterRunningOutOfMemory) {
  constexpr int64_t n = 1 << 20;
  auto broadcast = [&](std::vector<int64_t> shape) {
    std::vector<int64_t> strides(shape.size(), 0);
    return viewOf(reinterpret_cast<void *>(memory),
                  {DType::F32, std::move(shape), strides}, {Device::Cuda, 0});
  };
  EXPECT_THAT(einsum("i,j,ij->",
                     {{broadcast({n}), broadcast({n}), broadcast({n, n})}},
                     broadcast({}),
                     {.optimize = Optimize::LeftToRight,
                      .compile = {.memoryLimit = SIZE_MAX}},
                     {stream}),
              failsWith(ErrorCode::OutOfMemory, "bytes on cuda:0"));
  ASSERT_THAT(cube(), succeeds());
  EXPECT_THAT(read(), Each(4096));
}
