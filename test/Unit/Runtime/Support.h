//===- Support.h - Matchers and plans for the runtime's tests ---*- C++ -*-===//

#ifndef TENSORC_TEST_UNIT_RUNTIME_SUPPORT_H
#define TENSORC_TEST_UNIT_RUNTIME_SUPPORT_H

#include "runtime/LaunchPlan.h"

#include <gmock/gmock.h>

namespace tensorc {

// NOLINTNEXTLINE(readability-identifier-naming): GoogleTest looks for the name.
inline void PrintTo(const Status &status, std::ostream *stream) {
  *stream << "code " << static_cast<int>(status.code()) << ": "
          << status.message();
}

} // namespace tensorc

namespace tensorc::test {

inline auto succeeds() { return testing::Property("ok", &Status::ok, true); }

inline auto failsWith(ErrorCode code, const std::string &text) {
  return testing::AllOf(
      testing::Property("code", &Status::code, code),
      testing::Property("message", &Status::message, testing::HasSubstr(text)));
}

inline auto isRefused(const std::string &text) {
  return failsWith(ErrorCode::InvalidArgument, text);
}

/// Four f32, `stride` apart.
inline TensorType vectorType(int64_t stride = 1, unsigned alignment = 4) {
  return {DType::F32, {4}, {stride}, alignment};
}

inline TensorView viewOf(void *data, const TensorType &type,
                         Device device = {}) {
  return {data, type.dtype, type.shape, type.strides, device};
}

/// Stands in for compiled code. The kernel "reverse 1 -2" writes four f32 in
/// reverse order from its first argument to its second, with those strides; it
/// goes wrong if they overlap.
inline void runReverseKernel(const std::string &name, void **arguments) {
  std::istringstream words(name.substr(name.find(' ')));
  int64_t fromStride = 0;
  int64_t toStride = 0;
  words >> fromStride >> toStride;
  const float *from = *static_cast<float **>(arguments[0]);
  float *to = *static_cast<float **>(arguments[1]);
  for (int64_t i = 0; i < 4; ++i)
    to[i * toStride] = from[(3 - i) * fromStride];
}

inline runtime::Launch reverseLaunch(runtime::KernelArgument from,
                                     int64_t fromStride,
                                     runtime::KernelArgument to,
                                     int64_t toStride) {
  std::string name =
      "reverse " + std::to_string(fromStride) + " " + std::to_string(toStride);
  return {{.name = name, .blocks = 3, .threads = 64}, {from, to}};
}

inline constexpr runtime::KernelArgument kInput{runtime::KernelArgument::Input};
inline constexpr runtime::KernelArgument kOutput{
    runtime::KernelArgument::Output};

inline runtime::LaunchPlan
reversePlan(const TensorType &input = vectorType(),
            const TensorType &output = vectorType()) {
  return {.inputs = {input},
          .outputs = {output},
          .launches = {reverseLaunch(kInput, input.strides[0], kOutput,
                                     output.strides[0])}};
}

/// Copies by reversing twice, by way of the workspace's last 16 of 272 bytes.
inline runtime::LaunchPlan copyPlan() {
  runtime::KernelArgument middle{runtime::KernelArgument::Workspace, 256, 16};
  return {.inputs = {vectorType()},
          .outputs = {vectorType()},
          .workspaceBytes = 272,
          .launches = {reverseLaunch(kInput, 1, middle, 1),
                       reverseLaunch(middle, 1, kOutput, 1)}};
}

/// Runs a plan of one input and one output, laid out as it expects.
inline Status runOn(const Plan &plan, void *input, void *output,
                    Device device = {}, const RunOptions &options = {}) {
  return plan.run({{viewOf(input, plan.inputs()[0], device)}},
                  {{viewOf(output, plan.outputs()[0], device)}}, options);
}

} // namespace tensorc::test

#endif // TENSORC_TEST_UNIT_RUNTIME_SUPPORT_H
