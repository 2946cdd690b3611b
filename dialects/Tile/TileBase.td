//===- TileBase.td - The tile dialect and its types --------*- tablegen -*-===//

#ifndef TENSORC_DIALECTS_TILE_TILEBASE_TD
#define TENSORC_DIALECTS_TILE_TILEBASE_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"

def Tile_Dialect : Dialect {
  let name = "tile";
  let cppNamespace = "::tensorc::tile";
  let summary = "Kernels whose values are whole blocks of elements";
  let description = [{
    A kernel runs once for each point of a grid, as one *program*. Its values
    are scalars and *tiles*: tensors whose extents are powers of two. Arithmetic
    and casts between numbers are those of `arith` and `math`, and control flow
    is `scf.for`, `scf.while` and `scf.if`. Integers are signless, and no op
    converts or broadcasts by itself. [kernels-cpp.md](kernels-cpp.md) has a
    builder that does both.

    An `scf.for` may have `tile.num_stages = N`, in place of its kernel's
    `num_stages`. On `f32`, `fastmath<afn>` allows the GPU's approximate
    instructions.

    Constraints on all that is in a kernel:

    * (G1) A tile has at least one axis, and its extents are powers of two.
    * (G2) A tile has at most 1,048,576 elements.
    * (G3) `tile.num_stages` is an integer that is not negative, on an `scf.for`.
    * (G4) A pointer points to a number of the dialect, or to a pointer.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::math::MathDialect",
                           "::mlir::scf::SCFDialect"];
  let useDefaultTypePrinterParser = 1;
  let hasConstantMaterializer = 1;
  let hasOperationAttrVerify = 1;
}

def Tile_PointerType : TypeDef<Tile_Dialect, "Pointer"> {
  let mnemonic = "ptr";
  let summary = "pointer";
  let description = [{
    The address of a number or another pointer. In memory an `i1` is a byte.
  }];
  let parameters = (ins "::mlir::Type":$pointee);
  let builders = [TypeBuilderWithInferredContext<(ins "::mlir::Type":$pointee),
                  "return $_get(pointee.getContext(), pointee);">];
  let assemblyFormat = "`<` $pointee `>`";
  let genVerifyDecl = 1;
}

class Tile_Like<Type element, string name>
    : AnyTypeOf<[element, StaticShapeTensorOf<[element]>],
                name # " or tile of them">;

def Tile_Integer : SignlessIntOfWidths<[1, 8, 16, 32, 64]>;
def Tile_Element : AnyTypeOf<[Tile_Integer, F8E4M3FN, F8E5M2, F16, BF16, F32, F64,
                              Tile_PointerType], "number or pointer">;
def Tile_Tile : StaticShapeTensorOf<[Tile_Element]>;
def Tile_Value : Tile_Like<Tile_Element, "number, pointer">;
def Tile_Integers : Tile_Like<Tile_Integer, "integer">;
def Tile_Pointers : Tile_Like<Tile_PointerType, "pointer">;
def Tile_Mask : Tile_Like<I1, "bool">;

class Tile_Enum<string name, string summary, list<I32EnumAttrCase> cases>
    : I32EnumAttr<name, summary, cases> {
  let cppNamespace = "::tensorc::tile";
}

def Tile_Cache : Tile_Enum<"Cache", "cache operator", [
  I32EnumAttrCase<"Default", 0, "default">, I32EnumAttrCase<"Ca", 1, "ca">,
  I32EnumAttrCase<"Cg", 2, "cg">, I32EnumAttrCase<"Wb", 3, "wb">,
  I32EnumAttrCase<"Cs", 4, "cs">, I32EnumAttrCase<"Wt", 5, "wt">]>;

def Tile_Eviction : Tile_Enum<"Eviction", "eviction policy", [
  I32EnumAttrCase<"Normal", 0, "normal">, I32EnumAttrCase<"First", 1, "first">,
  I32EnumAttrCase<"Last", 2, "last">]>;

def Tile_AtomicKind : Tile_Enum<"AtomicKind", "atomic operation", [
  I32EnumAttrCase<"Add", 0, "add">, I32EnumAttrCase<"Min", 1, "min">,
  I32EnumAttrCase<"Max", 2, "max">, I32EnumAttrCase<"UMin", 3, "umin">,
  I32EnumAttrCase<"UMax", 4, "umax">, I32EnumAttrCase<"And", 5, "and">,
  I32EnumAttrCase<"Or", 6, "or">, I32EnumAttrCase<"Xor", 7, "xor">,
  I32EnumAttrCase<"Exchange", 8, "xchg">]>;

def Tile_Ordering : Tile_Enum<"Ordering", "memory ordering", [
  I32EnumAttrCase<"AcquireRelease", 0, "acq_rel">,
  I32EnumAttrCase<"Acquire", 1, "acquire">,
  I32EnumAttrCase<"Release", 2, "release">,
  I32EnumAttrCase<"Relaxed", 3, "relaxed">]>;

def Tile_Scope : Tile_Enum<"Scope", "memory scope", [
  I32EnumAttrCase<"Gpu", 0, "gpu">, I32EnumAttrCase<"Cta", 1, "cta">,
  I32EnumAttrCase<"System", 2, "sys">]>;

def Tile_InputPrecision : Tile_Enum<"InputPrecision", "input precision", [
  I32EnumAttrCase<"Tf32", 0, "tf32">, I32EnumAttrCase<"Tf32x3", 1, "tf32x3">,
  I32EnumAttrCase<"Ieee", 2, "ieee">]>;

class Tile_Op<string mnemonic, list<Trait> traits = []>
    : Op<Tile_Dialect, mnemonic, traits>;

#endif // TENSORC_DIALECTS_TILE_TILEBASE_TD
