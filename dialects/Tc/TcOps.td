//===- TcOps.td - The tc dialect ---------------------------*- tablegen -*-===//

include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Tc_Dialect : Dialect {
  let name = "tc";
  let cppNamespace = "::tensorc::tc";
  let summary = "Operations on whole tensors";
  let description = [{
    The input of tensorc. A program is a `func.func` on tensors of static shape.
    An argument may also be a scalar of an element type, given at run time.
    Ops carry explicit types: promotion is the front ends' job. The element
    types are `i1` (bool), `i8` to `i64` (signed), `ui8` to `ui64`, `f16`,
    `bf16`, `f32`, `f64`, `complex<f32>` and `complex<f64>`.

    A function's arguments and results may say how they lie in memory:

    | Attribute | Meaning | Default |
    | --- | --- | --- |
    | `tc.strides = array<i64: 1, 128>` | in elements; zero and negative are allowed | row-major |
    | `tc.alignment = 4` | in bytes, of the element whose indices are all zero | 16 |
    | `tc.unsigned` | the signless integers stand for unsigned ones; set by `-tc-to-linalg` | signed |
    | `tc.old_result = 0` | the argument is what that result's memory holds before the call, and the caller does not pass it | passed |

    Constraints:

    * (A1) `tc.strides` has one stride for each axis of a static shape, and the
      offsets in bytes fit in 64 bits.
    * (A2) A result does not overlap itself: no two indices reach one element.
    * (A3) `tc.alignment` is a power of two, from the size of an element (of one
      part, for complex numbers) up to 2^31.
    * (A4) `tc.unsigned` has no value, and marks signless integers other than `i1`.
    * (A5) There are no other `tc` attributes.
    * (A6) `tc.old_result` marks an argument, and names a tensor result with the
      same type and the same attributes otherwise.
  }];
  let hasRegionArgAttrVerify = 1;
  let hasRegionResultAttrVerify = 1;
  let extraClassDeclaration = [{
    static constexpr ::llvm::StringLiteral kStrides = "tc.strides";
    static constexpr ::llvm::StringLiteral kAlignment = "tc.alignment";
    static constexpr ::llvm::StringLiteral kUnsigned = "tc.unsigned";
    static constexpr ::llvm::StringLiteral kOldResult = "tc.old_result";
    /// On a function: a line about each einsum that it held before lowering.
    static constexpr ::llvm::StringLiteral kSteps = "tc.steps";
  }];
}

def Tc_Strategy : I32EnumAttr<"Strategy", "how to order products", [
  I32EnumAttrCase<"Auto", 0, "auto">,
  I32EnumAttrCase<"LeftToRight", 1, "left_to_right">,
  I32EnumAttrCase<"Greedy", 2, "greedy">,
  I32EnumAttrCase<"Optimal", 3, "optimal">
]> {
  let cppNamespace = "::tensorc::tc";
}

def Tc_PathAttr : TypedArrayAttrBase<I64ArrayAttr, "list of lists of positions">;

def Tc_Tensor : Type<And<[
    AnyStaticShapeTensor.predicate,
    CPred<"!::llvm::cast<::mlir::RankedTensorType>($_self).getEncoding()">]>,
  "dense tensor of static shape", "::mlir::RankedTensorType">;

def Tc_EinsumOp : Op<Tc_Dialect, "einsum", [Pure]> {
  let summary = "A sum of products, in Einstein's notation";
  let description = [{
    For each value of the output's labels, the result is the sum, over all other
    labels, of the product of the operands' elements. [einsum.md](einsum.md)
    describes the notation, the orders and the conversions.

    ```mlir
    %c = tc.einsum "ik,kj->ij" (%a, %b)
        : (tensor<8x4xf32>, tensor<4x2xf32>) -> tensor<8x2xf32>
    %d = tc.einsum "ij,jk,k->i" (%x, %y, %z) path [[1, 2], [0, 1]] compute f16
        : (tensor<8x4xf16>, tensor<4x2xf16>, tensor<2xi8>) -> tensor<8xf32>
    ```

    The operands are converted to the `compute` type, by default the result's
    element type. Products are summed in `f32` for `f16` and `bf16`, in 32 bits
    for narrower integers, and otherwise in that type itself. The sum is
    converted straight to the result's element type.

    The order of the products is given by `optimize`, which is `auto` (the
    default), `left_to_right`, `greedy` or `optimal`, or else by a `path`.

    Constraints:

    * (C1) The subscripts are well formed.
    * (C2) They have a term for each operand and a label for each axis. A label
      has one extent, except that an extent of 1 broadcasts across operands.
    * (C3) The result has the shape that the subscripts give.
    * (C4) All element types, and `compute`, are among the dialect's.
    * (C5) No conversion goes from a complex type to a real one.
    * (C6) `optimize` and `path` are not both given.
    * (C7) Each step of a `path` names distinct live positions. The path leaves
      one operand, and forms whatever is in parentheses.
  }];
  let arguments = (ins StrAttr:$subscripts,
                       Variadic<Tc_Tensor>:$inputs,
                       OptionalAttr<Tc_Strategy>:$optimize,
                       OptionalAttr<Tc_PathAttr>:$path,
                       OptionalAttr<TypeAttr>:$compute);
  let results = (outs Tc_Tensor:$result);
  let assemblyFormat = [{
    custom<Subscripts>($subscripts) ` ` `(` $inputs `)`
    oilist(`optimize` $optimize | `path` $path | `compute` $compute)
    attr-dict `:` functional-type($inputs, $result)
  }];
  let builders = [
    OpBuilder<(ins "::mlir::RankedTensorType":$type,
                   "::llvm::StringRef":$subscripts,
                   "::mlir::ValueRange":$inputs,
                   "::mlir::Type":$computeType,
                   CArg<"const ContractionPath &", "{}">:$path)>
  ];
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    /// The subscripts bound to the operands' shapes. The op must be valid.
    notation::Network getNetwork();
    notation::Order getOrder();
    ::mlir::Type getComputeType() {
      return getCompute().value_or(getType().getElementType());
    }
  }];
}
