//===- Passes.td - Passes on tile kernels ------------------*- tablegen -*-===//

include "mlir/Pass/PassBase.td"

def TileExpand : Pass<"tile-expand", "::mlir::ModuleOp"> {
  let summary = "Ready each tile kernel for the emitters of every target";
  let description = [{
    Reports an op or a type that they cannot take. Afterwards:

    - there is no `load_block`, `store_block` or `cat`, and no `join` or `split`
      of scalars;
    - no `dot` sums in `f16`, or starts from zero only to be added to a tile;
    - the condition of a `select` has its operands' shape;
    - a loop that moves a whole tile by one distance carries only the distance;
    - a combiner has only elementwise ops, and uses nothing from outside;
    - the kernel is canonical, with no repeated or loop-invariant work.
  }];
}
