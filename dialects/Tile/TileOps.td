//===- TileOps.td - Kernels, shapes and computation --------*- tablegen -*-===//

include "dialects/Tile/TileBase.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/FunctionInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "dialects/Tile/MemoryOps.td"

def Tile_KernelOp : Tile_Op<"kernel", [FunctionOpInterface, IsolatedFromAbove]> {
  let summary = "What each program of a grid does";
  let description = [{
    The parameters are numbers and pointers. Each may have these attributes:

    | attribute | meaning |
    |---|---|
    | `tile.multiple_of = N` | The integer, or the address in bytes, is a multiple of this power of two. |
    | `tile.unsigned` | To the caller, the integer or the pointee is unsigned. |

    On a GPU a program is a block of `num_warps` warps, and a loop fetches the
    factors of its `tile.dot`s up to `num_stages - 1` iterations ahead.

    ```mlir
    tile.kernel @clear(%x: !tile.ptr<f32> {tile.multiple_of = 16})
        attributes {num_warps = 1} {
      %zero = arith.constant 0.0 : f32
      tile.store %x, %zero : !tile.ptr<f32>
      tile.return
    }
    ```

    Constraints:

    * (C1) The parameters are scalars, and there are no results.
    * (C2) `num_warps` is a power of two up to 32, and `num_stages` is not
      negative.
    * (C3) `tile.multiple_of` is a power of two, on an integer or a pointer.
    * (C4) `tile.unsigned` has no value, and marks an integer other than `i1`,
      or a pointer to one.
    * (C5) A parameter has no other `tile` attributes.
    * (C6) The body ends in `tile.return`.
  }];
  let arguments = (ins SymbolNameAttr:$sym_name,
                       TypeAttrOf<FunctionType>:$function_type,
                       OptionalAttr<StrAttr>:$sym_visibility,
                       OptionalAttr<DictArrayAttr>:$arg_attrs,
                       OptionalAttr<DictArrayAttr>:$res_attrs,
                       DefaultValuedAttr<I64Attr, "4">:$num_warps,
                       DefaultValuedAttr<I64Attr, "3">:$num_stages);
  let regions = (region MaxSizedRegion<1>:$body);
  let builders = [OpBuilder<(ins "::llvm::StringRef":$name,
                                 "::mlir::TypeRange":$parameters)>];
  let extraClassDeclaration = [{
    ::mlir::Region *getCallableRegion() {
      return isExternal() ? nullptr : &getBody();
    }
    ::llvm::ArrayRef<::mlir::Type> getArgumentTypes() {
      return getFunctionType().getInputs();
    }
    ::llvm::ArrayRef<::mlir::Type> getResultTypes() { return {}; }
  }];
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
  let hasRegionVerifier = 1;
}

def Tile_ReturnOp : Tile_Op<"return", [Pure, Terminator, HasParent<"KernelOp">]> {
  let summary = "The end of a kernel";
  let assemblyFormat = "attr-dict";
}

class Tile_GridOp<string mnemonic> : Tile_Op<mnemonic, [Pure]> {
  let arguments = (ins ConfinedAttr<I64Attr, [IntNonNegative, IntMaxValue<2>]>:$axis);
  let results = (outs I32:$result);
  let assemblyFormat = "$axis attr-dict";
}

def Tile_ProgramIdOp : Tile_GridOp<"program_id"> {
  let summary = "This program's place along an axis of the grid";
  let description = [{
    ```mlir
    %row = tile.program_id 0
    ```
  }];
}

def Tile_NumProgramsOp : Tile_GridOp<"num_programs"> {
  let summary = "The grid's extent along an axis";
  let description = [{
    ```mlir
    %rows = tile.num_programs 0
    ```
  }];
}

def Tile_ArangeOp : Tile_Op<"arange", [Pure]> {
  let summary = "Consecutive integers from `start` on";
  let description = [{
    ```mlir
    %indices = tile.arange 0 : tensor<64xi32>
    ```

    Constraints:

    * (C1) The result has one axis.
    * (C2) All of its elements fit in `i32`.
  }];
  let arguments = (ins I64Attr:$start);
  let results = (outs StaticShapeTensorOf<[I32]>:$result);
  let assemblyFormat = "$start attr-dict `:` type($result)";
  let hasVerifier = 1;
}

