//===- HostCollectives.h - Ops that combine many elements -------*- C++ -*-===//

#ifndef TENSORC_LIB_CODEGEN_TILE_HOSTCOLLECTIVES_H
#define TENSORC_LIB_CODEGEN_TILE_HOSTCOLLECTIVES_H

#include "lib/Codegen/Tile/HostTiles.h"
#include "lib/Schedule/CpuSchedule.h"

namespace tensorc::codegen {

/// Factors of f32 keep their full precision, whatever `op` allows.
void emitHostDot(const Program &program, HostTiles &tiles, tile::DotOp op,
                 const schedule::CpuInfo &cpu);
void emitHostReduce(const Program &program, HostTiles &tiles,
                    tile::ReduceOp op);
void emitHostScan(const Program &program, HostTiles &tiles, tile::ScanOp op);
void emitHostHistogram(const Program &program, HostTiles &tiles,
                       tile::HistogramOp op);

} // namespace tensorc::codegen

#endif // TENSORC_LIB_CODEGEN_TILE_HOSTCOLLECTIVES_H
