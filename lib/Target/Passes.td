//===- Passes.td - The last pass on MLIR -------------------*- tablegen -*-===//

include "mlir/Pass/PassBase.td"

def ConvertKernelsToLlvm : Pass<"tc-convert-to-llvm", "::mlir::ModuleOp"> {
  let summary = "Converts the kernels to the llvm and nvvm dialects";
  let description = [{
    Rewrites the nested module `@kernels`, and nothing outside it. Kernels may
    use arith, math, complex, scf, cf, one-dimensional vectors and the llvm
    dialect, and in a `gpu.module` also gpu and nvvm; they hold no memrefs.

    A GPU kernel's `known_block_size` becomes `nvvm.maxntid`. Its other
    attributes, those of its parameters, and the `loop_annotation` of an
    `scf.for` are kept. Math with no instruction becomes calls of libdevice or
    libm, in f32 for narrower floats.
  }];
  let options = [
    Option<"fp8Instructions", "fp8-instructions", "bool", "false",
           "Convert f8E4M3FN with the instructions of sm_90">
  ];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::cf::ControlFlowDialect",
    "::mlir::LLVM::LLVMDialect", "::mlir::math::MathDialect",
    "::mlir::NVVM::NVVMDialect", "::mlir::scf::SCFDialect",
    "::mlir::vector::VectorDialect"
  ];
}
