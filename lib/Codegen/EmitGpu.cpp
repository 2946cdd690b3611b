//===- EmitGpu.cpp - Turn scheduled nests into GPU kernels ----------------===//

#include "dialects/Plan/ChainOp.h"
#include "lib/Codegen/EmitChain.h"
#include "lib/Codegen/Emitters.h"
#include "lib/Codegen/GpuKernels.h"
#include "lib/Codegen/Kit/ThreadBlock.h"
#include "lib/Codegen/Passes.h"
#include "lib/Transforms/Plan/ChainAnalysis.h"
#include "lib/Transforms/Plan/NestAnalysis.h"
#include "runtime/Errors.h"

#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace tensorc {
#define GEN_PASS_DEF_EMITGPU
#include "lib/Codegen/Passes.h.inc"
} // namespace tensorc

using namespace mlir;
using namespace tensorc;
using namespace tensorc::codegen;

gpu::GPUModuleOp codegen::getGpuKernels(ModuleOp parent) {
  if (auto existing = parent.lookupSymbol<gpu::GPUModuleOp>(kKernelModuleName))
    return existing;
  auto b = ImplicitLocOpBuilder::atBlockEnd(parent.getLoc(), parent.getBody());
  auto kernels = gpu::GPUModuleOp::create(b, kKernelModuleName);
  b.setInsertionPointToStart(kernels.getBody());
  LLVM::GlobalOp::create(b, LLVM::LLVMArrayType::get(b.getI8Type(), 0),
                         /*isConstant=*/false, LLVM::Linkage::External,
                         kSharedMemorySymbol, Attribute(),
                         schedule::kSwizzleRows * schedule::kMaxSwizzleBytes,
                         static_cast<unsigned>(NVVM::NVVMMemorySpace::Shared));
  return kernels;
}

static void passTensorMapByValue(gpu::GPUFuncOp kernel, unsigned parameter) {
  Builder b(kernel);
  kernel.setArgAttr(parameter, LLVM::LLVMDialect::getByValAttrName(),
                    TypeAttr::get(LLVM::LLVMArrayType::get(
                        b.getI8Type(), sizeof(runtime::BoundTensorMap))));
  kernel.setArgAttr(parameter, LLVM::LLVMDialect::getAlignAttrName(),
                    b.getI64IntegerAttr(64));
}

gpu::GPUFuncOp codegen::declareKernel(Location location,
                                      gpu::GPUModuleOp kernels,
                                      const Twine &name, TypeRange parameters,
                                      size_t tensorMaps, int64_t threads) {
  auto b = ImplicitLocOpBuilder::atBlockEnd(location, kernels.getBody());
  SmallVector<Type> all(parameters);
  all.append(tensorMaps, LLVM::LLVMPointerType::get(b.getContext()));
  auto kernel =
      gpu::GPUFuncOp::create(b, name.str(), b.getFunctionType(all, {}));
  for (size_t map : llvm::seq(parameters.size(), all.size()))
    passTensorMapByValue(kernel, map);
  kernel->setAttr(gpu::GPUDialect::getKernelFuncAttrName(), b.getUnitAttr());
  kernel.setKnownBlockSizeAttr(
      b.getDenseI32ArrayAttr({int32_t(threads), 1, 1}));
  return kernel;
}

gpu::GPUFuncOp codegen::declareKernel(Operation *work, gpu::GPUModuleOp kernels,
                                      const Twine &name,
                                      const schedule::LaunchShape &shape) {
  Builder b(work);
  auto global = static_cast<unsigned>(NVVM::NVVMMemorySpace::Global);
  gpu::GPUFuncOp kernel =
      declareKernel(work->getLoc(), kernels, name, parameterTypes(work, global),
                    shape.tensorMaps.size(), shape.threads);
  // Left to choose, ptxas spills a few registers to gain occupancy.
  kernel->setAttr(NVVM::NVVMDialect::getMinctasmAttrName(),
                  b.getI32IntegerAttr(shape.residentBlocks));
  annotateBuffers(work, kernel, 0);
  return kernel;
}

