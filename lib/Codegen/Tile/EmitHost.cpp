//===- EmitHost.cpp - Turn tile kernels into host functions ---------------===//

#include "lib/Codegen/Tile/Passes.h"

#include "lib/Codegen/Cpu/HostKernels.h"
#include "lib/Codegen/Tile/HostEmitter.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace tensorc {
#define GEN_PASS_DEF_TILEEMITCPU
#include "lib/Codegen/Tile/Passes.h.inc"
} // namespace tensorc

using namespace mlir;
using namespace tensorc;
using namespace tensorc::codegen;

/// For each thread.
static constexpr int64_t kMostScratchBytes = int64_t{256} << 20;

static LogicalResult emitKernel(tile::KernelOp kernel, ModuleOp kernels,
                                size_t number, const schedule::CpuInfo &cpu) {
  auto outside =
      ImplicitLocOpBuilder::atBlockEnd(kernel.getLoc(), kernels.getBody());
  SmallVector<Type> types = {outside.getI64Type()};
  types.append(lowerParameterTypes(kernel, 0));
  types.push_back(LLVM::LLVMPointerType::get(kernel.getContext()));
  auto function =
      func::FuncOp::create(outside, nameEmittedKernel(kernel, number),
                           outside.getFunctionType(types, {}));

  KernelBuilder b(kernel.getLoc(), function.addEntryBlock());
  ValueRange parameters = function.getArguments().drop_front();
  Program program(
      b, kernel, parameters,
      b.convert<arith::TruncIOp>(b.getI32Type(), function.getArgument(0)), 0);
  HostScratch scratch(b, parameters.back());
  HostTiles tiles(program, scratch);
  for (auto [declared, emitted] : llvm::zip(kernel.getArguments(), parameters))
    tiles.setScalar(declared, emitted);
  HostEmitter(program, tiles, cpu).emitBlock(kernel.front());
  func::ReturnOp::create(b);

  int64_t bytes = scratch.place();
  if (bytes > kMostScratchBytes)
    return emitError(kernel.getLoc(), "the tiles of kernel '")
           << kernel.getName() << "' need " << bytes
           << " bytes of scratch memory at once, but a program on the CPU may "
              "have "
           << kMostScratchBytes;
  declareScratch(function, bytes);
  // The grid is not known yet, so each program is deemed worth a thread.
  reduceToDeclaration(kernel, function.getName(), INT32_MAX, bytes);
  return success();
}

namespace {
struct TileEmitCpu : tensorc::impl::TileEmitCpuBase<TileEmitCpu> {
  using Base::Base;

  void runOnOperation() override {
    for (auto [number, kernel] :
         llvm::enumerate(getOperation().getOps<tile::KernelOp>()))
      if (!kernel.isExternal() &&
          failed(emitKernel(kernel, getHostKernels(getOperation()), number,
                            schedule::describeCpu(*features))))
        return signalPassFailure();
  }
};
} // namespace
