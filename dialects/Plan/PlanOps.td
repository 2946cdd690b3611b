//===- PlanOps.td - The plan dialect -----------------------*- tablegen -*-===//

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Plan_Dialect : Dialect {
  let name = "plan";
  let cppNamespace = "::tensorc::plan";
  let summary = "Kernels over buffers, before and after they are emitted";
  let description = [{
    The compiler's own form between linalg and the GPU dialects. It appears in
    the output of single passes and is not a stable input format.
  }];
  let useDefaultAttributePrinterParser = 1;
}

def Plan_AccessAttr : AttrDef<Plan_Dialect, "Access"> {
  let mnemonic = "access";
  let summary = "How a nest addresses one buffer";
  let description = [{
    At indices `i` the nest touches the `element` that lies
    `offset + sum(i[mode] * strides[mode])` elements past the buffer's first.
    The element at `offset` is aligned to `alignment` bytes. A diagonal is a
    sum of strides, and a broadcast is a stride of zero. `element` may differ
    from the buffer's type: integers are signless, and a complex buffer may be
    seen as pairs of reals.
  }];
  let parameters = (ins "::mlir::Type":$element,
                        "::mlir::DenseI64ArrayAttr":$strides,
                        DefaultValuedParameter<"int64_t", "0">:$offset,
                        DefaultValuedParameter<"unsigned", "16">:$alignment);
  let assemblyFormat = [{
    `<` $element `,` $strides (`,` `offset` `=` $offset^)?
    (`align` $alignment^)? `>`
  }];
}

def Plan_TensorMapAttr : AttrDef<Plan_Dialect, "TensorMap"> {
  let mnemonic = "tensor_map";
  let summary = "A view of a launch's buffer, for TMA copies";
  let description = [{
    The fields are those of `runtime::TensorMap`. Sizes are in bytes, and lists
    start with the innermost axis.
  }];
  let parameters = (ins "int64_t":$argument,
                        "int64_t":$offsetBytes,
                        "int64_t":$elementBytes,
                        "bool":$roundsToTf32,
                        ArrayRefParameter<"int64_t">:$extents,
                        ArrayRefParameter<"int64_t">:$strideBytes,
                        ArrayRefParameter<"int64_t">:$box,
                        "int64_t":$swizzleBytes);
  let assemblyFormat = [{
    `<` `argument` $argument `offset` $offsetBytes `element` $elementBytes
    `tf32` $roundsToTf32 `extents` ` ` `[` $extents `]`
    `strides` ` ` `[` $strideBytes `]` `box` ` ` `[` $box `]`
    `swizzle` $swizzleBytes `>`
  }];
}

class Plan_Op<string mnemonic, list<Trait> traits = []>
    : Op<Plan_Dialect, mnemonic, traits>;

def Plan_NestOp : Plan_Op<"nest", [AttrSizedOperandSegments]> {
  let summary = "The work of one kernel: a reduction and what follows it";
  let description = [{
    The modes are `parallel` followed by `reduced`. For each point of the
    parallel modes:

    ```
    sums... = identities...
    for each point of the reduced modes:
      sums... = combine(sums..., term(factors...))
    outputs... = finish(sums..., extras...)
    ```

    A nest without identities has no factors, its `term` and `combine` are
    empty, and its `finish` takes the extras alone and runs at every point of
    all modes. It is *pointwise* if it has no reduced modes, and else *rowwise*:
    the points that differ in the reduced modes alone form a row, over which
    `plan.reduce` and `plan.scan` combine values.

    `accesses` has one entry for each factor, extra and output, in that order,
    with one stride for every mode. The regions may use constants and scalar
    arguments of the function. `combine` must be associative and commutative,
    and the identities must be its neutral element.

    ```mlir
    plan.nest parallel [128] reduced [32]
        factor %a <f16, [32, 1]> : memref<128x32xf16>
        output %b <f16, [1, 0]> : memref<128xf16>
        identity %zero : f32
      term (%x: f16) {
        %wide = arith.extf %x : f16 to f32
        plan.yield %wide : f32
      } combine (%x: f32, %y: f32) {
        %sum = arith.addf %x, %y : f32
        plan.yield %sum : f32
      } finish (%sum: f32) {
        %narrow = arith.truncf %sum : f32 to f16
        plan.yield %narrow : f16
      }
    ```

    Constraints:

    1. Extents are not negative, and their product fits in 63 bits.
    2. There is an output, and one access for each buffer.
    3. A nest with an identity has factors, `term` and `combine`. One without
       has none of them.
    4. An access has a storable element, a power of two as its alignment and
       one stride for every mode. In a nest with an identity, only factors move
       along reduced modes.
    5. A buffer has a static shape and layout, and its access stays inside it.
    6. The regions take and yield the types that the loop above implies.
    7. An output is no `plan.iota`.
    8. An output of a rowwise nest that does not move along a row receives a
       value that is the same along it.
    9. A nest with a scan has one reduced mode, and no reduce or scan depends on
       a scan.
  }];
  let arguments = (ins DenseI64ArrayAttr:$parallel,
                       DenseI64ArrayAttr:$reduced,
                       Variadic<AnyMemRef>:$factors,
                       Variadic<AnyMemRef>:$extras,
                       Variadic<AnyMemRef>:$outputs,
                       Variadic<AnyType>:$identities,
                       TypedArrayAttrBase<Plan_AccessAttr, "accesses">:$accesses,
                       OptionalAttr<StrAttr>:$schedule);
  let regions = (region MaxSizedRegion<1>:$term,
                        MaxSizedRegion<1>:$combine,
                        SizedRegion<1>:$finish);
  let extraClassDeclaration = [{
    /// The factors, extras and outputs.
    ::mlir::OperandRange getBuffers() {
      return getOperands().take_front(getAccesses().size());
    }
    AccessAttr getAccess(unsigned buffer) {
      return ::llvm::cast<AccessAttr>(getAccesses()[buffer]);
    }
    bool isReduction() { return !getIdentities().empty(); }
    bool isPointwise() { return !isReduction() && getReduced().empty(); }
    bool isRowwise() { return !isReduction() && !getReduced().empty(); }
    bool hasScan();
  }];
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
  let hasRegionVerifier = 1;
}

