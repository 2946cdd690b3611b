//===- Passes.td - Passes that map tile kernels onto threads -*- tablegen -*-=//

include "mlir/Pass/PassBase.td"

def MarkWindows : Pass<"simt-mark-windows", "::mlir::ModuleOp"> {
  let summary = "Keep the operands of descriptor loads, for TMA";
  let description = [{
    Comes before `-tile-expand`, and only where the GPU has TMA.
  }];
  let dependentDialects = ["::tensorc::simt::SimtDialect"];
}

def PermuteLoads : Pass<"simt-permute-loads", "::mlir::ModuleOp"> {
  let summary = "Let a load that is only permuted permute its pointers";
  let description = [{
    Pointers can be recomputed in any layout, which values cannot.
  }];
}

def AssignLayouts : Pass<"simt-assign-layouts", "::mlir::ModuleOp"> {
  let summary = "Decide which thread holds which element of each tile";
  let description = [{
    Requires `-tile-expand`. Every tile gets a layout, every access a vector
    width, and every `tile.dot` becomes a `simt.dot`. An op's tiles then have
    layouts that let each thread work alone, or with `simt.convert` in between.
  }];
  let options = [Option<"arch", "arch", "std::string", [{"sm_90a"}],
                        "The GPU architecture">];
  let dependentDialects = ["::tensorc::simt::SimtDialect"];
}

def Prefetch : Pass<"simt-prefetch", "::mlir::ModuleOp"> {
  let summary = "Fetch the factors of a loop's products some iterations ahead";
  let description = [{
    Requires layouts. In an `scf.for` that writes no memory, a load that only
    feeds products becomes copies into a ring of `num_stages` stages.
  }];
  let dependentDialects = ["::tensorc::plan::PlanDialect"];
}

def OrderAccesses : Pass<"simt-order-accesses", "::mlir::ModuleOp"> {
  let summary = "Put barriers between accesses that different threads may share";
  let description = [{
    Requires layouts. Accesses through one parameter then take effect in the
    program's order, but for those of one op in different iterations, and for a
    read and then a write of a tile of pointers that repeats an address.
  }];
}
