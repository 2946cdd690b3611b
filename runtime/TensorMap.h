//===- TensorMap.h - A buffer as the TMA unit sees it -----------*- C++ -*-===//
//
// The tensor memory accelerator (TMA) of sm_90 copies boxes between a strided
// view of a buffer and shared memory. Tiles of 128 rows by 64 columns of a
// row-major f16 matrix of 1000 by 512 are
//
//   extents {512, 1000}   strideBytes {2, 1024}   box {64, 128}
//
// A kernel takes its maps by value, after its other parameters.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_RUNTIME_TENSORMAP_H
#define TENSORC_RUNTIME_TENSORMAP_H

#include "tensorc/Status.h"

#include <cstddef>
#include <cstdint>
#include <vector>

namespace tensorc::runtime {

inline constexpr size_t kMaxTensorMapRank = 5;
/// Of a map's first element, its outer strides and the rows of its box.
inline constexpr int64_t kTensorMapAlignment = 16;

struct TensorMap {
  /// The position, among the launch's arguments, of the buffer that it views.
  int64_t argument = 0;
  int64_t offsetBytes = 0;
  /// 1, 2, 4 or 8.
  int64_t elementBytes = 0;
  /// Whether loads round f32 elements to tf32.
  bool roundsToTf32 = false;
  /// Innermost first. The first stride is `elementBytes`.
  std::vector<int64_t> extents, strideBytes, box;
  /// 0, 32, 64 or 128.
  int64_t swizzleBytes = 0;
};

/// Whether the driver can encode `map`.
Status check(const TensorMap &map);

/// A kernel's parameter for one map. The simulator takes it as it is; for a
/// GPU, the driver's encoding overwrites it.
struct alignas(128) BoundTensorMap {
  const TensorMap *map = nullptr;
  /// The address of the first element.
  std::byte *first = nullptr;
};

} // namespace tensorc::runtime

#endif // TENSORC_RUNTIME_TENSORMAP_H
