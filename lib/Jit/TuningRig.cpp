//===- TuningRig.cpp - Timing plans on data of their own ------------------===//

#include "lib/Jit/TuningRig.h"

#include "runtime/Errors.h"
#include "runtime/Sparse/Program.h"

#include <algorithm>
#include <numeric>
#include <random>

using namespace tensorc;
using namespace tensorc::jit;
using namespace tensorc::runtime;
using Clock = std::chrono::steady_clock;

/// Guards the GPU and the members of every rig.
static std::mutex gpuTurn;

static Status checkTime(Deadline deadline) {
  if (Clock::now() > deadline)
    return makeError(ErrorCode::Unavailable, "the time for tuning is over");
  return {};
}

Result<std::string> jit::nameOfGpu(Device device) {
  TC_TRY_LET(cuda, CudaDriver::open());
  TC_TRY_LET(gpu, cuda->device(cuda->ordinalOf(device)));
  std::array<char, 256> name = {};
  TC_TRY(cuda->check(cuda->cuDeviceGetName(name.data(), name.size(), gpu),
                     "naming the GPU"));
  return std::string(name.data());
}

/// A plan with the rig's operands, and one for each of its scalars.
class TuningRig::LoadedPlan {
public:
  LoadedPlan(TuningRig &rig, const LaunchPlan &plan, Signature checked,
             CudaKernels &kernels)
      : rig(rig), plan(plan), signature(std::move(checked)), kernels(kernels),
        scalars(plan.scalars.size(), Scalar(1)) {}

  /// The mean time of each launch over so many runs.
  Result<std::vector<double>> timeKernels(int runs) {
    Frame frame(plan, signature, operands(), nullptr, /*staged=*/false);
    TC_TRY(bind(frame));
    size_t count = plan.launches.size();
    TC_TRY_LET(each, rig.timer->timeEach(runs * count, [&](size_t index) {
      return kernels.launch(frame, rig.timer->stream(), index % count, 1);
    }));
    std::vector<double> means(count);
    for (size_t index = 0; index < each.size(); ++index)
      means[index % count] += each[index] / runs;
    return means;
  }

  Result<double> timeWhole(int runs) {
    Frame frame(plan, signature, operands(), nullptr, /*staged=*/false);
    TC_TRY(bind(frame));
    return rig.timer->timeBatch(
        runs, [&] { return kernels.launch(frame, rig.timer->stream()); });
  }

private:
  Operands operands() const {
    std::span<const TensorView> all = rig.operands;
    size_t inputs = plan.inputs.size();
    return {all.first(inputs), all.subspan(inputs), scalars};
  }

  Status bind(Frame &frame) {
    TC_TRY_LET(scratch, rig.reserveScratch(frame.scratchBytes()));
    frame.bind(scratch);
    return {};
  }

  TuningRig &rig;
  const LaunchPlan &plan;
  Signature signature;
  CudaKernels &kernels;
  std::vector<Scalar> scalars;
};

Result<std::unique_ptr<TuningRig>> TuningRig::create(Device device) {
  TC_TRY_LET(cuda, CudaDriver::open());
  int ordinal = cuda->ordinalOf(device);
  TC_TRY_LET(scope, ContextScope::enter(*cuda, ordinal));
  std::unique_ptr<TuningRig> rig(
      new TuningRig(*cuda, std::move(scope), ordinal));
  OutsideCapture outsideCapture(*cuda);
  TC_TRY_LET(timer, CudaTimer::create(*cuda));
  rig->timer = std::move(timer);
  return rig;
}

TuningRig::~TuningRig() {
  std::lock_guard turn(gpuTurn);
  OutsideCapture outsideCapture(cuda);
  timer.reset();
  if (scratch)
    cuda.cuMemFree(scratch);
  for (CUdeviceptr memory : operandMemory)
    cuda.cuMemFree(memory);
}

