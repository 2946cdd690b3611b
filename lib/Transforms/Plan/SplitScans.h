//===- SplitScans.h - Long scans in pieces ----------------------*- C++ -*-===//
//
// A scan of 100,000 points becomes 24 pieces of 4096 and a rest of 1696. One
// nest finds the total of each piece, and a second scans those into 25 carries,
// the first of which is the identity. Then the pieces, and the rest, are
// scanned apart, each behind its carry.
//
// A reduction takes its terms in any order. So unless the combiner visibly
// commutes, a total is the last element of a scan of its piece, which takes a
// buffer as large as the scan.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_TRANSFORMS_PLAN_SPLITSCANS_H
#define TENSORC_LIB_TRANSFORMS_PLAN_SPLITSCANS_H

#include "dialects/Plan/PlanOps.h"
#include "lib/Schedule/DeviceInfo.h"

namespace tensorc::plan {

/// Splits `op` if it scans rows so long that they would leave most of the
/// device idle, or let rounding errors pile up. A null `gpu` is the host.
void splitLongScans(NestOp op, const schedule::DeviceInfo *gpu,
                    int64_t memoryLimit);

} // namespace tensorc::plan

#endif // TENSORC_LIB_TRANSFORMS_PLAN_SPLITSCANS_H
