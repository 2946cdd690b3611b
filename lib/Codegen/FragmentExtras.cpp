//===- FragmentExtras.cpp - Extras at the places of a fragment's sums -----===//

#include "lib/Codegen/FragmentExtras.h"

using namespace mlir;
using namespace tensorc;
using namespace tensorc::codegen;
using namespace tensorc::schedule;

/// The coordinate along `mode` of this thread's `slot`, within the fragment.
static Index coordinateOf(unsigned mode, unsigned modes, Slot slot,
                          const FragmentLayout &layout,
                          const ThreadBlock &block) {
  Index thread = block.thread.widenedTo(block.offsetType);
  Index coordinate = thread * 0;
  for (auto [axis, element] : llvm::zip_equal(layout.axes, slot))
    coordinate =
        coordinate + offsetOf(axis.digits,
                              axis.threadStart(thread) + axis.distance(element),
                              coordinateStrides(mode, modes));
  return coordinate;
}

FragmentExtras::FragmentExtras(const NestKernel &kernel,
                               const ThreadBlock &block,
                               const FragmentLayout &layout,
                               const PerMode &tile, const TileOrigin &origin)
    : kernel(kernel) {
  const Problem &problem = kernel.problem;
  // Sums past the extents are never stored, so any element will do for them.
  auto offsetAt = [&](Slot slot, const PerMode &strides) {
    Index offset = block.number * 0;
    for (unsigned mode : problem.parallel()) {
      if (strides[mode] == 0)
        continue;
      Index coordinate =
          origin.offset(coordinateStrides(mode, problem.modes())) +
          coordinateOf(mode, problem.modes(), slot, layout, block);
      if (problem.extents[mode] % tile[mode] != 0)
        coordinate = coordinate.min(problem.extents[mode] - 1);
      offset = offset + coordinate * strides[mode];
    }
    return offset;
  };

  for (const Operand &extra : problem.extras) {
    std::map<Slot, Value> loaded;
    for (Slot slot : slotsOf(layout)) {
      Slot first = slot;
      for (auto [axis, element] : llvm::zip_equal(layout.axes, first))
        if (llvm::all_of(axis.digits, [&](const Digit &digit) {
              return extra.strides[digit.mode] == 0;
            }))
          element = 0;
      Value &value = loaded[first];
      if (!value)
        value = kernel.load(extra, {std::bind_front(offsetAt, first)})[0];
      extras[slot].push_back(value);
    }
  }
}

Value FragmentExtras::finish(Slot slot, Value sum) const {
  Values inputs = {sum};
  if (auto found = extras.find(slot); found != extras.end())
    inputs.append(found->second);
  return kernel.finish(inputs)[0];
}
