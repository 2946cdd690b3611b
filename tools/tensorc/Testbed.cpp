//===- Testbed.cpp - Where bench runs and times a plan --------------------===//

#include "tools/tensorc/Testbed.h"

#include "runtime/CudaTimer.h"
#include "runtime/Errors.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <algorithm>
#include <chrono>
#include <cstring>

using namespace tensorc;
using namespace tensorc::cli;
using namespace tensorc::runtime;

/// All ones is a NaN in every floating type.
constexpr unsigned char kPoison = 0xff;

/// The median of five batches, after a first that sizes them. `timeBatch` gives
/// the microseconds of one run among n.
static Result<double>
medianOfBatches(llvm::function_ref<Result<double>(int)> timeBatch) {
  std::array<double, 6> samples{};
  int runs = 1;
  for (double &sample : samples) {
    TC_TRY_LET(micros, timeBatch(runs));
    sample = micros;
    runs = runsPerBatch(sample);
  }
  std::sort(samples.begin() + 1, samples.end());
  return samples[3];
}

namespace {
class HostTestbed : public Testbed {
public:
  Result<double> measure(const Plan &plan, const Workload &workload) override {
    workspace = {};
    TC_TRY_LET(memory, reference::Array::allocate(
                           {DType::U8, {int64_t(plan.workspaceBytes()) + 1}}));
    workspace = std::move(memory);
    std::memset(workspace.view().data, kPoison, plan.workspaceBytes());
    std::memset(workload.result.data, kPoison, workload.resultBytes);
    return measureAgain(plan, workload);
  }

  Result<double> measureAgain(const Plan &plan,
                              const Workload &workload) override {
    RunOptions options{.workspace = workspace.view().data,
                       .workspaceBytes = plan.workspaceBytes()};
    return medianOfBatches([&](int runs) -> Result<double> {
      auto began = std::chrono::steady_clock::now();
      for (int run = 0; run < runs; ++run)
        TC_TRY(plan.run(workload.operands, {&workload.result, 1}, options));
      std::chrono::duration<double, std::micro> elapsed =
          std::chrono::steady_clock::now() - began;
      return elapsed.count() / runs;
    });
  }

  bool isApartFromHost() const override { return false; }
  Status fetchResult(const Workload &) override { return {}; }

private:
  reference::Array workspace;
};

/// GPU memory that is kept from case to case.
class GpuBuffer {
public:
  explicit GpuBuffer(const CudaDriver &cuda) : cuda(cuda) {}
  GpuBuffer(const GpuBuffer &) = delete;
  ~GpuBuffer() { release(); }

  /// Growing loses the contents.
  Status reserve(size_t bytes) {
    if (bytes <= capacity)
      return {};
    release();
    TC_TRY(
        cuda.check(cuda.cuMemAlloc(&address, bytes), "allocating GPU memory"));
    capacity = bytes;
    return {};
  }

  void *at(size_t offset) const {
    return reinterpret_cast<void *>(address + offset);
  }

  CUdeviceptr address = 0;

private:
  void release() {
    if (std::exchange(capacity, 0) > 0)
      cuda.cuMemFree(address);
  }

  const CudaDriver &cuda;
  size_t capacity = 0;
};

class GpuTestbed : public Testbed {
public:
  GpuTestbed(const CudaDriver &cuda, ContextScope scope,
             std::unique_ptr<CudaTimer> timer)
      : cuda(cuda), scope(std::move(scope)), timer(std::move(timer)),
        pool(cuda), written(cuda) {}

  Result<double> measure(const Plan &plan, const Workload &workload) override {
    TC_TRY(uploadPool(workload));
    size_t bytes = workload.resultBytes + plan.workspaceBytes();
    TC_TRY(written.reserve(bytes));
    TC_TRY(cuda.check(cuda.cuMemsetD8(written.address, kPoison, bytes),
                      "filling the result"));
    TC_TRY(cuda.check(cuda.cuCtxSynchronize(), "preparing the operands"));
    return measureAgain(plan, workload);
  }

  Result<double> measureAgain(const Plan &plan,
                              const Workload &workload) override {
    constexpr Device gpu = {Device::Cuda, 0};
    std::vector<TensorView> operands = workload.operands;
    for (TensorView &view : operands) {
      view.data =
          pool.at(static_cast<std::byte *>(view.data) - workload.pool.data());
      view.device = gpu;
    }
    TensorView result = workload.result;
    result.data = written.at(0);
    result.device = gpu;
    RunOptions options{.stream = timer->stream(),
                       .workspace = written.at(workload.resultBytes),
                       .workspaceBytes = plan.workspaceBytes()};
    auto run = [&] { return plan.run(operands, {&result, 1}, options); };

    TC_TRY(run());
    return medianOfBatches(
        [&](int runs) { return timer->timeBatch(runs, run); });
  }

  bool isApartFromHost() const override { return true; }

  Status fetchResult(const Workload &workload) override {
    return cuda.check(cuda.cuMemcpyDtoH(workload.result.data, written.address,
                                        workload.resultBytes),
                      "copying the result");
  }

private:
  Status uploadPool(const Workload &workload) {
    if (poolVersion == workload.poolVersion)
      return {};
    TC_TRY(pool.reserve(workload.pool.size()));
    TC_TRY(cuda.check(cuda.cuMemcpyHtoD(pool.address, workload.pool.data(),
                                        workload.pool.size()),
                      "copying the operands"));
    poolVersion = workload.poolVersion;
    return {};
  }

  const CudaDriver &cuda;
  ContextScope scope;
  std::unique_ptr<CudaTimer> timer;
  GpuBuffer pool;
  std::optional<int64_t> poolVersion;
  /// The result and then the workspace.
  GpuBuffer written;
};
} // namespace

Result<std::unique_ptr<Testbed>> cli::createTestbed(Target target) {
  if (target != Target::Cuda)
    return {std::make_unique<HostTestbed>()};
  TC_TRY_LET(cuda, CudaDriver::open());
  TC_TRY_LET(scope, ContextScope::enter(*cuda, /*ordinal=*/0));
  TC_TRY_LET(timer, CudaTimer::create(*cuda));
  return {
      std::make_unique<GpuTestbed>(*cuda, std::move(scope), std::move(timer))};
}
