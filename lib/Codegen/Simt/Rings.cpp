//===- Rings.cpp - Stages that TMA fills ----------------------------------===//

#include "lib/Codegen/Kit/BoxCopy.h"
#include "lib/Codegen/Kit/StageRing.h"
#include "lib/Codegen/Simt/Threads.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::codegen;
using namespace tensorc::schedule;

void codegen::emit(Threads &threads, simt::OpenRingOp op) {
  // Until now the threads may have written both the stages and the tensors.
  publishAllToCopyEngine(threads.builder);
  threads.rings.try_emplace(op.getBarriers(), threads.block,
                            op.getBarriers().getType().getTile().getDimSize(0),
                            threads.starts.at(op.getBarriers()).constantPart(),
                            /*readers=*/threads.block.threads / kWarpSize);
  threads.arena.noteBarrier();
}

void codegen::emit(Threads &threads, simt::FillOp op) {
  KernelBuilder &b = threads.builder;
  std::vector<TensorBox> boxes;
  int64_t bytes = 0;
  for (Type type : op.getTargets().getTypes())
    bytes +=
        boxes.emplace_back(*cast<simt::SharedType>(type).getFactorTile().box())
            .tileBytes();
  // Each coordinate is a flat index of its own, which never wraps.
  const DigitList along = {{0, 1, 1}}, down = {{1, 1, 1}};
  b.ifThen(threads.block.isAmongFirst(1), [&] {
    Value filled = threads.rings.at(op.getBarriers())
                       .beginFill(threads.index(op.getStep()), bytes);
    for (auto [number, box, target, map] :
         llvm::enumerate(boxes, op.getTargets(), op.getMaps()))
      BoxCopy(b, box, threads.tensorMaps.at(map))
          .load(TileOrigin(along, threads.index(op.getOffsets()[2 * number]))
                    .with(down, threads.index(op.getOffsets()[2 * number + 1])),
                threads.block.shared(b.getI8Type(), threads.starts.at(target)),
                filled);
  });
}

void codegen::emit(Threads &threads, simt::AwaitFillOp op) {
  threads.rings.at(op.getBarriers()).awaitFill(threads.index(op.getStep()));
}

void codegen::emit(Threads &threads, simt::ReleaseOp op) {
  KernelBuilder &b = threads.builder;
  Index step = threads.index(op.getStep());
  threads.block.warpBarrier();
  b.ifThen(b.both(threads.block.thread % kWarpSize < 1, step * -1 < 1),
           [&] { threads.rings.at(op.getBarriers()).release(step); });
}

void codegen::emit(Threads &threads, simt::CloseRingOp op) {
  threads.rings.at(op.getBarriers()).close();
  threads.arena.noteRead();
}
