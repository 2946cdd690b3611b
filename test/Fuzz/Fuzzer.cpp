//===- Fuzzer.cpp - What the fuzzers share --------------------------------===//

#include "test/Fuzz/Fuzzer.h"

#include <cstdlib>
#include <iostream>

using namespace tensorc;

void fuzz::require(bool holds, std::string_view what) {
  if (holds)
    return;
  std::cerr << "it is not so that " << what << "\n";
  std::abort();
}

bool fuzz::isTaken(const Status &status) {
  require(status.ok() || !status.message().empty(), "an error has a message");
  require(status.code() != ErrorCode::Internal, "the input is to blame");
  return status.ok();
}

// The libraries look for these names.
// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier)

/// A short file may rightly ask for much memory. It gets an error instead.
extern "C" __attribute__((visibility("default"))) const char *
__asan_default_options() {
  return "allocator_may_return_null=1:max_allocation_size_mb=24";
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  fuzz::tryInput({reinterpret_cast<const char *>(data), size});
  return 0;
}

// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)
