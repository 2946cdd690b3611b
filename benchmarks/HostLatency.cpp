//===- HostLatency.cpp - What a call costs on the host --------------------===//
//
// Times the queueing of a 16x16 product beside a bare cuLaunchKernel, and a hit
// in the disk cache. Batches are too short to fill the launch queue, so no call
// waits for the GPU, and the contenders take turns, so that drift is shared.
//
//===----------------------------------------------------------------------===//

#include "runtime/CudaDriver.h"
#include "runtime/Errors.h"
#include "tensorc/Einsum.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace tensorc;
using namespace tensorc::runtime;
using Clock = std::chrono::steady_clock;

static constexpr int kBatches = 501;
static constexpr int kCallsPerBatch = 100;
static constexpr int kFreshProcesses = 5;
static constexpr int64_t kExtent = 16;
static constexpr const char *kProduct = "ij,jk->ik";
static constexpr const char *kHitFlag = "--cache-hit";

/// Takes three pointers, as the product's kernel does.
static constexpr const char *kBarePtx = R"(
.version 7.0
.target sm_80
.address_size 64
.visible .entry bare(.param .u64 a, .param .u64 b, .param .u64 c) { ret; }
)";

namespace {
struct Contender {
  const char *name;
  std::function<Status()> call;
  /// For each batch, the time of one call.
  std::vector<double> microseconds;
};
} // namespace

static double microsecondsSince(Clock::time_point start) {
  return std::chrono::duration<double, std::micro>(Clock::now() - start)
      .count();
}

static double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

static Result<Plan> prepareAndLoad() {
  TensorType matrix{DType::F32, {kExtent, kExtent}};
  TC_TRY_LET(plan, prepareEinsum(kProduct, {{matrix, matrix}}, matrix,
                                 {.compile = {Target::Cuda}}));
  TC_TRY(plan.load());
  return plan;
}

static Result<CUfunction> loadBareKernel(const CudaDriver &cuda) {
  CUmodule module = nullptr;
  CUfunction function = nullptr;
  TC_TRY(cuda.check(
      cuda.cuModuleLoadDataEx(&module, kBarePtx, 0, nullptr, nullptr),
      "loading the bare kernel"));
  TC_TRY(cuda.check(cuda.cuModuleGetFunction(&function, module, "bare"),
                    "finding the bare kernel"));
  return function;
}

static Result<TensorView> allocateMatrix(const CudaDriver &cuda) {
  constexpr size_t kBytes = kExtent * kExtent * sizeof(float);
  CUdeviceptr address = 0;
  TC_TRY(cuda.check(cuda.cuMemAlloc(&address, kBytes), "allocating"));
  TC_TRY(cuda.check(cuda.cuMemsetD8(address, 0, kBytes), "clearing"));
  return TensorView{.data = reinterpret_cast<void *>(address),
                    .shape = {kExtent, kExtent},
                    .device = {Device::Cuda, 0}};
}

/// Reports each contender beside the first.
static Status race(const CudaDriver &cuda, std::vector<Contender> contenders) {
  for (int batch = 0; batch < kBatches; ++batch) {
    for (Contender &contender : contenders) {
      TC_TRY(cuda.check(cuda.cuCtxSynchronize(), "running the kernels"));
      Clock::time_point start = Clock::now();
      for (int call = 0; call < kCallsPerBatch; ++call)
        TC_TRY(contender.call());
      contender.microseconds.push_back(microsecondsSince(start) /
                                       kCallsPerBatch);
    }
  }
  double bare = median(contenders.front().microseconds);
  for (const Contender &contender : contenders) {
    double time = median(contender.microseconds);
    std::printf("%-24s %7.3f us  %+.3f\n", contender.name, time, time - bare);
  }
  return cuda.check(cuda.cuCtxSynchronize(), "running the kernels");
}

