//===- Convert.cpp - Between C's structs and the C++ API's ----------------===//

#include "runtime/CApi/Convert.h"

#include "runtime/Layout.h"
#include "runtime/NarrowFloat.h"

#include <cmath>
#include <cstring>

using namespace tensorc;

static_assert(TENSORC_F8E5M2 == int(DType::F8E5M2) &&
              TENSORC_TARGET_SIM == int(Target::Sim) &&
              TENSORC_DEVICE_CUDA == int(Device::Cuda));

size_t tensorc_dtype_size(tensorc_dtype dtype) {
  auto narrowed = static_cast<uint8_t>(dtype);
  return narrowed == dtype ? byteWidth(static_cast<DType>(narrowed)) : 0;
}

tensorc_type tensorc_view_type(tensorc_view view) {
  return {view.dtype, view.rank, view.shape, view.strides,
          runtime::alignmentOf(view.data)};
}

Result<DType> capi::readDType(tensorc_dtype dtype) {
  if (tensorc_dtype_size(dtype) == 0)
    return makeError(ErrorCode::InvalidType,
                     "there is no element type with the number ", dtype);
  return static_cast<DType>(dtype);
}

Result<Target> capi::readTarget(tensorc_target target) {
  if (target < TENSORC_TARGET_AUTO || target > TENSORC_TARGET_SIM)
    return invalidArgument("there is no target with the number ", target);
  return static_cast<Target>(target);
}

Result<Device> capi::readDevice(tensorc_device device) {
  if (device.kind != TENSORC_DEVICE_HOST && device.kind != TENSORC_DEVICE_CUDA)
    return invalidArgument("there is no kind of device with the number ",
                           device.kind);
  return Device{static_cast<Device::Kind>(device.kind), device.ordinal};
}

template <typename T>
static T load(const void *address) {
  T value;
  std::memcpy(static_cast<void *>(&value), address, sizeof(T));
  return value;
}

static double widen(int bits, runtime::NarrowFloat format) {
  double sign = bits & format.signBit() ? -1 : 1;
  int magnitude = bits & (format.signBit() - 1);
  if (magnitude >= format.firstSpecial())
    return format.hasInfinity && magnitude == format.firstSpecial()
               ? sign * INFINITY
               : NAN;
  // One unit of the exponent's field stands for the leading one.
  int doublings = std::max((magnitude >> format.fractionBits) - 1, 0);
  return sign *
         std::ldexp(magnitude - (doublings << format.fractionBits),
                    format.leastExponent() + doublings - format.fractionBits);
}

static Scalar loadScalar(DType dtype, const void *value) {
  switch (dtype) {
  case DType::Bool:
    return load<uint8_t>(value) != 0;
  case DType::I8:
    return load<int8_t>(value);
  case DType::I16:
    return load<int16_t>(value);
  case DType::I32:
    return load<int32_t>(value);
  case DType::I64:
    return load<int64_t>(value);
  case DType::U8:
    return load<uint8_t>(value);
  case DType::U16:
    return load<uint16_t>(value);
  case DType::U32:
    return load<uint32_t>(value);
  case DType::U64:
    return load<uint64_t>(value);
  case DType::F8E4M3:
  case DType::F8E5M2:
    return widen(load<uint8_t>(value), *runtime::NarrowFloat::of(dtype));
  case DType::F16:
  case DType::BF16:
    return widen(load<uint16_t>(value), *runtime::NarrowFloat::of(dtype));
  case DType::F32:
    return load<float>(value);
  case DType::F64:
    return load<double>(value);
  case DType::C64:
    return load<std::complex<float>>(value);
  case DType::C128:
    return load<std::complex<double>>(value);
  }
  __builtin_unreachable();
}

Result<Scalar> capi::readScalar(tensorc_scalar scalar) {
  TC_TRY_LET(dtype, readDType(scalar.dtype));
  TC_TRY(require(scalar.value, "a scalar's value"));
  return loadScalar(dtype, scalar.value);
}

/// Reads the fields that views and types share.
static Status readLayout(const auto &given, auto &layout) {
  TC_TRY_LET(dtype, capi::readDType(given.dtype));
  if (given.rank < 0)
    return invalidArgument("its rank is ", given.rank);
  if (given.rank > 0 && !given.shape)
    return invalidArgument("its rank is ", given.rank,
                           ", but its shape is null");
  layout.dtype = dtype;
  layout.shape.assign(given.shape, given.shape + given.rank);
  layout.strides.assign(given.strides,
                        given.strides + (given.strides ? given.rank : 0));
  return {};
}

Result<TensorType> capi::readType(const tensorc_type &given,
                                  std::string_view name) {
  TensorType type;
  if (Status status = readLayout(given, type); !status.ok())
    return makeError(status.code(), name, ": ", status.message());
  if (given.alignment != 0)
    type.alignment = given.alignment;
  return type;
}

static Status readView(const tensorc_view &given, TensorView &view) {
  TC_TRY_LET(device, capi::readDevice(given.device));
  view.data = given.data;
  view.device = device;
  return readLayout(given, view);
}

Result<std::span<const TensorView>>
capi::readViews(const tensorc_view *views, size_t count, const char *role,
                std::vector<TensorView> &room) {
  if (!views && count > 0)
    return invalidArgument(role, " 0 is null");
  if (room.size() < count)
    room.resize(count);
  for (size_t index = 0; index < count; ++index)
    if (Status status = readView(views[index], room[index]); !status.ok())
      return makeError(status.code(), role, " ", index, ": ", status.message());
  return std::span<const TensorView>(room.data(), count);
}

Result<RunOptions> capi::readRunOptions(const tensorc_run_options *options) {
  TC_TRY_LET(given, readOptions(options, "tensorc_run_options"));
  RunOptions run{given.stream, given.workspace, given.workspace_bytes};
  if (const tensorc_allocator *allocator = given.allocator) {
    if (!allocator->allocate || !allocator->free)
      return invalidArgument("an allocator needs both allocate and free");
    run.allocator = {allocator->allocate, allocator->free, allocator->context};
  }
  return run;
}

tensorc_type capi::borrowType(const TensorType &type) {
  return {static_cast<tensorc_dtype>(type.dtype),
          static_cast<int32_t>(type.shape.size()), type.shape.data(),
          type.strides.empty() ? nullptr : type.strides.data(), type.alignment};
}
