//===- DerivativeOps.td - Requests for derivatives ---------*- tablegen -*-===//
//
// -tc-differentiate replaces these ops, so no other pass knows them.
//
//===----------------------------------------------------------------------===//

include "dialects/Tc/TcOps.td"

class Tc_DerivativeOp<string mnemonic>
    : Op<Tc_Dialect, mnemonic, [Pure, AttrSizedOperandSegments]> {
  let arguments = (ins Variadic<Tc_Tensor>:$outputs,
                       Variadic<Tc_Tensor>:$variables,
                       Variadic<Tc_Tensor>:$seeds);
  let results = (outs Variadic<Tc_Tensor>:$results);
  let assemblyFormat = [{
    ` ` `(` $outputs `)` `wrt` ` ` `(` $variables `)` `seeds` ` ` `(` $seeds `)`
    attr-dict `:` functional-type(operands, results)
  }];
  let hasVerifier = 1;
}

def Tc_JvpOp : Tc_DerivativeOp<"jvp"> {
  let summary = "How the outputs change as the variables move along the seeds";
  let description = [{
    Constraints:

    * (C1) The variables are real or complex.
    * (C2) The seeds have the variables' types.
    * (C3) The results have the outputs' types.
  }];
}

def Tc_VjpOp : Tc_DerivativeOp<"vjp"> {
  let summary = "The gradients of the outputs' sum, weighted by the seeds";
  let description = [{
    Constraints:

    * (C1) The variables are real or complex.
    * (C2) The seeds have the outputs' types.
    * (C3) The results have the variables' types.
  }];
}

def Tc_DetachOp : Op<Tc_Dialect, "detach",
                     [Pure, AllTypesMatch<["input", "result"]>]> {
  let summary = "The same tensor, which derivatives take for a constant";
  let arguments = (ins Tc_Tensor:$input);
  let results = (outs Tc_Tensor:$result);
  let assemblyFormat = "$input attr-dict `:` type($input)";
}
