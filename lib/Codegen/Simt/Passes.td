//===- Passes.td - The pass that emits tile kernels --------*- tablegen -*-===//

include "mlir/Pass/PassBase.td"

def EmitSimt : Pass<"simt-emit", "::mlir::ModuleOp"> {
  let summary = "Turn tile kernels into GPU kernels";
  let description = [{
    Requires `-simt-assign-layouts` for the same architecture. Each kernel
    becomes a function in `gpu.module @kernels`, in which a tile is a thread's
    registers. Shared memory is shared out here, with the barriers for its reuse.
  }];
  let options = [Option<"arch", "arch", "std::string", [{"sm_90a"}],
                        "The GPU architecture">];
  let dependentDialects = ["::mlir::complex::ComplexDialect",
                           "::mlir::gpu::GPUDialect",
                           "::mlir::LLVM::LLVMDialect",
                           "::mlir::NVVM::NVVMDialect",
                           "::mlir::vector::VectorDialect"];
}
