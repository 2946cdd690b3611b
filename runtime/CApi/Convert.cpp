//===- Convert.cpp - Between C's structs and the C++ API's ----------------===//

#include "runtime/CApi/Convert.h"

#include "runtime/Layout.h"
#include "runtime/Scalars.h"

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

Result<Scalar> capi::readScalar(tensorc_scalar scalar) {
  TC_TRY_LET(dtype, readDType(scalar.dtype));
  TC_TRY(require(scalar.value, "a scalar's value"));
  return runtime::loadScalar(dtype, scalar.value);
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
