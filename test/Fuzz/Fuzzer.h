//===- Fuzzer.h - What the fuzzers share ------------------------*- C++ -*-===//

#ifndef TENSORC_TEST_FUZZ_FUZZER_H
#define TENSORC_TEST_FUZZ_FUZZER_H

#include "tensorc/Status.h"

#include <cstdint>
#include <string_view>

namespace tensorc::fuzz {

/// Each fuzzer defines this.
void tryInput(std::string_view bytes);

/// Makes a finding of an input for which something does not hold.
void require(bool holds, std::string_view what);

/// Whether the input was taken. Refusing it must name a cause, and not a bug.
bool isTaken(const Status &status);

} // namespace tensorc::fuzz

#endif // TENSORC_TEST_FUZZ_FUZZER_H
