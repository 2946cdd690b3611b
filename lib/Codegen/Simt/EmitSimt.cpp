//===- EmitSimt.cpp - Turn tile kernels into GPU kernels ------------------===//

#include "lib/Codegen/GpuKernels.h"
#include "lib/Codegen/Kit/TileCopy.h"
#include "lib/Codegen/Simt/Passes.h"
#include "lib/Codegen/Simt/Threads.h"

#include "lib/Transforms/Tile/Support.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/TypeSwitch.h"

namespace tensorc {
#define GEN_PASS_DEF_EMITSIMT
#include "lib/Codegen/Simt/Passes.h.inc"
} // namespace tensorc

using namespace mlir;
using namespace tensorc;
using namespace tensorc::codegen;

static void emitElementwise(Threads &threads, Operation *op) {
  SmallVector<Held> results = llvm::map_to_vector(
      op->getResults(), [&](Value result) { return threads.blank(result); });
  // Broadcasts put one value in many registers.
  std::map<SmallVector<void *, 3>, Values> computed;
  for (size_t number : llvm::seq(results[0].registers.size())) {
    Values operands;
    SmallVector<void *, 3> key;
    for (Value operand : op->getOperands()) {
      const Values &registers = threads.get(operand).registers;
      operands.push_back(registers[number % registers.size()]);
      key.push_back(operands.back().getAsOpaquePointer());
    }
    Values &scalars = computed[key];
    if (scalars.empty())
      scalars = threads.program.compute(op, operands);
    for (auto [result, scalar] : llvm::zip_equal(results, scalars))
      result.registers[number] = scalar;
  }
  for (auto [value, result] : llvm::zip_equal(op->getResults(), results))
    threads.held[value] = std::move(result);
}

static void emitRange(Threads &threads, tile::ArangeOp op) {
  Index first = threads.firstElement(threads.blank(op).layout) +
                op.getStartAttr().getInt();
  threads.define(op,
                 [&](int64_t element) { return (first + element).value(); });
}

static SmallVector<Type> registerTypes(const Threads &threads,
                                       ValueRange values) {
  SmallVector<Type> types;
  for (Value value : values)
    types.append(threads.blank(value).registers.size(),
                 threads.program.lower(value.getType()));
  return types;
}

static void bind(Threads &threads, ValueRange values, ValueRange registers) {
  auto next = registers.begin();
  for (Value value : values)
    threads.define(value, [&](int64_t) { return *next++; });
}

static LogicalResult emitBlock(Threads &threads, Block &block);

/// All threads take the same path, so an op of scf stays what it is, with
/// registers for tiles.
static LogicalResult emitControlFlow(Threads &threads, Operation *op) {
  KernelBuilder &b = threads.builder;
  Values operands;
  for (Value operand : op->getOperands())
    operands.append(threads.get(operand).registers);
  threads.arena.endBlock();
  Operation *emitted = b.insert(Operation::create(
      op->getLoc(), op->getName(), registerTypes(threads, op->getResults()),
      operands, NamedAttrList(), op->getPropertiesStorage(), {},
      op->getNumRegions()));
  for (auto [from, to] : llvm::zip(op->getRegions(), emitted->getRegions())) {
    if (from.empty())
      continue;
    OpBuilder::InsertionGuard guard(b);
    SmallVector<Type> types = registerTypes(threads, from.getArguments());
    b.createBlock(&to, {}, types,
                  SmallVector<Location>(types.size(), b.getLoc()));
    bind(threads, from.getArguments(), to.getArguments());
    if (failed(emitBlock(threads, from.front())))
      return failure();
  }
  bind(threads, op->getResults(), emitted->getResults());
  return success();
}

static LogicalResult emitOp(Threads &threads, Operation *op) {
  if (isa<scf::SCFDialect>(op->getDialect()))
    return emitControlFlow(threads, op);
  if (tile::isElementwise(op))
    return emitElementwise(threads, op), success();
  if (std::optional<schedule::BitMap> bits = simt::findSourceBits(op))
    return emitRearrangement(threads, op, *bits), success();

  bool isKnown = true;
  TypeSwitch<Operation *>(op)
      .Case<tile::LoadOp, tile::StoreOp, tile::AtomicRmwOp, tile::AtomicCasOp,
            tile::ReduceOp, tile::ScanOp, tile::HistogramOp, simt::ConvertOp,
            simt::ShareOp, simt::CopyOp, simt::DotOp, simt::AwaitDotOp,
            simt::OpenRingOp, simt::FillOp, simt::AwaitFillOp, simt::ReleaseOp,
            simt::CloseRingOp>([&](auto known) { emit(threads, known); })
      .Case([&](tile::ArangeOp range) { emitRange(threads, range); })
      .Case([&](simt::WindowOp window) {
        bind(threads, window.getResult(), threads.get(window.getBase(), 0));
      })
      .Case([&](tile::BarrierOp) { threads.arena.barrier(); })
      .Case([&](simt::StageOp stage) {
        int64_t bytes = stage.getType().getFactorTile().shared.bytes;
        Index index = threads.index(stage.getIndex());
        threads.starts.try_emplace(stage, threads.starts.at(stage.getRing()) +
                                              index * bytes);
      })
      .Case([&](simt::CommitCopiesOp) { commitCopies(threads.block); })
      .Case([&](simt::AwaitCopiesOp await) {
        awaitCopies(threads.block, await.getPending(), threads.usesWgmma);
        threads.arena.noteBarrier();
      })
      .Case<simt::AllocOp, tile::ReturnOp>([](auto) {})
      .Default([&](Operation *) { isKnown = false; });
  return isKnown ? success() : op->emitOpError("cannot be emitted for a GPU");
}