def Tile_SplatOp : Tile_Op<"splat", [Pure,
    TypesMatchWith<"the value is an element of the result", "result", "value",
                   "::mlir::getElementTypeOrSelf($_self)">]> {
  let summary = "A tile that has one value everywhere";
  let description = [{
    ```mlir
    %xs = tile.splat %x : tensor<4x64xf32>
    ```
  }];
  let arguments = (ins Tile_Element:$value);
  let results = (outs Tile_Tile:$result);
  let assemblyFormat = "$value attr-dict `:` type($result)";
  let hasFolder = 1;
}

class Tile_ShapeOp<string mnemonic>
    : Tile_Op<mnemonic, [Pure, SameOperandsAndResultElementType]> {
  let results = (outs Tile_Tile:$result);
  let hasFolder = 1;
}

def Tile_ReshapeOp : Tile_ShapeOp<"reshape"> {
  let summary = "The same elements, in row-major order, in another shape";
  let description = [{
    With `reorder`, the caller accepts the elements in any order.

    ```mlir
    %y = tile.reshape %x : tensor<4x8xf32> -> tensor<32xf32>
    ```

    Constraints:

    * (C1) The source and the result have equally many elements.
  }];
  let arguments = (ins Tile_Tile:$source, UnitAttr:$reorder);
  let assemblyFormat = [{
    $source (`reorder` $reorder^)? attr-dict `:` type($source) `->` type($result)
  }];
  let hasVerifier = 1;
}

def Tile_ExpandDimsOp : Tile_ShapeOp<"expand_dims"> {
  let summary = "Inserts an axis of extent one";
  let description = [{
    ```mlir
    %column = tile.expand_dims %x axis 1 : tensor<8xf32> -> tensor<8x1xf32>
    ```

    Constraints:

    * (C1) `axis` is an axis of the result.
    * (C2) The result has the shape of the source, with a one there.
  }];
  let arguments = (ins Tile_Tile:$source, I64Attr:$axis);
  let assemblyFormat = [{
    $source `axis` $axis attr-dict `:` type($source) `->` type($result)
  }];
  let hasVerifier = 1;
}

def Tile_BroadcastOp : Tile_ShapeOp<"broadcast"> {
  let summary = "Repeats a tile along its axes of extent one";
  let description = [{
    ```mlir
    %y = tile.broadcast %column : tensor<8x1xf32> -> tensor<8x4xf32>
    ```

    Constraints:

    * (C1) The source has the result's rank, and each extent is the result's or
      one.
  }];
  let arguments = (ins Tile_Tile:$source);
  let assemblyFormat = "$source attr-dict `:` type($source) `->` type($result)";
  let hasVerifier = 1;
}

def Tile_PermuteOp : Tile_ShapeOp<"permute"> {
  let summary = "Axis `i` of the result is axis `order[i]` of the source";
  let description = [{
    ```mlir
    %y = tile.permute %x [1, 0] : tensor<4x8xf32> -> tensor<8x4xf32>
    ```

    Constraints:

    * (C1) `order` names each axis of the source once.
    * (C2) The result has the source's extents in that order.
  }];
  let arguments = (ins Tile_Tile:$source, DenseI64ArrayAttr:$order);
  let assemblyFormat = [{
    $source $order attr-dict `:` type($source) `->` type($result)
  }];
  let hasVerifier = 1;
}

class Tile_PairOp<string mnemonic>
    : Tile_Op<mnemonic, [Pure, SameTypeOperands, SameOperandsAndResultElementType]> {
  let arguments = (ins Tile_Value:$lhs, Tile_Value:$rhs);
  let results = (outs Tile_Tile:$result);
  let assemblyFormat = [{
    $lhs `,` $rhs attr-dict `:` type($lhs) `->` type($result)
  }];
}

def Tile_CatOp : Tile_PairOp<"cat"> {
  let summary = "The elements of two tiles of one axis, in any order";
  let description = [{
    ```mlir
    %both = tile.cat %x, %y : tensor<8xf32> -> tensor<16xf32>
    ```

    Constraints:

    * (C1) The operands have one axis.
    * (C2) The result has one axis, twice as long.
  }];
  let hasVerifier = 1;
}

def Tile_JoinOp : Tile_PairOp<"join"> {
  let summary = "Pairs two values along a new last axis of extent two";
  let description = [{
    ```mlir
    %pairs = tile.join %x, %y : tensor<8xf32> -> tensor<8x2xf32>
    ```

    Constraints:

    * (C1) The result has the operands' extents, and then two.
  }];
  let hasVerifier = 1;
}

