//===- DLPack.h - Views to and from DLPack ----------------------*- C++ -*-===//
//
// Header-only, and works with DLPack 0.6 and later. Nothing here copies or owns
// a tensor's elements.
//
//===----------------------------------------------------------------------===//

#ifndef TENSORC_DLPACK_H
#define TENSORC_DLPACK_H

#include "tensorc/Tensor.h"

#include <dlpack/dlpack.h>

#include <array>
#include <utility>

namespace tensorc {

namespace detail {
/// kDLBool, which DLPack gained in 0.8.
inline constexpr uint8_t kDLPackBool = 6;
/// kDLFloat8_e4m3fn and kDLFloat8_e5m2, which it gained in 1.1.
inline constexpr uint8_t kDLPackE4M3 = 10, kDLPackE5M2 = 12;

/// DLPack's code for each dtype. The number of bits follows from byteWidth.
inline constexpr auto kDLPackCodes = std::to_array<std::pair<DType, uint8_t>>({
    {DType::Bool, kDLPackBool},
    {DType::I8, kDLInt},
    {DType::I16, kDLInt},
    {DType::I32, kDLInt},
    {DType::I64, kDLInt},
    {DType::U8, kDLUInt},
    {DType::U16, kDLUInt},
    {DType::U32, kDLUInt},
    {DType::U64, kDLUInt},
    {DType::F16, kDLFloat},
    {DType::BF16, kDLBfloat},
    {DType::F32, kDLFloat},
    {DType::F64, kDLFloat},
    {DType::C64, kDLComplex},
    {DType::C128, kDLComplex},
    {DType::F8E4M3, kDLPackE4M3},
    {DType::F8E5M2, kDLPackE5M2},
});
} // namespace detail

inline Result<DType> fromDLPack(DLDataType type) {
  for (auto [dtype, code] : detail::kDLPackCodes)
    if (type.code == code && type.lanes == 1 &&
        type.bits == 8 * byteWidth(dtype))
      return dtype;
  return Status(ErrorCode::InvalidType,
                "there is no element type for DLPack's code " +
                    std::to_string(type.code) + " with " +
                    std::to_string(type.bits) + " bits and " +
                    std::to_string(type.lanes) + " lanes");
}

inline Result<DLDataType> toDLPack(DType type) {
  for (auto [dtype, code] : detail::kDLPackCodes)
    if (type == dtype)
      return DLDataType{code, static_cast<uint8_t>(8 * byteWidth(dtype)), 1};
  return Status(ErrorCode::InvalidType,
                "there is no element type with the number " +
                    std::to_string(static_cast<int>(type)));
}

/// Pinned memory counts as the host's, and managed memory as its GPU's.
inline Result<Device> fromDLPack(DLDevice device) {
  if (device.device_type == kDLCPU || device.device_type == kDLCUDAHost)
    return Device();
  if (device.device_type == kDLCUDA || device.device_type == kDLCUDAManaged)
    return Device{Device::Cuda, device.device_id};
  return Status(ErrorCode::InvalidArgument,
                "the tensor is on a device of DLPack's type " +
                    std::to_string(device.device_type) +
                    ", but only host and CUDA memory can be used");
}

inline DLDevice toDLPack(Device device) {
  return {device.kind == Device::Cuda ? kDLCUDA : kDLCPU, device.ordinal};
}

inline Result<TensorView> fromDLPack(const DLTensor &tensor) {
  Result<DType> dtype = fromDLPack(tensor.dtype);
  if (!dtype.ok())
    return dtype.status();
  Result<Device> device = fromDLPack(tensor.device);
  if (!device.ok())
    return device.status();
  if (tensor.ndim < 0 || (tensor.ndim > 0 && !tensor.shape))
    return Status(ErrorCode::InvalidArgument,
                  "the tensor has " + std::to_string(tensor.ndim) +
                      " axes, but no shape to match");

  TensorView view;
  if (tensor.data)
    view.data = static_cast<std::byte *>(tensor.data) + tensor.byte_offset;
  view.dtype = *dtype;
  view.shape.assign(tensor.shape, tensor.shape + tensor.ndim);
  if (tensor.strides)
    view.strides.assign(tensor.strides, tensor.strides + tensor.ndim);
  view.device = *device;
  return view;
}

/// The result points at the shape and strides of `view`, which must outlive it.
/// Empty strides are spelled out first, as DLPack requires since 1.2.
inline Result<DLTensor> toDLPack(TensorView &view) {
  Result<DLDataType> dtype = toDLPack(view.dtype);
  if (!dtype.ok())
    return dtype.status();
  size_t rank = view.shape.size();
  if (view.strides.empty()) {
    std::vector<int64_t> strides(rank, 1);
    for (size_t axis = rank; axis-- > 1;)
      if (__builtin_mul_overflow(strides[axis], view.shape[axis],
                                 &strides[axis - 1]))
        return Status(ErrorCode::InvalidArgument,
                      "the view's strides do not fit in 64 bits");
    view.strides = std::move(strides);
  }
  if (view.strides.size() != rank)
    return Status(ErrorCode::InvalidArgument,
                  "the view has " + std::to_string(rank) + " axes but " +
                      std::to_string(view.strides.size()) + " strides");
  return DLTensor{.data = view.data,
                  .device = toDLPack(view.device),
                  .ndim = static_cast<int>(rank),
                  .dtype = *dtype,
                  .shape = view.shape.data(),
                  .strides = view.strides.data(),
                  .byte_offset = 0};
}

} // namespace tensorc

#endif // TENSORC_DLPACK_H
