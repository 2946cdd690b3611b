//===- Boundary.cpp - Errors, options and the version, for C --------------===//
//
// Nothing here calls tensorc_set_error, so no call to it is ever inlined. Where
// a process has both libraries, the dynamic linker then gives them one message.
//
//===----------------------------------------------------------------------===//

#include "runtime/CApi/Boundary.h"

#include <algorithm>
#include <cstring>

using namespace tensorc;

static_assert(TENSORC_INVALID_ARGUMENT == int(ErrorCode::InvalidArgument) &&
              TENSORC_INVALID_TYPE == int(ErrorCode::InvalidType) &&
              TENSORC_OUT_OF_MEMORY == int(ErrorCode::OutOfMemory) &&
              TENSORC_UNAVAILABLE == int(ErrorCode::Unavailable) &&
              TENSORC_DEVICE_FAULT == int(ErrorCode::DeviceFault) &&
              TENSORC_INTERNAL == int(ErrorCode::Internal) &&
              TENSORC_CANCELLED == int(ErrorCode::Cancelled));

/// Of fixed size, so that running out of memory can be reported.
static thread_local char lastError[8192];

const char *tensorc_last_error() { return lastError; }

tensorc_status tensorc_set_error(tensorc_status status, const char *message) {
  if (!message)
    message = "";
  size_t length = strnlen(message, sizeof(lastError) - 1);
  // Cut between UTF-8 characters.
  while (length > 0 && (message[length] & 0xC0) == 0x80)
    --length;
  std::memmove(lastError, message, length);
  lastError[length] = '\0';
  return status;
}

const char *tensorc_version() { return TENSORC_VERSION; }

Status capi::copyOptions(const void *given, void *known, size_t knownSize,
                         const char *name) {
  constexpr size_t kLargestSize = 1024;
  size_t size = *static_cast<const size_t *>(given);
  if (size == 0 || size > kLargestSize || size % sizeof(size_t) != 0)
    return invalidArgument("the size field of a ", name, " is ", size, ", not ",
                           knownSize, "; set it up with its _INIT macro");
  std::string_view bytes(static_cast<const char *>(given), size);
  if (bytes.find_first_not_of('\0', knownSize) != std::string_view::npos)
    return invalidArgument("a ", name,
                           " sets a field that is newer than tensorc ",
                           TENSORC_VERSION);
  std::memcpy(known, given, std::min(size, knownSize));
  return {};
}
