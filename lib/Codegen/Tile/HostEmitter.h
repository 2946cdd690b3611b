//===- HostEmitter.h - One program as loops on the host ---------*- C++ -*-===//

#ifndef TENSORC_LIB_CODEGEN_TILE_HOSTEMITTER_H
#define TENSORC_LIB_CODEGEN_TILE_HOSTEMITTER_H

#include "lib/Codegen/Tile/HostTiles.h"
#include "lib/Schedule/CpuSchedule.h"

namespace tensorc::codegen {

class HostEmitter {
public:
  HostEmitter(const Program &program, HostTiles &tiles,
              const schedule::CpuInfo &cpu)
      : program(program), b(program.builder), tiles(tiles), cpu(cpu) {}

  /// All but its terminator.
  void emitBlock(mlir::Block &block);

private:
  void emitOp(mlir::Operation *op);
  void emit(tile::LoadOp op);
  void emit(tile::StoreOp op);
  void emit(mlir::scf::ForOp op);
  void emit(mlir::scf::WhileOp op);
  void emit(mlir::scf::IfOp op);
  void emitAtomic(mlir::Operation *op, mlir::ValueRange operands,
                  mlir::Value mask);
  void emitPure(mlir::Operation *op);

  /// Control flow passes scalars as values, and tiles in the buffers of
  /// `targets`, which `hold` gives them.
  void hold(mlir::ValueRange targets);
  /// Fills those buffers, and gives the scalars among `sources`.
  Values pass(mlir::ValueRange targets, mlir::ValueRange sources);
  /// Defines `values` as the `scalars` and the buffers of `targets`.
  void receive(mlir::ValueRange values, mlir::ValueRange targets,
               mlir::ValueRange scalars);
  llvm::SmallVector<mlir::Type> scalarTypes(mlir::ValueRange values) const;

  const Program &program;
  KernelBuilder &b;
  HostTiles &tiles;
  const schedule::CpuInfo &cpu;
};

} // namespace tensorc::codegen

#endif // TENSORC_LIB_CODEGEN_TILE_HOSTEMITTER_H