class Plan_RowOp<string mnemonic>
    : Plan_Op<mnemonic, [Pure, SameVariadicOperandSize, HasParent<"NestOp">]> {
  let arguments = (ins Variadic<AnyType>:$values,
                       Variadic<AnyType>:$identities);
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region SizedRegion<1>:$combine);
  let assemblyFormat = [{
    $values `identity` $identities attr-dict `:`
    custom<SharedTypes>(type($values), type($identities), type($results))
    custom<Combine>($combine)
  }];
  let hasRegionVerifier = 1;
}

def Plan_ReduceOp : Plan_RowOp<"reduce"> {
  let summary = "Combines values over the current row of a rowwise nest";
  let description = [{
    The results are the same at every point of the row. `combine` takes the
    earlier values and then the later ones, and must be associative and
    commutative, with the identities as its neutral element.

    ```mlir
    %sum = plan.reduce %x identity %zero : f32 combine (%a: f32, %b: f32) {
      %c = arith.addf %a, %b : f32
      plan.yield %c : f32
    }
    ```

    Constraints:

    1. The op stands directly in the `finish` of a rowwise nest.
    2. It has a value. Values, identities and results have the same storable
       types, which `combine` takes twice and yields once.
    3. The identities are constants.
  }];
}

def Plan_ScanOp : Plan_RowOp<"scan"> {
  let summary = "Combines values up to the current point of the row";
  let description = [{
    Like `plan.reduce`, with the same constraints, but over the points from the
    row's first up to and including the current one. `combine` need not be
    commutative.
  }];
}

def Plan_IotaOp : Plan_Op<"iota", [Pure]> {
  let summary = "A buffer in no memory, whose element at offset n is n";
  let description = [{
    A nest reads it like any other buffer, so the strides of an access turn it
    into any linear function of the indices. It is no argument of the kernel.
  }];
  let results = (outs StaticShapeMemRefOf<[I64]>:$result);
  let assemblyFormat = "attr-dict `:` type($result)";
}

def Plan_YieldOp : Plan_Op<"yield", [
    Pure, Terminator, ParentOneOf<["NestOp", "ReduceOp", "ScanOp"]>]> {
  let summary = "The values of a region";
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
}

def Plan_LaunchOp : Plan_Op<"launch"> {
  let summary = "Runs a kernel of the nested module `@kernels`";
  let description = [{
    A buffer is passed as the address of its first element, a scalar by value.
    The `tensorMaps` follow, by value. `problem` and `schedule` describe the
    kernel for people to read.
  }];
  let arguments = (ins SymbolRefAttr:$kernel,
                       I64Attr:$blocks,
                       I64Attr:$threads,
                       I64Attr:$sharedBytes,
                       Variadic<AnyType>:$arguments,
                       StrAttr:$problem,
                       StrAttr:$schedule,
                       OptionalAttr<TypedArrayAttrBase<
                           Plan_TensorMapAttr, "tensor maps">>:$tensorMaps);
  let assemblyFormat = [{
    $kernel `(` $arguments `)` `blocks` $blocks `threads` $threads
    `shared` $sharedBytes attr-dict `:` type($arguments)
  }];
}
