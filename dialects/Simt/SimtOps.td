//===- SimtOps.td - The simt dialect -----------------------*- tablegen -*-===//

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Simt_Dialect : Dialect {
  let name = "simt";
  let cppNamespace = "::tensorc::simt";
  let summary = "What a tile kernel needs to run on a block of threads";
  let description = [{
    Layouts, shared memory and asynchronous work. It appears in the output of
    single passes and is not a stable input format.
  }];
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
}

def Simt_ThreadsAttr : AttrDef<Simt_Dialect, "Threads"> {
  let mnemonic = "threads";
  let summary = "A tile's encoding: its `schedule::BitLayout`";
  let parameters = (ins ArrayRefParameter<"int64_t">:$bits);
  let assemblyFormat = "`<` $bits `>`";
}

def Simt_VectorAttr : AttrDef<Simt_Dialect, "Vector"> {
  let mnemonic = "vector";
  let summary = "The neighbours along an axis that one instruction moves";
  let parameters = (ins "int64_t":$width, "unsigned":$axis);
  let assemblyFormat = "`<` $width `along` $axis `>`";
}

def Simt_SharedType : TypeDef<Simt_Dialect, "Shared"> {
  let mnemonic = "shared";
  let summary = "A factor in shared memory, or a ring of stages of it";
  let parameters = (ins "::mlir::RankedTensorType":$tile, "unsigned":$contiguous,
                        DefaultValuedParameter<"int64_t", "1">:$stages);
  let assemblyFormat = "`<` $tile `along` $contiguous (`stages` $stages^)? `>`";
  let extraClassDeclaration = "schedule::FactorTile getFactorTile() const;";
}

class Simt_UnitCase<string name, int value> : I32EnumAttrCase<name, value>;

// In the order of `schedule::TileProduct::Unit`.
def Simt_Unit : I32EnumAttr<"Unit", "what multiplies", [
    Simt_UnitCase<"Wgmma", 0>, Simt_UnitCase<"HalfMma", 1>,
    Simt_UnitCase<"ByteMma", 2>, Simt_UnitCase<"Tf32Mma", 3>,
    Simt_UnitCase<"SplitTf32Mma", 4>, Simt_UnitCase<"DoubleMma", 5>,
    Simt_UnitCase<"Fma", 6>]> {
  let cppNamespace = "::tensorc::simt";
}

class Simt_Op<string mnemonic, list<Trait> traits = []>
    : Op<Simt_Dialect, mnemonic, traits>;

def Simt_ConvertOp : Simt_Op<"convert", [Pure, SameOperandsAndResultShape,
                                         SameOperandsAndResultElementType]> {
  let summary = "The same tile in another layout";
  let arguments = (ins AnyRankedTensor:$source);
  let results = (outs AnyRankedTensor:$result);
  let assemblyFormat = "$source attr-dict `:` type($source) `->` type($result)";
}

def Simt_ShareOp : Simt_Op<"share", [Pure]> {
  let summary = "The same tile in shared memory, until its last use";
  let arguments = (ins AnyRankedTensor:$source);
  let results = (outs Simt_SharedType:$result);
  let assemblyFormat = [{
    $source attr-dict `:` type($source) `->` qualified(type($result))
  }];
}

def Simt_AllocOp : Simt_Op<"alloc"> {
  let summary = "Shared memory, until its last use";
  let results = (outs Simt_SharedType:$result);
  let assemblyFormat = "attr-dict `:` qualified(type($result))";
}

def Simt_StageOp : Simt_Op<"stage", [Pure]> {
  let summary = "One stage of a ring";
  let arguments = (ins Simt_SharedType:$ring, I32:$index);
  let results = (outs Simt_SharedType:$result);
  let assemblyFormat = [{
    $ring `[` $index `]` attr-dict `:` qualified(type($ring)) `->`
    qualified(type($result))
  }];
}

def Simt_CopyOp : Simt_Op<"copy"> {
  let summary = "Starts a `tile.load` into shared memory, with zeros where masked";
  let arguments = (ins AnyRankedTensor:$pointer, Optional<AnyRankedTensor>:$mask,
                       Simt_SharedType:$target, Simt_VectorAttr:$vector);
  let assemblyFormat = [{
    $pointer (`mask` $mask^)? `to` $target `by` $vector attr-dict `:`
    type($pointer) (`,` type($mask)^)? `->` qualified(type($target))
  }];
}

