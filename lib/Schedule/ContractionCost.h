//===- ContractionCost.h - How long a tiled product takes -------*- C++ -*-===//

#ifndef TENSORC_LIB_SCHEDULE_CONTRACTIONCOST_H
#define TENSORC_LIB_SCHEDULE_CONTRACTIONCOST_H

#include "lib/Schedule/Contraction.h"

namespace tensorc::schedule {

/// What each of the GPU's resources would take alone, in microseconds.
struct ContractionCost {
  double dram = 0;
  double l2 = 0;
  double arithmetic = 0;
  double banks = 0;
  double issue = 0;
  /// One block after another in each slot, with nothing to overlap their waits.
  double latency = 0;
  /// The stretch from multiprocessors that idle while the last tiles finish.
  double imbalance = 1;

  double microseconds() const;
};

/// The terms that follow from the tile alone; the rest are zero.
ContractionCost estimateTraffic(const Problem &problem, Atom atom,
                                const ModeGroups &groups, bool swapped,
                                const PerMode &tile, const DeviceInfo &device);

/// Completes `traffic`, which is that of the layout's tile.
ContractionCost estimate(ContractionCost traffic,
                         const ContractionLayout &layout,
                         const DeviceInfo &device);

/// The registers that ptxas is expected to give each thread.
int64_t estimateRegisters(const ContractionLayout &layout);

/// How many blocks a multiprocessor is expected to hold; zero if none fits.
int64_t residentBlocks(const ContractionLayout &layout,
                       const DeviceInfo &device);

} // namespace tensorc::schedule

#endif // TENSORC_LIB_SCHEDULE_CONTRACTIONCOST_H
