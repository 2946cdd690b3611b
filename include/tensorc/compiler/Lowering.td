//===- Lowering.td - How an op joins tensorc ---------------*- tablegen -*-===//

#ifndef TENSORC_COMPILER_LOWERING_TD
#define TENSORC_COMPILER_LOWERING_TD

include "mlir/IR/OpBase.td"

def Tensorc_LoweringInterface : OpInterface<"LoweringInterface"> {
  let cppNamespace = "::tensorc::compiler";
  let description = [{
    An op that can say what it computes in terms that tensorc knows: `tc`,
    linalg, a call of a `tile.kernel`, or other ops with this interface.
  }];
  let methods = [
    InterfaceMethod<[{
        Builds a value for each result. The builder stands before the op and has
        its location. The caller replaces the op, so this must leave it in place.
      }],
      "::mlir::FailureOr<::llvm::SmallVector<::mlir::Value>>", "lower",
      (ins "::mlir::ImplicitLocOpBuilder &":$b)>
  ];
}

def Tensorc_DerivativeInterface : OpInterface<"DerivativeInterface"> {
  let cppNamespace = "::tensorc::compiler";
  let description = [{
    The derivative rule of an op on tensors. An op without one is differentiated
    through its lowering, which works if that is `tc`.

    Each method is called once for each operand that varies, and may use the op's
    operands and results. It gives a null value for zero, and fails if the op has
    no derivative with respect to that operand.
  }];
  let methods = [
    InterfaceMethod<"How each result changes as `operand` changes by `tangent`.",
      "::mlir::FailureOr<::llvm::SmallVector<::mlir::Value>>", "buildJvp",
      (ins "::mlir::ImplicitLocOpBuilder &":$b, "unsigned":$operand,
           "::mlir::Value":$tangent)>,
    InterfaceMethod<"The cotangent of `operand`, given one for each result.",
      "::mlir::FailureOr<::mlir::Value>", "buildVjp",
      (ins "::mlir::ImplicitLocOpBuilder &":$b, "unsigned":$operand,
           "::mlir::ValueRange":$cotangents)>
  ];
}

#endif // TENSORC_COMPILER_LOWERING_TD
