//===- TcOps.td - The tc dialect ---------------------------*- tablegen -*-===//

include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Tc_Dialect : Dialect {
  let name = "tc";
  let cppNamespace = "::tensorc::tc";
  let summary = "Operations on whole tensors";
  let description = [{
    The input of tensorc. A program is a `func.func` on tensors, whose extents
    may be [dynamic](dynamic.md): below, a `?` agrees with any extent.
    An argument may also be a scalar of an element type, given at run time.
    Ops carry explicit types: promotion is the front ends' job. The element
    types are `i1` (bool), `i8` to `i64` (signed), `ui8` to `ui64`, `f16`,
    `bf16`, `f8E4M3FN`, `f8E5M2`, `f32`, `f64`, `complex<f32>` and `complex<f64>`.

    A function's arguments and results may say how they lie in memory:

    | Attribute | Meaning | Default |
    | --- | --- | --- |
    | `tc.strides = array<i64: 1, 128>` | in elements; zero and negative are allowed | row-major |
    | `tc.strides = strided<[?, 1]>` | the same, with strides that each run gives | |
    | `tc.order = array<i64: 1, 0>` | dense, with the axes in this order, the slowest first | row-major |
    | `tc.alignment = 4` | in bytes, of the element whose indices are all zero | 16 |
    | `tc.unsigned` | the signless integers stand for unsigned ones; set by `-tc-to-linalg` | signed |
    | `tc.old_result = 0` | the argument is what that result's memory holds before the call, and the caller does not pass it | passed |

    Constraints:

    * (A1) `tc.strides` has one stride for each axis, and the offsets in bytes
      fit in 64 bits.
    * (A2) A result does not overlap itself: no two indices reach one element.
    * (A3) `tc.alignment` is a power of two, from the size of an element (of one
      part, for complex numbers) up to 2^31.
    * (A4) `tc.unsigned` has no value, and marks signless integers other than `i1`.
    * (A5) There are no other `tc` attributes.
    * (A6) `tc.old_result` marks an argument, and names a tensor result with the
      same type and the same attributes otherwise.
    * (A7) `tc.order` names each axis once, and does not go with `tc.strides`.

    `tc.pointwise`, `tc.reduce` and `tc.scan` have a region that computes on
    scalars, with the ops of `arith`, `math` and `complex`, and with `scf.if`,
    `scf.for` and `scf.while`. As `arith` requires, integers are signless there:
    an element of a `ui8` tensor is an `i8`, and ops such as `arith.divui` say how
    it is read. A region may use the constants and scalars that are defined
    before its op.

    Constraints on every op:

    * (G1) All element types are among the dialect's.
    * (G2) A region ends in `tc.yield`.
    * (G3) The ops in a region take and give only scalars, and have no side effects.
  }];
  let hasRegionArgAttrVerify = 1;
  let hasRegionResultAttrVerify = 1;
  let extraClassDeclaration = [{
    static constexpr ::llvm::StringLiteral kStrides = "tc.strides";
    static constexpr ::llvm::StringLiteral kOrder = "tc.order";
    static constexpr ::llvm::StringLiteral kAlignment = "tc.alignment";
    static constexpr ::llvm::StringLiteral kUnsigned = "tc.unsigned";
    static constexpr ::llvm::StringLiteral kOldResult = "tc.old_result";
    /// On a function: a line about each einsum that it held before lowering.
    static constexpr ::llvm::StringLiteral kSteps = "tc.steps";
    /// On a linalg.generic: its body only combines the inputs with the inits, is
    /// associative and commutative, and the inits are filled with its identities.
    static constexpr ::llvm::StringLiteral kCombiner = "tc.combiner";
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
    AnyRankedTensor.predicate,
    CPred<"!::llvm::cast<::mlir::RankedTensorType>($_self).getEncoding()">]>,
  "dense ranked tensor", "::mlir::RankedTensorType">;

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
    element type. Products are summed in `f32` for narrower floats, in 32 bits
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
                       Variadic<AnyRankedTensor>:$inputs,
                       OptionalAttr<Tc_Strategy>:$optimize,
                       OptionalAttr<Tc_PathAttr>:$path,
                       OptionalAttr<TypeAttr>:$compute);
  let results = (outs AnyRankedTensor:$result);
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

//===----------------------------------------------------------------------===//
// Ops with a scalar region
//===----------------------------------------------------------------------===//

def Tc_Scalar : AnyTypeOf<[AnyInteger, AnyFloat, AnyComplex], "scalar">;

class Tc_RegionOp<string mnemonic> : Op<Tc_Dialect, mnemonic, [Pure]> {
  let results = (outs Variadic<Tc_Tensor>:$results);
  let hasVerifier = 1;
  let hasRegionVerifier = 1;
}

def Tc_PointwiseOp : Tc_RegionOp<"pointwise"> {
  let summary = "A scalar function, applied at every index";
  let description = [{
    The region takes an element of each operand and yields an element of each
    result. Operands broadcast as in NumPy: shapes are aligned at their last
    axes, and a missing axis or one of extent 1 is repeated. A scalar operand
    counts as a tensor with no axes.

    ```mlir
    %y = tc.pointwise (%x, %bias, %scale)
        : (tensor<8x4xf32>, tensor<4xf32>, f32) -> tensor<8x4xf32>
      each (%a: f32, %b: f32, %s: f32) {
        %sum = arith.addf %a, %b : f32
        %scaled = arith.mulf %sum, %s : f32
        tc.yield %scaled : f32
      }
    ```

    Constraints:

    * (C1) There is at least one result.
    * (C2) The operands' shapes broadcast.
    * (C3) Each result has the shape that they broadcast to.
    * (C4) The region takes the operands' element types and yields the results'.
  }];
  let arguments = (ins Variadic<AnyTypeOf<[Tc_Tensor, Tc_Scalar]>>:$inputs);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    ` ` `(` $inputs `)` attr-dict `:` functional-type($inputs, $results)
    `` custom<ScalarRegion>("\"each\"", $region)
  }];
  let builders = [
    // The inputs must broadcast. `body` gives one value for each of `elements`.
    OpBuilder<(ins "::mlir::ValueRange":$inputs, "::mlir::TypeRange":$elements,
                   "RegionBuilder":$body)>
  ];
  let extraClassDeclaration = [{
    ::llvm::ArrayRef<int64_t> getShape() { return shapeOf(getResult(0)); }
  }];
}

