//===- TileOps.h - The tile dialect -----------------------------*- C++ -*-===//

#ifndef TENSORC_DIALECTS_TILE_TILEOPS_H
#define TENSORC_DIALECTS_TILE_TILEOPS_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "dialects/Tile/TileDialect.h.inc"
#include "dialects/Tile/TileEnums.h.inc"

#define GET_TYPEDEF_CLASSES
#include "dialects/Tile/TileTypes.h.inc"

namespace tensorc::tile {

/// On a kernel's parameters.
inline constexpr llvm::StringLiteral kMultipleOfAttr = "tile.multiple_of";
inline constexpr llvm::StringLiteral kUnsignedAttr = "tile.unsigned";
/// On an scf.for, in place of its kernel's `num_stages`.
inline constexpr llvm::StringLiteral kNumStagesAttr = "tile.num_stages";

/// On a tile.load_block: its extents and strides are positive, as a
/// descriptor's are, so that TMA may do the load.
inline constexpr llvm::StringLiteral kDescriptorAttr = "tile.descriptor";

inline constexpr int64_t kMaxTileElements = 1 << 20;

/// Whether a scalar, or an element of a tile, may have this type.
bool isElementType(mlir::Type type);
/// Empty for a scalar.
llvm::ArrayRef<int64_t> getShape(mlir::Type type);
int64_t countElements(mlir::Type type);
/// A scalar or a tile like `type`, of other elements.
mlir::Type withElement(mlir::Type type, mlir::Type element);
mlir::Type getMaskType(mlir::Type type);
/// What a load from pointers of this type gives.
mlir::Type getPointeeType(mlir::Type pointers);
/// The size in memory of a scalar, or of one element of a tile.
int64_t getElementBytes(mlir::Type type);

inline bool suitsLoad(Cache cache) { return cache <= Cache::Cg; }
inline bool suitsStore(Cache cache) { return cache != Cache::Ca; }

} // namespace tensorc::tile

#define GET_OP_CLASSES
#include "dialects/Tile/TileOps.h.inc"

#endif // TENSORC_DIALECTS_TILE_TILEOPS_H