def Tile_SplitOp : Tile_Op<"split", [Pure, AllTypesMatch<["lhs", "rhs"]>,
                                     SameOperandsAndResultElementType]> {
  let summary = "The reverse of `tile.join`";
  let description = [{
    ```mlir
    %x, %y = tile.split %pairs : tensor<8x2xf32> -> tensor<8xf32>
    ```

    Constraints:

    * (C1) The source's last extent is two.
    * (C2) The results have its other extents.
  }];
  let arguments = (ins Tile_Tile:$source);
  let results = (outs Tile_Value:$lhs, Tile_Value:$rhs);
  let assemblyFormat = "$source attr-dict `:` type($source) `->` type($lhs)";
  let hasVerifier = 1;
}

def Tile_HintOp : Tile_Op<"hint", [Pure, Elementwise, SameOperandsAndResultType]> {
  let summary = "Its operand, with unchecked promises about the values";
  let description = [{
    Each list has an entry for each axis, and one for a scalar. Along that axis,
    the tile falls into runs of `max_contiguous` values that each count up by
    one from a multiple of `multiple_of`, and into runs of `max_constancy` equal
    values. The multiple of a pointer is in bytes.

    ```mlir
    %y = tile.hint %x multiple_of [16] max_contiguous [64] : tensor<64xi32>
    ```

    Constraints:

    * (C1) Each list has the right number of entries.
    * (C2) The entries are positive.
  }];
  let arguments = (ins Tile_Value:$source,
                       OptionalAttr<DenseI64ArrayAttr>:$multiple_of,
                       OptionalAttr<DenseI64ArrayAttr>:$max_contiguous,
                       OptionalAttr<DenseI64ArrayAttr>:$max_constancy);
  let results = (outs Tile_Value:$result);
  let assemblyFormat = [{
    $source oilist(`multiple_of` custom<List>($multiple_of)
                   | `max_contiguous` custom<List>($max_contiguous)
                   | `max_constancy` custom<List>($max_constancy))
    attr-dict `:` type($result)
  }];
  let hasVerifier = 1;
}

def Tile_DotOp : Tile_Op<"dot", [Pure, AllTypesMatch<["acc", "result"]>]> {
  let summary = "`acc` plus the matrix product of `lhs` and `rhs`";
  let description = [{
    A third axis, in front, is a batch. Integers are signed. `precision` is for
    factors of `f32`. Products of 8-bit floats may be summed with fewer bits
    than `f32` has, but no more than `max_imprecise` of them, if that is given.

    ```mlir
    %c = tile.dot %a, %b, %acc precision ieee
        : tensor<16x32xf32>, tensor<32x8xf32> -> tensor<16x8xf32>
    ```

    Constraints:

    * (C1) The factors both have two axes, or both three.
    * (C2) The shapes are `[B,] M, K` and `[B,] K, N`, and the result is `[B,]
      M, N`.
    * (C3) The factors have one element type, or are both 8-bit floats.
    * (C4) `i8` gives `i32`; `f16` and 8-bit floats give `f16` or `f32`; `bf16`
      and `f32` give `f32`; `f64` gives `f64`.
    * (C5) `max_imprecise` is not negative.
  }];
  let arguments = (ins Tile_Tile:$lhs, Tile_Tile:$rhs, Tile_Tile:$acc,
                       DefaultValuedAttr<Tile_InputPrecision,
                                         "InputPrecision::Tf32">:$precision,
                       OptionalAttr<I64Attr>:$max_imprecise);
  let results = (outs Tile_Tile:$result);
  let assemblyFormat = [{
    $lhs `,` $rhs `,` $acc
    oilist(`precision` $precision | `max_imprecise` $max_imprecise)
    attr-dict `:` type($lhs) `,` type($rhs) `->` type($result)
  }];
  let hasVerifier = 1;
}

def Tile_ReduceOp : Tile_Op<"reduce", [Pure, SameOperandsShape, SingleBlock]> {
  let summary = "Combines tiles along an axis, which the results lack";
  let description = [{
    `combine` takes one element of each source twice, and yields one of each. It
    must be associative and commutative. A tile of one axis gives a scalar.

    ```mlir
    %sums = tile.reduce %x axis 1 : tensor<4x8xf32> -> tensor<4xf32> {
    ^bb0(%a: f32, %b: f32):
      %sum = arith.addf %a, %b : f32
      tile.yield %sum : f32
    }
    ```

    Constraints:

    * (C1) There is at least one source, and `axis` is one of its axes.
    * (C2) Each source has a result with its element type, and its shape less
      that axis.
    * (C3) `combine` takes the element types of the sources twice, and ends in a
      `tile.yield` of them.
    * (C4) Its ops take and give only scalars, and have no side effects. Only
      `scf.if` has regions.
  }];
  let arguments = (ins Variadic<Tile_Tile>:$sources, I64Attr:$axis);
  let results = (outs Variadic<Tile_Value>:$results);
  let regions = (region SizedRegion<1>:$combine);
  let assemblyFormat = [{
    $sources `axis` $axis attr-dict `:` type($sources) `->` type($results) $combine
  }];
  let hasVerifier = 1;
  let hasRegionVerifier = 1;
}