static Status timeCalls(const CudaDriver &cuda) {
  TC_TRY_LET(plan, prepareAndLoad());
  TC_TRY_LET(bare, loadBareKernel(cuda));
  TC_TRY_LET(a, allocateMatrix(cuda));
  TC_TRY_LET(b, allocateMatrix(cuda));
  TC_TRY_LET(c, allocateMatrix(cuda));
  CUstream stream = nullptr;
  TC_TRY(cuda.check(cuda.cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING),
                    "creating a stream"));
  std::printf("%s\n", plan.explain().c_str());

  KernelSummary kernel = plan.kernels().front();
  std::array<void *, 3> arguments = {&a.data, &b.data, &c.data};
  std::array inputs = {a, b};
  auto launch = [&] {
    return cuda.check(cuda.cuLaunchKernel(bare, kernel.blocks, 1, 1,
                                          kernel.threads, 1, 1, 0, stream,
                                          arguments.data(), nullptr),
                      "launching the bare kernel");
  };
  auto runPlan = [&] { return plan.run(inputs, {&c, 1}, {stream}); };
  auto runEinsum = [&] { return einsum(kProduct, inputs, c, {}, {stream}); };
  return race(cuda, {{"cuLaunchKernel", launch},
                     {"Plan::run", runPlan},
                     {"einsum, cached", runEinsum}});
}

/// The bare kernel stands for the host program's own use of CUDA so far.
static Status timeCacheHit(const CudaDriver &cuda) {
  TC_TRY(loadBareKernel(cuda).status());
  Clock::time_point start = Clock::now();
  TC_TRY_LET(plan, prepareAndLoad());
  std::printf("%-24s %7.3f ms  (%zu kernel)\n", "disk-cache hit and load",
              microsecondsSince(start) / 1000, plan.kernels().size());
  return {};
}

static Status timeCacheHitInFreshProcess() {
  std::fflush(stdout);
  std::string self = "/proc/self/exe", flag = kHitFlag;
  std::array<char *, 3> arguments = {self.data(), flag.data(), nullptr};
  pid_t child = 0;
  int status = 0;
  if (posix_spawn(&child, self.c_str(), nullptr, nullptr, arguments.data(),
                  environ) != 0 ||
      waitpid(child, &status, 0) != child || status != 0)
    return makeError(ErrorCode::Internal, "timing a fresh process failed");
  return {};
}

static Status timeEverything(const CudaDriver &cuda) {
  TC_TRY(timeCalls(cuda));
  for (int process = 0; process < kFreshProcesses; ++process)
    TC_TRY(timeCacheHitInFreshProcess());
  return {};
}

static Status run(bool onlyCacheHit) {
  TC_TRY_LET(cuda, CudaDriver::open());
  Result<ContextScope> scope = ContextScope::enter(*cuda, 0);
  TC_TRY(scope.status());
  TC_TRY(cuda->check(cuda->cuCtxSynchronize(), "starting the context"));
  if (onlyCacheHit)
    return timeCacheHit(*cuda);

  std::array<char, 256> name = {};
  TC_TRY(cuda->check(cuda->cuDeviceGetName(name.data(), name.size(), 0),
                     "naming the GPU"));
  std::printf("%s\n", name.data());

  // A cache of its own is certain to be writable, so the children do hit.
  std::string folder =
      std::filesystem::temp_directory_path() / "tensorc-latency-XXXXXX";
  if (!mkdtemp(folder.data()))
    return makeError(ErrorCode::Unavailable, "cannot create ", folder);
  setenv("TENSORC_CACHE_DIR", folder.c_str(), /*overwrite=*/1);
  Status status = timeEverything(*cuda);
  std::filesystem::remove_all(folder);
  return status;
}

int main(int argc, char **argv) {
  Status status = run(argc == 2 && std::string_view(argv[1]) == kHitFlag);
  if (!status.ok())
    std::fprintf(stderr, "tensorc-latency: %s\n", status.message().c_str());
  return status.ok() ? 0 : 1;
}
