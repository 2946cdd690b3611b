//===- SlicedSteps.h - The memory and time of steps, given cuts -*- C++ -*-===//

#ifndef TENSORC_LIB_EINSUM_SLICEDSTEPS_H
#define TENSORC_LIB_EINSUM_SLICEDSTEPS_H

#include "lib/Einsum/Slicing.h"
#include "lib/Einsum/Steps.h"

namespace tensorc::notation {

/// The chunk of every mode; that of a mode which is not cut is its extent.
using Chunks = std::vector<int64_t>;

struct Footprint {
  std::vector<bool> isRepeated;
  double slices = 1;
  double peakBytes = 0;
  /// The sum over the steps of log2(live bytes / limit), where that is
  /// positive. Unlike the peak, it falls when a cut relieves only some of the
  /// worst steps.
  double excess = 0;
  double multiplyAdds = 0;
  /// Estimated, in multiply-adds.
  double time = 0;
};

class SlicedSteps {
public:
  /// Unless it `hoists`, every step runs for every slice.
  SlicedSteps(const ContractionTree &tree, const MemoryBudget &budget,
              bool hoists);

  const Network &network() const { return *bound; }
  llvm::ArrayRef<NodePair> pairs() const { return products; }

  Footprint measure(const Chunks &chunks) const;

  /// The modes that can be cut further, of the largest buffers that have any.
  Modes candidates(const Chunks &chunks) const;

private:
  std::vector<bool> findRepeated(const Chunks &chunks) const;
  double bytesOf(llvm::ArrayRef<Mode> modes, size_t elementBytes,
                 const Chunks &chunks) const;
  double resultBytes(size_t step, const Chunks &chunks) const;
  double accumulatorBytes(const Chunks &chunks) const;
  void measureMemory(const Chunks &chunks, Footprint &footprint) const;
  void measureTime(const Chunks &chunks, Footprint &footprint) const;

  const Network *bound;
  MemoryBudget budget;
  bool hoists;
  std::vector<NodePair> products;
  std::vector<Step> steps;
  /// For each step.
  std::vector<Modes> loops;
  Modes output;
};

} // namespace tensorc::notation

#endif // TENSORC_LIB_EINSUM_SLICEDSTEPS_H
