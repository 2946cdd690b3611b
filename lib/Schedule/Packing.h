//===- Packing.h - Products on the host, from packed tiles ------*- C++ -*-===//
//
// A block copies a tile of each factor into its scratch memory, converting as
// it goes, and there each group of modes is one flat axis. So the innermost
// loop multiplies plain matrices, whatever the tensors' strides.
//
// For "adb,cd->cba" with the tile a = 16, b = 8, c = 24, d = 100, M is c, K is
// d, and N is a and b, with a the faster as in the output. The tile of "adb"
// becomes B, 100 rows of 128 numbers, with the strides a: 1, b: 16, d: 144.
// Rows are an odd number of cache lines apart, to spread over the cache's sets.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_LIB_SCHEDULE_PACKING_H
#define TENSORC_LIB_SCHEDULE_PACKING_H

#include "lib/Schedule/CpuSchedule.h"
#include "lib/Schedule/ModeGroups.h"

namespace tensorc::schedule {

/// A tile in scratch memory. All numbers count elements.
struct PackedMatrix {
  int64_t start = 0;
  /// Its extents, with the padding that fills the last registers.
  int64_t rows = 0, columns = 0;
  int64_t rowStride = 0, columnStride = 0;
  /// The same layout, by mode.
  PerMode strides;
  /// The modes of its contiguous axis, the fastest first.
  ModeOrder inner;
};

/// C[m, n] is the sum over k of A[m, k] * B[k, n]; vectors run along n.
struct PackedLayout {
  /// Each in the order of its flat axis.
  ModeGroups groups;
  PackedMatrix a, b, c;
  int64_t elements = 0;
};

PackedLayout layOutPacking(const Problem &problem, const CpuSchedule &schedule);

struct PackedChoice {
  CpuSchedule schedule;
  double cycles = 0;
};

/// The schedule expected to be fastest, of those whose tiles are no longer than
/// `tileLimit`. Nothing unless the problem is a product that is worth packing.
std::optional<PackedChoice>
choosePacking(const Problem &problem, const CpuInfo &cpu, int64_t tileLimit);

} // namespace tensorc::schedule

#endif // TENSORC_LIB_SCHEDULE_PACKING_H
