//===- Passes.td - Fitting tile kernels to their launches --*- tablegen -*-===//

include "mlir/Pass/PassBase.td"

def SpecializeCalls : Pass<"tile-specialize-calls", "::mlir::ModuleOp"> {
  let summary = "Gives each call a version of its tile kernel";
  let description = [{
    In a version, the call's constants stand in place of their parameters, and
    `tile.multiple_of` is what is known of the other arguments. Equal calls
    share one. Private kernels that nothing calls are erased.
  }];
}

def MarkReadOnly : Pass<"tile-mark-read-only", "::mlir::ModuleOp"> {
  let summary = "Lists the parameters that a public tile kernel never writes through";
}

def LowerReports : Pass<"tile-lower-reports", "::mlir::ModuleOp"> {
  let summary = "Turns tile.print and tile.assert into writes to a buffer";
  let description = [{
    The buffer becomes the kernel's last parameter, and `plan.reports` says how
    to read it. What follows an assertion runs only if that holds. No emitter
    sees either op.
  }];
}
