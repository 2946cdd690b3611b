//===- Errors.h - Making and passing on a Status ----------------*- C++ -*-===//

#ifndef TENSORC_RUNTIME_ERRORS_H
#define TENSORC_RUNTIME_ERRORS_H

#include "tensorc/Tensor.h"

#include <cstdint>
#include <span>
#include <sstream>

namespace tensorc {

/// An error whose message is `parts`, streamed one after another.
template <typename... Parts>
Status makeError(ErrorCode code, const Parts &...parts) {
  std::ostringstream message;
  (message << ... << parts);
  return {code, message.str()};
}

template <typename... Parts>
Status invalidArgument(const Parts &...parts) {
  return makeError(ErrorCode::InvalidArgument, parts...);
}

/// "2", or "?" for kDynamic.
inline std::string formatExtent(int64_t extent) {
  return extent == kDynamic ? "?" : std::to_string(extent);
}

/// "[2, 3]", for a shape or strides in a message.
inline std::string formatList(std::span<const int64_t> values) {
  std::string text;
  for (int64_t value : values)
    text += (text.empty() ? "" : ", ") + formatExtent(value);
  return "[" + text + "]";
}

} // namespace tensorc

/// Returns from the calling function if a Status is an error.
#define TC_TRY(expression)                                                     \
  do {                                                                         \
    if (::tensorc::Status tried = (expression); !tried.ok())                   \
      return tried;                                                            \
  } while (false)

/// Declares `name` as the value of a Result, or returns its error.
#define TC_TRY_LET(name, ...)                                                  \
  auto name##Result = (__VA_ARGS__);                                           \
  if (!name##Result.ok())                                                      \
    return name##Result.status();                                              \
  auto &name = *name##Result // NOLINT(bugprone-macro-parentheses)

#endif // TENSORC_RUNTIME_ERRORS_H