/// The runtime's pool would keep the memory afterwards. Some of the GPU is left
/// free, for whatever else the host program does meanwhile.
Result<CUdeviceptr> TuningRig::allocate(size_t bytes) const {
  constexpr size_t kSparedFraction = 16;
  size_t freeBytes = 0, totalBytes = 0;
  TC_TRY(cuda.check(cuda.cuMemGetInfo(&freeBytes, &totalBytes),
                    "measuring the GPU's memory"));
  if (bytes > freeBytes - std::min(freeBytes, totalBytes / kSparedFraction))
    return makeError(ErrorCode::OutOfMemory, "tuning needs ", bytes,
                     " more bytes, but the GPU has ", freeBytes, " free");
  CUdeviceptr memory = 0;
  TC_TRY(cuda.check(cuda.cuMemAlloc(&memory, std::max<size_t>(bytes, 1)),
                    "allocating memory for tuning"));
  return memory;
}

/// A number of the most general kind that `dtype` holds.
static PackedScalar randomElement(DType dtype, std::minstd_rand &random) {
  std::normal_distribution<double> normal;
  double real = normal(random);
  for (const Scalar &number :
       {Scalar(std::complex(real, normal(random))), Scalar(real),
        Scalar(std::lround(2 * real)), Scalar(real > 0)})
    if (Result<PackedScalar> packed = packScalar(number, dtype, 0); packed.ok())
      return *packed;
  return {};
}

/// Zeros would draw less power than real data, and so run at higher clock
/// rates. A short stretch of numbers is repeated, doubling in length each time.
static Status fillRandom(const CudaDriver &cuda, CUdeviceptr memory,
                         size_t bytes, DType dtype, CUstream stream) {
  constexpr size_t kStretchElements = 1021;
  constexpr std::string_view action = "filling an operand";
  size_t width = byteWidth(dtype);
  std::vector<std::byte> stretch(std::min(bytes, kStretchElements * width));
  std::minstd_rand random(bytes);
  for (size_t offset = 0; offset < stretch.size(); offset += width)
    std::copy_n(randomElement(dtype, random).bytes.data(), width,
                &stretch[offset]);
  TC_TRY(cuda.check(
      cuda.cuMemcpyHtoDAsync(memory, stretch.data(), stretch.size(), stream),
      action));
  for (size_t done = stretch.size(); done < bytes; done *= 2)
    TC_TRY(
        cuda.check(cuda.cuMemcpyDtoDAsync(memory + done, memory,
                                          std::min(done, bytes - done), stream),
                   action));
  return cuda.check(cuda.cuStreamSynchronize(stream), action);
}

Result<TensorView> TuningRig::makeOperand(const TensorType &type) {
  if (std::ranges::count(type.shape, kDynamic) ||
      std::ranges::count(type.strides, kDynamic))
    return invalidArgument("an operand of unknown size cannot be timed");
  // The element whose indices are all zero is the one that must be aligned.
  ByteRange range = *byteRange(type);
  size_t before = (kWorkspaceAlignment - 1 - range.begin) /
                  kWorkspaceAlignment * kWorkspaceAlignment;
  TC_TRY_LET(memory, allocate(before + range.end));
  operandMemory.push_back(memory);
  TC_TRY(fillRandom(cuda, memory, before + range.end, type.dtype,
                    timer->stream()));
  return TensorView{reinterpret_cast<void *>(memory + before),
                    type.dtype,
                    type.shape,
                    type.strides,
                    {Device::Cuda, ordinal}};
}

Status TuningRig::makeOperands(const LaunchPlan &plan) {
  size_t inputs = plan.inputs.size();
  for (size_t next = operands.size(); next < inputs + plan.outputs.size();
       ++next) {
    TC_TRY_LET(operand,
               makeOperand(next < inputs ? plan.inputs[next]
                                         : plan.outputs[next - inputs]));
    operands.push_back(operand);
  }
  return {};
}

