//===- EmitGpu.cpp - Turn scheduled nests into GPU kernels ----------------===//

#include "lib/Codegen/Emitters.h"
#include "lib/Codegen/Kit/ThreadBlock.h"
#include "lib/Codegen/Passes.h"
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

static gpu::GPUModuleOp createKernelModule(ModuleOp parent) {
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

static gpu::GPUFuncOp declareKernel(plan::NestOp nest, gpu::GPUModuleOp kernels,
                                    const Twine &name,
                                    const schedule::LaunchShape &shape) {
  auto b = ImplicitLocOpBuilder::atBlockEnd(nest.getLoc(), kernels.getBody());
  auto global = static_cast<unsigned>(NVVM::NVVMMemorySpace::Global);
  SmallVector<Type> parameters = parameterTypes(nest, global);
  size_t firstMap = parameters.size();
  parameters.append(shape.tensorMaps.size(),
                    LLVM::LLVMPointerType::get(b.getContext()));
  auto kernel =
      gpu::GPUFuncOp::create(b, name.str(), b.getFunctionType(parameters, {}));
  for (size_t map : llvm::seq(firstMap, parameters.size()))
    passTensorMapByValue(kernel, map);
  kernel->setAttr(gpu::GPUDialect::getKernelFuncAttrName(), b.getUnitAttr());
  kernel.setKnownBlockSizeAttr(
      b.getDenseI32ArrayAttr({int32_t(shape.threads), 1, 1}));
  // Left to choose, ptxas spills a few registers to gain occupancy.
  kernel->setAttr(NVVM::NVVMDialect::getMinctasmAttrName(),
                  b.getI32IntegerAttr(shape.residentBlocks));
  annotateBuffers(nest, kernel, 0);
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
    replaceWithLaunch(nest, kernel, layout->launch, text);
    return {};
  };
  return std::visit(emit, parsed);
}

namespace {
struct EmitGpu : tensorc::impl::EmitGpuBase<EmitGpu> {
  using Base::Base;

  void runOnOperation() override {
    SmallVector<plan::NestOp> nests = collectNests(getOperation());
    if (nests.empty())
      return;
    gpu::GPUModuleOp kernels = createKernelModule(getOperation());
    for (auto [number, nest] : llvm::enumerate(nests)) {
      if (Status status = emitKernel(nest, kernels, number, arch);
          !status.ok()) {
        emitError(nest.getLoc(), status.message());
        return signalPassFailure();
      }
    }
  }
};
} // namespace
