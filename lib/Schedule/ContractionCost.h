//===- ContractionCost.h - How long a tiled product takes -------*- C++ -*-===//
//
// Each resource gets the time that it would take alone. The weights are a
// least-squares fit to the times of about 5,000 kernels on an H100;
// docs/performance.md has the method.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_SCHEDULE_CONTRACTIONCOST_H
#define TENSORC_LIB_SCHEDULE_CONTRACTIONCOST_H

#include "lib/Schedule/Contraction.h"

namespace tensorc::schedule {

/// In microseconds.
struct ContractionCost {
  double dram = 0;
  double l2 = 0;
  double arithmetic = 0;
  double loadStore = 0;
  double issue = 0;
  /// One block after another in each slot, with nothing to overlap their waits.
  double latency = 0;

  double microseconds() const;
};

/// Estimates the schedules of one product, with one choice of its A and B.
class ContractionModel {
public:
  ContractionModel(const Problem &problem, Atom atom, bool swapped,
                   const DeviceInfo &device);

  /// The terms that follow from the tile alone, and so a lower bound.
  ContractionCost traffic(const PerMode &tile) const;

  /// `bound` is the traffic of the layout's tile.
  double microseconds(ContractionCost bound,
                      const ContractionLayout &layout) const;

  const ModeGroups groups;

private:
  struct Tensor {
    const Operand *operand;
    ModeOrder order;
    double bytes;
  };

  const Problem &problem;
  Atom atom;
  const DeviceInfo &device;
  /// A, B and C.
  llvm::SmallVector<Tensor, 3> tensors;
};

/// What one multiprocessor reaches with `atom`.
double multiplyAddsPerCycle(const Problem &problem, Atom atom,
                            const DeviceInfo &device);

/// How many blocks a multiprocessor is expected to hold; zero if none fits.
int64_t residentBlocks(const ContractionLayout &layout,
                       const DeviceInfo &device);

} // namespace tensorc::schedule

#endif // TENSORC_LIB_SCHEDULE_CONTRACTIONCOST_H