class Tc_CombiningOp<string mnemonic, string where> : Tc_RegionOp<mnemonic> {
  let regions = (region SizedRegion<1>:$combiner);
  let assemblyFormat = "` ` `(` $inputs `)` " # where # [{
    `identities` $identities attr-dict `:` functional-type($inputs, $results)
    `` custom<ScalarRegion>("\"combine\"", $combiner)
  }];
}

def Tc_ReduceOp : Tc_CombiningOp<"reduce", "`axes` $axes"> {
  let summary = "Combines the elements along some axes into one";
  let description = [{
    The elements of the N operands at one index form a tuple. The region takes
    two tuples, one after the other, and yields their combination. It must be
    associative and commutative, as far as rounding allows, and combining with
    the tuple of `identities` must change nothing: the compiler chooses the order,
    and how often the identities take part. With no elements to combine, they are
    the result.

    ```mlir
    %sums = tc.reduce (%x) axes [1] identities [0.0 : f32]
        : (tensor<8x4xf32>) -> tensor<8xf32>
      combine (%a: f32, %b: f32) {
        %sum = arith.addf %a, %b : f32
        tc.yield %sum : f32
      }
    ```

    Nothing is widened: to sum `f16` in `f32`, convert with a `tc.pointwise`.
    Identities are signless, as in the region. A complex one is a pair, such as
    `[1.0 : f32, 0.0 : f32]`, and -infinity in `f32` is `0xFF800000 : f32`.

    Constraints:

    * (C1) There is at least one operand, and all have one shape.
    * (C2) `axes` are axes of that shape, in increasing order.
    * (C3) Each operand has an identity, a constant of its element type.
    * (C4) Each operand has a result of its own type, less the `axes`.
    * (C5) The region takes the operands' element types twice over, and yields
      them once.
  }];
  let arguments = (ins Variadic<Tc_Tensor>:$inputs, DenseI64ArrayAttr:$axes,
                       ArrayAttr:$identities);
  let builders = [
    OpBuilder<(ins "::mlir::ValueRange":$inputs,
                   "::llvm::ArrayRef<int64_t>":$axes,
                   "::llvm::ArrayRef<::mlir::Attribute>":$identities,
                   "RegionBuilder":$combine)>
  ];
}