static Status emitKernel(plan::NestOp nest, gpu::GPUModuleOp kernels,
                         size_t number, StringRef arch) {
  if (!nest.getSchedule())
    return invalidArgument("the nest has no schedule: run -tc-schedule first");
  StringRef text = *nest.getSchedule();
  TC_TRY_LET(device, schedule::describeArch(arch));
  TC_TRY_LET(parsed, schedule::parseSchedule(text));
  schedule::Problem problem = plan::describe(nest);
  if (schedule::Kind kind = kindOf(parsed);
      !problem.isStatic() &&
      (kind == schedule::Kind::Wgmma || kind == schedule::Kind::Tma))
    return invalidArgument("schedule '", text.str(),
                           "' needs static extents and strides");

  auto emit = [&](const auto &schedule) -> Status {
    auto layout = layOut(problem, schedule, device);
    if (!layout.ok())
      return invalidArgument("schedule '", text.str(), "' does not suit ",
                             toString(problem), ": ",
                             layout.status().message());
    gpu::GPUFuncOp kernel = declareKernel(
        nest, kernels, toString(schedule.kind) + ("_" + Twine(number)),
        layout->launch);
    KernelBuilder b(nest.getLoc(), &kernel.front());
    b.disableUnrolling();
    emitBody(NestKernel(nest, problem, b, kernel.getArguments()), schedule,
             *layout);
    gpu::ReturnOp::create(b);
    replaceWithLaunch(nest, kernel, layout->launch, text, b.sizeParameters());
    return {};
  };
  auto refuse = [&](const schedule::ChainSchedule &) {
    return invalidArgument("schedule '", text.str(), "' is for a plan.chain");
  };
  return std::visit(llvm::makeVisitor(emit, refuse), parsed);
}

static Status emitKernel(plan::ChainOp op, gpu::GPUModuleOp kernels,
                         size_t number, StringRef arch) {
  StringRef text = op.getSchedule();
  TC_TRY_LET(device, schedule::describeArch(arch));
  TC_TRY_LET(parsed, schedule::parseSchedule(text));
  const auto *schedule = std::get_if<schedule::ChainSchedule>(&parsed);
  if (!schedule)
    return invalidArgument("schedule '", text.str(), "' is for a single nest");
  SmallVector<plan::NestOp> nests = collectNests(op);
  TC_TRY_LET(chain, plan::describeChain(nests));
  auto layout = layOut(chain, *schedule, device);
  if (!layout.ok())
    return invalidArgument(
        "schedule '", text.str(),
        "' does not suit its chain: ", layout.status().message());

  gpu::GPUFuncOp kernel =
      declareKernel(op, kernels, "chain_" + Twine(number), layout->launch);
  KernelBuilder b(op.getLoc(), &kernel.front());
  b.disableUnrolling();
  std::vector<schedule::Problem> problems;
  std::vector<NestKernel> steps;
  problems.reserve(nests.size());
  steps.reserve(nests.size());
  for (plan::NestOp nest : nests)
    steps.emplace_back(nest, problems.emplace_back(plan::describe(nest)), b,
                       kernel.getArguments());
  emitChain(steps, chain, *layout, device);
  gpu::ReturnOp::create(b);
  replaceWithLaunch(op, kernel, layout->launch, text);
  return {};
}

namespace {
struct EmitGpu : tensorc::impl::EmitGpuBase<EmitGpu> {
  using Base::Base;

  void runOnOperation() override {
    SmallVector<Operation *> works = plan::collectKernelOps(getOperation());
    if (works.empty())
      return;
    gpu::GPUModuleOp kernels = getGpuKernels(getOperation());
    for (auto [number, work] : llvm::enumerate(works)) {
      auto chain = dyn_cast<plan::ChainOp>(work);
      Status status =
          chain ? emitKernel(chain, kernels, number, arch)
                : emitKernel(cast<plan::NestOp>(work), kernels, number, arch);
      if (!status.ok()) {
        emitError(work->getLoc(), status.message());
        return signalPassFailure();
      }
    }
  }
};
} // namespace
