//===- EmitCpu.cpp - Turn nests into host functions -----------------------===//

#include "lib/Codegen/Cpu/Emitters.h"
#include "lib/Codegen/Cpu/HostKernels.h"
#include "lib/Codegen/Passes.h"
#include "lib/Schedule/Tiles.h"
#include "lib/Transforms/Plan/NestAnalysis.h"

#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace tensorc {
#define GEN_PASS_DEF_EMITCPU
#include "lib/Codegen/Passes.h.inc"
} // namespace tensorc

using namespace mlir;
using namespace tensorc;
using namespace tensorc::codegen;
using namespace tensorc::schedule;

ModuleOp codegen::getHostKernels(ModuleOp parent) {
  if (auto existing = parent.lookupSymbol<ModuleOp>(kKernelModuleName))
    return existing;
  auto kernels = ModuleOp::create(parent.getLoc(), kKernelModuleName);
  parent.push_back(kernels);
  return kernels;
}

void codegen::declareScratch(func::FuncOp kernel, int64_t bytes) {
  Builder b(kernel);
  unsigned last = kernel.getNumArguments() - 1;
  if (bytes == 0) {
    (void)kernel.eraseArgument(last);
    return;
  }
  kernel.setArgAttr(last, LLVM::LLVMDialect::getDereferenceableAttrName(),
                    b.getI64IntegerAttr(bytes));
  kernel.setArgAttr(last, LLVM::LLVMDialect::getAlignAttrName(),
                    b.getI64IntegerAttr(kCacheLineBytes));
  kernel.setArgAttr(last, LLVM::LLVMDialect::getNoAliasAttrName(),
                    b.getUnitAttr());
}

static void emitKernel(plan::NestOp nest, const Problem &problem,
                       const CpuSchedule &schedule, ModuleOp kernels,
                       size_t number) {
  std::string text = toString(schedule);
  auto outside =
      ImplicitLocOpBuilder::atBlockEnd(nest.getLoc(), kernels.getBody());
  SmallVector<Type> types = {outside.getI64Type()};
  types.append(parameterTypes(nest, 0));
  types.push_back(LLVM::LLVMPointerType::get(nest.getContext()));
  auto function = func::FuncOp::create(
      outside, text.substr(0, text.find(' ')) + "_" + std::to_string(number),
      outside.getFunctionType(types, {}));
  annotateBuffers(nest, function, 1);

  KernelBuilder b(nest.getLoc(), function.addEntryBlock(), /*trailing=*/1);
  b.disableUnrolling();
  // A copy, since the kernel gains parameters as it needs sizes.
  Values declared(ValueRange(function.getArguments()));
  ValueRange parameters = declared;
  NestKernel kernel(nest, problem, b, parameters.drop_front().drop_back());
  DigitList blocks = orderTiles(problem, schedule.tile);
  Tile tile = Tile(b, schedule.tile)
                  .at(blocks, Index(b, parameters.front()), problem.extents);
  auto emit = schedule.kind == CpuSchedule::Packed ? emitPacked : emitLoops;
  int64_t scratchBytes = emit(kernel, schedule, tile, parameters.back());
  func::ReturnOp::create(b);
  declareScratch(function, scratchBytes);
  replaceWithLaunch(nest, function,
                    {.blocks = volume(blocks),
                     .threads = schedule.threads,
                     .sharedBytes = scratchBytes,
                     .exactBlocks = exactVolume(blocks),
                     .exactThreads = schedule.dynamicThreads},
                    text, b.sizeParameters());
}

namespace {
struct EmitCpu : tensorc::impl::EmitCpuBase<EmitCpu> {
  using Base::Base;

  void runOnOperation() override {
    Result<std::optional<int64_t>> tileLimit = parseTileLimit(force.getValue());
    if (!tileLimit.ok()) {
      emitError(getOperation().getLoc(), tileLimit.status().message());
      return signalPassFailure();
    }
    SmallVector<plan::NestOp> nests = collectNests(getOperation());
    if (nests.empty())
      return;
    ModuleOp kernels = getHostKernels(getOperation());
    CpuInfo cpu = describeCpu(*features);
    for (auto [number, nest] : llvm::enumerate(nests)) {
      Problem problem = plan::describe(nest);
      emitKernel(nest, problem, chooseCpuSchedule(problem, cpu, *tileLimit),
                 kernels, number);
    }
  }
};
} // namespace