def Tc_ScanOp : Tc_CombiningOp<"scan", "`axis` $axis"> {
  let summary = "Combines each element with all before it along an axis";
  let description = [{
    At position `i` of the `axis`, the results are the combination of positions 0
    to `i`, both included. The region and the `identities` are as in `tc.reduce`,
    but the region need not be commutative: its first tuple is the earlier one.

    ```mlir
    %sums = tc.scan (%x) axis 1 identities [0.0 : f32]
        : (tensor<8x4xf32>) -> tensor<8x4xf32>
      combine (%earlier: f32, %later: f32) {
        %sum = arith.addf %earlier, %later : f32
        tc.yield %sum : f32
      }
    ```

    Constraints:

    * (C1) There is at least one operand, and all have one shape.
    * (C2) `axis` is an axis of that shape.
    * (C3) Each operand has an identity, a constant of its element type.
    * (C4) Each operand has a result of its own type.
    * (C5) The region takes the operands' element types twice over, and yields
      them once.
  }];
  let arguments = (ins Variadic<Tc_Tensor>:$inputs, I64Attr:$axis,
                       ArrayAttr:$identities);
  let builders = [
    OpBuilder<(ins "::mlir::ValueRange":$inputs, "int64_t":$axis,
                   "::llvm::ArrayRef<::mlir::Attribute>":$identities,
                   "RegionBuilder":$combine)>
  ];
}

def Tc_YieldOp : Op<Tc_Dialect, "yield", [
    Pure, Terminator, ParentOneOf<["PointwiseOp", "ReduceOp", "ScanOp"]>]> {
  let summary = "Ends a region, and gives its values";
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
}

//===----------------------------------------------------------------------===//
// Indices and views
//===----------------------------------------------------------------------===//

def Tc_IotaOp : Op<Tc_Dialect, "iota", [Pure]> {
  let summary = "Each element's position along some axes";
  let description = [{
    Counts 0, 1, 2 and so on in row-major order along the `axes`, and is constant
    along the others. Reducing it together with a tensor finds where an element
    lies, as argmax does.

    ```mlir
    %columns = tc.iota axes [1] : tensor<2x3xi64>    // [[0, 1, 2], [0, 1, 2]]
    %flat = tc.iota axes [0, 1] : tensor<2x3xi64>    // [[0, 1, 2], [3, 4, 5]]
    ```

    Constraints:

    * (C1) The element type is `i64`.
    * (C2) `axes` are axes of the result, in increasing order.
  }];
  let arguments = (ins DenseI64ArrayAttr:$axes);
  let results = (outs Tc_Tensor:$result);
  let assemblyFormat = "`axes` $axes attr-dict `:` type($result)";
  let builders = [
    OpBuilder<(ins "::llvm::ArrayRef<int64_t>":$shape,
                   "::llvm::ArrayRef<int64_t>":$axes)>
  ];
  let hasVerifier = 1;
}

def Tc_CountOp : Op<Tc_Dialect, "count", [Pure]> {
  let summary = "The number of elements along some axes";
  let description = [{
    The product of those extents, as a tensor with no axes. A mean over a dynamic
    axis divides by it. No element of the operand is read.

    ```mlir
    %n = tc.count %x axes [1] : tensor<8x?xf32> -> tensor<i64>
    ```

    Constraints:

    * (C1) The result is a `tensor<i64>`.
    * (C2) `axes` are axes of the operand, in increasing order.
  }];
  let arguments = (ins Tc_Tensor:$input, DenseI64ArrayAttr:$axes);
  let results = (outs Tc_Tensor:$result);
  let assemblyFormat =
    "$input `axes` $axes attr-dict `:` type($input) `->` type($result)";
  let hasVerifier = 1;
}

