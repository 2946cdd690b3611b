//===- ConvertKernelsToLlvm.cpp - Kernels to the llvm dialect -------------===//

#include "lib/Target/Passes.h"

#include "lib/Target/ExpandFp8.h"
#include "lib/Target/ExpandMath.h"
#include "lib/Target/HostExp.h"

#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ComplexToLLVM/ComplexToLLVM.h"
#include "mlir/Conversion/ComplexToStandard/ComplexToStandard.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/GPUToNVVM/GPUToNVVMPass.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/MathToLibm/MathToLibm.h"
#include "mlir/Conversion/NVVMToLLVM/NVVMToLLVM.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVM.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Transforms/DialectConversion.h"

namespace tensorc {
#define GEN_PASS_DEF_CONVERTKERNELSTOLLVM
#include "lib/Target/Passes.h.inc"
} // namespace tensorc

using namespace mlir;
using namespace tensorc;

Operation *target::findKernels(ModuleOp program) {
  Operation *kernels = program.lookupSymbol("kernels");
  return isa_and_present<gpu::GPUModuleOp, ModuleOp>(kernels) ? kernels
                                                              : nullptr;
}

template <typename... Ops>
static void dropPatternsFor(RewritePatternSet &patterns) {
  llvm::erase_if(patterns.getNativePatterns(), [](const auto &pattern) {
    std::optional<OperationName> root = pattern->getRootKind();
    return root && ((root->getStringRef() == Ops::getOperationName()) || ...);
  });
}

/// These outrank the common patterns, which also match math ops.
static void addGpuPatterns(LLVMTypeConverter &types,
                           RewritePatternSet &patterns) {
  configureGpuToNVVMTypeConverter(types);
  populateGpuToNVVMConversionPatterns(types, patterns, /*benefit=*/2);
  populateNVVMToLLVMConversionPatterns(patterns);
  // NVPTX has instructions for these, so libdevice need not be loaded.
  dropPatternsFor<arith::MaxNumFOp, arith::MinNumFOp, math::AbsFOp,
                  math::AbsIOp, math::CeilOp, math::CopySignOp, math::FloorOp,
                  math::FmaOp, math::RoundEvenOp, math::RsqrtOp, math::SqrtOp>(
      patterns);
}

/// Math becomes LLVM's intrinsics, but for two that would lose their accuracy.
static void addMathPatterns(const LLVMTypeConverter &types,
                            RewritePatternSet &patterns) {
  RewritePatternSet math(patterns.getContext());
  populateMathToLLVMConversionPatterns(types, math);
  dropPatternsFor<math::ExpM1Op, math::Log1pOp>(math);
  for (std::unique_ptr<RewritePattern> &pattern : math.getNativePatterns())
    patterns.add(std::move(pattern));
}

static void addCommonPatterns(const LLVMTypeConverter &types,
                              RewritePatternSet &patterns) {
  populateSCFToControlFlowConversionPatterns(patterns);
  populateComplexToLLVMConversionPatterns(types, patterns);
  arith::populateCeilFloorDivExpandOpsPatterns(patterns);
  arith::populateArithToLLVMConversionPatterns(types, patterns);
  addMathPatterns(types, patterns);
  populateVectorToLLVMConversionPatterns(types, patterns);
  cf::populateControlFlowToLLVMConversionPatterns(types, patterns);
  populateFuncToLLVMConversionPatterns(types, patterns);
  ub::populateUBToLLVMConversionPatterns(types, patterns);
}

