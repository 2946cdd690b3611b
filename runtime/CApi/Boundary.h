//===- Boundary.h - What every C function does on entry ---------*- C++ -*-===//

#ifndef TENSORC_RUNTIME_CAPI_BOUNDARY_H
#define TENSORC_RUNTIME_CAPI_BOUNDARY_H

#include "runtime/Errors.h"
#include "runtime/Reused.h"
#include "tensorc/tensorc.h"

#include <memory>

namespace tensorc::capi {

/// Runs `body`, and gives its Status, or what it throws, to a C caller.
template <typename Body>
tensorc_status guard(Body body) {
  try {
    Status status = body();
    if (status.ok())
      return TENSORC_OK;
    return tensorc_set_error(static_cast<tensorc_status>(status.code()),
                             status.message().c_str());
  } catch (const std::bad_alloc &) {
    return tensorc_set_error(TENSORC_OUT_OF_MEMORY, "out of host memory");
  } catch (const std::length_error &) {
    return tensorc_set_error(TENSORC_OUT_OF_MEMORY,
                             "a count is larger than host memory");
  } catch (const std::exception &error) {
    return tensorc_set_error(TENSORC_INTERNAL, error.what());
  } catch (...) {
    // Cancelling a thread unwinds it with no exception, and must not be
    // stopped.
    if (!std::current_exception())
      throw;
    return tensorc_set_error(TENSORC_INTERNAL, "a callback threw an exception");
  }
}

inline Status require(const void *pointer, const char *name) {
  return pointer ? Status() : invalidArgument(name, " is null");
}

inline Status requireArray(const void *array, size_t count, const char *name) {
  if (array || count == 0)
    return {};
  return invalidArgument(name, " is null, but its count is ", count);
}

/// Checks the place for a result, and empties it in case the call fails.
template <typename T>
Status clearResult(T *result, const char *name) {
  TC_TRY(require(result, name));
  *result = {};
  return {};
}

/// Copies an options struct of any release. Zero is every field's default, so a
/// field that the caller's header lacks is zero, and one that ours lacks must
/// be.
Status copyOptions(const void *given, void *known, size_t knownSize,
                   const char *name);

template <typename Options>
Result<Options> readOptions(const Options *given, const char *name) {
  Options known = {};
  if (given)
    TC_TRY(copyOptions(given, &known, sizeof(known), name));
  return known;
}

using runtime::Reused;

} // namespace tensorc::capi

#endif // TENSORC_RUNTIME_CAPI_BOUNDARY_H
