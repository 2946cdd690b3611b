//===- Passes.td - Passes that emit tile kernels -----------*- tablegen -*-===//

include "mlir/Pass/PassBase.td"

def TileEmitCpu : Pass<"tile-emit-cpu", "::mlir::ModuleOp"> {
  let summary = "Turn tile kernels into host functions";
  let description = [{
    Requires `-tile-expand`. Each kernel becomes a function in `module @kernels`
    whose block is one program, and whose tiles lie in its scratch memory.
  }];
  let options = [ListOption<"features", "features", "std::string",
                            "What the processor adds to the baseline, as avx">];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::func::FuncDialect",
                           "::mlir::LLVM::LLVMDialect",
                           "::mlir::scf::SCFDialect",
                           "::mlir::vector::VectorDialect"];
}
