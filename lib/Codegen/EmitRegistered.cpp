//===- EmitRegistered.cpp - GPU kernels by plugins' schedules -------------===//

#include "dialects/Plan/ChainOp.h"
#include "lib/Codegen/GpuKernels.h"
#include "lib/Codegen/Kit/ThreadBlock.h"
#include "lib/Codegen/NestKernel.h"
#include "lib/Codegen/Passes.h"
#include "lib/Transforms/Plan/Nest.h"
#include "lib/Transforms/Plan/NestAnalysis.h"
#include "tensorc/compiler/Schedule.h"

#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Verifier.h"

namespace tensorc {
#define GEN_PASS_DEF_EMITREGISTERED
#include "lib/Codegen/Passes.h.inc"
} // namespace tensorc

using namespace mlir;
using namespace tensorc;
using namespace tensorc::codegen;
using compiler::Launch;
using compiler::NestInfo;
using compiler::Schedule;

static constexpr int64_t kMaxThreads = 1024;

namespace {
/// A context's schedules. They hang on the plan dialect, which is loaded
/// wherever there are nests, as a plugin's own dialect may not be.
struct Schedules : DialectInterface::Base<Schedules> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Schedules)
  explicit Schedules(Dialect *dialect) : Base(dialect) {}

  SmallVector<std::shared_ptr<const Schedule>> all;
};

struct AddSchedule : DialectExtension<AddSchedule, plan::PlanDialect> {
  explicit AddSchedule(std::unique_ptr<const Schedule> schedule)
      : schedule(std::move(schedule)) {}

  void apply(MLIRContext *, plan::PlanDialect *dialect) const override {
    if (!dialect->getRegisteredInterface<Schedules>())
      dialect->addInterfaces<Schedules>();
    dialect->getRegisteredInterface<Schedules>()->all.push_back(schedule);
  }

  std::shared_ptr<const Schedule> schedule;
};
} // namespace

void compiler::addSchedule(DialectRegistry &registry,
                           std::unique_ptr<const Schedule> schedule) {
  TypeID key = TypeID::getFromOpaquePointer(schedule.get());
  registry.addExtension(key,
                        std::make_unique<AddSchedule>(std::move(schedule)));
}

namespace {
class Parts final : public compiler::NestBuilder {
public:
  Parts(plan::NestOp nest, const schedule::Problem &problem,
        gpu::GPUFuncOp function, int64_t threads)
      : problem(problem), b(nest.getLoc(), &function.front()),
        kernel(nest, problem, b, function.getArguments()),
        block(b, threads, b.getI64Type()) {}

  ImplicitLocOpBuilder &builder() override { return b; }
  Value blockId() override { return block.number.value(); }
  Value threadId() override {
    return block.thread.widenedTo(b.getI64Type()).value();
  }

  Value loadShared(Type type, Value position) override {
    return (block.shared(type) + Index(b, position)).load(1).front();
  }
  void storeShared(Value value, Value position) override {
    (block.shared(value.getType()) + Index(b, position)).store(value);
  }
  void barrier() override { block.barrier(); }

  Values identities() override { return kernel.identities(); }
  Values term(ValueRange parallel, ValueRange reduced) override {
    Values indices(parallel);
    llvm::append_range(indices, reduced);
    return kernel.terms(load(problem.factors, indices)).front();
  }
  Values combine(ValueRange first, ValueRange second) override {
    return kernel.combine(first, second);
  }
  void finish(ValueRange parallel, ValueRange sums) override {
    auto inputs =
        llvm::map_to_vector(sums, [](Value sum) { return Values{sum}; });
    inputs.append(load(problem.extras, parallel));
    kernel.finishAndStore(at(parallel), inputs);
  }

private:
  Strip at(ValueRange indices) {
    return {[this, indices](const schedule::Hinted &strides) {
      Index offset(b, b.getI64Type(), 0);
      for (auto [index, stride] : llvm::zip(indices, strides))
        offset = offset + Index(b, index) * stride;
      return offset;
    }};
  }
  SmallVector<Values> load(ArrayRef<schedule::Operand> operands,
                           ValueRange indices) {
    return llvm::map_to_vector(operands, [&](const schedule::Operand &operand) {
      return kernel.load(operand, at(indices));
    });
  }