def Tile_ScanOp : Tile_Op<"scan", [Pure, SameOperandsShape, SingleBlock]> {
  let summary = "Combines tiles along an axis, up to and including each element";
  let description = [{
    `combine` takes the earlier elements and then the later ones, and must be
    associative. With `reverse`, the last element is the earliest.

    ```mlir
    %sums = tile.scan %x axis 0 reverse : tensor<8xi32> -> tensor<8xi32> {
    ^bb0(%a: i32, %b: i32):
      %sum = arith.addi %a, %b : i32
      tile.yield %sum : i32
    }
    ```

    Constraints:

    * (C1) There is at least one source, and `axis` is one of its axes.
    * (C2) Each source has a result with its element type and its shape.
    * (C3) `combine` takes the element types of the sources twice, and ends in a
      `tile.yield` of them.
    * (C4) Its ops take and give only scalars, and have no side effects. Only
      `scf.if` has regions.
  }];
  let arguments = (ins Variadic<Tile_Tile>:$sources, I64Attr:$axis,
                       UnitAttr:$reverse);
  let results = (outs Variadic<Tile_Tile>:$results);
  let regions = (region SizedRegion<1>:$combine);
  let assemblyFormat = [{
    $sources `axis` $axis (`reverse` $reverse^)? attr-dict `:` type($sources)
    `->` type($results) $combine
  }];
  let hasVerifier = 1;
  let hasRegionVerifier = 1;
}

def Tile_YieldOp : Tile_Op<"yield", [Pure, Terminator,
                                     ParentOneOf<["ReduceOp", "ScanOp"]>]> {
  let summary = "The values of a combiner";
  let arguments = (ins Variadic<Tile_Element>:$values);
  let assemblyFormat = "$values attr-dict `:` type($values)";
}

def Tile_HistogramOp : Tile_Op<"histogram", [Pure,
    Tile_OptionalMask<"source">]> {
  let summary = "How many elements equal each index of the result";
  let description = [{
    Elements are read as unsigned. Those that name no bin, or whose mask is
    false, are not counted.

    ```mlir
    %counts = tile.histogram %x mask %inside : tensor<256xi32> -> tensor<16xi32>
    ```

    Constraints:

    * (C1) The source and the result have one axis.
  }];
  let arguments = (ins StaticShapeTensorOf<[Tile_Integer]>:$source,
                       Optional<Tile_Mask>:$mask);
  let results = (outs StaticShapeTensorOf<[I32]>:$result);
  let assemblyFormat = [{
    $source (`mask` $mask^)? attr-dict `:` type($source) `->` type($result)
  }];
  let hasVerifier = 1;
}

def Tile_PrintOp : Tile_Op<"print"> {
  let summary = "Prints a line for each element of each value";
  let description = [{
    `is_unsigned` lists the positions of the values that are unsigned.

    ```mlir
    tile.print "bits" hex {is_unsigned = array<i64: 0>}, %x : tensor<4xi32>
    ```

    Constraints:

    * (C1) `is_unsigned` lists positions of integers.
  }];
  let arguments = (ins StrAttr:$prefix, Variadic<Tile_Value>:$values,
                       UnitAttr:$hex,
                       DefaultValuedAttr<DenseI64ArrayAttr, "{}">:$is_unsigned);
  let assemblyFormat = [{
    $prefix (`hex` $hex^)? attr-dict (`,` $values^ `:` type($values))?
  }];
  let hasVerifier = 1;
}

def Tile_AssertOp : Tile_Op<"assert"> {
  let summary = "Ends the program, and fails the launch, unless all elements hold";
  let description = [{
    ```mlir
    tile.assert %inside, "index out of range" : tensor<64xi1>
    ```
  }];
  let arguments = (ins Tile_Mask:$condition, StrAttr:$message);
  let assemblyFormat = "$condition `,` $message attr-dict `:` type($condition)";
}
