//===- ProductOrder.h - The order of a product's tiles ----------*- C++ -*-===//
//
// When neither factor fits the L2 cache, the tiles that run at one time should
// form a patch that is nearly square: 132 tiles of 128 by 256 read 4,160 rows
// of the factors as a patch of 16.5 by 8, and 8,720 as one of 4.1 by 32. So the
// tiles are taken in bands: a few along one group, then all along the other.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_SCHEDULE_PRODUCTORDER_H
#define TENSORC_LIB_SCHEDULE_PRODUCTORDER_H

#include "lib/Schedule/DeviceInfo.h"
#include "lib/Schedule/Digits.h"
#include "lib/Schedule/ModeGroups.h"

namespace tensorc::schedule {

DigitList orderProductTiles(const Problem &problem, const ModeGroups &groups,
                            const PerMode &tile, const DeviceInfo &device);

} // namespace tensorc::schedule

#endif // TENSORC_LIB_SCHEDULE_PRODUCTORDER_H