Result<std::byte *> TuningRig::reserveScratch(size_t bytes) {
  if (bytes > scratchBytes) {
    if (scratch)
      cuda.cuMemFree(scratch);
    scratch = scratchBytes = 0;
    TC_TRY_LET(larger, allocate(bytes));
    scratch = larger;
    scratchBytes = bytes;
  }
  return reinterpret_cast<std::byte *>(scratch);
}

Result<std::unique_ptr<TuningRig::LoadedPlan>>
TuningRig::withOperands(const LoadedModule &loaded) {
  const LaunchPlan &plan = loaded.module.entries.front();
  TC_TRY(makeOperands(plan));
  TC_TRY_LET(signature, Signature::of(plan));
  return std::make_unique<LoadedPlan>(*this, plan, std::move(signature),
                                      *loaded.kernels);
}

Result<LoadedModule> TuningRig::load(CompiledModule module,
                                     Deadline deadline) const {
  if (runtime::SparseProgram::isIn(module.entries.front()))
    return invalidArgument("a program with sparse tensors cannot be tuned");
  Result<ContextScope> inContext = ContextScope::push(cuda, scope.context);
  TC_TRY(inContext.status());
  OutsideCapture outsideCapture(cuda);
  module.cubin = runtime::assemble(cuda, module.code);
  // The driver loads PTX for one thread at a time, and those that wait for it
  // cannot give up.
  constexpr std::chrono::milliseconds kLongestLoad{400};
  static std::mutex driverTurn;
  std::unique_lock turn(driverTurn, std::defer_lock);
  if (module.cubin.empty()) {
    turn.lock();
    TC_TRY(checkTime(deadline - kLongestLoad));
  }
  TC_TRY_LET(kernels, CudaKernels::load(cuda, module, module.entries.front()));
  return LoadedModule{std::move(module), std::move(kernels)};
}

Result<std::vector<double>> TuningRig::timeKernels(const LoadedModule &loaded,
                                                   Deadline deadline) {
  std::lock_guard turn(gpuTurn);
  TC_TRY(checkTime(deadline));
  Result<ContextScope> inContext = ContextScope::push(cuda, scope.context);
  TC_TRY(inContext.status());
  OutsideCapture outsideCapture(cuda);
  TC_TRY_LET(plan, withOperands(loaded));
  // Cold caches matter only to a short run, which is cheap to repeat.
  TC_TRY_LET(first, plan->timeKernels(1));
  int runs = runsPerBatch(std::reduce(first.begin(), first.end())) / 2;
  if (runs == 0)
    return first;
  return plan->timeKernels(runs);
}

Result<std::vector<double>>
TuningRig::timePlans(std::span<const LoadedModule *const> modules,
                     Deadline deadline) {
  constexpr int kBatches = 5;
  std::lock_guard turn(gpuTurn);
  Result<ContextScope> inContext = ContextScope::push(cuda, scope.context);
  TC_TRY(inContext.status());
  OutsideCapture outsideCapture(cuda);
  std::vector<std::unique_ptr<LoadedPlan>> plans;
  plans.reserve(modules.size());
  for (const LoadedModule *loaded : modules) {
    TC_TRY_LET(plan, withOperands(*loaded));
    plans.push_back(std::move(plan));
  }

  // Each plan's first sample only sizes its batches, unless no other follows.
  std::vector<std::vector<double>> samples(plans.size());
  for (int batch = 0; batch <= kBatches; ++batch) {
    for (size_t index = 0; index < plans.size(); ++index) {
      int runs = batch == 0 ? 1 : runsPerBatch(samples[index].back());
      TC_TRY_LET(microseconds, plans[index]->timeWhole(runs));
      samples[index].push_back(microseconds);
    }
    if (Clock::now() > deadline)
      break;
  }
  std::vector<double> medians;
  medians.reserve(samples.size());
  for (std::vector<double> &times : samples) {
    std::sort(times.begin() + 1, times.end());
    medians.push_back(times[times.size() / 2]);
  }
  return medians;
}
