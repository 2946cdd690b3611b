//===- Emitters.h - The bodies of host kernels ------------------*- C++ -*-===//

#ifndef TENSORC_LIB_CODEGEN_CPU_EMITTERS_H
#define TENSORC_LIB_CODEGEN_CPU_EMITTERS_H

#include "lib/Codegen/Cpu/Tile.h"
#include "lib/Schedule/CpuSchedule.h"

namespace tensorc::codegen {

// Each computes one tile, and returns how many bytes of `scratch` it uses.

/// For every kind but Packed.
int64_t emitLoops(const NestKernel &kernel,
                  const schedule::CpuSchedule &schedule, const Tile &tile,
                  mlir::Value scratch);

int64_t emitPacked(const NestKernel &kernel,
                   const schedule::CpuSchedule &schedule, const Tile &tile,
                   mlir::Value scratch);

} // namespace tensorc::codegen

#endif // TENSORC_LIB_CODEGEN_CPU_EMITTERS_H
