//===- Passes.td - Passes that cut einsums into slices -----*- tablegen -*-===//

include "mlir/Pass/PassBase.td"

def SliceContractions : Pass<"tc-slice-contractions", "::mlir::ModuleOp"> {
  let summary = "Runs einsums in slices, so that the workspace keeps to a limit";
  let description = [{
    Requires `-tc-bind-extents`, and leaves dynamic functions and those that fit
    as they are. The work of any other moves to private functions, as
    `lib/Transforms/Plan/Stages.h` describes. It is an error if a function has
    an einsum with intermediates, and no slices make it fit.

    An einsum may get another order if it has `may_reorder`, or if it has no
    `path` and is not `left_to_right`.
  }];
  let options = [Option<"memoryLimit", "memory-limit", "int64_t", "-1",
                        "The most bytes of workspace; negative means no limit">];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::complex::ComplexDialect",
                           "::mlir::linalg::LinalgDialect",
                           "::mlir::memref::MemRefDialect",
                           "::mlir::tensor::TensorDialect",
                           "::tensorc::plan::PlanDialect"];
}
