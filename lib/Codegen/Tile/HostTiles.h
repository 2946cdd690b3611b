//===- HostTiles.h - A program's values on the host -------------*- C++ -*-===//
//
// A scalar is a value of the emitted function. A tile is either held in scratch
// memory, row-major, or deferred: its op is computed in each loop that reads
// it. In
//
//   %at = tile.add_ptr %splat, %range
//   %x = tile.load %at
//   %y = arith.mulf %x, %x
//   tile.store %at, %y
//
// only %x is held, and there are two loops. Each works out %at from its own
// counter, so LLVM sees that the accesses are contiguous.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_CODEGEN_TILE_HOSTTILES_H
#define TENSORC_LIB_CODEGEN_TILE_HOSTTILES_H

#include "lib/Codegen/Cpu/Tile.h"
#include "lib/Codegen/Tile/HostScratch.h"
#include "lib/Codegen/Tile/Program.h"

namespace tensorc::codegen {

class HostTiles {
public:
  using Shape = llvm::ArrayRef<int64_t>;
  using Visitor = llvm::function_ref<void(const Point &)>;

  HostTiles(const Program &program, HostScratch &scratch)
      : program(program), b(program.builder), scratch(scratch) {}

  /// Visits a tile's places in row-major order; a scalar has one.
  void forEach(Shape shape, Visitor visit);
  /// The same, where no visit touches memory that another writes.
  void forEachInVectors(Shape shape, Visitor visit);

  /// For a visitor, outside any branch of its own: the element of a tile at
  /// `place`, or a scalar. Null gives null.
  mlir::Value read(mlir::Value value, const Point &place);
  Values read(mlir::ValueRange values, const Point &place);
  /// The same for the results of an op that is elementwise or moves elements.
  Values compute(mlir::Operation *op, const Point &place);

  /// Whether such an op is now deferred, which costly ones are not.
  bool defer(mlir::Operation *op);

  mlir::Value scalar(mlir::Value value) const { return scalars.at(value); }
  void setScalar(mlir::Value value, mlir::Value to) { scalars[value] = to; }

  /// Gives a tile a new buffer, or that of `other`.
  Pointer hold(mlir::Value tile);
  void share(mlir::Value tile, mlir::Value other);
  /// Sets a scalar, or an element of a tile that is held.
  void write(mlir::Value value, const Point &place, mlir::Value element);
  /// Fills tiles that are held, as if all `sources` were read first.
  void assign(mlir::ValueRange targets, mlir::ValueRange sources);

  Pointer allocate(mlir::Type element, Shape shape);
  /// A buffer to read `tile` from, with its elements extended to `element`.
  Pointer widen(mlir::Value tile, mlir::Type element);
  static Index offsetOf(const Point &place, Shape shape);

private:
  /// Of computing one element, with those of the deferred tiles that it reads.
  struct Cost {
    int64_t ops = 0;
    int64_t work = 0;
  };

  Point locateSource(mlir::Operation *op, const Point &place) const;
  void copy(mlir::Value tile, const Pointer &buffer);
  bool readsAny(mlir::Value source, mlir::ValueRange targets,
                mlir::Value inPlace) const;

  const Program &program;
  KernelBuilder &b;
  HostScratch &scratch;
  llvm::DenseMap<mlir::Value, mlir::Value> scalars;
  llvm::DenseMap<mlir::Value, Pointer> buffers;
  llvm::DenseMap<mlir::Value, Cost> deferred;
  /// The elements of deferred tiles that this visit has computed, by offset.
  llvm::DenseMap<std::pair<mlir::Value, mlir::Value>, mlir::Value> known;
};

} // namespace tensorc::codegen

#endif // TENSORC_LIB_CODEGEN_TILE_HOSTTILES_H
