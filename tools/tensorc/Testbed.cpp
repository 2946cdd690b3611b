//===- Testbed.cpp - Where bench runs and times a plan --------------------===//

#include "tools/tensorc/Testbed.h"

#include "runtime/CudaDriver.h"
#include "runtime/Errors.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstring>

using namespace tensorc;
using namespace tensorc::cli;
using namespace tensorc::runtime;

/// All ones is a NaN in every floating type.
constexpr unsigned char kPoison = 0xff;

/// The median of five batches, each of up to ten runs or about 4 ms, after a
/// first batch that sizes them. `timeBatch` gives the microseconds of n runs.
static Result<double>
medianOfBatches(llvm::function_ref<Result<double>(int)> timeBatch) {
  std::array<double, 6> samples{};
  int repeats = 1;
  for (double &sample : samples) {
    TC_TRY_LET(micros, timeBatch(repeats));
    sample = micros / repeats;
    repeats = std::clamp(4000 / sample, 1.0, 10.0);
  }
  std::sort(samples.begin() + 1, samples.end());
  return samples[3];
}

static size_t resultOffset(const Workload &workload) {
  return static_cast<std::byte *>(workload.result.data) - workload.block.data();
}

namespace {
class HostTestbed : public Testbed {
public:
  Result<double> measure(const Plan &plan, const Workload &workload) override {
    std::memset(workload.result.data, kPoison,
                workload.block.size() - resultOffset(workload));
    return medianOfBatches([&](int repeats) -> Result<double> {
      auto began = std::chrono::steady_clock::now();
      while (repeats--)
        TC_TRY(plan.run(workload.operands, {&workload.result, 1}));
      return std::chrono::duration<double, std::micro>(
                 std::chrono::steady_clock::now() - began)
          .count();
    });
  }
};

/// Holds a stream while the host queues a batch, so that the events around the
/// batch time the GPU alone.
class Gate {
public:
  void setOpen(bool value) {
    std::lock_guard lock(mutex);
    open = value;
    changed.notify_all();
  }

  /// The wait is bounded because launching can block: when the queue is full,
  /// and under compute-sanitizer.
  static void CUDA_CB wait(void *self) {
    auto &gate = *static_cast<Gate *>(self);
    std::unique_lock lock(gate.mutex);
    gate.changed.wait_for(lock, std::chrono::milliseconds(20),
                          [&] { return gate.open; });
  }

private:
  std::mutex mutex;
  std::condition_variable changed;
  bool open = true;
};

class GpuTestbed : public Testbed {
public:
  GpuTestbed(const CudaDriver &cuda, ContextScope scope)
      : cuda(cuda), scope(std::move(scope)) {}

  ~GpuTestbed() override {
    cuda.cuCtxSynchronize();
    cuda.cuMemFree(memory);
    for (CUevent event : {start, stop})
      if (event)
        cuda.cuEventDestroy(event);
  }

  Status createEvents() {
    for (CUevent *event : {&start, &stop})
      TC_TRY(cuda.check(cuda.cuEventCreate(event, CU_EVENT_DEFAULT),
                        "creating an event"));
    return {};
  }

  Result<double> measure(const Plan &plan, const Workload &workload) override {
    size_t operandBytes = resultOffset(workload);
    size_t resultBytes = workload.block.size() - operandBytes;
    TC_TRY(reserve(workload.block.size() + plan.workspaceBytes()));
    TC_TRY(cuda.check(
        cuda.cuMemcpyHtoD(memory, workload.block.data(), operandBytes),
        "copying the operands"));
    TC_TRY(cuda.check(cuda.cuMemsetD8(memory + operandBytes, kPoison,
                                      resultBytes + plan.workspaceBytes()),
                      "filling the result"));

    auto mirror = [&](TensorView view) {
      view.data = addressOf(static_cast<std::byte *>(view.data) -
                            workload.block.data());
      view.device = {Device::Cuda, 0};
      return view;
    };
    std::vector<TensorView> operands = workload.operands;
    std::ranges::transform(operands, operands.begin(), mirror);
    TensorView result = mirror(workload.result);
    RunOptions options{.workspace = addressOf(workload.block.size()),
                       .workspaceBytes = plan.workspaceBytes()};
    auto run = [&] { return plan.run(operands, {&result, 1}, options); };

    TC_TRY(run());
    TC_TRY(cuda.check(cuda.cuCtxSynchronize(), "running the kernels"));
    TC_TRY_LET(micros, medianOfBatches([&](int repeats) {
                 return timeBatch(run, repeats);
               }));
    TC_TRY(cuda.check(cuda.cuMemcpyDtoH(workload.result.data,
                                        memory + operandBytes, resultBytes),
                      "copying the result"));
    return micros;
  }

private:
  void *addressOf(size_t offset) const {
    return reinterpret_cast<void *>(memory + offset);
  }

  Status reserve(size_t bytes) {
    if (bytes <= capacity)
      return {};
    cuda.cuMemFree(std::exchange(memory, 0));
    capacity = 0;
    TC_TRY(
        cuda.check(cuda.cuMemAlloc(&memory, bytes), "allocating GPU memory"));
    capacity = bytes;
    return {};
  }

  Status enqueueBatch(llvm::function_ref<Status()> run, int repeats) {
    TC_TRY(cuda.check(cuda.cuLaunchHostFunc(nullptr, Gate::wait, &gate),
                      "holding the stream"));
    TC_TRY(
        cuda.check(cuda.cuEventRecord(start, nullptr), "recording an event"));
    while (repeats--)
      TC_TRY(run());
    return cuda.check(cuda.cuEventRecord(stop, nullptr), "recording an event");
  }

  Result<double> timeBatch(llvm::function_ref<Status()> run, int repeats) {
    gate.setOpen(false);
    Status enqueued = enqueueBatch(run, repeats);
    gate.setOpen(true);
    TC_TRY(enqueued);
    TC_TRY(cuda.check(cuda.cuEventSynchronize(stop), "running the kernels"));
    float millis = 0;
    TC_TRY(cuda.check(cuda.cuEventElapsedTime(&millis, start, stop),
                      "reading the events"));
    return millis * 1e3;
  }

  const CudaDriver &cuda;
  ContextScope scope;
  Gate gate;
  CUevent start = nullptr;
  CUevent stop = nullptr;
  /// The workload's block and then the workspace, kept from case to case.
  CUdeviceptr memory = 0;
  size_t capacity = 0;
};
} // namespace

Result<std::unique_ptr<Testbed>> cli::createTestbed(Target target) {
  if (target != Target::Cuda)
    return {std::make_unique<HostTestbed>()};
  TC_TRY_LET(cuda, CudaDriver::open());
  TC_TRY_LET(scope, ContextScope::enter(*cuda, /*ordinal=*/0));
  auto testbed = std::make_unique<GpuTestbed>(*cuda, std::move(scope));
  TC_TRY(testbed->createEvents());
  return {std::move(testbed)};
}
