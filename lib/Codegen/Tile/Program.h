//===- Program.h - One program of a tile kernel -----------------*- C++ -*-===//
//
// The GPU and the CPU emitter differ in who visits which element of a tile.
// What happens at an element is the same, and is here.
//
// An emitted kernel takes the parameters of its tile.kernel, and then the three
// extents of the grid as i32. Its blocks are numbered with the grid's first
// axis fastest. The tile.kernel stays behind as a declaration, with a record of
// how to launch it.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_CODEGEN_TILE_PROGRAM_H
#define TENSORC_LIB_CODEGEN_TILE_PROGRAM_H

#include "dialects/Tile/TileOps.h"
#include "lib/Codegen/Kit/KernelBuilder.h"

namespace tensorc::codegen {

/// On such a declaration: the emitted function, and two integers as in
/// plan.launch.
inline constexpr llvm::StringLiteral kEmittedAttr = "tile.emitted";
inline constexpr llvm::StringLiteral kThreadsAttr = "tile.threads";
inline constexpr llvm::StringLiteral kSharedBytesAttr = "tile.shared_bytes";
/// The tensor maps that follow the grid, if there are any.
inline constexpr llvm::StringLiteral kTensorMapsAttr = "tile.tensor_maps";

/// What a scalar of a tile kernel, or an element of a tile, becomes. Pointers
/// point into `addressSpace`.
mlir::Type lowerElementType(mlir::Type type, unsigned addressSpace);
llvm::SmallVector<mlir::Type> lowerParameterTypes(tile::KernelOp kernel,
                                                  unsigned addressSpace);

/// A symbol that PTX and object files take, whatever the user's name is.
std::string nameEmittedKernel(tile::KernelOp kernel, size_t number);

void reduceToDeclaration(tile::KernelOp kernel, llvm::StringRef emitted,
                         int64_t threads, int64_t sharedBytes);

class Program {
public:
  /// `parameters` have the types of lowerParameterTypes. `block` is an i32.
  Program(KernelBuilder &builder, tile::KernelOp kernel,
          mlir::ValueRange parameters, mlir::Value block,
          unsigned addressSpace);

  KernelBuilder &builder;

  mlir::Type lower(mlir::Type type) const {
    return lowerElementType(type, addressSpace);
  }

  /// One element of each result of an elementwise op. None is poison: a shift
  /// by the width or more moves every bit out, and a float saturates as an
  /// integer, with 0 for NaN.
  Values compute(mlir::Operation *op, mlir::ValueRange operands) const;
  /// Runs the region of a tile.reduce or a tile.scan.
  Values combine(mlir::Region &region, mlir::ValueRange earlier,
                 mlir::ValueRange later) const;

  /// `count` neighbours, aligned to their total size of up to 16 bytes. Where
  /// `condition` fails, nothing is touched and the results are zero; null
  /// always holds.
  Values load(tile::LoadOp op, mlir::Value address, int64_t count,
              mlir::Value condition) const;
  void store(tile::StoreOp op, mlir::Value address, mlir::ValueRange values,
             mlir::Value condition) const;
  /// One element of a tile.atomic_rmw, whose `operands` are the value, or of a
  /// tile.atomic_cas, whose are the expected and the new one. Gives the old
  /// element; or zero, where `condition` fails or `op`'s result has no use.
  mlir::Value atomic(mlir::Operation *op, mlir::Value address,
                     mlir::ValueRange operands, mlir::Value condition) const;

  /// A whole vector of a tile.atomic_rmw that adds floats and whose result has
  /// no use, on a GPU that has the instruction.
  void addVector(tile::AtomicRmwOp op, mlir::Value address,
                 mlir::ValueRange values, mlir::Value condition) const;

private:
  bool isOnGpu() const { return addressSpace != 0; }
  mlir::Value programId(unsigned axis) const;

  Values grid;
  mlir::Value block;
  unsigned addressSpace;
};

} // namespace tensorc::codegen

#endif // TENSORC_LIB_CODEGEN_TILE_PROGRAM_H
