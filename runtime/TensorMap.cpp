//===- TensorMap.cpp - The driver's rules for a tensor map ----------------===//

#include "runtime/TensorMap.h"

#include "runtime/Errors.h"

#include <algorithm>

using namespace tensorc;
using namespace tensorc::runtime;

static constexpr int64_t kMaxExtent = int64_t{1} << 32;
static constexpr int64_t kMaxStrideBytes = (int64_t{1} << 40) - 1;
static constexpr int64_t kMaxBox = 256;

template <typename... Parts>
static Status refuse(const Parts &...parts) {
  return invalidArgument("a tensor map's ", parts...);
}

static Status checkChoice(const char *what, int64_t value,
                          std::initializer_list<int64_t> choices) {
  if (std::ranges::count(choices, value) == 0)
    return refuse(what, " must be one of ", formatList(choices), ", but is ",
                  value);
  return {};
}

static Status checkRange(const char *what, std::span<const int64_t> values,
                         int64_t least, int64_t most) {
  if (std::ranges::min(values) < least || std::ranges::max(values) > most)
    return refuse(what, " must be from ", least, " to ", most, ", but are ",
                  formatList(values));
  return {};
}

static Status checkAligned(const char *what, int64_t bytes) {
  if (bytes % kTensorMapAlignment != 0)
    return refuse(what, " must be a multiple of ", kTensorMapAlignment,
                  " bytes, but is ", bytes);
  return {};
}

static Status checkStrides(const TensorMap &map) {
  TC_TRY(checkRange("strides", map.strideBytes, 0, kMaxStrideBytes));
  if (map.strideBytes[0] != map.elementBytes)
    return refuse("first stride must be its element size, ", map.elementBytes,
                  ", but is ", map.strideBytes[0]);
  for (int64_t stride : std::span(map.strideBytes).subspan(1))
    TC_TRY(checkAligned("outer stride", stride));
  return checkAligned("offset", map.offsetBytes);
}

static Status checkBox(const TensorMap &map) {
  TC_TRY(checkRange("box extents", map.box, 1, kMaxBox));
  TC_TRY(checkChoice("swizzle", map.swizzleBytes, {0, 32, 64, 128}));
  int64_t rowBytes = map.box[0] * map.elementBytes;
  if (map.swizzleBytes != 0 && rowBytes > map.swizzleBytes)
    return refuse("box row must fit in its swizzle of ", map.swizzleBytes,
                  " bytes, but has ", rowBytes);
  return checkAligned("box row", rowBytes);
}

Status runtime::check(const TensorMap &map) {
  size_t rank = map.extents.size();
  if (rank < 1 || rank > kMaxTensorMapRank)
    return refuse("rank must be from 1 to ", kMaxTensorMapRank, ", but is ",
                  rank);
  if (map.strideBytes.size() != rank || map.box.size() != rank)
    return refuse("strides and box must have ", rank, " entries, but have ",
                  map.strideBytes.size(), " and ", map.box.size());
  TC_TRY(checkChoice("element size", map.elementBytes, {1, 2, 4, 8}));
  if (map.roundsToTf32 && map.elementBytes != 4)
    return refuse("elements must have 4 bytes to round to tf32, but have ",
                  map.elementBytes);
  TC_TRY(checkRange("extents", map.extents, 1, kMaxExtent));
  TC_TRY(checkStrides(map));
  return checkBox(map);
}
