//===- Convert.h - Between C's structs and the C++ API's --------*- C++ -*-===//

#ifndef TENSORC_RUNTIME_CAPI_CONVERT_H
#define TENSORC_RUNTIME_CAPI_CONVERT_H

#include "runtime/CApi/Boundary.h"
#include "tensorc/Plan.h"

namespace tensorc::capi {

Result<DType> readDType(tensorc_dtype dtype);
Result<Target> readTarget(tensorc_target target);
Result<Device> readDevice(tensorc_device device);
Result<Scalar> readScalar(tensorc_scalar scalar);
Result<TensorType> readType(const tensorc_type &type, std::string_view name);
Result<RunOptions> readRunOptions(const tensorc_run_options *options);

/// Converts into `room`, which only ever grows. `role` names one in messages.
Result<std::span<const TensorView>> readViews(const tensorc_view *views,
                                              size_t count, const char *role,
                                              std::vector<TensorView> &room);

/// The result points into `type`.
tensorc_type borrowType(const TensorType &type);

/// Sets `*handle`, unless `plan` is an error.
Status givePlan(const Result<Plan> &plan, tensorc_plan **handle);

const Plan &planOf(const tensorc_plan &handle);

inline std::string_view textOrEmpty(const char *text) {
  return text ? text : "";
}

} // namespace tensorc::capi

#endif // TENSORC_RUNTIME_CAPI_CONVERT_H