/// Rewrites the complex ops that have no direct lowering into real arithmetic.
/// Those patterns cannot share a conversion with ones that change types.
static LogicalResult expandComplexOps(Operation *kernels) {
  ConversionTarget legal(*kernels->getContext());
  legal.addLegalDialect<arith::ArithDialect, math::MathDialect>();
  legal.addLegalOp<complex::AddOp, complex::ConstantOp, complex::CreateOp,
                   complex::ImOp, complex::MulOp, complex::ReOp,
                   complex::SubOp>();
  SmallVector<Operation *> ops;
  kernels->walk([&](Operation *op) {
    if (isa_and_present<complex::ComplexDialect>(op->getDialect()) &&
        !legal.isLegal(op))
      ops.push_back(op);
  });
  if (ops.empty())
    return success();
  RewritePatternSet patterns(kernels->getContext());
  populateComplexToStandardConversionPatterns(patterns);
  return applyFullConversion(ops, legal, std::move(patterns));
}

/// An nvvm op that LLVM has no intrinsic for becomes inline assembly.
static bool hasIntrinsic(Operation *op) {
  auto builder = dyn_cast<NVVM::BasicPtxBuilderInterface>(op);
  return !builder || builder.hasIntrinsic();
}

namespace {
/// A tensor map. MLIR 22 drops `llvm.byval` when it converts a gpu.func, and
/// refuses `nvvm.grid_constant` before that, so both are set afterwards.
struct ByValueParameter {
  StringAttr kernel;
  unsigned index;
  Attribute type;
};
} // namespace

static SmallVector<ByValueParameter> findByValueParameters(Operation *kernels) {
  SmallVector<ByValueParameter> found;
  for (auto kernel : kernels->getRegion(0).getOps<gpu::GPUFuncOp>())
    for (unsigned index = 0; index < kernel.getNumArguments(); ++index)
      if (Attribute type =
              kernel.getArgAttr(index, LLVM::LLVMDialect::getByValAttrName()))
        found.push_back({kernel.getNameAttr(), index, type});
  return found;
}

static void restore(const ByValueParameter &parameter, Operation *kernels) {
  auto kernel = cast<LLVM::LLVMFuncOp>(
      SymbolTable::lookupSymbolIn(kernels, parameter.kernel));
  kernel.setArgAttr(parameter.index, LLVM::LLVMDialect::getByValAttrName(),
                    parameter.type);
  kernel.setArgAttr(parameter.index,
                    NVVM::NVVMDialect::getGridConstantAttrName(),
                    UnitAttr::get(kernel.getContext()));
}

namespace {
struct ConvertKernelsToLlvm
    : tensorc::impl::ConvertKernelsToLlvmBase<ConvertKernelsToLlvm> {
  using Base::Base;

  void runOnOperation() override {
    Operation *kernels = target::findKernels(getOperation());
    if (!kernels)
      return;
    target::expandRoundingModes(kernels);
    target::expandFp8(kernels, fp8Instructions);
    if (failed(expandComplexOps(kernels)) ||
        failed(target::expandMathOps(kernels)))
      return signalPassFailure();
    bool forGpu = isa<gpu::GPUModuleOp>(kernels);
    if (!forGpu)
      target::inlineExponentials(kernels);

    LLVMTypeConverter types(&getContext());
    RewritePatternSet patterns(&getContext());
    if (forGpu)
      addGpuPatterns(types, patterns);
    else
      populateMathToLibmConversionPatterns(patterns, /*benefit=*/0);
    addCommonPatterns(types, patterns);

    ConversionTarget legal(getContext());
    legal.addLegalOp<ModuleOp, gpu::GPUModuleOp>();
    legal.addLegalDialect<LLVM::LLVMDialect>();
    legal.addDynamicallyLegalDialect<NVVM::NVVMDialect>(hasIntrinsic);

    SmallVector<ByValueParameter> byValue = findByValueParameters(kernels);
    // Unrolled kernels are long: visit each op once, and keep no undo log.
    ConversionConfig config;
    config.allowPatternRollback = false;
    config.foldingMode = DialectConversionFoldingMode::AfterPatterns;
    if (failed(
            applyFullConversion(kernels, legal, std::move(patterns), config)))
      return signalPassFailure();
    for (const ByValueParameter &parameter : byValue)
      restore(parameter, kernels);
  }
};
} // namespace
