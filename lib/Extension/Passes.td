//===- Passes.td - Ops from outside tensorc ----------------*- tablegen -*-===//

include "mlir/Pass/PassBase.td"

def LowerOps : Pass<"tc-lower-ops", "::mlir::ModuleOp"> {
  let summary = "Replaces each op that has a LoweringInterface with its lowering";
  let description = [{
    Goes on until no such op is left, and verifies what the lowerings built.
  }];
}

def AdaptLinalg : Pass<"tc-adapt-linalg", "::mlir::ModuleOp"> {
  let summary = "Rewrites the usual companions of linalg into ops that fuse";
  let description = [{
    A named pointwise op becomes a generic, `linalg.index` a read of a `tc.iota`,
    `tensor.extract_slice` a `tc.slice`, and `tensor.expand_shape` and
    `tensor.collapse_shape` a `tc.reshape`. Any that has no such form stays, for a
    later pass to refuse.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::tensorc::tc::TcDialect"];
}
