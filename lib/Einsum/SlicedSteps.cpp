//===- SlicedSteps.cpp - The memory and time of steps, given cuts ---------===//

#include "lib/Einsum/SlicedSteps.h"

#include "lib/Einsum/Search.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>

using namespace tensorc;
using namespace tensorc::notation;

/// The multiply-adds that take as long as starting a kernel.
static constexpr double kLaunchCost = 3e7;
/// Each candidate costs a pass over the steps.
static constexpr size_t kEnoughCandidates = 64;

static double elementsOf(llvm::ArrayRef<Mode> modes, const Chunks &chunks) {
  double elements = 1;
  for (Mode mode : modes)
    elements *= chunks[mode];
  return elements;
}

SlicedSteps::SlicedSteps(const ContractionTree &tree,
                         const MemoryBudget &budget, bool hoists)
    : bound(&tree.network()), budget(budget), hoists(hoists),
      products(tree.pairs()), steps(listSteps(tree)),
      output(toSet(bound->output)) {
  llvm::transform(steps, std::back_inserter(loops), loopsOf);
}

std::vector<bool> SlicedSteps::findRepeated(const Chunks &chunks) const {
  std::vector<bool> isRepeated(steps.size(),
                               !hoists && chunks != bound->extents);
  size_t inputs = bound->inputs.size();
  auto isCut = [&](Mode mode) { return chunks[mode] < bound->extents[mode]; };
  for (auto [index, step] : llvm::enumerate(steps))
    for (unsigned tensor : step.operands)
      if (tensor < inputs ? llvm::any_of(bound->inputs[tensor], isCut)
                          : isRepeated[tensor - inputs])
        isRepeated[index] = true;
  return isRepeated;
}

double SlicedSteps::bytesOf(llvm::ArrayRef<Mode> modes, size_t elementBytes,
                            const Chunks &chunks) const {
  return std::ceil(elementsOf(modes, chunks) * elementBytes /
                   budget.alignment) *
         budget.alignment;
}

double SlicedSteps::resultBytes(size_t step, const Chunks &chunks) const {
  if (step + 1 == steps.size())
    return 0;
  bool isSum = steps[step].operands.size() == 1;
  return bytesOf(steps[step].output,
                 isSum ? budget.sumBytes : budget.productBytes, chunks);
}

double SlicedSteps::accumulatorBytes(const Chunks &chunks) const {
  for (Mode mode = 0; mode < chunks.size(); ++mode)
    if (chunks[mode] < bound->extents[mode] &&
        !llvm::binary_search(output, mode))
      return bytesOf(output, budget.accumulatorBytes, chunks);
  return 0;
}

void SlicedSteps::measureMemory(const Chunks &chunks,
                                Footprint &footprint) const {
  size_t inputs = bound->inputs.size();
  std::vector<double> bytes(steps.size());
  double live = 0;
  for (bool repeated : {false, true}) {
    if (repeated)
      live += accumulatorBytes(chunks);
    for (auto [index, step] : llvm::enumerate(steps)) {
      if (footprint.isRepeated[index] != repeated)
        continue;
      live += bytes[index] = resultBytes(index, chunks);
      footprint.peakBytes = std::max(footprint.peakBytes, live);
      if (live > budget.limit)
        footprint.excess += std::log2(live / std::max<size_t>(budget.limit, 1));
      for (unsigned tensor : step.operands)
        if (tensor >= inputs &&
            footprint.isRepeated[tensor - inputs] == repeated)
          live -= bytes[tensor - inputs];
    }
  }
}

void SlicedSteps::measureTime(const Chunks &chunks,
                              Footprint &footprint) const {
  // How full each mode's average chunk is.
  std::vector<double> fullness(chunks.size(), 1);
  for (auto [chunk, extent, full] :
       llvm::zip(chunks, bound->extents, fullness)) {
    if (chunk == extent)
      continue;
    double count = llvm::divideCeil(extent, chunk);
    footprint.slices *= count;
    full = extent / (count * chunk);
  }
  for (auto [index, step] : llvm::enumerate(steps)) {
    double runs = footprint.isRepeated[index] ? footprint.slices : 1;
    double work = 1, traffic = elementsOf(step.output, chunks);
    for (Mode mode : loops[index])
      work *= chunks[mode] * fullness[mode];
    for (const Modes &input : step.inputs)
      traffic += elementsOf(input, chunks);
    footprint.multiplyAdds += runs * work;
    footprint.time += runs * (work + kMachineBalance * traffic + kLaunchCost);
  }
}

Footprint SlicedSteps::measure(const Chunks &chunks) const {
  Footprint footprint{.isRepeated = findRepeated(chunks)};
  measureMemory(chunks, footprint);
  measureTime(chunks, footprint);
  return footprint;
}

Modes SlicedSteps::candidates(const Chunks &chunks) const {
  std::vector<std::pair<double, llvm::ArrayRef<Mode>>> buffers = {
      {accumulatorBytes(chunks), output}};
  for (auto [index, step] : llvm::enumerate(steps))
    buffers.emplace_back(resultBytes(index, chunks), step.output);
  llvm::stable_sort(
      buffers, [](const auto &a, const auto &b) { return a.first > b.first; });

  llvm::SetVector<Mode, Modes> modes;
  for (auto [bytes, axes] : buffers) {
    if (bytes <= budget.alignment || modes.size() >= kEnoughCandidates)
      break;
    for (Mode mode : axes)
      if (chunks[mode] > 1)
        modes.insert(mode);
  }
  return modes.takeVector();
}