/// The op of its own block that uses the result of `op` last.
static Operation *findLastUser(Operation *op) {
  Operation *last = op;
  for (Operation *user : op->getUsers())
    if (user = op->getBlock()->findAncestorOpInBlock(*user);
        last->isBeforeInBlock(user))
      last = user;
  return last;
}

static LogicalResult emitBlock(Threads &threads, Block &block) {
  KernelBuilder &b = threads.builder;
  DenseMap<Operation *, SmallVector<int64_t>> freedAfter;
  for (Operation &op : block) {
    b.setLoc(op.getLoc());
    if (isa<simt::AllocOp, simt::ShareOp>(op)) {
      auto type = cast<simt::SharedType>(op.getResult(0).getType());
      int64_t start = threads.arena.allocate(type.getStages() *
                                             type.getFactorTile().shared.bytes);
      threads.starts.try_emplace(op.getResult(0), b, b.getI32Type(), start);
      freedAfter[findLastUser(&op)].push_back(start);
    }
    if (failed(emitOp(threads, &op)))
      return failure();
    for (int64_t start : freedAfter.lookup(&op))
      threads.arena.release(start);
  }
  return success();
}

static LogicalResult emitKernel(tile::KernelOp kernel, gpu::GPUModuleOp kernels,
                                size_t number,
                                const schedule::DeviceInfo &device) {
  auto global = static_cast<unsigned>(NVVM::NVVMMemorySpace::Global);
  int64_t threadCount = simt::countThreads(kernel);
  SetVector<Attribute> maps;
  kernel.walk([&](simt::FillOp fill) { maps.insert_range(fill.getMaps()); });
  gpu::GPUFuncOp function = declareKernel(
      kernel.getLoc(), kernels, nameEmittedKernel(kernel, number),
      lowerParameterTypes(kernel, global), maps.size(), threadCount);
  KernelBuilder b(kernel.getLoc(), &function.front());
  ThreadBlock block(b, threadCount, b.getI32Type());
  Program program(b, kernel, function.getArguments(), block.number.value(),
                  global);
  bool usesWgmma = false;
  kernel.walk([&](simt::DotOp dot) {
    usesWgmma |= dot.getUnit() == simt::Unit::Wgmma;
  });
  Threads threads(program, block, device, usesWgmma);
  bind(threads, kernel.getArguments(), function.getArguments());
  for (auto [map, parameter] :
       llvm::zip(maps, function.getArguments().take_back(maps.size())))
    threads.tensorMaps[map] = parameter;
  if (failed(emitBlock(threads, kernel.getBody().front())))
    return failure();
  gpu::ReturnOp::create(b);
  // Of a vector's pointers and masks, only the first were needed.
  simt::eraseDeadOps(function);

  int64_t sharedBytes = threads.arena.peakBytes();
  if (sharedBytes > device.sharedBytesPerBlock())
    return emitError(kernel.getLoc())
           << "kernel '" << kernel.getName() << "' needs " << sharedBytes
           << " bytes of shared memory, and a block has "
           << device.sharedBytesPerBlock()
           << "; use smaller blocks or fewer stages";
  reduceToDeclaration(kernel, function.getName(), threadCount, sharedBytes);
  if (!maps.empty())
    kernel->setAttr(kTensorMapsAttr, b.getArrayAttr(maps.getArrayRef()));
  return success();
}

namespace {
struct EmitSimt : tensorc::impl::EmitSimtBase<EmitSimt> {
  using Base::Base;

  void runOnOperation() override {
    auto all = llvm::to_vector(getOperation().getOps<tile::KernelOp>());
    for (auto [number, kernel] : llvm::enumerate(all)) {
      if (kernel.isExternal())
        continue;
      Result<schedule::DeviceInfo> device = schedule::describeArch(arch);
      if (!device.ok())
        emitError(kernel.getLoc(), device.status().message());
      if (!device.ok() ||
          failed(emitKernel(kernel, getGpuKernels(getOperation()), number,
                            *device)))
        return signalPassFailure();
    }
  }
};
} // namespace