  const schedule::Problem &problem;
  KernelBuilder b;
  NestKernel kernel;
  ThreadBlock block;
};
} // namespace

static NestInfo describeForPlugins(plan::NestOp op) {
  plan::Nest nest = plan::Nest::read(op);
  auto describe = [](const plan::Access &access) {
    return NestInfo::Access{access.element,
                            SmallVector<int64_t>(access.strides.typical())};
  };
  return {.parallel = llvm::to_vector(op.getParallel()),
          .reduced = llvm::to_vector(op.getReduced()),
          .factors = llvm::map_to_vector(nest.factors, describe),
          .extras = llvm::map_to_vector(nest.extras, describe),
          .outputs = llvm::map_to_vector(nest.outputs, describe),
          .sums = llvm::to_vector(op.getIdentities().getTypes())};
}

static LogicalResult checkLaunch(Location location, const Launch &launch,
                                 const schedule::DeviceInfo &device) {
  auto check = [&](StringRef what, int64_t count, int64_t least,
                   int64_t most) -> LogicalResult {
    if (count >= least && count <= most)
      return success();
    return emitError(location, "schedule '")
           << launch.description << "' must have " << least << " to " << most
           << " " << what << ", but has " << count;
  };
  return success(succeeded(check("blocks", launch.blocks, 1, INT32_MAX)) &&
                 succeeded(check("threads", launch.threads, 1, kMaxThreads)) &&
                 succeeded(check("bytes of shared memory", launch.sharedBytes,
                                 0, device.sharedBytesPerBlock())));
}

namespace {
struct EmitRegistered : tensorc::impl::EmitRegisteredBase<EmitRegistered> {
  using Base::Base;

  void runOnOperation() override {
    for (auto [number, nest] : llvm::enumerate(collectNests(getOperation()))) {
      const auto *schedules =
          nest->getDialect()->getRegisteredInterface<Schedules>();
      if (schedules && !nest.getSchedule() && plan::getKernelOp(nest) == nest &&
          failed(offer(nest, *schedules, number)))
        return signalPassFailure();
    }
  }

private:
  LogicalResult offer(plan::NestOp nest, const Schedules &schedules,
                      size_t number);
};
} // namespace

LogicalResult EmitRegistered::offer(plan::NestOp nest,
                                    const Schedules &schedules, size_t number) {
  schedule::Problem problem = plan::describe(nest);
  if (!problem.isStatic() || problem.rowwise)
    return success();
  Result<schedule::DeviceInfo> device = schedule::describeArch(arch);
  if (!device.ok())
    return emitError(nest.getLoc(), device.status().message());
  NestInfo info = describeForPlugins(nest);
  for (const auto &schedule : schedules.all) {
    std::optional<Launch> launch = schedule->match(info, arch);
    if (!launch)
      continue;
    if (failed(checkLaunch(nest.getLoc(), *launch, *device)))
      return failure();
    schedule::LaunchShape shape = {.blocks = launch->blocks,
                                   .threads = launch->threads,
                                   .sharedBytes = launch->sharedBytes};
    gpu::GPUFuncOp function =
        declareKernel(nest, getGpuKernels(getOperation()),
                      "registered_" + Twine(number), shape);
    Parts parts(nest, problem, function, shape.threads);
    schedule->emit(info, *launch, parts);
    parts.builder().setInsertionPointToEnd(&function.front());
    gpu::ReturnOp::create(parts.builder());
    if (failed(verify(function)))
      return emitError(nest.getLoc(), "schedule '")
             << launch->description << "' built an invalid kernel";
    replaceWithLaunch(nest, function, shape, launch->description);
    break;
  }
  return success();
}