class Tc_ViewOp<string mnemonic, string how = "">
    : Op<Tc_Dialect, mnemonic, [Pure]> {
  let results = (outs Tc_Tensor:$result);
  let assemblyFormat =
      "$input " # how # " attr-dict `:` type($input) `->` type($result)";
  let hasVerifier = 1;
  let hasFolder = 1;
}

def Tc_TransposeOp : Tc_ViewOp<"transpose", "`axes` $axes"> {
  let summary = "Reorders the axes";
  let description = [{
    Axis `i` of the result is axis `axes[i]` of the operand.

    ```mlir
    %y = tc.transpose %x axes [2, 0, 1] : tensor<2x3x4xf32> -> tensor<4x2x3xf32>
    ```

    Constraints:

    * (C1) `axes` names each axis of the operand once.
    * (C2) The result has the operand's element type, and its extents in that order.
  }];
  let arguments = (ins Tc_Tensor:$input, DenseI64ArrayAttr:$axes);
  let builders = [
    OpBuilder<(ins "::mlir::Value":$input, "::llvm::ArrayRef<int64_t>":$axes)>
  ];
}

def Tc_BroadcastOp : Tc_ViewOp<"broadcast"> {
  let summary = "Repeats a tensor along new axes and those of extent 1";
  let description = [{
    The shapes are aligned at their last axes, as in NumPy.

    ```mlir
    %y = tc.broadcast %x : tensor<3x1xf32> -> tensor<2x3x4xf32>
    ```

    Constraints:

    * (C1) The result has the operand's element type.
    * (C2) The result has at least as many axes as the operand.
    * (C3) Each extent of the operand is 1, or else the result's.
  }];
  let arguments = (ins Tc_Tensor:$input);
  let builders = [
    OpBuilder<(ins "::mlir::Value":$input, "::llvm::ArrayRef<int64_t>":$shape)>
  ];
}

def Tc_ReshapeOp : Tc_ViewOp<"reshape"> {
  let summary = "The same elements in another shape";
  let description = [{
    The elements keep their row-major order, however they lie in memory.

    ```mlir
    %y = tc.reshape %x : tensor<4x6xf32> -> tensor<2x12x1xf32>
    ```

    Constraints:

    * (C1) The result has the operand's element type.
    * (C2) It has as many elements as the operand.
  }];
  let arguments = (ins Tc_Tensor:$input);
  let builders = [
    OpBuilder<(ins "::mlir::Value":$input, "::llvm::ArrayRef<int64_t>":$shape)>
  ];
}

def Tc_SliceOp
    : Tc_ViewOp<"slice", "`offsets` $offsets `sizes` custom<Sizes>($sizes) `steps` $steps"> {
  let summary = "Evenly spaced elements along each axis";
  let description = [{
    Along each axis, position `i` of the result is position `offset + i * step` of
    the operand, for `i` below `size`. A negative step goes backwards. This is
    NumPy's `x[1:3, ::-2]`:

    ```mlir
    %y = tc.slice %x offsets [1, 5] sizes [2, 3] steps [1, -2]
        : tensor<4x6xf32> -> tensor<2x3xf32>
    ```

    A size of `?` takes all positions up to the end of the axis. With such a size,
    or along a dynamic axis, a negative offset counts from the end.

    Constraints:

    * (C1) There is an offset, a size and a step for each axis of the operand.
    * (C2) No size is negative, and no step is zero.
    * (C3) Each position that is taken lies within its axis.
    * (C4) The result has the operand's element type, and `sizes` for its shape.
  }];
  let arguments = (ins Tc_Tensor:$input, DenseI64ArrayAttr:$offsets,
                       DenseI64ArrayAttr:$sizes, DenseI64ArrayAttr:$steps);
  let builders = [
    OpBuilder<(ins "::mlir::Value":$input, "::llvm::ArrayRef<int64_t>":$offsets,
                   "::llvm::ArrayRef<int64_t>":$sizes,
                   "::llvm::ArrayRef<int64_t>":$steps)>
  ];
}
