//===- Registration.cpp - The dialects and passes in use ------------------===//

#include "lib/Pipeline/Pipeline.h"

#include "dialects/Plan/PlanOps.h"
#include "dialects/Tc/TcOps.h"
#include "dialects/Tile/TileOps.h"
#include "lib/Codegen/Passes.h"
#include "lib/Codegen/Simt/Passes.h"
#include "lib/Codegen/Tile/Passes.h"
#include "lib/Extension/Passes.h"
#include "lib/Gradients/Passes.h"
#include "lib/Pipeline/TargetOption.h"
#include "lib/Slicing/Passes.h"
#include "lib/Target/Passes.h"
#include "lib/Transforms/Launch/Passes.h"
#include "lib/Transforms/Plan/Passes.h"
#include "lib/Transforms/Simt/Passes.h"
#include "lib/Transforms/Tc/Passes.h"
#include "lib/Transforms/Tile/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SparseTensor/IR/SparseTensor.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/GPU/GPUToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/NVVM/NVVMToLLVMIRTranslation.h"

using namespace mlir;
using namespace tensorc;

void tensorc::registerDialects(DialectRegistry &registry) {
  registry.insert<tc::TcDialect, tile::TileDialect,
                  sparse_tensor::SparseTensorDialect>();
  registry.insert<plan::PlanDialect, simt::SimtDialect, arith::ArithDialect,
                  cf::ControlFlowDialect, complex::ComplexDialect,
                  func::FuncDialect, gpu::GPUDialect, linalg::LinalgDialect,
                  LLVM::LLVMDialect, math::MathDialect, memref::MemRefDialect,
                  NVVM::NVVMDialect, scf::SCFDialect, tensor::TensorDialect,
                  ub::UBDialect, vector::VectorDialect>();
  registerBuiltinDialectTranslation(registry);
  registerGPUDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
  registerNVVMDialectTranslation(registry);
}

namespace {
struct PipelineOptions : PassPipelineOptions<PipelineOptions> {
  Option<Target> target{*this, "target", llvm::cl::desc(kTargetHelp),
                        llvm::cl::init(Target::Cuda), targetNames()};
  Option<std::string> arch{*this, "arch", llvm::cl::desc(kArchHelp),
                           llvm::cl::init(kDefaultArch)};
  Option<std::string> schedule{*this, "schedule",
                               llvm::cl::desc(kScheduleHelp)};
};
} // namespace

void tensorc::registerPasses() {
  registerGradientPasses();
  registerExtensionPasses();
  registerTcPasses();
  registerPlanPasses();
  registerTileTransformsPasses();
  registerLaunchPasses();
  registerSlicingPasses();
  registerCodegenPasses();
  registerTileCodegenPasses();
  registerTargetPasses();
  registerSimtPasses();
  registerSimtCodegenPasses();
  PassPipelineRegistration<PipelineOptions>(
      "tc-pipeline", "Every pass, from tc down to the llvm and nvvm dialects",
      [](OpPassManager &passes, const PipelineOptions &options) {
        buildPipeline(passes, {options.target, options.arch, options.schedule});
      });
}