def Simt_CommitCopiesOp : Simt_Op<"commit_copies"> {
  let summary = "Closes the group of copies started since the last one";
  let assemblyFormat = "attr-dict";
}

def Simt_AwaitCopiesOp : Simt_Op<"await_copies"> {
  let summary = "A barrier, after all but the latest `pending` groups have landed";
  let arguments = (ins Variadic<Simt_SharedType>:$rings, I64Attr:$pending);
  let assemblyFormat = "$rings `pending` $pending attr-dict `:` type($rings)";
}

def Simt_WindowOp : Simt_Op<"window", [Pure, SameVariadicOperandSize,
                                       AllTypesMatch<["base", "result"]>]> {
  let summary = "`base`, on its way to a descriptor load with these operands";
  let arguments = (ins AnyType:$base, Variadic<I64>:$shape, Variadic<I64>:$strides,
                       Variadic<I32>:$offsets);
  let results = (outs AnyType:$result);
  let assemblyFormat = [{
    $base `[` $offsets `]` `shape` `[` $shape `]` `strides` `[` $strides `]`
    attr-dict `:` type($base)
  }];
}

def Simt_OpenRingOp : Simt_Op<"open_ring"> {
  let summary = "Makes the mbarriers of a `codegen::StageRing`, two for each stage";
  let arguments = (ins Simt_SharedType:$barriers);
  let assemblyFormat = "$barriers attr-dict `:` qualified(type($barriers))";
}

def Simt_FillOp : Simt_Op<"fill", [AttrSizedOperandSegments]> {
  let summary = "Starts the TMA loads of a step, once its stage is released";
  let description = [{
    Each target has a `#plan.tensor_map` and two offsets, the inner one first.
  }];
  let arguments = (ins Simt_SharedType:$barriers, I32:$step,
                       Variadic<Simt_SharedType>:$targets, Variadic<I32>:$offsets,
                       ArrayAttr:$maps);
  let assemblyFormat = [{
    $barriers `[` $step `]` $targets `from` $maps `at` $offsets attr-dict `:`
    qualified(type($barriers)) `,` type($targets)
  }];
}

class Simt_StepOp<string mnemonic> : Simt_Op<mnemonic> {
  let arguments = (ins Simt_SharedType:$barriers, I32:$step);
  let assemblyFormat = [{
    $barriers `[` $step `]` attr-dict `:` qualified(type($barriers))
  }];
}

def Simt_AwaitFillOp : Simt_StepOp<"await_fill"> {
  let summary = "Waits until the loads of a step have landed";
}

def Simt_ReleaseOp : Simt_StepOp<"release"> {
  let summary = "Says that this warp is done with a step, unless that is negative";
}

def Simt_CloseRingOp : Simt_Op<"close_ring"> {
  let summary = "A barrier, after which the memory of all its operands is free";
  let arguments = (ins Simt_SharedType:$barriers, Variadic<Simt_SharedType>:$rings);
  let assemblyFormat = [{
    $barriers `,` $rings attr-dict `:` qualified(type($barriers)) `,` type($rings)
  }];
}

def Simt_DotOp : Simt_Op<"dot", [MemoryEffects<[MemRead]>,
                                 AllTypesMatch<["acc", "result"]>]> {
  let summary = "A `tile.dot`, with the decisions of a `schedule::TileProduct`";
  let description = [{
    An `async` product waits only for the one before it. Its result may go to
    the next such product or to `simt.await_dot`.
  }];
  let arguments = (ins AnyTypeOf<[AnyRankedTensor, Simt_SharedType]>:$lhs,
                       Simt_SharedType:$rhs, AnyRankedTensor:$acc,
                       Simt_Unit:$unit, DenseI64ArrayAttr:$warps, UnitAttr:$async);
  let results = (outs AnyRankedTensor:$result);
  let assemblyFormat = [{
    $lhs `,` $rhs `,` $acc `by` $unit `warps` $warps (`async` $async^)? attr-dict
    `:` type($lhs) `,` qualified(type($rhs)) `->` type($result)
  }];
}

def Simt_AwaitDotOp : Simt_Op<"await_dot", [SameOperandsAndResultType]> {
  let summary = "Sums that no product is working on";
  let arguments = (ins AnyRankedTensor:$source);
  let results = (outs AnyRankedTensor:$result);
  let assemblyFormat = "$source attr-dict `:` type($result)";
}
