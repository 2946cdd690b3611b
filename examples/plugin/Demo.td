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

class Demo_Static<Type element, int rank>
    : RankedTensorOf<[element], [HasStaticShapePred, HasAnyRankOfPred<[rank]>],
                     "static " # rank # "D tensor">;

def Demo_LookupOp : Op<Demo_Dialect, "lookup", [
    Pure, DeclareOpInterfaceMethods<Tensorc_LoweringInterface>]> {
  let summary = "The rows of a table that the ids name, and zeros where they name none";
  let arguments = (ins Demo_Static<F32, 2>:$table, Demo_Static<I32, 1>:$ids);
  let results = (outs Demo_Static<F32, 2>:$result);
  let assemblyFormat = [{
    $table `[` $ids `]` attr-dict `:` functional-type(operands, results)
  }];
  let hasVerifier = 1;
}
