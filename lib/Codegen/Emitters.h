//===- Emitters.h - One GPU kernel body for each schedule -------*- C++ -*-===//

#ifndef TENSORC_LIB_CODEGEN_EMITTERS_H
#define TENSORC_LIB_CODEGEN_EMITTERS_H

#include "lib/Codegen/NestKernel.h"
#include "lib/Schedule/Contraction.h"
#include "lib/Schedule/Sweep.h"
#include "lib/Schedule/Transpose.h"
#include "lib/Schedule/Warpgroup.h"

namespace tensorc::codegen {

void emitBody(const NestKernel &kernel, const schedule::SweepSchedule &schedule,
              const schedule::SweepLayout &layout);

void emitBody(const NestKernel &kernel,
              const schedule::TransposeSchedule &schedule,
              const schedule::TransposeLayout &layout);

void emitBody(const NestKernel &kernel,
              const schedule::ContractionSchedule &schedule,
              const schedule::ContractionLayout &layout);

void emitBody(const NestKernel &kernel,
              const schedule::WarpgroupSchedule &schedule,
              const schedule::WarpgroupLayout &layout);

} // namespace tensorc::codegen

#endif // TENSORC_LIB_CODEGEN_EMITTERS_H
