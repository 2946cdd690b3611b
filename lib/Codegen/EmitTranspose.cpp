//===- EmitTranspose.cpp - Pointwise work through shared memory -----------===//

#include "lib/Codegen/Emitters.h"
#include "lib/Codegen/Kit/TileCopy.h"
#include "lib/Codegen/TileStore.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::schedule;

void codegen::emitBody(const NestKernel &kernel,
                       const TransposeSchedule &schedule,
                       const TransposeLayout &layout) {
  const Problem &problem = kernel.problem;
  ThreadBlock block(kernel.builder, schedule.threads,
                    kernel.offsetType(schedule.tile));
  TileOrigin origin(layout.tiles, block.number);

  std::map<unsigned, std::pair<const SharedTile *, Pointer>> parked;
  for (const ParkedInput &input : layout.parked) {
    const Operand &extra = problem.extras[input.extra];
    Pointer tensor = kernel.pointerTo(extra);
    Pointer tile = block.shared(tensor.elementType(), input.start);
    TileCopy({block, input.walk, schedule.tile, problem.extents}, tensor,
             extra.strides, input.shared)
        .throughRegisters(origin, tile, 1, [](Value value) { return value; });
    parked.try_emplace(input.extra, &input.shared, tile);
  }
  block.barrier();

  TileCursor cursor(block, layout.outputWalk, schedule.tile, problem.extents);
  forEachStrip(cursor, origin, [&](int64_t round, const Strip &strip) {
    SmallVector<Values> inputs(problem.extras.size());
    for (auto [position, extra, values] :
         llvm::enumerate(problem.extras, inputs)) {
      if (!parked.contains(position)) {
        values = kernel.load(extra, strip);
        continue;
      }
      auto [shared, tile] = parked.at(position);
      Pointer first = tile + cursor.offset(round, *shared);
      for (int64_t i = 0; i < strip.width; ++i)
        values.append((first + i * shared->strides[*strip.mode]).load(1));
    }
    kernel.finishAndStore(strip, inputs);
  });
}
