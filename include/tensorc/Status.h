//===- Status.h - How tensorc reports errors --------------------*- C++ -*-===//

#ifndef TENSORC_STATUS_H
#define TENSORC_STATUS_H

#include <optional>
#include <string>
#include <utility>

/// Marks what the shared libraries export; everything else is hidden.
#define TENSORC_API __attribute__((visibility("default")))

namespace tensorc {

enum class ErrorCode {
  Ok = 0,
  /// A malformed expression, program, file, shape or option.
  InvalidArgument = 1,
  /// An element type that the operation cannot take.
  InvalidType = 2,
  OutOfMemory = 3,
  /// No GPU, driver or tool for what was asked.
  Unavailable = 4,
  /// The driver or the simulator reported a fault.
  DeviceFault = 5,
  /// A bug in tensorc.
  Internal = 6,
  /// The caller asked for the work to stop.
  Cancelled = 7,
};

/// Success, or an error whose message names the cause.
class [[nodiscard]] Status {
public:
  Status() = default;
  Status(ErrorCode code, std::string message)
      : errorCode(code), text(std::move(message)) {}

  bool ok() const { return errorCode == ErrorCode::Ok; }
  ErrorCode code() const { return errorCode; }
  const std::string &message() const { return text; }

private:
  ErrorCode errorCode = ErrorCode::Ok;
  std::string text;
};

/// A value, or the error that prevented it. Check ok() before reading it.
template <typename T>
class [[nodiscard]] Result {
public:
  Result(T value) : held(std::move(value)) {}
  Result(Status error) : error(std::move(error)) {}

  bool ok() const { return held.has_value(); }
  const Status &status() const { return error; }

  T &operator*() & { return *held; }
  const T &operator*() const & { return *held; }
  T &&operator*() && { return *std::move(held); }
  T *operator->() { return &*held; }
  const T *operator->() const { return &*held; }

private:
  std::optional<T> held;
  Status error;
};

} // namespace tensorc

#endif // TENSORC_STATUS_H
