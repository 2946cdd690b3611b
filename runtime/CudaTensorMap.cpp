//===- CudaTensorMap.cpp - Encoding tensor maps for a GPU -----------------===//

#include "runtime/CudaTensorMap.h"

#include <algorithm>
#include <array>

using namespace tensorc;
using namespace tensorc::runtime;

static_assert(sizeof(BoundTensorMap) == sizeof(CUtensorMap) &&
              alignof(BoundTensorMap) >= alignof(CUtensorMap));

/// Other than for tf32, a copy with zero fill depends on the size alone.
static CUtensorMapDataType dataTypeOf(const TensorMap &map) {
  if (map.roundsToTf32)
    return CU_TENSOR_MAP_DATA_TYPE_TFLOAT32;
  switch (map.elementBytes) {
  case 1:
    return CU_TENSOR_MAP_DATA_TYPE_UINT8;
  case 2:
    return CU_TENSOR_MAP_DATA_TYPE_UINT16;
  case 4:
    return CU_TENSOR_MAP_DATA_TYPE_UINT32;
  default:
    return CU_TENSOR_MAP_DATA_TYPE_UINT64;
  }
}

static CUtensorMapSwizzle swizzleOf(const TensorMap &map) {
  switch (map.swizzleBytes) {
  case 32:
    return CU_TENSOR_MAP_SWIZZLE_32B;
  case 64:
    return CU_TENSOR_MAP_SWIZZLE_64B;
  case 128:
    return CU_TENSOR_MAP_SWIZZLE_128B;
  default:
    return CU_TENSOR_MAP_SWIZZLE_NONE;
  }
}

template <typename T>
static std::array<T, kMaxTensorMapRank>
toArray(const std::vector<int64_t> &values) {
  std::array<T, kMaxTensorMapRank> array = {};
  std::ranges::copy(values, array.begin());
  return array;
}

Status runtime::encodeInPlace(const CudaDriver &cuda, BoundTensorMap &bound) {
  static constexpr cuuint32_t kEveryElement[] = {1, 1, 1, 1, 1};
  const TensorMap &map = *bound.map;
  auto extents = toArray<cuuint64_t>(map.extents);
  auto strides = toArray<cuuint64_t>(map.strideBytes);
  auto box = toArray<cuuint32_t>(map.box);
  return cuda.check(cuda.cuTensorMapEncodeTiled(
                        reinterpret_cast<CUtensorMap *>(&bound),
                        dataTypeOf(map), map.extents.size(), bound.first,
                        extents.data(), &strides[1], box.data(), kEveryElement,
                        CU_TENSOR_MAP_INTERLEAVE_NONE, swizzleOf(map),
                        CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
                        CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE),
                    "encoding a tensor map");
}
