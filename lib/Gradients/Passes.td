//===- Passes.td - Differentiation -------------------------*- tablegen -*-===//

include "mlir/Pass/PassBase.td"

def Differentiate : Pass<"tc-differentiate", "::mlir::ModuleOp"> {
  let summary = "Replaces each tc.jvp and tc.vjp with the ops that compute it";
  let description = [{
    Works from the top of a function down, so a derivative may be differentiated
    in turn. Leaves no `tc.detach`, and nothing that only the replaced ops used.
    A function with none of these three ops stays as it is. A plugin's op that
    lies in the way, and has no derivative rule, is lowered first.
  }];
}
