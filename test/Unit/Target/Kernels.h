//===- Kernels.h - Compiling and running hand-written kernels ---*- C++ -*-===//

#ifndef TENSORC_TEST_UNIT_TARGET_KERNELS_H
#define TENSORC_TEST_UNIT_TARGET_KERNELS_H

#include "runtime/HostCode.h"

#include "llvm/Support/FormatVariadic.h"

#include <gmock/gmock.h>

namespace tensorc::test {

template <typename... Arguments>
std::string format(const char *pattern, const Arguments &...arguments) {
  return llvm::formatv(/*Validate=*/false, pattern, arguments...);
}

/// Converts the `@kernels` of an MLIR module, and generates their code.
Result<runtime::CompiledModule> compileKernels(const std::string &mlir,
                                               Target target);

/// A GPU kernel with the parameters `%in` and `%out`. Its body can also use
/// `%shared`, and as i32 `%thread`, `%block` and the constants `%c0` to `%c64`.
struct GpuKernel {
  std::string body;
  int64_t blocks = 1;
  int64_t threads = 32;
  int64_t sharedBytes = 1024;
  /// The parameter `%map`, a view of `%in` (argument 0) or `%out`.
  runtime::TensorMap map;

  /// `%in` is read-only.
  Status simulate(std::span<const std::byte> in,
                  std::span<std::byte> out) const;

  template <typename In, typename Out>
  Status operator()(const std::vector<In> &in, std::vector<Out> &out) const {
    return simulate(std::as_bytes(std::span(in)),
                    std::as_writable_bytes(std::span(out)));
  }
};

/// Defines `name` as `&base[index]`, where `base` is an array of `type` at
/// `%in`, `%out` or `%shared`.
std::string address(const std::string &name, const std::string &type,
                    const std::string &base, const std::string &index);
/// `name = base[index]`
std::string load(const std::string &name, const std::string &type,
                 const std::string &base, const std::string &index);
/// `base[index] = name`
std::string store(const std::string &name, const std::string &type,
                  const std::string &base, const std::string &index);

/// 0, 1, 2 and so on.
template <typename T>
std::vector<T> iota(size_t size) {
  std::vector<T> values(size);
  for (size_t index = 0; index < size; ++index)
    values[index] = index;
  return values;
}

MATCHER(succeeds, "") {
  *result_listener << arg.message();
  return arg.ok();
}

MATCHER_P2(failsWith, code, text, "") {
  *result_listener << arg.message();
  return arg.code() == code && arg.message().find(text) != std::string::npos;
}

inline auto faultsWith(const char *text) {
  return failsWith(ErrorCode::DeviceFault, text);
}

} // namespace tensorc::test

#endif // TENSORC_TEST_UNIT_TARGET_KERNELS_H
