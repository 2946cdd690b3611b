//===- MemoryOps.td - Pointers, loads, stores and atomics --*- tablegen -*-===//

class Tile_OptionalMask<string values>
    : OptionalTypesMatchWith<"the mask has the shape of " # values, values, "mask",
                             "::tensorc::tile::getMaskType($_self)">;

class Tile_Pointee<string values>
    : TypesMatchWith<values # " has the pointee's type and the pointer's shape",
                     "pointer", values, "::tensorc::tile::getPointeeType($_self)">;

def Tile_AddPtrOp : Tile_Op<"add_ptr", [Pure, Elementwise,
                                        AllTypesMatch<["pointer", "result"]>]> {
  let summary = "Moves pointers by a signed number of elements";
  let description = [{
    ```mlir
    %moved = tile.add_ptr %pointers, %offsets
        : tensor<64x!tile.ptr<f32>>, tensor<64xi32>
    ```
  }];
  let arguments = (ins Tile_Pointers:$pointer, Tile_Integers:$offset);
  let results = (outs Tile_Pointers:$result);
  let assemblyFormat = [{
    $pointer `,` $offset attr-dict `:` type($pointer) `,` type($offset)
  }];
}

def Tile_CastPtrOp : Tile_Op<"cast_ptr", [Pure, Elementwise]> {
  let summary = "Converts pointers to other pointers, or to or from `i64`";
  let description = [{
    ```mlir
    %address = tile.cast_ptr %pointer : !tile.ptr<f32> -> i64
    ```

    Constraints:

    * (C1) One side is of pointers, and the other of pointers or `i64`.
  }];
  let arguments = (ins Tile_Value:$source);
  let results = (outs Tile_Value:$result);
  let assemblyFormat = "$source attr-dict `:` type($source) `->` type($result)";
  let hasVerifier = 1;
}

defvar Tile_CacheHints = (ins
    DefaultValuedAttr<Tile_Cache, "Cache::Default">:$cache,
    DefaultValuedAttr<Tile_Eviction, "Eviction::Normal">:$eviction);

def Tile_LoadOp : Tile_Op<"load", [AttrSizedOperandSegments,
    DeclareOpInterfaceMethods<MemoryEffectsOpInterface>,
    Tile_Pointee<"result">, Tile_OptionalMask<"pointer">,
    OptionalTypesMatchWith<"other has the result's type", "pointer", "other",
                           "::tensorc::tile::getPointeeType($_self)">]> {
  let summary = "Reads the element at each pointer";
  let description = [{
    Where the mask is false nothing is read, and the result is `other`, or else
    zero.

    ```mlir
    %x = tile.load %pointers mask %inside other %ones cache cg
        : tensor<64x!tile.ptr<f32>>
    ```

    Constraints:

    * (C1) The cache operator is `ca` or `cg`, if there is one.
    * (C2) `other` comes with a mask.
  }];
  let arguments = !con((ins Tile_Pointers:$pointer, Optional<Tile_Mask>:$mask,
                            Optional<Tile_Value>:$other),
                       Tile_CacheHints, (ins UnitAttr:$is_volatile));
  let results = (outs Tile_Value:$result);
  let assemblyFormat = [{
    $pointer oilist(`mask` $mask | `other` $other | `cache` $cache
                    | `evict` $eviction | `volatile` $is_volatile)
    attr-dict `:` type($pointer)
  }];
  let hasVerifier = 1;
}

def Tile_StoreOp : Tile_Op<"store", [MemoryEffects<[MemWrite]>,
    Tile_Pointee<"value">, Tile_OptionalMask<"pointer">]> {
  let summary = "Writes an element at each pointer whose mask is true";
  let description = [{
    ```mlir
    tile.store %pointers, %x mask %inside evict first : tensor<64x!tile.ptr<f32>>
    ```

    Constraints:

    * (C1) The cache operator is not `ca`.
  }];
  let arguments = !con((ins Tile_Pointers:$pointer, Tile_Value:$value,
                            Optional<Tile_Mask>:$mask), Tile_CacheHints);
  let assemblyFormat = [{
    $pointer `,` $value oilist(`mask` $mask | `cache` $cache | `evict` $eviction)
    attr-dict `:` type($pointer)
  }];
  let hasVerifier = 1;
}

defvar Tile_Window = (ins Tile_PointerType:$base, Variadic<I64>:$shape,
                          Variadic<I64>:$strides, Variadic<I32>:$offsets);
defvar Tile_BoundaryCheck = (ins
    DefaultValuedAttr<DenseI64ArrayAttr, "{}">:$boundary_check);

