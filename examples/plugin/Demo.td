//===- Demo.td - Ops that tensorc does not have ------------*- tablegen -*-===//

include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "tensorc/compiler/Lowering.td"

def Demo_Dialect : Dialect {
  let name = "demo";
  let cppNamespace = "::demo";
}

def Demo_RotaryOp : Op<Demo_Dialect, "rotary", [
    Pure, SameOperandsAndResultType,
    DeclareOpInterfaceMethods<Tensorc_LoweringInterface>,
    DeclareOpInterfaceMethods<Tensorc_DerivativeInterface>]> {
  let summary = "Rotary position embedding";
  let description = [{
    The axes are positions, heads and 2n features. At the position p, the
    features i and n + i are a point that turns by the angle p / 10000^(i / n),
    or with `inverse` back by it.
  }];
  let arguments = (ins 3DTensorOf<[F32]>:$input, UnitAttr:$inverse);
  let results = (outs 3DTensorOf<[F32]>:$result);
  let assemblyFormat = "$input (`inverse` $inverse^)? attr-dict `:` type($input)";
  let hasVerifier = 1;
}