def Tile_LoadBlockOp : Tile_Op<"load_block", [MemoryEffects<[MemRead]>,
                                              SameVariadicOperandSize]> {
  let summary = "Reads the tile at `offsets` of a strided tensor";
  let description = [{
    Block pointers and tensor descriptors are both this op's operands. Along the
    axes of `boundary_check`, elements outside `shape` are zero, or with `nan`
    not a number. The unit attribute `tile.descriptor` promises positive extents
    and strides, which lets TMA do the load.

    ```mlir
    %x = tile.load_block %base[%i, %j] shape [%m, %n] strides [%n, %one]
        check [0, 1] : !tile.ptr<f32> -> tensor<16x32xf32>
    ```

    Constraints:

    * (C1) There is an extent, a stride and an offset for each axis of the tile.
    * (C2) The elements of the tile are what `base` points to.
    * (C3) `boundary_check` names distinct axes of the tile.
    * (C4) The cache operator is `ca` or `cg`, if there is one.
    * (C5) Only floats are padded with `nan`.
  }];
  let arguments = !con(Tile_Window, Tile_BoundaryCheck, (ins UnitAttr:$nan),
                       Tile_CacheHints, (ins UnitAttr:$is_volatile));
  let results = (outs Tile_Tile:$result);
  let assemblyFormat = [{
    $base `[` $offsets `]` `shape` ` ` `[` $shape `]`
    `strides` ` ` `[` $strides `]`
    oilist(`check` $boundary_check | `nan` $nan | `cache` $cache
           | `evict` $eviction | `volatile` $is_volatile)
    attr-dict `:` qualified(type($base)) `->` type($result)
  }];
  let hasVerifier = 1;
}

def Tile_StoreBlockOp : Tile_Op<"store_block", [MemoryEffects<[MemWrite]>,
                                                SameVariadicOperandSize]> {
  let summary = "Writes a tile at `offsets` of a strided tensor";
  let description = [{
    Along the axes of `boundary_check`, nothing outside `shape` is written.

    ```mlir
    tile.store_block %base[%i] shape [%n] strides [%one], %x check [0]
        : !tile.ptr<f32>, tensor<64xf32>
    ```

    Constraints:

    * (C1) There is an extent, a stride and an offset for each axis of the tile.
    * (C2) The elements of the tile are what `base` points to.
    * (C3) `boundary_check` names distinct axes of the tile.
    * (C4) The cache operator is not `ca`.
  }];
  let arguments = !con(Tile_Window, (ins Tile_Tile:$value), Tile_BoundaryCheck,
                       Tile_CacheHints);
  let assemblyFormat = [{
    $base `[` $offsets `]` `shape` ` ` `[` $shape `]`
    `strides` ` ` `[` $strides `]`
    `,` $value oilist(`check` $boundary_check | `cache` $cache | `evict` $eviction)
    attr-dict `:` qualified(type($base)) `,` type($value)
  }];
  let hasVerifier = 1;
}

class Tile_AtomicOp<string mnemonic, list<Trait> traits>
    : Tile_Op<mnemonic, traits # [MemoryEffects<[MemRead, MemWrite]>,
                                  Tile_Pointee<"value">, Tile_Pointee<"result">]> {
  dag synchronisation = (ins
      DefaultValuedAttr<Tile_Ordering, "Ordering::AcquireRelease">:$ordering,
      DefaultValuedAttr<Tile_Scope, "Scope::Gpu">:$scope);
  let results = (outs Tile_Value:$result);
}

def Tile_AtomicRmwOp : Tile_AtomicOp<"atomic_rmw", [Tile_OptionalMask<"pointer">]> {
  let summary = "Updates the element at each pointer atomically, and gives the old one";
  let description = [{
    Where the mask is false, the result is zero.

    ```mlir
    %old = tile.atomic_rmw add %pointers, %x mask %inside ordering relaxed
        : tensor<64x!tile.ptr<f32>>
    ```

    Constraints:

    * (C1) The elements are `i32` or `i64`. `add` also takes `f16`, `f32` and
      `f64`; `xchg` takes any of 32 or 64 bits.
  }];
  let arguments = !con((ins Tile_AtomicKind:$kind, Tile_Pointers:$pointer,
                            Tile_Value:$value, Optional<Tile_Mask>:$mask),
                       synchronisation);
  let assemblyFormat = [{
    $kind $pointer `,` $value
    oilist(`mask` $mask | `ordering` $ordering | `scope` $scope)
    attr-dict `:` type($pointer)
  }];
  let hasVerifier = 1;
}

def Tile_AtomicCasOp : Tile_AtomicOp<"atomic_cas", [Tile_Pointee<"expected">]> {
  let summary = "Replaces each element that has the expected bits, and gives the old one";
  let description = [{
    ```mlir
    %old = tile.atomic_cas %lock, %zero, %one ordering acquire : !tile.ptr<i32>
    ```

    Constraints:

    * (C1) The elements have 16, 32 or 64 bits.
  }];
  let arguments = !con((ins Tile_Pointers:$pointer, Tile_Value:$expected,
                            Tile_Value:$value), synchronisation);
  let assemblyFormat = [{
    $pointer `,` $expected `,` $value oilist(`ordering` $ordering | `scope` $scope)
    attr-dict `:` type($pointer)
  }];
  let hasVerifier = 1;
}

def Tile_BarrierOp : Tile_Op<"barrier"> {
  let summary = "Orders all of the program's accesses before it ahead of those after it";
  let description = [{
    ```mlir
    tile.barrier
    ```
  }];
  let assemblyFormat = "attr-dict";
}
